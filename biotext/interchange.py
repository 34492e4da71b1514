"""Reading plain text and PubTator, and writing annotations as PubTator and BioC JSON."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import pairwise
from operator import add
from typing import Any, Literal, NamedTuple

from biotext.annotation import TOPIC, Annotation, Mention, Relation
from biotext.encoders import Article
from biotext.lexicon import Concept
from biotext.words import STOP_WORDS

FormatName = Literal["pubtator", "bioc"]

TITLE_LINE = re.compile(r"(?:^|[\r\n])[^\S\r\n]*[^\s|][^|\t\r\n]{0,200}\|t\|")
PASSAGE_LINE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)
# A mention or a relation.
ROW = re.compile(r"[^\t]+\t[^\t ]+\t[^\t]*\t")
LINE_END = re.compile(r"\r\n|\r|\n")
# What would end a field or a line of PubTator for some reader.
SEPARATOR = re.compile("[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")
SHORTEST_FULL_LINE = 35
BREAKS_OFF = re.compile(r"(,|[^:?] no)$")
PLAIN_TEXT_ID = "1"
UNLINKED = "-1"
PUBTATOR_KINDS = {"causes": "CID"}


class Malformed(Exception):
    """The message says what is wrong and where, and quotes none of the text."""


class Document(NamedTuple):
    """Offsets count the characters of `text`, in which one character ends the title."""

    id: str
    text: str
    title_end: int
    is_plain: bool = False

    @classmethod
    def of_paper(cls, id: str, title: str, abstract: str) -> Document:
        return cls(id, f"{title} {abstract}", len(title))

    @classmethod
    def of_plain_text(cls, text: str) -> Document:
        """Its first line stands for a title."""
        return cls(PLAIN_TEXT_ID, text, len(with_newlines(text).partition("\n")[0]), True)

    def parts(self, text: str) -> tuple[str, str]:
        """The title and the abstract of `text`, which is this document's or as long."""
        return text[: self.title_end], text[self.title_end + 1 :]

    @property
    def article(self) -> Article:
        return Article(*self.parts(with_newlines(self.text)))


class Annotated(NamedTuple):
    document: Document
    annotation: Annotation
    # By concept id: its name, and for a phenotype the HPO categories above it.
    names: Mapping[str, str]
    categories: Mapping[str, Sequence[Concept]]


def with_newlines(text: str) -> str:
    """One kind of line end, and none where a sentence is wrapped. Offsets stay as they are."""
    lines = text.replace("\r\n", " \n").replace("\r", "\n").split("\n")
    ends = (" " if is_wrapped(*pair) else "\n" for pair in pairwise(lines))
    return "".join(map(add, lines, [*ends, ""], strict=False))


def is_wrapped(line: str, following: str) -> bool:
    """Unlike the short lines of a list, such as "no fever" above "cough"."""
    line = line.rstrip()
    breaks_off = line.rpartition(" ")[2] in STOP_WORDS or bool(BREAKS_OFF.search(line[-5:]))
    is_open = breaks_off or (len(line) >= SHORTEST_FULL_LINE and line[-1] not in ".:?!")
    return is_open and following.lstrip(" ")[:1].islower()


def read(text: str) -> list[Document]:
    """PubTator if any line is one of its title lines; else one document of plain text."""
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise Malformed("this is not plain text or PubTator; save it as text first")
    if not text.strip():
        raise Malformed("there is no text")
    return read_pubtator(text) if TITLE_LINE.search(text) else [Document.of_plain_text(text)]


def read_pubtator(text: str) -> list[Document]:
    """The mentions and relations that the file may have are left out."""
    papers: list[tuple[str, dict[str, str]]] = []
    for number, line in enumerate(LINE_END.split(text), 1):
        # Files that were joined keep each one's byte order mark.
        if passage := PASSAGE_LINE.fullmatch(line.lstrip("\ufeff \t")):
            id, part, content = passage[1].strip(), passage[2], passage[3]
            if part == "t" or not papers or papers[-1][0] != id:
                papers.append((id, {}))
            if part in papers[-1][1]:
                raise Malformed(f"line {number} is a second abstract of one document")
            papers[-1][1][part] = content
        elif line.strip(" \t\x1a\ufeff") and not ROW.match(line.strip()) and line[0] != "#":
            raise Malformed(
                f"line {number} is not PubTator: each title is one line that starts with ID|t|, "
                "and each abstract one that starts with ID|a|"
            )
    return [Document.of_paper(id, parts.get("t", ""), parts.get("a", "")) for id, parts in papers]


def entities(annotation: Annotation) -> list[Mention]:
    return [mention for mention in annotation.mentions if mention.type != TOPIC]


def outermost_of_each_type(mentions: Iterable[Mention]) -> Iterator[Mention]:
    covered: dict[str, int] = {}
    for mention in mentions:
        if mention.end > covered.get(mention.type, 0):
            covered[mention.type] = mention.end
            yield mention


def write_pubtator(results: Iterable[Annotated]) -> Iterator[str]:
    for document, annotation, _, _ in results:
        text = SEPARATOR.sub(" ", document.text)
        title, abstract = document.parts(text)
        mentions = [
            f"{m.start}\t{m.end}\t{text[m.start : m.end]}\t{m.type}\t{m.concept or UNLINKED}"
            for m in outermost_of_each_type(entities(annotation))
        ]
        relations = dict.fromkeys(
            f"{PUBTATOR_KINDS.get(r.kind, r.kind)}\t{r.subject}\t{r.object}"
            for r in annotation.relations
        )
        rows = "".join(f"{document.id}\t{row}\n" for row in [*mentions, *relations])
        yield f"{document.id}|t|{title}\n{document.id}|a|{abstract}\n{rows}\n"


def bioc_mention(number: int, mention: Mention, result: Annotated) -> dict[str, Any]:
    categories = result.categories.get(mention.concept, ())
    optional = {
        "name": result.names.get(mention.concept, mention.name),
        "categories": "|".join(category.id for category in categories),
        "category_names": "|".join(category.name for category in categories),
    }
    infons = {
        "type": mention.type,
        "identifier": mention.concept or UNLINKED,
        "negated": json.dumps(mention.negated),
    }
    return {
        "id": str(number),
        "infons": infons | {key: value for key, value in optional.items() if value},
        "text": result.document.text[mention.start : mention.end],
        "locations": [{"offset": mention.start, "length": mention.end - mention.start}],
    }


def bioc_relation(
    number: int, relation: Relation, mentions: Sequence[Mention], text: str
) -> dict[str, Any]:
    nodes = []
    for role, concept in (("subject", relation.subject), ("object", relation.object)):
        own = [n for n, mention in enumerate(mentions) if mention.concept == concept]
        in_sentence = [n for n in own if relation.start <= mentions[n].start < relation.end]
        nodes += [{"refid": str(n), "role": role} for n in (in_sentence or own)[:1]]
    infons = {
        "type": relation.kind,
        "entity1": relation.subject,
        "entity2": relation.object,
        "sentence": text[relation.start : relation.end],
        "sentence_offset": str(relation.start),
    }
    return {"id": f"R{number}", "infons": infons, "nodes": nodes}


def bioc_document(result: Annotated) -> dict[str, Any]:
    document, mentions = result.document, entities(result.annotation)
    title, abstract = document.parts(document.text)
    parts = [("title", 0, title), ("abstract", len(title) + 1, abstract)]
    passages = [
        {
            "offset": offset,
            "infons": {"type": kind},
            "text": text,
            "sentences": [],
            "annotations": [
                bioc_mention(number, mention, result)
                for number, mention in enumerate(mentions)
                if offset <= mention.start < offset + len(text)
            ],
            "relations": [],
        }
        for kind, offset, text in ([("text", 0, document.text)] if document.is_plain else parts)
    ]
    relations = [
        bioc_relation(number, relation, mentions, document.text)
        for number, relation in enumerate(result.annotation.relations)
    ]
    return {"id": document.id, "infons": {}, "passages": passages, "relations": relations}


def write_bioc(results: Iterable[Annotated]) -> Iterator[str]:
    """One collection, a document a line."""
    head = {"source": "litrec", "date": f"{date.today():%Y%m%d}", "key": "", "infons": {}}
    yield json.dumps(head).removesuffix("}") + ', "documents": ['
    for number, result in enumerate(results):
        yield (",\n" if number else "\n") + json.dumps(bioc_document(result), ensure_ascii=False)
    yield "\n]}\n"


class Format(NamedTuple):
    label: str
    extension: str
    media_type: str
    write: Callable[[Iterable[Annotated]], Iterator[str]]


FORMATS = {
    "pubtator": Format("PubTator", "pubtator", "text/plain; charset=utf-8", write_pubtator),
    "bioc": Format("BioC JSON", "json", "application/json", write_bioc),
}
