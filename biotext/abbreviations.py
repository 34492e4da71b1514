"""Abbreviations that an abstract defines, by scispaCy's Schwartz and Hearst (2003) detector."""

import numpy as np
from scispacy.abbreviation import filter_matches, find_abbreviation
from spacy.tokens import Doc, Span


def definitions(doc: Doc) -> dict[str, Span]:
    """Each short form with its long form.

    scispaCy's own component pairs every opening bracket with every later closing one, which takes
    longer than all the rest of annotation. Only neighbouring brackets are paired here.
    """
    tokens = doc.to_array("ORTH")
    opening, closing = (np.flatnonzero(tokens == doc.vocab.strings.add(mark)) for mark in "()")
    after = np.searchsorted(closing, opening)
    insides = [
        (0, int(start) + 1, int(closing[index]))
        for start, index in zip(opening, after, strict=True)
        if index < len(closing) and closing[index] > start + 1
    ]
    found: dict[str, Span] = {}
    for long_candidate, short_candidate in filter_matches(insides, doc):
        short, long = find_abbreviation(long_candidate, short_candidate)
        if long and not short.text.islower():
            found.setdefault(short.text, long)
    return found
