"""When the learner is trained again."""

GROWTH = 0.02


def is_due(trained_on: int, since: int, has_new_include: bool) -> bool:
    """After each include, and once the decisions have grown by a fiftieth."""
    return has_new_include or since >= max(1, int(GROWTH * trained_on))
