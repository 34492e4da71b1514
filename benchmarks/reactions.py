"""F1 of products, and of roles given the product, on the dev splits of Guo et al.'s corpus."""

import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

from benchmarks import harness
from benchmarks.entities import report
from biotext import vocabularies
from biotext.annotation import Role
from biotext.annotator import Annotator
from biotext.chemistry.reactions import model
from biotext.chemistry.reactions.network import Ensemble, Labelled
from biotext.lexicon import compile_lexicon, open_lexicon
from biotext.spacy_models import TOKENIZER_ONLY
from biotext.weights import WEIGHTS
from training import reactions
from training.reaction_taggers import write_ensemble
from training.reactions import Passage

FOLDS = 4

Compared = list[tuple[list[Labelled], list[Labelled]]]


def in_corpus_words(passage: Passage, spans: list[Labelled]) -> list[Labelled]:
    return [
        (reactions.carried(places, passage.sentence.tokens, passage.words), label)
        for places, label in spans
    ]


def products(finder: Ensemble, passage: Passage) -> Compared:
    found = finder.spans(passage.sentence.product_features())
    return [(passage.columns[0], in_corpus_words(passage, found))]


def roles(finder: Ensemble, passage: Passage) -> Compared:
    return [
        (gold, in_corpus_words(passage, finder.spans(passage.sentence.role_features(product))))
        for product, gold in reactions.given_products(passage)
    ]


def score(name: str, compared: Compared) -> None:
    gold, found = (
        {(number, *span) for number, both in enumerate(compared) for span in both[side]}
        for side in (0, 1)
    )
    report(name, gold, found)
    labels = sorted({label for *_, label in gold})
    for label in labels if labels != [Role.PRODUCT] else ():
        report(
            f"  {label}", *({each for each in some if each[2] == label} for some in (gold, found))
        )


def cross_validated(
    task: reactions.Task,
    passages: list[Passage],
    likely: float,
    compare: Callable[[Ensemble, Passage], Compared],
) -> Compared:
    compared = []
    for fold in range(FOLDS):
        parts: tuple[list[Passage], list[Passage]] = [], []
        for passage in passages:
            parts[zlib.crc32(passage.paper.encode()) % FOLDS == fold].append(passage)
        with tempfile.TemporaryDirectory() as folder:
            write_ensemble(task.examples(parts[0]), task.recipe, Path(folder, task.file))
            finder = Ensemble(Path(folder, task.file), likely)
        compared += [both for passage in parts[1] for both in compare(finder, passage)]
    return compared


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument(
        "--cross-validate", action="store_true", help="on the training splits, by paper"
    )
    options = parser.parse_args()
    (cache := options.work / "models").mkdir(parents=True, exist_ok=True)
    lexicon = open_lexicon(compile_lexicon(vocabularies.find(options.data / "vocab"), cache))
    annotator = Annotator(lexicon, TOKENIZER_ONLY, cache, None)
    shipped = model.ReactionModel(WEIGHTS)
    for name, task, finder, compare in (
        ("products", reactions.PRODUCTS, shipped.product_finder, products),
        ("roles, given the product", reactions.ROLES, shipped.role_finder, roles),
    ):
        split = "train" if options.cross_validate else "dev"
        passages = reactions.read_passages(options.data, f"{task.name}_{split}", annotator)
        if options.cross_validate:
            score(name, cross_validated(task, passages, finder.likely, compare))
        else:
            score(name, [both for passage in passages for both in compare(finder, passage)])


if __name__ == "__main__":
    main()
