"""Make every file in biotext/weights. A run goes on from what its work folder holds."""

import shutil
from pathlib import Path

import numpy as np
import torch

from biotext.annotator import Annotator
from biotext.encoders import Article
from biotext.files import build_once
from biotext.phenotypes.vectors import SHIPPED
from biotext.spacy_models import TOKENIZER_ONLY
from biotext.weights import WEIGHTS
from training import corpora, fit, reactions, relations, term_vectors
from training.export import export
from training.linker import Ids, write_linker
from training.network import Network
from training.stream import Stream
from training.weak_labels import weak_tags
from training.workshop import Workshop


def weakly_tagged(workshop: Workshop, stream: Stream) -> torch.Tensor:
    def write(folder: Path) -> None:
        export(workshop.draft(stream), workshop.dataset, folder)
        print("Tagging ordinary abstracts with the draft …", flush=True)
        tags = weak_tags(corpora.unlabelled(workshop.data), workshop.lexicon, folder)
        np.save(folder / "tags.npy", tags)

    return torch.from_numpy(np.load(build_once(workshop.folder / "weak", write) / "tags.npy"))


def train_tagger(workshop: Workshop) -> None:
    stream = Stream(workshop.dataset)

    def train(network: Network) -> None:
        stream.columns["tags"] = torch.cat([stream["tags"], weakly_tagged(workshop, stream)])
        network.load_state_dict(workshop.pretrained(stream).state_dict())
        splits = ("train", "dev", "spare", "unlabelled")
        fit.teach(network, stream, splits=splits, steps=fit.FINAL_STEPS)

    export(workshop.kept("final", stream, train), workshop.dataset, WEIGHTS)


def train_relations(workshop: Workshop, labelled: list[corpora.Document]) -> None:
    """On what the shipped annotator finds; its present relation model plays no part."""
    lexicon = workshop.lexicon
    annotator = Annotator(lexicon, TOKENIZER_ONLY, workshop.cache, None)
    related = [each for each in labelled if each.corpus in ("bc5cdr", "biored")]
    ordinary = corpora.unlabelled(workshop.data)[::2]
    annotations, others = (
        annotator.annotate([Article(each.title, each.abstract) for each in documents])[0]
        for documents in (related, ordinary)
    )
    examples = [
        example
        for both in zip(related, annotations, strict=True)
        for example in relations.from_corpora(*both, lexicon)
    ]
    pairs = [relations.pairs_of(*both, lexicon) for both in zip(ordinary, others, strict=True)]
    examples += relations.weakly_labelled([pair for some in pairs for pair in some])
    relations.write_relations(examples, WEIGHTS)


def main() -> None:
    workshop = Workshop(__doc__)
    assert workshop.files.hgnc, "Training needs HGNC."
    labelled = corpora.labelled(workshop.data)
    vectors = build_once(
        workshop.folder / "terms",
        lambda folder: term_vectors.build(workshop.data, folder / SHIPPED.name),
    )
    shutil.copy(vectors / SHIPPED.name, SHIPPED)
    train_tagger(workshop)
    write_linker(labelled, workshop.lexicon, Ids(workshop.files.hgnc), WEIGHTS)
    train_relations(workshop, labelled)
    annotator = Annotator(workshop.lexicon, TOKENIZER_ONLY, workshop.cache, None)
    reactions.write_reactions(workshop.data, annotator, WEIGHTS)


if __name__ == "__main__":
    main()
