"""The labelled corpora under our types, and the unlabelled abstracts."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from benchmarks import harness

# A corpus labels only its own types. tmVar's other types were tagged by a program.
LABELLED_TYPES = {
    "bc5cdr": ("Chemical", "Disease"),
    "biored": ("Chemical", "Disease", "Gene", "Species", "Variant", "CellLine"),
    "ncbi_disease": ("Disease",),
    "nlm_gene": ("Gene",),
    "gnormplus": ("Gene",),
    "species800": ("Species",),
    "tmvar3": ("Variant",),
    "anatem": ("Anatomy",),
}
THEIR_TYPES = {
    "Chemical": "Chemical ChemicalEntity",
    "Disease": "Disease DiseaseOrPhenotypicFeature SpecificDisease DiseaseClass Modifier "
    "CompositeMention",
    "Gene": "Gene GeneOrGeneProduct FamilyName",
    "Species": "Species OrganismTaxon",
    "Variant": "SequenceVariant AcidChange DNAAllele DNAMutation OtherMutation ProteinAllele "
    "ProteinMutation SNP",
    "CellLine": "CellLine",
}
OUR_TYPE = {theirs: ours for ours, names in THEIR_TYPES.items() for theirs in names.split()}
# One in so many papers is held out of a corpus that has no development split.
HELD_OUT = 6
# NLM-Gene marks cells of every kind; these are the lines among them.
CELL_LINE = re.compile(r"(?!T[hHrc]\d|CD\d|ILC|[A-Za-z]\d$)\S*\d\S*|HeLa|Jurkat|LNCaP")
UNWANTED_SPACE = re.compile(r"[-/(\['] .*|\S* [-/)\].,;:%'].*")


class Label(NamedTuple):
    start: int
    end: int
    type: str
    concept: str


class Document(NamedTuple):
    corpus: str
    split: str
    pmid: str
    title: str
    abstract: str
    labels: list[Label]
    # The corpus's own kind, and two of its own ids.
    relations: list[tuple[str, str, str]]

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.abstract}"


def blocks(path: Path) -> list[list[str]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [
            block.strip("\n").split("\n") for block in file.read().split("\n\n") if block.strip()
        ]


def read_pubtator(path: Path) -> Iterator[Document]:
    corpus, split = path.parent.name, path.name.partition(".")[0]
    for title, abstract, *lines in blocks(path):
        pmid, _, title = title.split("|", 2)
        labels, relations = [], []
        for _, first, second, third, *rest in (line.split("\t") for line in lines):
            if not first.isdigit():
                relations.append((first, second, third))
                continue
            kind, concept = OUR_TYPE.get(rest[0], ""), "".join(rest[1:2]).strip()
            is_cell_line = rest[0] == "Cell" and CELL_LINE.fullmatch(third)
            if kind in LABELLED_TYPES[corpus] or is_cell_line:
                labels.append(Label(int(first), int(second), kind or "CellLine", concept))
        yield Document(corpus, split, pmid, title, abstract.split("|", 2)[2], labels, relations)


def read_anatem(path: Path, split: str) -> Iterator[Document]:
    """It comes as tokens, which are spaced here as a writer would."""
    sentences = blocks(path)
    for number in range(0, len(sentences), 10):
        text, before = "\n", "("
        labels: list[Label] = []
        for row in (row for sentence in sentences[number : number + 10] for row in sentence):
            word, tag = row.split("\t")
            text += "" if UNWANTED_SPACE.fullmatch(f"{before} {word}") else " "
            if tag != "O":
                start = labels.pop().start if tag[0] == "I" and labels else len(text)
                labels.append(Label(start, len(text) + len(word), "Anatomy", ""))
            text, before = text + word, word
        yield Document("anatem", split, f"anatem-{split}-{number}", "", text[1:], labels, [])


def labelled(data: Path) -> list[Document]:
    """Never a test split. A paper that one corpus holds out is in no corpus's `train`."""
    folder = data / "entities"
    documents = [
        *read_anatem(folder / "anatem/train.tsv.gz", "train"),
        *read_anatem(folder / "anatem/devel.tsv.gz", "dev"),
    ]
    for corpus in LABELLED_TYPES:
        paths = [folder / corpus / f"{split}.pubtator.gz" for split in ("train", "dev")]
        paths = [path for path in paths if path.exists()]
        for document in (document for path in paths for document in read_pubtator(path)):
            is_held_out = len(paths) == 1 and zlib.crc32(document.pmid.encode()) % HELD_OUT == 0
            documents.append(document._replace(split="dev") if is_held_out else document)
    held_out = {document.pmid for document in documents if document.split == "dev"}
    return [
        each._replace(split="spare") if each.split == "train" and each.pmid in held_out else each
        for each in documents
    ]


def pubmed_records(data: Path) -> Iterator[etree._Element]:
    for path in sorted(data.glob("pubmed/*/*.xml.gz")):
        yield from etree.parse(path).iter("MedlineCitation")


def title_and_abstract(record: etree._Element) -> tuple[str, str]:
    title, abstract = (
        " ".join("".join(part.itertext()) for part in record.iterfind(path))
        for path in ("Article/ArticleTitle", "Article/Abstract/AbstractText")
    )
    return title, abstract


def unlabelled(data: Path) -> list[Document]:
    papers = harness.screening_abstracts(data)
    for name in ("scifact", "nfcorpus"):
        papers += harness.read_jsonl(data / "retrieval" / name / "corpus.jsonl.gz")
    texts = [(paper["title"], paper["text"]) for paper in papers]
    texts += map(title_and_abstract, pubmed_records(data))
    with gzip.open(data / "questions/pubmedqa.json.gz") as file:
        for each in json.load(file).values():
            texts.append((each["QUESTION"], " ".join([*each["CONTEXTS"], each["LONG_ANSWER"]])))

    def key(title: str) -> str:
        return "".join(filter(str.isalnum, title.lower()))

    tests = data.glob("entities/*/test.pubtator.gz")
    tested = {key(document.title) for path in tests for document in read_pubtator(path)}
    distinct = {key(title): (title, text) for title, text in texts if len(text) > 200}
    return [
        Document("", "unlabelled", "", " ".join(title.split()), " ".join(text.split()), [], [])
        for name, (title, text) in distinct.items()
        if name not in tested
    ]
