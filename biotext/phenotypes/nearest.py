"""The nearest wording by term vectors, for a phrase that is known to name a disorder."""

import numpy as np

from biotext.phenotypes import english, opposites
from biotext.phenotypes.index import BREAK, Index, Phrase
from biotext.phenotypes.reading import keeps_order
from biotext.phenotypes.roots import root
from biotext.phenotypes.vectors import unit
from biotext.phenotypes.wordings import Source, forms_of

LEAST_COSINE = 0.8
LEAST_CONCEPT_COSINE = 0.7
LEAST_WORD_COSINE = 0.5
SHORTEST_ACRONYM = 3
MOST_WORDS = 6
MOST_SHARING = 400
TRIED = 3


def sharing(index: Index, forms: list[str]) -> np.ndarray:
    """The wordings with one of these words or their substitutes, unless that word is common."""
    arrays = index.arrays
    others = (arrays.substitutes[index.substitutes(form)] for form in forms)
    numbers = np.concatenate([index.numbers(forms), *others])
    lows = arrays.word_numbers.searchsorted(numbers).tolist()
    highs = arrays.word_numbers.searchsorted(numbers, "right").tolist()
    runs = (arrays.word_wordings[low:high] for low, high in zip(lows, highs, strict=True))
    return np.unique(
        np.concatenate([np.empty(0, int), *(r for r in runs if len(r) <= MOST_SHARING)])
    )


def words_agree(index: Index, forms: list[str], name: list[str]) -> bool:
    """Each telling word needs a counterpart: "fibrosis" is near "renal fibrosis", but not it."""
    if opposites.are_at_odds(forms, name) or not keeps_order(index, forms, name):
        return False
    cosines = unit(index.vectors(forms)) @ unit(index.vectors(name)).T
    nearest = [*cosines.max(axis=1).tolist(), *cosines.max(axis=0).tolist()]
    return all(
        cosine >= LEAST_WORD_COSINE or root(form) in english.DISPENSABLE
        for form, cosine in zip(forms + name, nearest, strict=True)
    )


def one_word(index: Index, word: str) -> str | None:
    """Any form of a concept's own name, or an acronym that only one concept has."""
    strings, wordings = index.strings, index.wordings(sum(index.numbers([word])))
    if word.isupper():
        found = [n for n in wordings if strings.forms[n] == word and len(word) >= SHORTEST_ACRONYM]
    else:
        own = root(*forms_of([word]))
        named = (n for n in wordings if index.arrays.sources[n] == Source.NAME)
        found = [n for n in named if root(strings.forms[n]) == own]
    concepts = {strings.concepts[wording] for wording in found}
    return concepts.pop() if len(concepts) == 1 else None


def nearest(index: Index, words: Phrase) -> str | None:
    forms = forms_of(words)
    if len(words) == len(forms) == 1:
        return one_word(index, words[0])
    if not 1 < len(forms) <= MOST_WORDS or not english.says_enough(forms):
        return None
    if BREAK in map(index.rows.__getitem__, words):
        return None
    candidates, vector = sharing(index, forms), index.query(forms)
    # Not by BLAS, whose threads take longer to wake than this takes.
    cosines = np.einsum(
        "ij,j->i", index.arrays.wording_vectors[candidates].astype(np.float32), vector
    )
    close = np.flatnonzero(cosines >= LEAST_COSINE)
    for wording in candidates[close[np.argsort(-cosines[close], kind="stable")[:TRIED]]]:
        is_typical = index.arrays.concept_vectors[wording] @ vector >= LEAST_CONCEPT_COSINE
        name = index.strings.forms[wording]
        if is_typical and name not in english.ORDINARY and words_agree(index, forms, name.split()):
            return index.strings.concepts[wording]
    return None
