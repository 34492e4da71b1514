"""What a typed query is taken to mean: its words, the concepts it names, and its vector."""

import logging
import re
import time
from dataclasses import dataclass

from tantivy import Query

from biotext.encoders import Vectors
from biotext.errors import Unavailable
from biotext.linking import Linker
from biotext.names import name_key
from biotext.words import stems
from corpus import engines, names, vocabulary
from corpus.citation import as_doi, as_pmid
from corpus.errors import Refusal
from corpus.models import ModelVersion
from search.index import words

logger = logging.getLogger(__name__)

LONGEST_QUERY = 10_000
ABOUT_WEIGHT = 0.3
CONCEPT_WEIGHT = 0.5
AUTHOR_WEIGHT = 2.0
AUTHOR = re.compile(r"\b[A-Z][\w'’-]*[a-z] [A-Z]{1,3}\b")
RETRY_ENCODER_SECONDS = 60

encoder_failed_at: dict[str, float] = {}


@dataclass(frozen=True)
class ParsedQuery:
    text: str
    stems: frozenset[str]
    concepts: frozenset[str]

    @property
    def matching(self) -> Query:
        return words.either(
            words.any_of("text", dict.fromkeys(sorted(self.stems), 1.0)),
            words.any_of("about", dict.fromkeys(sorted(self.stems), ABOUT_WEIGHT)),
            words.any_of("concept", dict.fromkeys(sorted(self.concepts), CONCEPT_WEIGHT)),
            words.by_authors([self.text, *AUTHOR.findall(self.text)], AUTHOR_WEIGHT),
        )

    @property
    def identifiers(self) -> list[str]:
        """The PMIDs and DOIs, if the query is nothing else."""
        typed = re.sub(r"(?i)\b(pmids?|doi)[:\s]\s*", "", self.text).split()
        # Pasted from a sentence, an identifier brings its punctuation along.
        parts = [part.rstrip(".,;") for part in typed]
        return [*parts, *typed] if all(as_pmid(part) or as_doi(part) for part in parts) else []


def parse(text: str) -> ParsedQuery:
    """Every character is plain text; there are no operators."""
    if len(text) > LONGEST_QUERY:
        raise Refusal(f"The query is longer than the limit of {LONGEST_QUERY:,} characters.")
    text = " ".join(text.encode(errors="replace").decode().replace("\0", " ").split())
    return ParsedQuery(text, frozenset(stems(text)), concepts_named(text))


def concepts_named(text: str) -> frozenset[str]:
    """By the vocabulary's names, as the site's admins have corrected them."""
    lexicon, corrections = vocabulary.of_library(), names.corrections_named_in(text)
    blocked = {
        (key, each.concept)
        for each in corrections
        if each.is_block
        for key in names.keys_of([each.name])
    }
    found = {each.concept for each in corrections if not each.is_block}
    renamed = names.keys_of(each.name for each in corrections if not each.is_block)
    if not lexicon:
        return frozenset(found)
    linker = Linker(lexicon, {})
    for start, end, concept in lexicon.match(text):
        key = name_key(text[start:end])
        if concept.type == "Gene":
            # As in the papers, where MeSH's "tau Proteins" are the gene MAPT.
            concept = linker.as_gene(concept)
        if key not in renamed and blocked.isdisjoint([(key, concept.id), (key, "")]):
            found.add(concept.id)
    return frozenset(found)


def query_vector(text: str, space: int) -> Vectors | None:
    """By the encoder that made the indexed vectors, whatever the settings now say."""
    model = ModelVersion.objects.get(pk=space)
    # Failing to load a model is slow, and keyword search should not wait for it every time.
    if time.time() - encoder_failed_at.get(model.name, 0) < RETRY_ENCODER_SECONDS:
        return None
    try:
        encoder = engines.encoder_of(model)
    except Unavailable as missing:
        logger.warning("Ranking by words alone: %s", missing)
        encoder_failed_at[model.name] = time.time()
        return None
    return encoder.encode_queries([text])[0]
