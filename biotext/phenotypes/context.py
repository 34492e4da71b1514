"""Whether the words around a match let it stand as a finding."""

from biotext.phenotypes import english
from biotext.pieces import Pieces

CONJUNCTIONS = frozenset(["and", "or", "nor"])
# After these, "reduced" is an adjective.
BEFORE_ADJECTIVE = english.DETERMINERS.union(
    CONJUNCTIONS,
    """
    with of to by for in from had has have show shows showed revealed including include includes
    exhibit exhibits exhibited displayed demonstrated causes caused developed no without as markedly
    mildly severely persistently reports reported noted notes found reveals demonstrates showing
    """.split(),
)
# As in "low-fat" and "high in potassium".
OF_CONTENT = frozenset(["low", "high", "reduced"])
AFTER_EFFECT = frozenset("by from to after with during significantly".split())


def word_at(words: list[str], place: int) -> str:
    return words[place].lower() if 0 <= place < len(words) else "."


def ends_phrase(words: list[str], end: int) -> bool:
    """In "small brain infarcts", "small brain" does not."""
    word = word_at(words, end)
    return word in english.AFTER_PHRASE or word.endswith(("ed", "ly")) or not word.isalpha()


def is_subject(words: list[str], start: int) -> bool:
    """In "cysts in the kidneys were small", "kidneys" is not."""
    while word_at(words, start - 1) in english.DETERMINERS:
        start -= 1
    return word_at(words, start - 1) not in ("of", "in", "on", "to", "from", "for", "with")


def tells_of_action(words: list[str], start: int, end: int) -> bool:
    """As in "it reduced heart rate", "heart rate increased by" and "involvement of T cells"."""
    before, first, second = (word_at(words, place) for place in range(start - 1, start + 2))
    if first in english.CHANGED:
        has_subject = before.isalpha() and before not in BEFORE_ADJECTIVE
        return has_subject or second in english.DETERMINERS
    is_verb = words[end - 1] in english.CHANGED and word_at(words, end).isalpha()
    return is_verb or first == "involvement"


def is_in_idiom(words: list[str], place: int) -> bool:
    before, word, after = (word_at(words, near) for near in range(place - 1, place + 2))
    return (before, word) in english.IDIOMS or (word, after) in english.IDIOMS


def is_in_compound(text: Pieces, start: int, end: int) -> bool:
    """A hyphen that joins it to another word, unlike a dash or a list's bullet."""
    before = text.text[max(text.starts[start] - 2, 0) : text.starts[start]]
    after = text.text[text.ends[end - 1] : text.ends[end - 1] + 2]
    return any(side[:1] in english.HYPHENS and side[1:].isalnum() for side in (before[::-1], after))


def stands_alone(text: Pieces, start: int, end: int) -> bool:
    words = text.words
    first, second = word_at(words, start), word_at(words, start + 1)
    if (first in OF_CONTENT and second in ("-", "in")) or is_in_compound(text, start, end):
        return False
    if not english.LINKING_VERBS.isdisjoint(words[start:end]):
        is_effect = words[end - 1] in english.CHANGED and word_at(words, end) in AFTER_EFFECT
        return not is_effect and is_subject(words, start) and ends_phrase(words, end)
    return not tells_of_action(words, start, end) and ends_phrase(words, end)
