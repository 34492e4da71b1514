"""Cutting PubMed XML into records.

Each record is parsed alone, so one that is damaged costs no other, memory stays level, and the
parser never sees a DOCTYPE: there is no DTD to fetch and no entity to expand.
"""

import re
from collections.abc import Iterator
from functools import cache

from lxml import etree

from corpus.citation import Citation
from corpus.derive import PUBMED, Statement
from ingest.readers.entries import (
    MOST_RECORD_CHARACTERS,
    NOT_UNICODE,
    TOO_LARGE,
    BadFile,
    BadRecord,
    Entry,
    Rejected,
    checked,
)
from ingest.readers.pubmed_fields import citation_of, identity

SETS = "PubmedArticleSet|PubmedBookArticleSet|MedlineCitationSet"
RECORDS = "PubmedArticle|PubmedBookArticle|MedlineCitation|DeleteCitation|DeleteDocument"
LANDMARK = re.compile(rf"<!--|<(?P<set>/?(?:{SETS}))[\s/>][^<]?|<(?P<record>{RECORDS})[\s/>]")
FIRST_ELEMENT = re.compile(r"<([\w:.-]+)[\s/>]")
CITED_PMID = re.compile(r"""IdType=["']pubmed["']>\s*([0-9]{1,9})\s*<""")
OWN_PMID = re.compile(r"<PMID[^>]*>\s*([0-9]+)")
# The DTD declares these prefixes, so files need not.
WRAPPER = (
    '<record xmlns:mml="http://www.w3.org/1998/Math/MathML" '
    'xmlns:xlink="http://www.w3.org/1999/xlink">{}</record>'
)
LONGEST_TAG = 32


def declared_encoding(head: bytes) -> str:
    declared = re.match(rb"""\s*<\?xml[^>]*encoding=["']([\w-]+)""", head)
    # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    return declared[1].decode() if declared and b"16" not in declared[1] else "utf-8"


@cache
def end_of(tag: str) -> re.Pattern[str]:
    """A record ends at its closing tag or, where that is lost, where the next begins."""
    following = RECORDS if tag == "MedlineCitation" else RECORDS.replace("MedlineCitation|", "")
    return re.compile(rf"<(?:(?P<closing>/{tag}\s*>)|(?:{following})[\s>]|/(?:{SETS})>)")


class Scanner:
    """A window on the text that moves forward."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self.chunks = chunks
        self.text = next(chunks, "")
        self.position = 0

    def extend(self, keep_from: int) -> bool:
        chunk = next(self.chunks, "")
        self.text, self.position = self.text[keep_from:] + chunk, 0
        return bool(chunk)

    def skip_to(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        while not (found := pattern.search(self.text, self.position)):
            if not self.extend(max(self.position, len(self.text) - LONGEST_TAG)):
                return None
        self.position = found.start()
        return found

    def take_record(self, tag: str) -> str | None:
        """The element that starts here; None if it is too large to hold."""
        searched = 1
        while not (found := end_of(tag).search(self.text, self.position + searched)):
            length = len(self.text) - self.position
            if length > MOST_RECORD_CHARACTERS:
                self.position = len(self.text) - LONGEST_TAG
                self.skip_to(end_of(tag))
                return None
            searched = max(1, length - LONGEST_TAG)
            if not self.extend(self.position):
                raise EOFError
        end = found.end() if found["closing"] else found.start()
        record, self.position = self.text[self.position : end], end
        return record


def element_of(record: str) -> etree._Element:
    # A parser serves one thread, and costs little beside a record.
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(WRAPPER.format(record).encode(), parser)[0]
    except UnicodeEncodeError as error:
        raise BadRecord(NOT_UNICODE) from error
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? line \d+(, column \d+)?", "", error.msg)
        raise BadRecord(f"the record's XML is damaged: {cause}") from error


def parse(record: str) -> Iterator[Statement]:
    # References are most of a record's bytes, and only their PMIDs are wanted.
    references: list[str] = []
    first, last = record.find("<ReferenceList>"), record.rfind("</ReferenceList>")
    if 0 <= first < last:
        references = CITED_PMID.findall(record, first, last)
        record = record[:first] + record[last + len("</ReferenceList>") :]
    element = element_of(record)
    if element.tag.startswith("Delete"):
        for pmid, version in map(identity, element.iter("PMID")):
            yield Statement(PUBMED, Citation(pmid=pmid, version=version), is_deletion=True)
    else:
        yield checked(Statement(PUBMED, citation_of(element, references)))


def read_pubmed_xml(chunks: Iterator[str]) -> Iterator[Entry]:
    scanner = Scanner(chunks)
    root = FIRST_ELEMENT.search(scanner.text)
    number = 0
    set_is_open = found_any = False
    while found := scanner.skip_to(LANDMARK):
        if tag := found["record"]:
            number += 1
            try:
                record = scanner.take_record(tag)
            except EOFError:
                raise BadFile(f"the file is truncated: it ends inside record {number}") from None
            found_any = True
            try:
                if record is None:
                    raise BadRecord(TOO_LARGE)
                yield from parse(record)
            except BadRecord as error:
                pmid = OWN_PMID.search(record or "")
                yield Rejected(f"record {number}{f' (PMID {pmid[1]})' if pmid else ''}", str(error))
        elif found["set"]:
            set_is_open = not found["set"].startswith("/") and not found[0].endswith("/>")
            scanner.position += 1
        else:
            scanner.skip_to(re.compile("-->"))
    if set_is_open:
        raise BadFile(f"the file is truncated: it ends after record {number}")
    if not found_any:
        if root and re.fullmatch(SETS, root[1]):
            raise BadFile("the file is empty: it is PubMed XML with no record in it")
        element = f" (its first element is <{root[1][:40]}>)" if root else ""
        raise BadFile(f"this XML holds no PubMed records{element}")
