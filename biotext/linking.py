"""From a name and its type to a concept. A weak match stays unlinked."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from biotext.annotation import TOPIC
from biotext.files import fingerprint
from biotext.lexicon import Concept, Lexicon
from biotext.lexicon.layout import Trust, loose_key
from biotext.lexicon.reader import Meaning
from biotext.names import LONGEST_SYMBOL, keys_in_any_case, name_key, word_key, words_of

LEARNED_FILE = "linker.json"
# The types of concept that a mention may link to, the likeliest first. MeSH files hormones among
# the chemicals and enzymes among the proteins, whatever a text treats them as.
TARGETS = {
    "Chemical": ("Chemical", "Gene"),
    "Disease": ("Disease", TOPIC),
    "Gene": ("Gene", "Chemical"),
    "Species": ("Species",),
    "CellLine": ("CellLine",),
    "Anatomy": ("Anatomy",),
    "Variant": (),
}
EVERYDAY_NAMES = {
    "Species": {
        "Humans": "patient inpatient outpatient man woman boy girl child children people person",
        "Mice": "murine",
        "Cattle": "bovine",
        "Swine": "porcine",
        "Dogs": "canine",
    },
    "Chemical": {
        "Calcium": "ca2",
        "Magnesium": "mg2",
        "Zinc": "zn2",
        "Copper": "cu2",
        "Iron": "fe2 fe3",
        "Hydrogen Peroxide": "h2o2",
        "Sodium Chloride": "nacl",
        "Potassium Chloride": "kcl",
        "Lipopolysaccharides": "lps",
    },
    "Anatomy": {
        "Kidney": "renal",
        "Liver": "hepatic",
        "Heart": "cardiac",
        "Lung": "pulmonary",
        "Brain": "cerebral",
        "Stomach": "gastric",
        "Hippocampus": "hippocampal",
        "Neurons": "neuronal",
        "Myocardium": "myocardial",
        "Mitochondria": "mitochondrial",
        "Blood Vessels": "vascular",
        "Intestines": "intestinal",
        "Microglia": "microglial",
        "Synapses": "synaptic",
        "Retina": "retinal",
        "Bone and Bones": "bone",
        "Cardiovascular System": "cardiovascular",
        "Corpus Striatum": "striatum striatal",
        "Endothelium": "endothelial",
        "Epithelium": "epithelial",
        "Coronary Vessels": "coronary",
        "Serum": "sera",
        "Cerebrospinal Fluid": "csf",
    },
}
HEADING = {
    (kind, word): heading
    for kind, headings in EVERYDAY_NAMES.items()
    for heading, words in headings.items()
    for word in words.split()
}
SALTS = "hydrochloride sodium calcium sulfate mesylate maleate fumarate tartrate bromide".split()
# Other forms of a name that mean the same thing, tried in turn.
REWRITES = {
    "Chemical": [
        (rf"(?i) (hcl|{'|'.join(SALTS)})$", ""),
        (r"(?i)^(di)?sodium (?=\w{8})", ""),
        *((r"(?<=[a-z]{6})$", f" {salt}") for salt in SALTS),
        (r"(?<=[a-z]{4}in)e(?= [A-Z]$)", ""),
        (r"^(\([-+/±RS]+\)|[dlDL]{1,2}|\[\d+[A-Z]\w?\])-?(?=[a-z]{5})(?<![a-z])", ""),
        (r"(?<=[a-z]{3})ate$", "ic acid"),
        (r"(?<=[a-z]{4}in)e$", ""),
        (r"(?<=[a-z]{4}in)$", "e"),
    ],
    "Gene": [
        (r"(?i) (gene|protein|mRNA)s?$", ""),
        (r"^(h|m|r|rh|p-|phospho-|human )(?=[A-Z])", ""),
        (r"^.*\((\w+)\)(\W?\w+)$", r"\1\2"),
        (r" ?\(\w+\)", ""),
        (r"^(.+) receptors?$", r"Receptors, \1"),
        (r"$", " protein"),
        (r"^A ?(beta|β)\W?(1\W)?(4[02])?\W?$", "Amyloid beta-Peptides"),
        (r"(?i)(?<=\w)\W?(alpha|α)", "A"),
        (r"(?i)(?<=\w)\W?(beta|β)", "B"),
        (r"(?i)(?<=\w)\W?(gamma|γ)", "G"),
        (r"^(miR|microRNA|miRNA)-?(\d+[a-z]?)(-[35]p)?$", r"MIR\2"),
    ],
    "Disease": [
        (r" ?\(\w+\)", ""),
        (r"ic$", "ia"),
        (r"tic$", "sis"),
        (r"ic$", "y"),
        (r"sive$", "sion"),
        (r"(?<=\w)toxic$", "toxicity"),
        (r"(?i)(?<= )(carcinoma|adenocarcinoma)s?$", "neoplasms"),
        (r"(?i) (symptoms|syndrome|diseases?|disorders?|episodes?)$", ""),
        (r"(?i)(?<= )(injury|injuries|lesions?|deficits?)$", "diseases"),
        (r"^([A-Z][a-z]+) [a-z]+ (infections?)$", r"\1 \2"),
        (r"$", " syndrome"),
        (r"$", " infections"),
        (r"$", " disease"),
    ],
    "CellLine": [(r"$", " cells")],
    "Anatomy": [(r"(?i) (tissues?|samples?|cells?)$", "")],
    "Species": [(r"(?i) (sp|spp)\.?$", "")],
}
# A disease's name without its first words must still name more than this.
TOO_GENERAL = {
    loose_key(word) for word in "disease syndrome injury lesion death deficiency infection".split()
}
LEAST_LETTERS_FOR_A_SLIP = 10
PROTEIN = re.compile(r"(?i) protein(, human)?$")
SIDE_EFFECT = "side effect"


def cased(key: str, name: str) -> str:
    """Co is not CO."""
    return name if len(key) < 3 else key


def learned_key(kind: str, key: str) -> str:
    return fingerprint(kind, key)


class Linker:
    def __init__(self, lexicon: Lexicon, learned: dict[str, str]) -> None:
        """`learned` has the ids that the training corpora give to names, under `learned_key`."""
        self.lexicon, self.learned = lexicon, learned
        self.link = lru_cache(maxsize=200_000)(self.find)

    @classmethod
    def trained(cls, lexicon: Lexicon, weights: Path) -> Linker:
        return cls(lexicon, json.loads((weights / LEARNED_FILE).read_bytes()))

    def find(self, name: str, kind: str, blames_a_drug: bool = False) -> Concept | None:
        """`blames_a_drug` says that the text is about side effects, which MeSH files apart."""
        if not TARGETS[kind]:
            return None
        if blames_a_drug and (effect := self.remembered(SIDE_EFFECT, name_key(name))):
            return effect
        name = HEADING.get((kind, name_key(name)), name)
        for form in self.forms(name, kind):
            if concept := self.exact(form, kind):
                return self.as_gene(concept) if kind == "Gene" else concept
        if kind == "Disease":
            return self.misspelled(name) or self.broader(name)
        return None

    def forms(self, name: str, kind: str) -> Iterator[str]:
        yield name
        if kind == "Disease" and not name.isupper():
            # HPO knows many of the words that clinicians use for what MeSH names otherwise.
            for concept, trust, _ in self.lexicon.meanings(name_key(name)):
                entry = concept.type == "Phenotype" and self.lexicon.entry(concept.id)
                if entry and trust != Trust.ALIAS:
                    yield from (each for each in (entry.name, *entry.terms) if not each.isupper())
        for pattern, replacement in REWRITES[kind]:
            if (form := re.sub(pattern, replacement, name, count=1)) != name:
                yield form

    def remembered(self, kind: str, key: str) -> Concept | None:
        learned = self.learned.get(learned_key(kind, key))
        return self.lexicon.concept(learned) if learned else None

    def exact(self, name: str, kind: str) -> Concept | None:
        keys = keys_in_any_case(name) if len(name) <= LONGEST_SYMBOL else [name_key(name)]
        if kind == "Disease":
            keys.append(loose_key(name))
        for key in dict.fromkeys(keys):
            if concept := self.remembered(kind, cased(key, name)) or self.best(key, kind, name):
                return concept
        return None

    def may_mean(self, name: str, kind: str, meaning: Meaning) -> bool:
        """A few letters stand for many things, so a short name must be a well-known one."""
        concept, trust, is_symbol = meaning
        is_gene, is_supplement = concept.id[:4] == "HGNC", concept.id[:6] == "MESH:C"
        if concept.type not in TARGETS[kind] or (is_gene and kind != "Gene"):
            return False
        if concept.type != kind and (is_symbol or (is_supplement and kind == "Gene")):
            return False
        letters = "".join(words_of(name))
        if is_gene and letters.upper() == concept.name.replace("-", "").upper():
            return len(letters) > 3 or not (letters.isalpha() and letters.islower())
        is_obscure = is_supplement or is_gene or trust == Trust.ALIAS
        if (
            len(letters) < 4
            and letters.isalpha()
            and (is_supplement or is_gene or (is_obscure and is_symbol))
        ):
            return False
        if not is_symbol or not (is_obscure or kind == "Gene"):
            return True
        # "Oct4" is the mouse's OCT4, but "April" is not APRIL, and PS2 is not pS2.
        entry = self.lexicon.entry(concept.id)
        listed = (
            {"".join(words_of(each)) for each in (*entry.terms, *entry.aliases)} if entry else set()
        )
        is_of_mouse = letters[0].isupper() and letters[1:].islower() and not letters.isalpha()
        return letters in listed or (is_of_mouse and letters.upper() in listed) or len(letters) > 5

    def best(self, key: str, kind: str, name: str) -> Concept | None:
        """The one that fits best; of two that fit equally, neither."""
        ranks: dict[Concept, tuple[int, ...]] = {}
        for meaning in self.lexicon.meanings(key):
            if not self.may_mean(name, kind, meaning):
                continue
            concept, trust, _ = meaning
            is_gene = concept.id[:4] == "HGNC"
            is_obscure = concept.id[:6] == "MESH:C" or trust == Trust.ALIAS
            is_its_name = concept.name.lower() == name.lower()
            is_alike = name_key(concept.name) == key
            rank = (concept.type != kind, not is_gene, not is_its_name, is_obscure, not is_alike)
            ranks[concept] = min((*rank, trust), ranks.get(concept, (*rank, trust)))
        ordered = sorted(ranks, key=ranks.__getitem__)
        if len(ordered) > 1 and ranks[ordered[0]] == ranks[ordered[1]] and key[0] != "~":
            # A name of several genes may be MeSH's name for their family.
            return next((each for each in ordered if kind == "Gene" and "MESH:D" in each.id), None)
        return ordered[0] if ordered else None

    def as_gene(self, concept: Concept) -> Concept:
        """MeSH's protein is HGNC's gene, where its names and those below it give just one."""
        entry = concept.id[:4] == "MESH" and self.lexicon.entry(concept.id)
        below = self.lexicon.children(concept.id) if entry else []
        if not entry or any(each.id[:6] == "MESH:D" for each in below):
            return concept
        human = [each.name for each in below if each.name.endswith(", human")]
        genes = {
            meaning.concept
            for name in human or (entry.name, *entry.terms)
            for meaning in self.lexicon.meanings(name_key(PROTEIN.sub("", name)))
            if meaning.concept.id[:4] == "HGNC" and (meaning.trust < Trust.ALIAS or "-" in name)
        }
        if entry.name.partition(",")[0].endswith("s"):
            # "tau Proteins" are of one gene, but most plurals are families.
            stem, _, rest = entry.name.partition(" ")
            is_one = rest == "Proteins" and stem.islower()
            genes = {each for each in genes if is_one and stem in self.words_in_names(each.id)}
        return genes.pop() if len(genes) == 1 else concept

    def words_in_names(self, concept: str) -> set[str]:
        entry = self.lexicon.entry(concept)
        names = " ".join([entry.name, *entry.terms, *entry.aliases] if entry else ())
        return set(map(word_key, words_of(names)))

    def misspelled(self, name: str) -> Concept | None:
        """One slip in a long name. Never for chemicals, where a letter makes another compound."""
        key = name_key(name)
        if len(key) < LEAST_LETTERS_FOR_A_SLIP:
            return None
        # The start tells hyper- from hypo-, and the end one type from another.
        alike = [each for each in self.lexicon.names.iterkeys(key[:6]) if each[-1] == key[-1]]
        for near, _, _ in process.extract(key, alike, scorer=OSA.distance, score_cutoff=1):
            if re.sub(r"\D", "", near) == re.sub(r"\D", "", key):
                return self.best(near, "Disease", name)
        return None

    def broader(self, name: str) -> Concept | None:
        """ "Severe transient hypotension" is a hypotension."""
        words = words_of(re.split(r" (?:of|in|with|due|from|after|type) ", name)[0])
        for start in range(len(words)):
            rest = " ".join(words[start:])
            if words[start] in ("non", "pre", "post"):
                return None
            if rest != name and loose_key(rest) not in TOO_GENERAL and not rest.isupper():
                concept = self.exact(rest, "Disease")
                if concept and concept.type == "Disease":
                    return concept
        return None
