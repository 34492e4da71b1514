class Refusal(Exception):
    """A request that cannot be met. The message is for the person who made it."""


class NotFound(Refusal):
    """What was named does not exist, or may not be seen: the two must look the same."""
