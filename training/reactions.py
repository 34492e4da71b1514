"""The taggers of products and roles, from the corpus of Guo et al. (2021)."""

import gzip
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from pycrfsuite import Trainer

from biotext.annotation import Role
from biotext.chemistry.reactions.features import role_features, word_features
from biotext.chemistry.reactions.model import OUTSIDE, PRODUCTS_FILE, ROLES_FILE
from biotext.chemistry.reactions.tokens import Token, tokenize

ROLES = {
    "Prod": Role.PRODUCT,
    "Reactants": Role.REACTANT,
    "Catalyst_Reagents": Role.CATALYST,
    "Solvent": Role.SOLVENT,
    "Temperature": Role.TEMPERATURE,
    "Time": Role.TIME,
    "Yield": Role.YIELD,
    "Reaction": Role.TYPE,
    "Workup_reagents": "workup",
}
PRODUCT_SETTINGS = {"c1": 0.1, "c2": 3.0, "max_iterations": 80}
ROLE_SETTINGS = {"c1": 0.1, "c2": 0.5, "max_iterations": 80}
NO_SPACE_BEFORE = frozenset(", . ; : ) ] % ). ), - /".split())
NO_SPACE_AFTER = frozenset("( [ ° - /".split())
BROKEN_AT_LINE_END = re.compile(r".*[^\W\d]{2}-")

Span = tuple[range, str]


class Passage(NamedTuple):
    """A sentence or two, spaced as people write. Spans count the corpus's own `words`."""

    paper: str
    text: str
    words: list[Token]
    # One list for all products, or one for each product with its roles.
    columns: list[list[Span]]


def written(words: list[str]) -> tuple[str, list[Token]]:
    text, placed = "", []
    for previous, word, following in zip(["(", *words], words, [*words[1:], ""], strict=False):
        is_rest = BROKEN_AT_LINE_END.fullmatch(previous) and word[0].islower()
        if not (word in NO_SPACE_BEFORE or previous in NO_SPACE_AFTER or is_rest):
            text += " "
        if BROKEN_AT_LINE_END.fullmatch(word) and following[:1].islower():
            word = word[:-1]
        placed.append(Token(len(text), len(text) + len(word), word))
        text += word
    return text, placed


def spans_in(tags: Iterable[str]) -> list[Span]:
    spans: list[Span] = []
    for place, tag in enumerate(tags):
        if tag != OUTSIDE:
            first = spans.pop()[0].start if tag[0] == "I" and spans else place
            spans.append((range(first, place + 1), ROLES[tag[2:]]))
    return spans


def read_passages(data: Path, name: str) -> Iterator[Passage]:
    with gzip.open(data / f"chemistry/chemrxn/{name}.txt.gz", "rt", encoding="utf-8") as file:
        blocks = file.read().strip().split("\n\n")
    for block in blocks:
        head, *lines = block.split("\n")
        words, *columns = zip(*(line.split("\t") for line in lines), strict=True)
        paper = head.split("\t")[1].rpartition("-")[0]
        yield Passage(paper, *written(list(words)), [spans_in(tags) for tags in columns])


def carried(places: range, source: list[Token], target: list[Token]) -> range:
    """The same stretch of text in another tokenization, less a full stop that clings to it."""
    start, last = source[places.start].start, source[places.stop - 1]
    end = last.start + (len(last.word.rstrip(".,")) or len(last.word))
    inside = [place for place, each in enumerate(target) if each.start < end and start < each.end]
    return range(inside[0], inside[-1] + 1)


def tags_of(spans: list[Span], passage: Passage, tokens: list[Token]) -> list[str]:
    tags = [OUTSIDE] * len(tokens)
    for words, label in spans:
        first, *rest = carried(words, passage.words, tokens)
        tags[first] = f"B-{label}"
        for place in rest:
            tags[place] = f"I-{label}"
    return tags


def given_products(passage: Passage) -> Iterator[tuple[range, list[Span]]]:
    for spans in passage.columns:
        product = next(words for words, label in spans if label == Role.PRODUCT)
        yield product, [span for span in spans if span[1] != Role.PRODUCT]


def write_products(passages: Iterable[Passage], weights: Path) -> None:
    trainer = Trainer(params=PRODUCT_SETTINGS, verbose=False)
    for passage in passages:
        tokens = tokenize(passage.text, 0, len(passage.text))
        trainer.append(word_features(tokens), tags_of(passage.columns[0], passage, tokens))
    trainer.train(str(weights / PRODUCTS_FILE))


def write_roles(passages: Iterable[Passage], weights: Path) -> None:
    trainer = Trainer(params=ROLE_SETTINGS, verbose=False)
    for passage in passages:
        tokens = tokenize(passage.text, 0, len(passage.text))
        rows = word_features(tokens)
        for product, spans in given_products(passage):
            features = role_features(tokens, rows, carried(product, passage.words, tokens))
            trainer.append(features, tags_of(spans, passage, tokens))
    trainer.train(str(weights / ROLES_FILE))


def write_reactions(data: Path, weights: Path) -> None:
    write_products(read_passages(data, "prod_train"), weights)
    write_roles(read_passages(data, "role_train"), weights)
