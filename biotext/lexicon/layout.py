"""What the compiler and the reader of a lexicon agree on."""

from enum import IntEnum

from biotext.annotation import TOPIC
from biotext.names import word_key, words_of
from biotext.words import STOP_WORDS

# Raise this when a change alters what is compiled, here or in `biotext.phenotypes`.
FORMAT = 5
REACTIONS_FILE = "reactions.json"


class Trust(IntEnum):
    NAME = 0
    TERM = 1
    ALIAS = 2
    # Good for a span that is known to be an entity, but not for running text: "lead", "N 30".
    ORDINARY = 3


# What a name can be, as the tagger is told: a bit for each.
SORTS = (
    *("Chemical", "Chemical supplement", "Disease", "Gene", "Gene symbol", "Gene alias"),
    *("Species", "CellLine", "Anatomy", "Phenotype", TOPIC),
)

# Words that disease names use for one another. The first stands for the rest.
INTERCHANGEABLE = """
disease disorder dysfunction damage impairment abnormality illness condition problem disturbance
defect anomaly toxicity complication
neoplasm cancer tumor malignancy neoplasia
kidney renal
liver hepatic
heart cardiac
lung pulmonary
brain cerebral
stomach gastric
eye ocular
skin cutaneous
colon colonic
ovary ovarian
pancreas pancreatic
prostate prostatic
esophagus esophageal
intestine intestinal bowel
muscle muscular
artery arterial
vein venous
ventricle ventricular
retina retinal
cognition cognitive
hemorrhage bleeding
hereditary inherited familial inborn
1 i
2 ii
3 iii
4 iv
"""
STANDS_FOR = {
    word_key(word): line.split()[0]
    for line in INTERCHANGEABLE.replace("\ndefect", " defect").splitlines()
    for word in line.split()
}
FILLERS = frozenset(STOP_WORDS) - {"a", "not"}


def loose_key(name: str) -> str:
    """For diseases, whose words come in any order: "cancer of the kidney" is "renal tumors"."""
    keys = (word_key(word) for word in words_of(name) if word not in FILLERS)
    return "~" + " ".join(sorted({STANDS_FOR.get(key, key) for key in keys}))
