"""The two collections that the queries of `compound_queries.jsonl` are labelled on."""

import gzip
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.harness import read_jsonl

_METAL = "Pd|Pt|Ni|Cu|Zn|Fe|Co|Rh|Ru|Ir|Ti|Sc|Mn|Mg|Ag|Au|B|P"
# Applied in order to tokens joined by spaces. OCR slips and words broken at a line's end stay.
_SPACING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<=[(\[{]) | (?=[)\]},;:%?!])| (?=\.(?: |$))", ""),
        (r"° (?=C\b)", "°"),
        (r"(?<=\w) ([-/]) (?=\w)", r"\1"),  # electron - withdrawing
        (r"(?<=\S-) (?=[(\[])|(?<=[)\]]) (?=-\w)", ""),  # 1- (benzyloxy), (R) -BINAP
        (r"(?<=\d-) (?!and\b|or\b|to\b)(?=[A-Za-z])", ""),  # 2- nitroaniline
        (r"(?<=[A-Za-z)]) \((\d)\) (?=[A-Z][A-Za-z]? \(\d\))", r"(\1)"),  # K (2) CO (3)
        (r"((?:\(\d\)|\))[A-Z][A-Za-z]?) (?=\(\d\))", r"\1"),
        (r"([A-Za-z\d]) (\([A-Za-z][\w-]*\)) (\d)(?![\w.-]|,\d)", r"\1\2\3"),  # Pd (OAc) 2
        (rf"((?:{_METAL})\d?(?:Cl2?)?) (?=\((?:[a-z]{{3,4}}|[IV]+|0|[OP][A-Z]\w*)\))", r"\1"),
        (r"(?<=\)) (?=(?:Cl|Br)(?:\d| \(\d\)))", ""),  # Pd(dppf) Cl2
        (r"(?<=\)Cl) (?=\(\d\))", ""),
        (r"(?<=[a-z]o) (\[[\d,.a-z′-]+\]) (?=[a-z])", r"\1"),  # imidazo [1,2-a] pyrazine
        (r"\b(bis|tris|tetrakis) (?=[(\[])", r"\1"),
        (r"(-\([^ ()]+(?:yl|oxy|o)\)) (?=[a-z]{4})", r"\1"),  # 1-(benzyloxy) alkyl
    ]
]


def passages(data: Path) -> list[dict[str, str]]:
    """Body text: ChemRxn's passages, and ChemNER's sentences."""
    folder = data / "chemistry"
    # A sentence can be in a file several times.
    grouped: defaultdict[str, dict[int, list[str]]] = defaultdict(dict)
    for split in ("train", "dev"):
        for passage, number, tokens in _sentences(folder / "chemrxn" / f"prod_{split}.txt.gz"):
            grouped[passage].setdefault(number, tokens)
    texts = {
        passage: " ".join(_written(sentences[number]) for number in sorted(sentences))
        for passage, sentences in grouped.items()
    }
    for row in read_jsonl(folder / "chemner.jsonl.gz"):
        texts[f"chemner-{row['sentid']}"] = _written(row["sent_tokens"])
    return [{"_id": key, "title": "", "text": text} for key, text in texts.items()]


def abstracts(data: Path) -> list[dict[str, str]]:
    """The abstracts of NFCorpus and SciFact."""
    return [
        {"_id": f"{name}-{row['_id']}", "title": row["title"], "text": row["text"]}
        for name in ("nfcorpus", "scifact")
        for row in read_jsonl(data / "retrieval" / name / "corpus.jsonl.gz")
    ]


def _sentences(path: Path) -> Iterator[tuple[str, int, list[str]]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        blocks = file.read().strip().split("\n\n")
    for block in blocks:
        header, *lines = block.split("\n")
        fields = dict(field.split("=", 1) for field in header.split("\t")[1:])
        yield fields["passage"], int(fields["sentence"]), [line.split("\t")[0] for line in lines]


def _written(tokens: Iterable[str]) -> str:
    text = " ".join(tokens)
    for pattern, replacement in _SPACING:
        text = pattern.sub(replacement, text)
    return text
