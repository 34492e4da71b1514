from search.filters import Filters
from search.index import Snapshot

MOST_SUGGESTIONS = 8


def suggest(index: Snapshot, typed: str, filters: Filters) -> list[tuple[str, int]]:
    """Key terms that start with what was typed, each with its number of papers."""
    prefix = " ".join(typed.split())
    return (
        index.words.commonest("key_term", filters, MOST_SUGGESTIONS, prefix)
        if len(prefix) > 1
        else []
    )
