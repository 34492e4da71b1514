"""The taggers of products and roles, from the corpus of Guo et al. (2021)."""

import gzip
import re
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from biotext.annotation import Role
from biotext.annotator import Annotator
from biotext.chemistry.reactions.gate import outermost
from biotext.chemistry.reactions.model import PRODUCTS_FILE, ROLES_FILE
from biotext.chemistry.reactions.network import Labelled
from biotext.chemistry.reactions.sentence import Sentence
from biotext.chemistry.reactions.tokens import Token
from biotext.encoders import Article
from training.reaction_taggers import Example, Recipe, write_ensemble

LABELS = {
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
# Stands for the rest of the paper, from which the annotator would tell that this is chemistry.
CONTEXT = "Alkenes, alkynes and boronic acids in enantioselective synthesis."
NO_SPACE_BEFORE = frozenset(", . ; : ) ] % ). ), - /".split())
NO_SPACE_AFTER = frozenset("( [ ° - /".split())
BROKEN_AT_LINE_END = re.compile(r".*[^\W\d]{2}-")
BROKEN_NAME = re.compile(r".+-")


class Passage(NamedTuple):
    """A sentence or two, spaced as people write. Spans count the corpus's own `words`."""

    paper: str
    sentence: Sentence
    words: list[Token]
    # One list for all products, or one for each product with its roles.
    columns: list[list[Labelled]]


def written(words: list[str]) -> tuple[str, list[Token]]:
    text, placed = "", []
    for previous, word, following in zip(["(", *words], words, [*words[1:], ""], strict=False):
        is_rest = BROKEN_AT_LINE_END.fullmatch(previous) and word[0].islower()
        is_range = (word == "−" and previous.isdigit() and following.isdigit()) or (
            previous in ("−", ">") and word.isdigit()
        )
        is_rest = is_rest or (BROKEN_NAME.fullmatch(previous) and word not in ("and", "or", "to"))
        if not (word in NO_SPACE_BEFORE or previous in NO_SPACE_AFTER or is_rest or is_range):
            text += " "
        if BROKEN_AT_LINE_END.fullmatch(word) and following[:1].islower():
            word = word[:-1]
        placed.append(Token(len(text), len(text) + len(word), word))
        text += word
    return text, placed


def spans_in(tags: Iterable[str]) -> list[Labelled]:
    spans: list[Labelled] = []
    for place, tag in enumerate(tags):
        if tag != "O":
            first = spans.pop()[0].start if tag[0] == "I" and spans else place
            spans.append((range(first, place + 1), LABELS[tag[2:]]))
    return spans


def passage_of(
    paper: str, words: list[str], columns: list[list[Labelled]], annotator: Annotator
) -> Passage:
    text, placed = written(words)
    [found], _ = annotator.annotate([Article(text, CONTEXT)])
    named = sorted(found.mentions + found.reaction_names, key=attrgetter("start"))
    mentions = [each for each in outermost(named) if each.end <= len(text)]
    sentence = Sentence(text, (0, len(text)), mentions, is_synthetic=True)
    return Passage(paper, sentence, placed, columns)


def read_passages(data: Path, name: str, annotator: Annotator) -> list[Passage]:
    """With the annotator's mentions; its present reaction model plays no part."""
    with gzip.open(data / f"chemistry/chemrxn/{name}.txt.gz", "rt", encoding="utf-8") as file:
        blocks = file.read().strip().split("\n\n")
    passages = []
    # The training split has each sentence with a product three times, which would flatter a score.
    for block in dict.fromkeys(blocks):
        head, *lines = block.split("\n")
        words, *columns = zip(*(line.split("\t") for line in lines), strict=True)
        paper = head.split("\t")[1].rpartition("-")[0]
        passages.append(passage_of(paper, list(words), list(map(spans_in, columns)), annotator))
    return passages


def carried(places: range, source: list[Token], target: list[Token]) -> range:
    """The same stretch of text in another tokenization, less a full stop that clings to it."""
    start, last = source[places.start].start, source[places.stop - 1]
    end = last.start + (len(last.word.rstrip(".,")) or len(last.word))
    inside = [place for place, each in enumerate(target) if each.start < end and start < each.end]
    return range(inside[0], inside[-1] + 1)


def in_tokens(passage: Passage, spans: list[Labelled]) -> list[Labelled]:
    tokens = passage.sentence.tokens
    return [(carried(words, passage.words, tokens), label) for words, label in spans]


def given_products(passage: Passage) -> Iterator[tuple[range, list[Labelled]]]:
    """Each product in the sentence's tokens, with the other roles in the corpus's words."""
    for spans in passage.columns:
        product = next(place for place, label in in_tokens(passage, spans) if label == Role.PRODUCT)
        yield product, [span for span in spans if span[1] != Role.PRODUCT]


def product_examples(passages: list[Passage]) -> list[Example]:
    """Most sentences have no product and nothing like one. A quarter of those is enough."""
    return [
        Example(each.sentence.product_features(), in_tokens(each, each.columns[0]))
        for number, each in enumerate(passages)
        if each.columns[0]
        or any(step.has_product() for step in each.sentence.steps)
        or number % 4 == 0
    ]


def role_examples(passages: list[Passage]) -> list[Example]:
    return [
        Example(passage.sentence.role_features(product), in_tokens(passage, spans))
        for passage in passages
        for product, spans in given_products(passage)
    ]


class Task(NamedTuple):
    name: str
    file: str
    examples: Callable[[list[Passage]], list[Example]]
    recipe: Recipe


PRODUCTS = Task(
    "prod",
    PRODUCTS_FILE,
    product_examples,
    Recipe(l1=0.05, l2=2, networks=2, width=32, epochs=22, least_count=25, feature_dropout=0.88),
)
ROLES = Task(
    "role",
    ROLES_FILE,
    role_examples,
    Recipe(l1=0.05, l2=1, networks=2, width=48, epochs=70, least_count=20, feature_dropout=0.9),
)


def write_reactions(data: Path, annotator: Annotator, weights: Path) -> None:
    for task in (PRODUCTS, ROLES):
        passages = read_passages(data, f"{task.name}_train", annotator)
        write_ensemble(task.examples(passages), task.recipe, weights / task.file)
