"""Learns the ids that the corpora give to names, where the vocabularies alone would not."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from biotext.abbreviations import definitions
from biotext.lexicon import Entry, Lexicon
from biotext.lexicon.layout import loose_key
from biotext.linking import LEARNED_FILE, SIDE_EFFECT, Linker, cased, learned_key
from biotext.names import name_key
from biotext.spacy_models import tokenizer_only
from biotext.vocabularies.tables import rows
from training.corpora import Document

MESH_ID = re.compile(r"(?:MESH:)?([CD]\d+)")
# A short name means one thing in one paper and another in the next, unless papers agree on it.
SHORT = 6
MAJORITY = 0.6
NEVER = 10**6
# In BC5CDR every hepatitis is caused by a drug, but not so elsewhere.
IS_SIDE_EFFECT = re.compile(r"(?i)induced|secondary|tox|drug|adverse|sideeffect")


class Ids:
    """Our id for a corpus's own: MeSH's, or NCBI's for a human gene."""

    def __init__(self, hgnc: Path) -> None:
        table = rows(hgnc, "\t", ["hgnc_id", "entrez_id"])
        self.genes = {row["entrez_id"]: row["hgnc_id"] for row in table if row["entrez_id"]}

    def ours(self, theirs: str, kind: str) -> str:
        if kind == "Gene":
            return self.genes.get(theirs, "")
        mesh = MESH_ID.fullmatch(theirs)
        return f"MESH:{mesh[1]}" if mesh else ""


def papers_needed(name: str, key: str, kind: str, meant: Entry, plain: Linker) -> int:
    """An id may hold only in its paper, where "statins" happened to be simvastatin."""
    meanings = [each.concept for each in plain.lexicon.meanings(key) if each.concept.id[:2] != "HP"]
    listed = plain.best(key, kind, name)
    if kind == "Gene":
        is_family = sum(each.id[:4] == "HGNC" for each in meanings) > 2
        return (
            NEVER
            if is_family or (listed and (listed.id[:4] == "MESH" or name_key(listed.name) == key))
            else 2
        )
    theirs = " " + loose_key(" ".join([meant.name, *meant.terms]))[1:]
    is_alike = any(
        f" {word[:6]}" in theirs
        for word in loose_key(name)[1:].split()
        if len(word) > 3 and word != "disease"
    )
    if listed or (meanings and len(key) >= SHORT):
        is_official = listed and listed.type == kind and name_key(listed.name) == key
        # MeSH's "Alcohols" are a class, and a text's "alcohol" is one of them.
        is_member = listed and listed.name.lower() == f"{name.lower()}s" and kind == "Chemical"
        return 3 if is_alike and (is_member or (kind == "Disease" and not is_official)) else NEVER
    is_class = meant.name.endswith("s")
    is_risky = len(key) < SHORT or key[0] == "~" or (is_class and not is_alike)
    return 2 if is_risky or plain.link(name, kind) else 1


def write_linker(documents: Iterable[Document], lexicon: Lexicon, ids: Ids, folder: Path) -> None:
    nlp = tokenizer_only()
    votes: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    spelled = {}
    for document in documents:
        defined = definitions(nlp(text := document.text))
        for start, end, kind, theirs in document.labels:
            name = text[start:end]
            concept = ids.ours(theirs, kind)
            # A family has several ids, and so votes against each; another species' gene has none.
            is_telling = kind in ("Chemical", "Disease") or (
                kind == "Gene" and (concept or "," in theirs)
            )
            if is_telling and name not in defined:
                for key in [cased(name_key(name), name), *[loose_key(name)] * (kind == "Disease")]:
                    votes[kind, key][document.pmid] = concept
                    spelled[kind, key] = name
    plain = Linker(lexicon, {})
    learned = {}
    for (kind, key), papers in votes.items():
        [(concept, count)] = Counter(papers.values()).most_common(1)
        name = spelled[kind, key]
        guessed = plain.link(name, kind)
        if count < MAJORITY * len(papers) or not (meant := lexicon.entry(concept)):
            continue
        if guessed and guessed.id == concept:
            continue
        if guessed and IS_SIDE_EFFECT.search(meant.name) and not IS_SIDE_EFFECT.search(key):
            learned[learned_key(SIDE_EFFECT, key)] = concept
        elif count >= papers_needed(name, key, kind, meant, plain):
            learned[learned_key(kind, key)] = concept
    (folder / LEARNED_FILE).write_text(json.dumps(learned, sort_keys=True, indent=0))
