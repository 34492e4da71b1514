"""What a source says about a paper. This is the stored form of a record, and the exported one."""

import re
from functools import lru_cache
from urllib.parse import unquote

import msgspec

DOI = re.compile(
    r"(?:https?://(?:dx\.|www\.)?doi\.org/|doi:\s*)?(10\.\d+(?:\.\d+)*/[^\s\0]+)", re.I
)
PMID = re.compile(r"(?:pmid:?\s*)?0*([1-9][0-9]{0,8})(?:\.0+)?", re.I)
LABEL = re.compile(r"(?m)^([A-Z][A-Z ,/&()-]{2,60}):(?: |$)")
LETTERS = re.compile(r"[^\W\d_]+")
RETRACTED_TYPE = "Retracted Publication"
NOTABLE_TYPES = {
    "Case Reports",
    "Editorial",
    "Letter",
    "Meta-Analysis",
    "Practice Guideline",
    "Preprint",
    "Randomized Controlled Trial",
    "Review",
    "Systematic Review",
}


class Section(msgspec.Struct, omit_defaults=True, gc=False):
    """A labelled part of the abstract. `start` is where its label begins."""

    label: str
    start: int
    category: str = ""


class Heading(msgspec.Struct, omit_defaults=True, gc=False):
    name: str
    id: str = ""
    major: bool = False
    qualifiers: list[str] = []
    major_qualifiers: list[str] = []


class Notice(msgspec.Struct, omit_defaults=True):
    """A link to a retraction, erratum or the like. `type` is PubMed's, such as RetractionIn."""

    type: str
    source: str = ""
    pmid: str | None = None

    @property
    def label(self) -> str:
        return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.type).capitalize()


class Citation(msgspec.Struct, omit_defaults=True):
    source_id: str | None = None
    pmid: str | None = None
    doi: str | None = None
    title: str = ""
    abstract: str = ""
    authors: list[str] = []
    journal: str = ""
    year: int | None = None
    mesh: list[str] = []
    retracted: bool = False
    date: str = ""
    journal_abbreviation: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    issn: str = ""
    pmcid: str = ""
    sections: list[Section] = []
    group_authors: list[str] = []
    affiliations: list[str] = []
    headings: list[Heading] = []
    substances: list[str] = []
    keywords: list[str] = []
    publication_types: list[str] = []
    languages: list[str] = []
    notices: list[Notice] = []
    references: list[str] = []
    version: int = 1
    revised: str = ""

    @property
    def text(self) -> str:
        """The text that mentions' offsets refer to."""
        return f"{self.title} {self.abstract}"

    @property
    def own_id(self) -> str | None:
        """The source's id, unless the PMID only stands in for one."""
        return None if self.source_id == self.pmid else self.source_id

    @property
    def notable_types(self) -> list[str]:
        return [kind for kind in self.publication_types if kind in NOTABLE_TYPES]

    @property
    def short_authors(self) -> list[str]:
        """Names as PubMed lists them: "Yin, Chang Jun" is "Yin CJ"."""
        return [name if name in self.group_authors else abbreviate(name) for name in self.authors]

    @property
    def in_short(self) -> str:
        """Who wrote it, where and when, on one line."""
        first = msgspec.structs.replace(self, authors=self.authors[:3]).short_authors
        facts = [
            ", ".join(first + ["et al."] * (len(self.authors) > 3)),
            f"{self.journal_abbreviation or self.journal} {self.year or ''}".strip(),
            f"PMID {self.pmid}" if self.pmid else self.source_id or self.doi,
        ]
        return " · ".join(filter(None, facts))


def sections_in(abstract: str) -> list[Section]:
    return [Section(found[1], found.start()) for found in LABEL.finditer(abstract)]


@lru_cache(maxsize=50_000)
def initials_of(given: str) -> str:
    parts = LETTERS.findall(given)
    return "".join([part if part.isupper() else part[0].upper() for part in parts])


def abbreviate(name: str) -> str:
    family, given, *suffix = [*name.split(", "), ""]
    return " ".join(filter(None, [family, initials_of(given), *suffix]))


def as_pmid(text: str) -> str | None:
    found = PMID.fullmatch(text.strip())
    return found[1] if found else None


def as_doi(text: str) -> str | None:
    text = text.strip()
    found = DOI.fullmatch(unquote(text) if text.lower().startswith("http") else text)
    return found[1] if found and len(found[1]) <= 255 else None


encode = msgspec.json.Encoder().encode
decode = msgspec.json.Decoder(Citation).decode
