"""The fields of one PubMed record: an article, a book, or a citation from before 2017."""

import re

from lxml.etree import _Element as Element

from corpus.citation import RETRACTED_TYPE, Citation, Heading, Notice, Section, as_doi, as_pmid
from corpus.markup import SUPERSCRIPTS
from ingest.readers.entries import BadRecord, one_line

MATHML = "{http://www.w3.org/1998/Math/MathML}"
EXPONENT = re.compile(r"[-−–+]?[0-9]+")
YEAR = re.compile(r"(?<![0-9])(?:1[5-9]|2[01])[0-9]{2}(?![0-9])")
MONTHS = {
    name: f"{number:02}"
    for number, name in enumerate("jan feb mar apr may jun jul aug sep oct nov dec".split(), 1)
}


class Children(dict[str, Element]):
    """An element's children by tag. One pass like this is far quicker than a `find` for each."""

    def __init__(self, parent: Element | None) -> None:
        if parent is not None:
            super().__init__({child.tag: child for child in reversed(parent)})

    def text(self, tag: str) -> str:
        return text_of(self.get(tag))

    def below(self, tag: str) -> Children:
        return Children(self.get(tag))

    def items_of(self, tag: str) -> list[Element]:
        return list(self.get(tag, ()))


def flatten(element: Element) -> str:
    """Inline markup as plain text."""
    in_formula = element.tag.startswith(MATHML)
    text = (element.text or "").strip() if in_formula else element.text or ""
    for index, child in enumerate(element):
        if child.tag.startswith(f"{MATHML}annotation"):
            continue  # The same formula again, in TeX.
        inner = flatten(child)
        is_raised = child.tag == "sup" or (element.tag == f"{MATHML}msup" and index == 1)
        # Ten to the sixth must not read as 106.
        if is_raised and text[-1:].isdigit() and EXPONENT.fullmatch(inner):
            inner = inner.translate(SUPERSCRIPTS)
        text += inner + ((child.tail or "").strip() if in_formula else child.tail or "")
    return text


def text_of(element: Element | None) -> str:
    if element is None:
        return ""
    return one_line(flatten(element) if len(element) else element.text or "")


def identity(element: Element | None) -> tuple[str, int]:
    if element is None or not (pmid := as_pmid(element.text or "")):
        raise BadRecord("the record has no valid PMID")
    version = element.get("Version", "")
    return pmid, int(version) if version.isdecimal() and len(version) < 5 else 1


def date_of(parts: Children) -> str:
    """yyyy, yyyy-mm or yyyy-mm-dd. Of free text such as "1998 Dec-1999 Jan", the start."""
    free = parts.text("MedlineDate")
    if not (year := YEAR.search(free or parts.text("Year"))):
        return ""
    month = free[year.end() :].strip() if free else parts.text("Month")
    month = month.zfill(2) if month.isdecimal() else MONTHS.get(month[:3].lower(), "")
    if month not in MONTHS.values():
        return year[0]
    day = parts.text("Day")
    return f"{year[0]}-{month}-{day.zfill(2)}" if day.isdecimal() else f"{year[0]}-{month}"


def add_abstract(citation: Citation, abstract: Element | None) -> None:
    for part in abstract.iterchildren("AbstractText") if abstract is not None else ():
        text, label = text_of(part), one_line(part.get("Label", ""))
        if not (text or label):
            continue
        if citation.abstract:
            citation.abstract += "\n"
        if label and label != "UNLABELLED":
            section = Section(label, len(citation.abstract), part.get("NlmCategory", ""))
            citation.sections.append(section)
            text = f"{label}: {text}".rstrip()
        citation.abstract += text


def english_or_any_abstract(article: Children, medline: Element) -> Element | None:
    if "Abstract" in article:
        return article["Abstract"]
    others = medline.findall("OtherAbstract")
    return min(others, key=lambda other: other.get("Language", "eng") != "eng", default=None)


def add_authors(citation: Citation, authors: Element | None) -> None:
    if authors is None:
        return
    for author in authors:
        if author.get("ValidYN") == "N":
            continue  # A misspelling that an erratum has put right.
        name = Children(author)
        if group := name.text("CollectiveName"):
            citation.authors.append(group)
            citation.group_authors.append(group)
        elif family := name.text("LastName"):
            given = name.text("ForeName") or name.text("FirstName") or name.text("Initials")
            citation.authors.append(", ".join(filter(None, [family, given, name.text("Suffix")])))
    places = map(text_of, authors.iter("Affiliation"))
    citation.affiliations = list(dict.fromkeys(filter(None, places)))


def add_headings(citation: Citation, headings: list[Element]) -> None:
    for descriptor, *qualifiers in filter(len, headings):
        is_major = descriptor.get("MajorTopicYN") == "Y"
        heading = Heading(text_of(descriptor), descriptor.get("UI", ""), is_major)
        for qualifier in qualifiers:
            heading.qualifiers.append(text_of(qualifier))
            if qualifier.get("MajorTopicYN") == "Y":
                heading.major = True
                heading.major_qualifiers.append(heading.qualifiers[-1])
        citation.headings.append(heading)
        citation.mesh.append(heading.name)


def add_links(citation: Citation, links: list[Element], references: list[str]) -> None:
    for link in links:
        parts = Children(link)
        kind, pmid = link.get("RefType", ""), as_pmid(parts.text("PMID"))
        if kind != "Cites":
            citation.notices.append(Notice(kind, parts.text("RefSource"), pmid))
        elif pmid:
            references.append(pmid)
    citation.references = list(dict.fromkeys(references))


def add_identifiers(citation: Citation, candidates: list[Element]) -> None:
    for candidate in candidates:
        kind = candidate.get("IdType") or candidate.get("EIdType")
        if kind == "doi" and candidate.get("ValidYN") != "N":
            citation.doi = citation.doi or as_doi(text_of(candidate))
        elif kind == "pmc":
            citation.pmcid = text_of(candidate)


def add_journal(citation: Citation, article: Children, medline: Children) -> None:
    journal = article.below("Journal")
    issue = journal.below("JournalIssue")
    short_name = medline.below("MedlineJournalInfo").text("MedlineTA")
    citation.journal_abbreviation = short_name or journal.text("ISOAbbreviation")
    citation.journal = journal.text("Title") or citation.journal_abbreviation
    citation.issn = journal.text("ISSN")
    citation.volume, citation.issue = issue.text("Volume"), issue.text("Issue")
    citation.date = date_of(issue.below("PubDate")) or date_of(article.below("ArticleDate"))
    add_authors(citation, article.get("AuthorList"))


def add_book(citation: Citation, document: Element, book: Children) -> None:
    """A chapter appears in its book, and a whole book with its publisher."""
    publisher = book.below("Publisher").text("PublisherName")
    citation.journal = book.text("BookTitle") if citation.title else publisher
    citation.title = citation.title or book.text("BookTitle")
    citation.volume = book.text("Volume")
    citation.date = date_of(book.below("PubDate"))
    lists = [*document.iterfind("AuthorList"), *document.iterfind("Book/AuthorList")]
    add_authors(citation, min(lists, key=lambda each: each.get("Type") == "editors", default=None))


def citation_of(record: Element, references: list[str]) -> Citation:
    top = Children(record)
    main = top.get("MedlineCitation", top.get("BookDocument", record))
    medline = Children(main)
    holder = medline.get("Article", main)
    article = Children(holder)

    pmid, version = identity(medline.get("PMID"))
    citation = Citation(source_id=pmid, pmid=pmid, version=version)
    citation.revised = date_of(medline.below("DateRevised"))
    citation.title = article.text("ArticleTitle")
    if citation.title.lower().rstrip(".") in ("", "[not available]"):
        citation.title = article.text("VernacularTitle") or citation.title
    if "Book" in medline:
        add_book(citation, main, medline.below("Book"))
    else:
        add_journal(citation, article, medline)
    citation.year = int(citation.date[:4]) if citation.date else None
    pages = article.below("Pagination")
    citation.pages = pages.text("MedlinePgn") or "-".join(
        filter(None, [pages.text("StartPage"), pages.text("EndPage")])
    )
    add_abstract(citation, english_or_any_abstract(article, main))
    add_headings(citation, medline.items_of("MeshHeadingList"))
    add_links(citation, medline.items_of("CommentsCorrectionsList"), references)
    data = top.below("PubmedData" if "PubmedData" in top else "PubmedBookData")
    own_ids = [*data.items_of("ArticleIdList"), *medline.items_of("ArticleIdList")]
    add_identifiers(citation, [*own_ids, *holder.iterchildren("ELocationID")])

    lists = {
        "Language": citation.languages,
        "PublicationType": citation.publication_types,
        "Keyword": citation.keywords,
        "NameOfSubstance": citation.substances,
        "SupplMeshName": citation.substances,
    }
    for element in main.iter(*lists):
        if text := text_of(element):
            lists[element.tag].append(text)
    citation.retracted = RETRACTED_TYPE in citation.publication_types or any(
        notice.type == "RetractionIn" for notice in citation.notices
    )
    return citation
