"""Learns the ids that the corpora give to names, where the vocabularies alone would not."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from biotext.abbreviations import definitions
from biotext.lexicon import Lexicon
from biotext.lexicon.layout import loose_key
from biotext.linking import LEARNED_FILE, SIDE_EFFECT, Linker, learned_key
from biotext.names import name_key
from biotext.spacy_models import tokenizer_only
from biotext.vocabularies.tables import rows
from training.corpora import Document

MESH_ID = re.compile(r"(?:MESH:)?([CD]\d+)")
# A short name means one thing in one paper and another in the next, unless papers agree on it.
SHORT = 6
MAJORITY = 0.6
LEAST_AGAINST_A_VOCABULARY = 3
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
                for key in [name_key(name), *[loose_key(name)] * (kind == "Disease")]:
                    votes[kind, key][document.pmid] = concept
                    spelled[kind, key] = name
    plain = Linker(lexicon, {})
    learned = {}
    for (kind, key), papers in votes.items():
        [(concept, count)] = Counter(papers.values()).most_common(1)
        if count < MAJORITY * len(papers) or not (meant := lexicon.concept(concept)):
            continue
        listed, guessed = plain.best(key, kind), plain.link(spelled[kind, key], kind)
        if meant == (listed or guessed):
            continue
        if guessed and IS_SIDE_EFFECT.search(meant.name) and not IS_SIDE_EFFECT.search(key):
            kind = SIDE_EFFECT
        elif (
            listed
            and listed.type == kind
            and (name_key(listed.name) == key or count < LEAST_AGAINST_A_VOCABULARY)
        ) or (count < 2 and (guessed or len(key) < SHORT or kind == "Gene" or key[0] == "~")):
            continue
        learned[learned_key(kind, key)] = concept
    (folder / LEARNED_FILE).write_text(json.dumps(learned, sort_keys=True, indent=0))
