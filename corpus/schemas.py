"""The shapes that the API documents."""

from ninja import Schema
from pydantic import ConfigDict


class Problem(Schema):
    detail: str


class PaperOut(Schema):
    """A paper. The fields that are not listed here are in docs/formats.md."""

    model_config = ConfigDict(extra="allow")

    id: int
    source_id: str | None
    pmid: str | None
    doi: str | None
    title: str
    abstract: str
    authors: list[str]
    journal: str
    year: int | None
    mesh: list[str]
    retracted: bool
    sources: list[str]
    annotated: bool
    key_terms: list[str]
