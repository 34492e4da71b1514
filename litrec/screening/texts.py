"""The citations of a review's records."""

from collections.abc import Collection, Iterator, Sequence

from django.db.models import QuerySet

from biotext.words import exact_words
from corpus import citation
from corpus.batches import batched
from corpus.citation import Citation
from corpus.derive import combine
from litrec.screening.models import Record, Text


def citations_in(texts: QuerySet[Text]) -> Iterator[tuple[int, Citation]]:
    for pk, given, combined in texts.values_list("pk", "given", "combined"):
        yield pk, citation.decode(combined or given)


def citations_of(record_ids: Collection[int]) -> dict[int, Citation]:
    """Filled from their duplicates."""
    found = (citations_in(Text.objects.filter(pk__in=ids)) for ids in batched(record_ids))
    return {pk: said for some in found for pk, said in some}


def as_given(records: QuerySet[Record] | Collection[int]) -> dict[int, Citation]:
    rows = Text.objects.filter(record__in=records).order_by("pk").values_list("pk", "given")
    return {pk: citation.decode(given) for pk, given in rows}


def together(copies: Sequence[Citation]) -> Citation:
    """The first's title and ids, and of every other field the fullest."""
    whole = combine(copies, richest=True)
    for name in ("title", "source_id", "pmid", "doi", "year", "journal"):
        setattr(
            whole,
            name,
            next(filter(None, (getattr(c, name) for c in copies)), getattr(whole, name)),
        )
    return whole


def searchable(text: str) -> str:
    """Its words, with a space on both sides of each."""
    return f" {' '.join(exact_words(text))} "


def words_in(said: Citation) -> str:
    parts = [
        said.text,
        *said.authors,
        *said.short_authors,
        said.journal,
        said.pmid,
        said.doi,
        said.year,
    ]
    return searchable(
        " ".join(str(each) for each in [*parts, *said.publication_types, *said.keywords] if each)
    )
