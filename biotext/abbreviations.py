"""Abbreviations that an abstract defines, by scispaCy's Schwartz and Hearst (2003) detector."""

import numpy as np
from scispacy.abbreviation import filter_matches, find_abbreviation
from spacy.strings import hash_string
from spacy.tokens import Doc, Span

OPENING, CLOSING = (np.uint64(hash_string(mark)) for mark in "()")


def definitions(doc: Doc) -> dict[str, Span]:
    """Each short form with its long form.

    scispaCy's own component pairs every opening bracket with every later closing one, which takes
    longer than all the rest of annotation. Only matching brackets are paired here.
    """
    tokens = doc.to_array("ORTH")
    insides = []
    unclosed = []
    for place in np.flatnonzero((tokens == OPENING) | (tokens == CLOSING)).tolist():
        if tokens[place] == OPENING:
            unclosed.append(place + 1)
        elif unclosed and (start := unclosed.pop()) < place:
            insides.append((0, start, place))
    found: dict[str, Span] = {}
    for long_candidate, short_candidate in filter_matches(insides, doc):
        short, long = find_abbreviation(long_candidate, short_candidate)
        if long and not short.text.islower():
            found.setdefault(short.text, long)
    return found
