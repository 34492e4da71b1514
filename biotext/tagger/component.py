"""The tagger as a spaCy component.

Its spans are finer than tokens, so it leaves `doc.ents` alone: `doc._.spans` holds them, counted
in the pieces of `doc._.reading`.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from biotext.lexicon import Lexicon, open_lexicon
from biotext.tagger.choice import choose
from biotext.tagger.network import Network
from biotext.tagger.reading import place_of, read
from biotext.tagger.scheme import Span, candidates
from biotext.weights import WEIGHTS

COMPONENT = "litrec_tagger"
TEXTS_AT_ONCE = 16
SCISPACY_LABELS = {
    "Chemical": "CHEMICAL SIMPLE_CHEMICAL AMINO_ACID CHEBI",
    "Disease": "DISEASE CANCER PATHOLOGICAL_FORMATION",
    "Gene": "GENE_OR_GENE_PRODUCT GGP PROTEIN DNA RNA",
    "Species": "ORGANISM TAXON",
    "CellLine": "CELL_LINE",
    "Anatomy": "ANATOMICAL_SYSTEM ORGAN TISSUE MULTI_TISSUE_STRUCTURE CELL CELL_TYPE CL "
    "CELLULAR_COMPONENT ORGANISM_SUBDIVISION ORGANISM_SUBSTANCE DEVELOPING_ANATOMICAL_STRUCTURE "
    "IMMATERIAL_ANATOMICAL_ENTITY",
}
TYPE_BY_LABEL = {label: kind for kind, each in SCISPACY_LABELS.items() for label in each.split()}

for attribute in ("source", "reading", "spans"):
    Doc.set_extension(attribute, default=None, force=True)


def text_of(doc: Doc) -> str:
    """`doc.text` is put together token by token, so a caller that has the text passes it on."""
    return doc._.source or doc.text


class Tagger:
    def __init__(self, lexicon: Lexicon, weights: Path = WEIGHTS) -> None:
        self.lexicon = lexicon
        self.network = Network(weights, lexicon)

    def __call__(self, doc: Doc) -> Doc:
        [tagged] = self.pipe([doc])
        return tagged

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """The network runs on a second thread, while this one prepares and finishes texts."""
        running: deque[tuple[Doc, Future]] = deque()

        def finished() -> Doc:
            doc, chances = running.popleft()
            doc._.spans = choose(doc._.reading, list(candidates(chances.result())))
            return doc

        with ThreadPoolExecutor(1) as pool:
            for batch in minibatch(docs, TEXTS_AT_ONCE):
                for doc in batch:
                    doc._.reading = read(doc, text_of(doc), self.lexicon)
                inputs = self.network.inputs([doc._.reading for doc in batch])
                for doc, each in zip(batch, inputs, strict=True):
                    running.append((doc, pool.submit(self.network.chances, each)))
                while len(running) > 2 * TEXTS_AT_ONCE:
                    yield finished()
            while running:
                yield finished()


class ModelEntities:
    """Takes the tagger's place after a scispaCy model that gives types of its own."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon

    def __call__(self, doc: Doc) -> Doc:
        reading = doc._.reading = read(doc, text_of(doc), self.lexicon)
        spans = [
            Span(*place_of(reading.pieces, each.start_char, each.end_char), kind, 1.0)
            for each in doc.ents
            if (kind := TYPE_BY_LABEL.get(each.label_))
        ]
        doc._.spans = choose(reading, [span for span in spans if span.first <= span.last])
        return doc


@Language.factory(COMPONENT)
def make_tagger(nlp: Language, name: str, lexicon: str) -> Tagger | ModelEntities:
    """`lexicon` is the folder of a compiled one."""
    labels = {label for labels in nlp.pipe_labels.values() for label in labels}
    kind = ModelEntities if labels & TYPE_BY_LABEL.keys() else Tagger
    return kind(open_lexicon(Path(lexicon)))
