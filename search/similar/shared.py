"""What two papers have in common, in words for a person."""

from collections.abc import Callable, Iterable

from biotext.stopwords import COMMON_WORDS
from biotext.words import WORD, word_stems
from search.similar.profiles import Profile

MOST_TERMS = 5
ENOUGH_TERMS = 2


def plain_words(text: str) -> list[str]:
    words = dict.fromkeys(WORD.findall(text))
    return [w for w in words if len(w) > 2 and w.lower() not in COMMON_WORDS and not w.isdigit()]


def shared_terms(one: Profile, other: Profile, idf: Callable[[str], float]) -> list[str]:
    """Key terms that both use, the most telling first. Where those are few, single words too."""
    shared: list[str] = []
    covered: set[str] = set()

    def phrase(term: str) -> str:
        return f" {' '.join(word_stems(term))} "

    def weight(term: str) -> float:
        return sum(map(idf, word_stems(term))) * min(one.line.count(phrase(term)), 3) ** 0.5

    def take(terms: Iterable[str]) -> None:
        both = [
            t for t in dict.fromkeys(terms) if phrase(t) in other.line and phrase(t) in one.line
        ]
        for term in sorted(both, key=weight, reverse=True):
            if len(shared) < MOST_TERMS and not covered.issuperset(word_stems(term)):
                shared.append(term)
                covered.update(word_stems(term))

    take([*one.key_terms, *other.key_terms])
    if len(shared) < ENOUGH_TERMS:
        take(plain_words(one.text))
    return shared
