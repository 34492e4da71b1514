"""A client for NCBI's E-utilities, whose failures often come inside HTTP 200."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import requests
from django.conf import settings
from lxml import etree
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from biotext.files import unreachable
from corpus.errors import Refusal
from corpus.locks import library_lock

ATTEMPTS, HURRIED_ATTEMPTS = 5, 2
MOST_IDS = 9999


attempts = ContextVar("attempts", default=ATTEMPTS)


class PubMedError(Refusal):
    pass


class PassingError(PubMedError):
    """A failure that the same request may not meet again."""


class Found(NamedTuple):
    total: int
    pmids: list[str]
    warnings: list[str]


def requests_a_second() -> int:
    return 10 if settings.NCBI_API_KEY else 3


def wait_for_turn() -> None:
    """NCBI's limit is for all workers together, whose clocks may differ."""
    with library_lock("pubmed"):
        time.sleep(1.05 / requests_a_second())


def ask_once(tool: str, root_tag: str, parameters: dict[str, str | int]) -> etree._Element:
    identity = {"tool": "litrec", "email": settings.NCBI_EMAIL, "api_key": settings.NCBI_API_KEY}
    form = {"db": "pubmed", **{key: value for key, value in identity.items() if value}}
    wait_for_turn()
    try:
        # POST keeps the key out of logs, and takes long lists of ids.
        reply = requests.post(
            f"{settings.EUTILS_URL.rstrip('/')}/{tool}.fcgi", form | parameters, timeout=(10, 90)
        )
    except requests.RequestException as error:
        raise PassingError(f"PubMed {unreachable(error)}") from error
    if not reply.ok:
        may_pass = reply.status_code == 429 or reply.status_code >= 500
        message = f"PubMed answered with status {reply.status_code}"
        raise PassingError(message) if may_pass else PubMedError(message)
    try:
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        root = etree.fromstring(reply.content, parser)
    except etree.XMLSyntaxError as error:
        raise PassingError("PubMed's answer was cut short or was not XML") from error
    if (reported := root.findtext("ERROR")) is not None:
        raise PassingError(f"PubMed reported an error: {' '.join(reported.split())[:300]}")
    if root.tag != root_tag:
        raise PassingError("PubMed answered with something other than results")
    return root


@contextmanager
def in_a_hurry() -> Iterator[None]:
    """For someone who is waiting."""
    token = attempts.set(HURRIED_ATTEMPTS)
    try:
        yield
    finally:
        attempts.reset(token)


def patiently[Result](request: Callable[[], Result]) -> Result:
    retrying = Retrying(
        retry=retry_if_exception_type(PassingError),
        stop=stop_after_attempt(attempts.get()),
        wait=wait_exponential(settings.EUTILS_RETRY_SECONDS),
        reraise=True,
    )
    return retrying(request)


def search(query: str, limit: int = MOST_IDS) -> Found:
    """The newest first."""

    def once() -> Found:
        asked: dict[str, str | int] = {"term": query, "retmax": limit, "sort": "pub_date"}
        result = ask_once("esearch", "eSearchResult", asked)
        if not (count := result.findtext("Count", "")).isdecimal():
            raise PassingError("PubMed's answer has no count of results")
        pmids = [str(pmid).strip() for pmid in result.xpath("IdList/Id/text()")]
        if len(pmids) < min(int(count), limit):
            raise PassingError(f"PubMed counted {count} papers but listed {len(pmids)}")
        unknown = result.xpath("(ErrorList | WarningList)/*[contains(name(), 'NotFound')]/text()")
        warnings = [
            f"PubMed does not know “{phrase}” and searched without it" for phrase in unknown
        ]
        return Found(int(count), pmids[:limit], warnings)

    return patiently(once)


def count(query: str) -> Found:
    with in_a_hurry():
        return search(query, 0)


def fetch(pmids: list[str]) -> dict[str, bytes]:
    """Each record that PubMed sends, as XML, by its PMID."""
    asked: dict[str, str | int] = {"id": ",".join(pmids), "retmode": "xml"}
    records = patiently(lambda: ask_once("efetch", "PubmedArticleSet", asked))
    by_pmid = {each.findtext("*/PMID", "").strip(): each for each in records.iterchildren("*")}
    return {pmid: etree.tostring(by_pmid[pmid]) for pmid in pmids if pmid in by_pmid}
