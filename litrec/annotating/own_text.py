"""Annotating text that is no paper of the library. None of it is stored or logged."""

import io
import threading
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from biotext import interchange
from biotext.interchange import Annotated, Document
from corpus import engines, names, stages, vocabulary
from corpus.errors import Refusal
from corpus.models import Stage
from ingest import stage_models
from ingest.readers import BadFile
from ingest.readers.text import MOST_WHOLE_BYTES, as_written, chunks_of

if TYPE_CHECKING:
    from biotext.annotator import Annotator

LONGEST_DOCUMENT = 500_000
# For a page or an API call, which someone waits for, as do those behind them.
LONGEST_REQUEST = 100_000
BATCH_CHARACTERS = 400_000
BATCH_DOCUMENTS = 500
NOT_READY = "The vocabularies or the model cannot be had just now. An admin can see why on Status."

# The annotator is not thread-safe.
annotating = threading.Lock()


def read_text(text: str) -> list[Document]:
    try:
        documents = interchange.read(text)
    except interchange.Malformed as fault:
        raise Refusal(str(fault)) from fault
    for document in documents:
        if len(document.text) > LONGEST_DOCUMENT:
            raise Refusal(
                f"document {document.id} is over the limit of {LONGEST_DOCUMENT:,} characters; "
                "split it into several files, or into documents of PubTator"
            )
    return documents


def read_file(stream: io.BufferedReader) -> list[Document]:
    content = bytearray()
    try:
        for chunk in chunks_of(stream):
            content += chunk
            if len(content) > MOST_WHOLE_BYTES:
                raise Refusal(f"it is over the limit of {MOST_WHOLE_BYTES >> 20} MiB; split it")
    except BadFile as fault:
        raise Refusal(str(fault)) from fault
    return read_text(as_written(bytes(content)))


def site_annotator() -> Annotator:
    """A library that has a model keeps it, whatever this process is set to use."""
    if not stages.active(Stage.ANNOTATED):
        stage_models.adopt(Stage.ANNOTATED)
    lexicon = vocabulary.of_library() or vocabulary.from_source()
    return engines.annotator(engines.chosen_name(Stage.ANNOTATED), lexicon)


def batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    characters = 0
    for document in documents:
        characters += len(document.text)
        if batch and (characters > BATCH_CHARACTERS or len(batch) == BATCH_DOCUMENTS):
            yield batch
            batch, characters = [], len(document.text)
        batch.append(document)
    yield batch


def annotate(documents: Iterable[Document]) -> Iterator[Annotated]:
    """A model that cannot be had fails this call, before any output has begun."""
    with annotating:
        annotator = site_annotator()
    corrections = names.corrections()

    def results() -> Iterator[Annotated]:
        for batch in batches(documents):
            articles = [each.article for each in batch]
            with annotating:
                annotations, concepts = annotator.annotate(articles, corrections)
            named = {concept.id: concept.name for concept in concepts}
            categories = {key: annotator.lexicon.categories(key) for key in named}
            for document, annotation in zip(batch, annotations, strict=True):
                yield Annotated(document, annotation, named, categories)

    return results()


def annotate_request(text: str) -> list[Annotated]:
    if len(text) > LONGEST_REQUEST:
        raise Refusal(
            f"This is {len(text):,} characters, and the limit is {LONGEST_REQUEST:,}. "
            "Send it in parts, or use litrec annotate."
        )
    try:
        # JSON can carry half a surrogate pair, which is no character.
        documents = read_text(text.encode(errors="replace").decode())
    except Refusal as fault:
        raise Refusal(f"This cannot be annotated: {fault}.") from fault
    return list(annotate(documents))
