"""Which phenotype a phrase names, given the wordings that have its key."""

from enum import IntEnum
from typing import NamedTuple

from biotext.phenotypes import english, opposites
from biotext.phenotypes.index import OMITTED, Index, Phrase
from biotext.phenotypes.roots import root
from biotext.phenotypes.windows import LEAST_SIMILARITY, Replacement
from biotext.phenotypes.wordings import Source, forms_of

SHORTEST_ACRONYM = 4
ADJECTIVE_ENDINGS = ("ic", "tensive")
# Between a phrase and the mean of the concept's wordings.
LEAST_COSINE = {Replacement.NONE: 0.55, Replacement.SURE: 0.6, Replacement.BY_VECTOR: 0.83}


class Fit(IntEnum):
    """The closest first."""

    LITERAL = 0
    REWORDED = 1
    PARAPHRASED = 2
    NEAREST = 3


class Reading(NamedTuple):
    fit: Fit
    concept: str


def one_word(index: Index, word: str, form: str, wording: int) -> Reading | None:
    """A shared root is too little here: "depressed" and "aggressive" are said of many things."""
    name, concept = index.strings.forms[wording], index.strings.concepts[wording]
    if not name.islower():
        is_acronym = len(name) >= SHORTEST_ACRONYM and word in (name, f"{name}s")
        return Reading(Fit.LITERAL, concept) if is_acronym else None
    if name in english.ORDINARY or (word.isupper() and len(word) < SHORTEST_ACRONYM):
        return None
    if form == name:
        return Reading(Fit.LITERAL, concept)
    is_adjective = form.endswith(ADJECTIVE_ENDINGS) and root(form) == root(name)
    is_own_name = index.arrays.sources[wording] == Source.NAME
    return Reading(Fit.REWORDED, concept) if is_adjective and is_own_name else None


def keeps_order(index: Index, forms: list[str], name: list[str]) -> bool:
    """Order is free, except in "left to right shunt" and "low high-density lipoprotein"."""
    ways, named_ways = opposites.directions_before(forms), opposites.directions_before(name)
    for form in ways.keys() & named_ways.keys() if len(ways) > 1 else ():
        both = {ways[form], named_ways[form]}
        if len(both) > 1 and (both <= opposites.AMOUNTS or both.isdisjoint(opposites.AMOUNTS)):
            return False
    if english.RELATING.isdisjoint(name):
        return True
    ours, theirs = index.numbers(forms), index.numbers(name)
    return [n for n in ours if n in theirs] == [n for n in theirs if n in ours]


def by_key(index: Index, words: Phrase, key: int, replacement: Replacement) -> Reading | None:
    forms, wordings, strings = forms_of(words), index.wordings(key), index.strings
    phrase = " ".join(forms)
    if not wordings or phrase in english.ORDINARY:
        return None
    if len(forms) == 1:
        readings = (one_word(index, words[0], phrase, wording) for wording in wordings)
        return min(filter(None, readings), key=lambda reading: reading.fit, default=None)
    if english.LINKING_VERBS.isdisjoint(words):
        for wording in wordings:
            if strings.forms[wording] == phrase and index.arrays.sources[wording] <= Source.ALIAS:
                return Reading(Fit.LITERAL, strings.concepts[wording])
    is_part = replacement == Replacement.BY_VECTOR and phrase in index.parts
    if is_part or not english.says_enough(forms):
        return None
    roots = set(map(root, forms))
    shared = {
        wording: len(roots.intersection(map(root, name)))
        for wording in wordings
        if keeps_order(index, forms, name := strings.forms[wording].split())
    }
    if not shared:
        return None
    best = max(shared, key=shared.__getitem__)
    if index.arrays.concept_vectors[best] @ index.query(forms) < LEAST_COSINE[replacement]:
        return None
    return Reading(Fit.PARAPHRASED if replacement else Fit.REWORDED, strings.concepts[best])


def read(index: Index, words: Phrase) -> Reading | None:
    """What `windows` and `by_key` do together, for a phrase that is put together from parts."""
    forms, arrays = forms_of(words), index.arrays
    numbers = index.numbers(forms)
    key = sum(numbers)
    if len(forms) < 2 or index.wordings(key):
        return by_key(index, words, key, Replacement.NONE) if len(forms) > 1 else None
    needed = LEAST_SIMILARITY.get(len(forms), 1)
    for form, own in zip(forms, numbers, strict=True):
        options = index.substitutes(form)
        similarities = arrays.similarities[options].tolist()
        for other, similarity in zip(
            arrays.substitutes[options].tolist(), similarities, strict=True
        ):
            if other != OMITTED and similarity >= needed and index.may_have(key - own + other):
                replacement = Replacement.BY_VECTOR if similarity < 1 else Replacement.SURE
                if reading := by_key(index, words, key - own + other, replacement):
                    return reading
    return None
