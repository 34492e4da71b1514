"""Tags for ordinary abstracts, without which the tagger sees a gene in every acronym.

The labelled corpora are about drugs and genetics. Here a draft tagger reads other fields, and its
tags are kept where the vocabularies and the other abstracts bear them out.
"""

from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from biotext.lexicon import Lexicon
from biotext.linking import Linker
from biotext.spacy_models import tokenizer_only
from biotext.tagger import scheme
from biotext.tagger.choice import BIT, FITTING_SORTS, GENERIC
from biotext.tagger.component import Tagger
from biotext.tagger.reading import Reading
from biotext.tagger.scheme import Span
from training.corpora import Document
from training.dataset import mark
from training.network import UNKNOWN
from training.word_labels import NO_NAME, TYPE_OF_WORD

LEAST_PAPERS = 3
MOSTLY = 0.7
LIKELY_UNLINKED = 0.7


class Tagged(NamedTuple):
    reading: Reading
    spans: list[Span]


def meanings_of_short_forms(texts: list[Tagged]) -> dict[str, str]:
    """The type, or none, that nearly all the abstracts which define a short form give it."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for reading, spans in texts:
        ending = {span.last: span.type for span in spans}
        for short, (_, last), _ in reading.abbreviations:
            votes[short][ending.get(last, "")] += 1
    return {
        short: kind
        for short, kinds in votes.items()
        for kind, count in kinds.most_common(1)
        if count >= max(LEAST_PAPERS, MOSTLY * kinds.total()) and len(short) > 2
    }


def seldom_tagged(texts: list[Tagged]) -> set[str]:
    uses: Counter[str] = Counter()
    tagged: Counter[str] = Counter()
    for reading, spans in texts:
        words = reading.pieces.words
        uses.update(set(words))
        tagged.update({word for span in spans for word in words[span.first : span.last + 1]})
    return {word for word, count in uses.items() if tagged[word] < count / 2}


def tags_of(
    text: Tagged, linker: Linker, types: dict[str, str], seldom: set[str]
) -> NDArray[np.int8]:
    reading, spans = text
    words = reading.pieces.words
    tags = np.full((len(words), len(scheme.TYPES)), scheme.OUTSIDE, np.int8)
    # A name that the draft passed over may well be one.
    for first, last, name in reading.names:
        if name.trusted and name.sorts != BIT["Topic"]:
            columns = [bool(name.sorts & FITTING_SORTS[kind]) for kind in scheme.TYPES]
            tags[first : last + 1, columns] = UNKNOWN
    anatomy = scheme.TYPES.index("Anatomy")
    tags[[word.lower() in GENERIC for word in words], anatomy] = UNKNOWN

    defined = {use[0] for each in reading.abbreviations for use in each.uses}
    listed = {
        place: "" if NO_NAME.fullmatch(word) else types[word]
        for place, word in enumerate(words)
        if place not in defined and (word in types or NO_NAME.fullmatch(word))
    }
    for span in spans:
        first, last, kind, chance = span
        is_linked = linker.link(reading.text_at(first, last), kind) is not None
        if first in listed and (first == last or not is_linked):
            continue
        for place in range(first, last + 1):
            listed.pop(place, None)
        is_odd = first == last and words[first] in seldom and first not in defined
        if is_linked and not is_odd:
            mark(tags, first, last, kind)
        elif is_linked or (not is_odd and chance >= LIKELY_UNLINKED):
            tags[first : last + 1] = UNKNOWN
        elif last > first:
            tags[first : last + 1, scheme.TYPES.index(kind)] = UNKNOWN
        if kind == "Disease":
            tags[first : last + 1, anatomy] = UNKNOWN
    for place, kind in listed.items():
        tags[place] = scheme.OUTSIDE
        if kind:
            mark(tags, place, place, kind)
    return np.pad(tags, ((1, 1), (0, 0)))


def weak_tags(documents: list[Document], lexicon: Lexicon, draft: Path) -> NDArray[np.int8]:
    docs = Tagger(lexicon, draft).pipe(tokenizer_only().pipe(each.text for each in documents))
    texts = [Tagged(doc._.reading, doc._.spans) for doc in docs]
    types = meanings_of_short_forms(texts) | TYPE_OF_WORD
    linker, seldom = Linker(lexicon, {}), seldom_tagged(texts)
    return np.concatenate([tags_of(text, linker, types, seldom) for text in texts])
