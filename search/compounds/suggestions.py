"""What someone may have meant by a part that was not understood."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from biotext.chemistry import molecules
from biotext.chemistry.reagents import reagents
from biotext.chemistry.spelling import key_of, name_key
from corpus.errors import Refusal
from search.compounds.language import MATCHINGS, ROLES, terms_in
from search.compounds.meanings import Reader
from search.compounds.notations import LIKE_SMILES, MOLECULAR_FORMULA, OTHER_JOINS, is_number
from search.index.occurrences import Sort

MOST_SUGGESTIONS = 5
LEAST_LIKENESS = 0.7
SURE_LIKENESS = 0.85


def mended_smiles(text: str) -> list[str]:
    digits = re.findall(r"\d", re.sub(r"\[[^\]]*\]", "", text))
    rings = "".join(sorted({each for each in digits if digits.count(each) % 2}))
    tries = [text + rings, f"{text})", f"{text}]", text.removesuffix(")"), f"{text}c{rings}"]
    tries += [f"{text[: each.start()]}[nH]{text[each.end() :]}" for each in re.finditer("n", text)]
    return [each for each in tries if molecules.from_smiles(each)][:2]


def near_names(reader: Reader, text: str) -> list[str]:
    holdings = reader.holdings
    used = np.flatnonzero(
        (holdings.mentions(reader.everything) > 0)
        & reader.names.of_sort(Sort.COMPOUND)[: holdings.size]
    )
    known = [
        *(name for group in reader.groups for name in (group.name, *group.definition.names)),
        *reader.reactions.synonyms,
        *(name for each in reagents().values() for name in each.names),
        *(reader.names.rows[row].name.in_full for row in used.tolist()),
    ]
    found = nearest(text, known, LEAST_LIKENESS)
    if len(text) > 5 and not (found and found[0][1] > SURE_LIKENESS):
        catalogue, key = reader.structures.catalogue, key_of(text)
        near = nearest(key, catalogue.starting(key[:4]), SURE_LIKENESS)
        found += [(listed.name, score) for each, score in near if (listed := catalogue.find(each))]
    found.sort(key=lambda each: -each[1])
    names = [name for name, score in found if score > found[0][1] - 0.1]
    return list({name_key(name): name for name in reversed(names)}.values())[::-1]


def nearest(text: str, names: Iterable[str], least: float) -> list[tuple[str, float]]:
    scorer, choices = OSA.normalized_similarity, list(dict.fromkeys(names))
    found = process.extract(text, choices, scorer=scorer, processor=str.lower, score_cutoff=least)
    return [(name, score) for name, score, _ in found]


def isomers(reader: Reader, formula: str) -> list[str]:
    """Those of the library, the commonest first. The count of oxygens rules out most."""
    names, oxygens = reader.names, re.search(r"O(?![a-z])(\d*)", formula)
    wanted = int(oxygens[1] or 1) if oxygens else 0
    found: dict[int, str] = {}
    for number in reader.holdings.commonest(
        np.flatnonzero(names.structure >= 0), reader.everything
    ):
        name = names.rows[number].name
        if name.smiles.lower().count("o") == wanted and len(found) < MOST_SUGGESTIONS:
            molecule = names.molecule(int(names.structure[number]))
            if molecules.formula_of(molecule) == formula:
                found.setdefault(names.meaning[number], name.in_full)
    return list(found.values())


def others_for(reader: Reader, text: str) -> list[str]:
    if is_number(text):
        return []
    if MOLECULAR_FORMULA.fullmatch(text):
        return isomers(reader, text)
    word, colon, rest = text.partition(":")
    if colon and (prefixes := nearest(word, [*ROLES, *MATCHINGS], LEAST_LIKENESS)):
        return [f"{prefixes[0][0]}:{rest}"]
    with suppress(Refusal):
        if (joined := OTHER_JOINS.sub(" + ", text)) != text:
            list(map(reader.read, terms_in(joined)))
            return [joined]
    mended = mended_smiles(text) if LIKE_SMILES.fullmatch(text) and not text.isalpha() else []
    return mended or [each for each in near_names(reader, text) if each.lower() != text.lower()]


def suggestions_for(reader: Reader, query: str, text: str) -> list[str]:
    """Whole queries, with something else in the place of `text`."""
    others = others_for(reader, text)[:MOST_SUGGESTIONS]
    return [query.replace(text, each) if text in query else each for each in others]
