"""A pasted list of PMIDs and DOIs."""

import re

from corpus.citation import as_doi, as_pmid
from corpus.errors import Refusal
from ingest.readers.fields import PUBMED_URL

MOST = 100_000
LABELS = {"pmid", "pmids", "doi", "dois", "pubmed", "id", "or"}


def parse(text: str) -> tuple[list[str], list[str]]:
    """The PMIDs and the DOIs, each once. Anything else is refused, since it may be one mistyped."""
    pmids, dois = {}, {}
    # A DOI may hold a semicolon or a comma itself.
    for word in re.split(r"\s+|[,;](?=\s|$|10\.\d{4})", text.replace("\ufeff", "")):
        word = re.sub(r"(?i)\[(pmid|uid|doi)\]", "", word).strip("\"'“”,;").removesuffix(".")
        if doi := as_doi(word):
            dois[doi.lower()] = doi
            continue
        for part in filter(None, re.split("[,;]", word)):
            part = part.strip("\"'")
            if pmid := as_pmid(link[1] if (link := PUBMED_URL.search(part)) else part):
                pmids[pmid] = pmid
            elif part.lower().rstrip(":") not in LABELS:
                raise Refusal(f"“{part[:60]}” is neither a PMID nor a DOI.")
    if not 0 < len(pmids) + len(dois) <= MOST:
        raise Refusal(f"Give from 1 to {MOST:,} PMIDs or DOIs.")
    return list(pmids), list(dois.values())
