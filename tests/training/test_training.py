import numpy as np
import torch

from biotext.pieces import split
from biotext.spacy_models import tokenizer_only
from biotext.tagger import scheme
from biotext.tagger.network import Network
from biotext.tagger.reading import read
from corpus import vocabulary
from training import corpora, dataset, fit
from training.corpora import Document, Label
from training.export import export
from training.network import UNKNOWN
from training.stream import Stream

TITLE, ABSTRACT = "Zorp blick in rats.", "The quux was (zorp blick)-free."
LABELS = [Label(0, 10, "Disease", ""), Label(24, 28, "Chemical", ""), Label(34, 44, "Disease", "")]
DOCUMENT = Document("bc5cdr", "train", "1", TITLE, ABSTRACT, LABELS, [])


def test_a_corpus_says_nothing_of_the_types_that_it_does_not_label():
    tags = dataset.tags_of(DOCUMENT, split(DOCUMENT.text))[1:6]
    disease, gene = (tags[:, scheme.TYPES.index(kind)].tolist() for kind in ("Disease", "Gene"))
    assert disease == [scheme.BEGIN, scheme.END, *[scheme.OUTSIDE] * 3]
    assert gene == [scheme.OUTSIDE, scheme.OUTSIDE, *[UNKNOWN] * 3]


def test_the_exported_network_gives_what_the_trained_one_gives(tmp_path, monkeypatch, settings):
    monkeypatch.setattr(corpora, "labelled", lambda data: [DOCUMENT] * 5)
    monkeypatch.setattr(corpora, "unlabelled", lambda data: [])
    monkeypatch.setattr(fit, "LABELLED_WINDOWS", 2)
    lexicon, path = vocabulary.from_source(), tmp_path / "all.npz"
    entries = [lexicon.entry("MESH:D001241")]
    dataset.write_dataset(tmp_path, lexicon, entries, settings.MODELS_DIR, path)
    stream = Stream(path)
    network = fit.untrained(stream)
    fit.pretrain(network, stream, steps=2)
    fit.teach(network, stream, steps=2)
    torch.set_flush_denormal(False)
    network.out.weight.data.normal_()  # So that the chances differ from piece to piece.
    export(network, path, tmp_path)

    with torch.no_grad():
        trained = stream.scores(network, torch.arange(stream.lengths[0])[:, None]).softmax(-1)
    reading = read(tokenizer_only()(DOCUMENT.text), DOCUMENT.text, lexicon)
    shipped = Network(tmp_path, lexicon)
    chances = shipped.chances(*shipped.inputs([reading]))
    error = np.abs(chances - trained[1:-1, 0].numpy()).max()
    assert error < np.ptp(chances, axis=0).max() / 3
