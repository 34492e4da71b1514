"""From a title and an abstract to mentions, relations, reactions, abbreviations and key terms."""

import re
from collections.abc import Sequence
from pathlib import Path

from spacy.tokens import Doc
from spacy.util import minibatch

from biotext import key_terms
from biotext.annotation import Annotation, Correction, Mention
from biotext.chemistry.chemist import Chemist
from biotext.corrections import Corrections
from biotext.crossing import uncrossed
from biotext.encoders import Article
from biotext.entities import Entities, Found
from biotext.files import content_digest, fingerprint
from biotext.lexicon import Concept, Lexicon
from biotext.linking import Linker
from biotext.negation import negated
from biotext.phenotypes import Phenotypes
from biotext.relations import RelationModel
from biotext.relations.pairs import pairs_in
from biotext.sentences import sentence_starts
from biotext.spacy_models import load_pipeline
from biotext.tagger.component import COMPONENT, TEXTS_AT_ONCE
from biotext.tagger.reading import Reading
from biotext.weights import WEIGHTS

# Raise this when a change alters the annotations, so that libraries are annotated again.
FORMAT = 3
# spaCy keeps every word it has seen; a fresh pipeline now and then keeps memory level.
MOST_NEW_WORDS = 300_000
# The tokenizer's time grows with the square of a token's length.
OVERLONG_TOKEN = re.compile(r"(?<!\S)\S{300,}")
FINDINGS = ("Disease", "Phenotype")


class Annotator:
    def __init__(self, lexicon: Lexicon, model: str, cache: Path, downloads: Path | None) -> None:
        self.lexicon = lexicon
        self.source = (model, cache, downloads)
        self.load()
        self.entities = Entities(Linker.trained(lexicon, WEIGHTS))
        self.chemist = Chemist(self.entities.linker, cache)
        self.phenotypes = Phenotypes(lexicon.folder)
        self.relations = RelationModel(WEIGHTS)
        weights = content_digest(sorted(WEIGHTS.glob("[a-z]*")), cache)
        self.version = fingerprint(
            FORMAT, lexicon.version, weights, model, self.nlp.meta["version"]
        )

    def load(self) -> None:
        self.nlp = load_pipeline(*self.source)
        self.nlp.add_pipe(COMPONENT, config={"lexicon": str(self.lexicon.folder)})
        self.most_words = len(self.nlp.vocab) + MOST_NEW_WORDS

    def annotate(
        self, articles: Sequence[Article], corrections: tuple[Correction, ...] = ()
    ) -> tuple[list[Annotation], set[Concept]]:
        """The articles' annotations, and the concepts that these refer to."""
        if len(self.nlp.vocab) > self.most_words:
            self.load()
        corrected = Corrections(corrections, self.lexicon)
        annotations = []
        concepts: set[Concept] = set()
        docs = self.nlp.pipe(map(self.tokenized, articles))
        for batch in minibatch(zip(articles, docs, strict=True), TEXTS_AT_ONCE):
            readings: list[Reading] = [doc._.reading for _, doc in batch]
            entities = [self.entities.of(doc._.reading, doc._.spans) for _, doc in batch]
            diseases = [[each[:2] for each in some if each.type == "Disease"] for some in entities]
            findings = self.phenotypes.find([reading.pieces for reading in readings], diseases)
            for (article, doc), reading, found, phenotypes in zip(
                batch, readings, entities, findings, strict=True
            ):
                found, is_synthetic = self.chemist.with_names(reading, found)
                found += [
                    *self.entities.phenotypes(reading, found, phenotypes),
                    *self.entities.topics(reading, found),
                ]
                found = uncrossed(corrected.apply(reading, found))
                concepts.update(each.concept for each in found if each.concept)
                title_end = len(article.title)
                annotations.append(self.annotation(doc, reading, found, title_end, is_synthetic))
        return annotations, concepts

    def tokenized(self, article: Article) -> Doc:
        """A line break stands for the space after the title, so that no name runs across it."""
        text = f"{article.title}\n{article.abstract}"
        doc = self.nlp.make_doc(text := OVERLONG_TOKEN.sub(lambda long: " " * len(long[0]), text))
        doc._.source = text
        return doc

    def annotation(
        self, doc: Doc, reading: Reading, found: list[Found], title_end: int, is_synthetic: bool
    ) -> Annotation:
        pieces = reading.pieces
        findings = list(dict.fromkeys(each[:2] for each in found if each.type in FINDINGS))
        denied = {span for span, no in zip(findings, negated(pieces, findings), strict=True) if no}
        mentions = [
            Mention(
                start,
                end,
                kind,
                concept.id if concept else "",
                kind in FINDINGS and (start, end) in denied,
                name,
            )
            for start, end, kind, concept, name in found
        ]
        long_forms = {
            each.short: reading.text_at(*each.long_form) for each in reading.abbreviations
        }
        terms = key_terms.choose(doc, pieces.text, mentions, long_forms, title_end)
        sentences = sentence_starts(pieces.text)
        relations = self.relations.relations(pairs_in(pieces, sentences, mentions, self.lexicon))
        chemistry = self.chemist.read(pieces, sentences, mentions, long_forms, is_synthetic)
        return Annotation(mentions, terms, long_forms, list(relations), sentences, *chemistry)
