"""All texts as one stream of numbers."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from biotext.encoders import MINILM, load_encoder
from biotext.lexicon import Lexicon
from biotext.lexicon.compiler import names_of, sort_of
from biotext.lexicon.layout import SORTS
from biotext.pieces import Pieces, split
from biotext.spacy_models import tokenizer_only
from biotext.tagger import scheme
from biotext.tagger.reading import network_input, own_sorts, place_of, read
from biotext.vocabularies.entry import Entry
from training import corpora
from training.network import UNKNOWN, WIDTH

LEAST_USES = 4
# BioRED calls these Species, and Species-800 does not.
PEOPLE = set("patient patients man men woman women inpatients outpatients".split())
# AnatEM's tumours and cultures are Disease and CellLine elsewhere.
MAY_COINCIDE = [{"Anatomy", "Disease"}, {"Anatomy", "CellLine"}]


def mark(tags: NDArray[np.int8], first: int, last: int, kind: str) -> None:
    own = tags[first : last + 1, scheme.TYPES.index(kind)]
    own[:] = scheme.INSIDE
    own[0], own[-1] = (scheme.BEGIN, scheme.END) if last > first else (scheme.SINGLE,) * 2


def tags_of(document: corpora.Document, pieces: Pieces) -> NDArray[np.int8]:
    known = corpora.LABELLED_TYPES[document.corpus]
    row = [scheme.OUTSIDE if kind in known else UNKNOWN for kind in scheme.TYPES]
    tags = np.tile(np.array(row, np.int8), (len(pieces.words), 1))
    if document.corpus == "species800":
        people = [word.lower() in PEOPLE for word in pieces.words]
        tags[people, scheme.TYPES.index("Species")] = UNKNOWN
    for label in sorted(document.labels, key=lambda label: label.start - label.end):
        first, last = place_of(pieces, label.start, label.end)
        span = tags[first : last + 1]
        own = span[:, scheme.TYPES.index(label.type)]
        if not len(own) or own.max() > scheme.OUTSIDE:
            continue
        # What is known to be one type is no other.
        for column, kind in enumerate(scheme.TYPES):
            if {kind, label.type} not in MAY_COINCIDE:
                span[:, column] = np.maximum(span[:, column], scheme.OUTSIDE)
        mark(tags, first, last, label.type)
    return np.pad(tags, ((1, 1), (0, 0)))


def sorts_by_word(entries: list[Entry]) -> dict[str, int]:
    """In which sorts of name each word occurs: this teaches the letters of rare names."""
    sorts: dict[str, int] = defaultdict(int)
    for entry in entries:
        for name, trust in names_of(entry):
            for word in split(name).words:
                sorts[word] |= 1 << SORTS.index(sort_of(entry, trust))
    return sorts


def first_vectors(words: list[str], cache: Path) -> NDArray[np.int8]:
    """What the sentence encoder makes of each word, on its principal axes."""
    encoder = load_encoder(MINILM, cache)
    vectors = encoder.encode_queries(words)
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -WIDTH:]
    return np.clip(np.round(vectors / vectors.std() * 16), -127, 127).astype(np.int8)


def write_dataset(
    data: Path, lexicon: Lexicon, entries: list[Entry], cache: Path, target: Path
) -> None:
    documents = [*corpora.labelled(data), *corpora.unlabelled(data)]
    numbers: dict[str, int] = {"\n": 0}
    stream, clues, heads, tags = [], [], [], []
    nlp = tokenizer_only()
    for document in documents:
        reading = read(nlp(document.text), document.text, lexicon)
        words, their_clues, their_heads = network_input(reading)
        stream.append(
            np.array([numbers.setdefault(word, len(numbers)) for word in words], np.int32)
        )
        clues.append(their_clues)
        heads.append(stream[-1][their_heads])
        if document.corpus:
            tags.append(tags_of(document, reading.pieces))

    uses: Counter[str] = Counter()
    for word, count in zip(numbers, np.bincount(np.concatenate(stream)).tolist(), strict=True):
        uses[scheme.table_word(word)] += count
    table = ["", *(word for word, count in uses.most_common() if count >= LEAST_USES)]
    rows = {word: row for row, word in enumerate(table)}
    in_names = sorts_by_word(entries)
    words = list(numbers | in_names)
    np.savez_compressed(
        target,
        stream=np.concatenate(stream),
        clues=np.concatenate(clues),
        heads=np.concatenate(heads),
        tags=np.concatenate(tags),
        lengths=[len(each) for each in stream],
        corpora=[document.corpus for document in documents],
        splits=[document.split for document in documents],
        letters=scheme.letters(words),
        rows=np.array([rows.get(scheme.table_word(word), 0) for word in words], np.int32),
        sorts=np.array([own_sorts(lexicon, word) for word in words], np.int16),
        in_names=np.array([in_names.get(word, 0) for word in words], np.int16),
        table=np.frombuffer("\0".join(table).encode(), np.uint8),
        vectors=first_vectors(table, cache),
    )
