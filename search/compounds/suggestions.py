"""What someone may have meant by a part that was not understood."""

import re
from contextlib import suppress

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from biotext.chemistry import molecules
from biotext.chemistry.reagents import reagents
from biotext.chemistry.spelling import key_of
from corpus.errors import Refusal
from search.compounds.language import terms_in
from search.compounds.meanings import LIKE_SMILES, OTHER_JOINS, Reader
from search.index.occurrences import Sort

MOST_SUGGESTIONS = 5
LEAST_LIKENESS = 0.7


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
        *(each.name for each in reader.reactions.by_id.values()),
        *(name for each in reagents().values() for name in each.names),
        *(reader.names.rows[row].name.in_full for row in used.tolist()),
    ]
    listed = reader.structures.catalogue.starting(key_of(text)[:4]) if len(text) > 5 else []
    found = []
    for names, typed in ((known, text), (listed, key_of(text))):
        found += process.extract(
            typed,
            list(dict.fromkeys(names)),
            scorer=OSA.normalized_similarity,
            processor=str.lower,
            score_cutoff=LEAST_LIKENESS if names is known else 0.85,
            limit=MOST_SUGGESTIONS,
        )
        if found and found[0][1] > 0.85:
            break
    ranked = [name for name, _, _ in sorted(found, key=lambda each: -each[1])]
    return list({key_of(name): name for name in reversed(ranked)}.values())[::-1]


def suggestions_for(reader: Reader, query: str, text: str) -> list[str]:
    """Whole queries, with something else in the place of `text`."""
    others = mended_smiles(text) if LIKE_SMILES.fullmatch(text) else []
    with suppress(Refusal):
        if (joined := OTHER_JOINS.sub(" + ", text)) != text:
            list(map(reader.read, terms_in(joined)))
            others.append(joined)
    others = others or [each for each in near_names(reader, text) if each.lower() != text.lower()]
    return [
        query.replace(text, each) if text in query else each for each in others[:MOST_SUGGESTIONS]
    ]
