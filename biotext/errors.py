class Unavailable(Exception):
    """A model or vocabulary cannot be had right now. The message tells an admin why."""
