"""Admins' synonyms and blocks, and finding the papers that they bear on."""

from collections.abc import Collection, Iterable, Iterator

from biotext.annotation import Correction
from biotext.names import extended, keys_in_any_case, word_key, words_of
from corpus.models import NameCorrection


def corrections() -> tuple[Correction, ...]:
    rows = NameCorrection.objects.order_by("pk").values_list("name", "concept", "is_block")
    return tuple(Correction(*row) for row in rows)


def keys_of(names: Iterable[str]) -> set[str]:
    return {key for name in names for key in keys_in_any_case(name)}


def keys_in(text: str, wanted: Collection[str]) -> Iterator[str]:
    """Those of the keys that some run of the text's words has."""
    starts = {key[:length] for key in wanted for length in range(1, len(key) + 1)}
    words = words_of(text) if wanted else []
    for first in [place for place, word in enumerate(words) if word_key(word) in starts]:
        key = ""
        for place in range(first, len(words)):
            if (key := extended(key, words[place])) not in starts:
                break
            if key in wanted:
                yield key


def holds_any(text: str, keys: Collection[str]) -> bool:
    return any(keys_in(text, keys))


def corrections_named_in(text: str) -> list[Correction]:
    keys = {each: keys_of([each.name]) for each in corrections()}
    present = set(keys_in(text, set().union(*keys.values())))
    return [each for each in keys if keys[each] & present]
