"""From a name to a structure. A name that could mean several compounds gets none."""

import re
from functools import lru_cache

from biotext.chemistry import formulas
from biotext.chemistry.catalogue import CAS_NUMBER, Catalogue
from biotext.chemistry.morphology import CLASSES, ROOT
from biotext.chemistry.opsin import OPSIN
from biotext.chemistry.reagents import drug_called, reagent_called
from biotext.chemistry.spelling import PLURAL, key_of, plain
from biotext.lexicon import Lexicon

# Of the words for classes, those that also name one compound or ion.
ALSO_COMPOUNDS = frozenset(
    """
    phenol indole furan pyrrole urea thiourea catechol acetylene hydrazine aziridine borane
    fluoride chloride bromide iodide cyanide hydroxide acetate sulfate nitrate phosphate formate
    aniline styrene pyridine pyrimidine quinoline imidazole pyrazole thiazole oxazole thiophene
    purine coumarin stilbene guanidine cyclopropane
    """.split()
)
ONLY_CLASSES = CLASSES - ALSO_COMPOUNDS
GENERIC = re.compile(
    r"(?i)aryl|alk[aey]|arene|\bhal[oi]|acyl(?!ate)|substituted|^poly|^oligo|organo"
    r"|^aldol$|^compounds? "
)
# These name another form than the one that the rest of the name has alone.
OTHER_FORM = re.compile(r"^(?:\([-+/±RSEZ\d,]+\)|[dlDL]{1,2}|[RS]|cis|trans)-|^\[?\(?\d+\)?[A-Z]")
SALT = re.compile(
    r"(?i) (?:hydrochloride|sodium|calcium|citrate|mesylate|maleate|fumarate|tartrate)$"
)
STEREO = re.compile(r"[@/\\]")
MOST_SYNONYMS_READ = 3


def is_class(name: str) -> bool:
    is_many = PLURAL.search(name) or name.lower() in ONLY_CLASSES
    return bool(is_many or GENERIC.search(name))


def looks_systematic(name: str) -> bool:
    return len(name) > 7 and bool(ROOT.search(name.lower()) or re.search(r"\d-[a-z(]", name))


class Structures:
    def __init__(self, catalogue: Catalogue, lexicon: Lexicon | None) -> None:
        self.catalogue, self.lexicon = catalogue, lexicon
        self.of = lru_cache(maxsize=100_000)(self.find)
        self.of_concept = lru_cache(maxsize=50_000)(self.find_for_concept)

    def find(self, name: str, concept: str = "", among_chemists: bool = True) -> str:
        """A SMILES, or nothing. Outside chemistry, DMF and BH4 are seldom what a chemist means."""
        name = plain(name)
        if atom := formulas.atom_of(name):
            return atom
        is_symbol = name.isupper() and len(name) < 7
        if is_symbol and not among_chemists:
            is_formula = not name.isalpha() or name in ("NO", "CO", "DMSO", "DHICA")
            found = drug_called(name) or self.of_concept(concept)
            return found or (self.written(name) if is_formula else "")
        if found := self.written(name) or drug_called(name):
            return found
        if is_class(name):
            return "CCO" if name.lower() == "alcohol" and not among_chemists else ""
        listed = self.catalogue.called(name.replace("yl boron", "ylboron"))
        # Most of the catalogue is without stereochemistry.
        if listed and OTHER_FORM.search(name) and not STEREO.search(listed.smiles):
            return OPSIN.smiles_of(name) or listed.smiles
        if listed and key_of(listed.name) == key_of(name):
            return listed.smiles
        # The catalogue's synonyms have slips, and give "bile acid" to one of them.
        meant = self.lexicon.concept(concept) if self.lexicon and concept else None
        if meant and is_class(meant.name) and not re.search(r"\d|ate$", name):
            return OPSIN.smiles_of(name) if looks_systematic(name) else ""
        if listed:
            is_its_name = meant and key_of(meant.name) == key_of(name)
            return (is_its_name and self.of_concept(concept)) or listed.smiles
        # The linker has set aside a prefix such as "(R)-", which OPSIN can read.
        is_other_form = OTHER_FORM.search(name)
        if not is_other_form and (found := self.of_concept(concept)):
            return found
        found = OPSIN.smiles_of(name) if is_other_form or looks_systematic(name) else ""
        return found or STEREO.sub("", self.of_concept(concept))

    def written(self, name: str) -> str:
        known = reagent_called(name)
        return known.smiles if known else formulas.smiles_of(name)

    def listed(self, name: str) -> str:
        found = self.catalogue.called(name)
        return found.smiles if found else ""

    def find_for_concept(self, concept: str) -> str:
        """By its CAS number or its own name, and then by its systematic names."""
        entry = self.lexicon.entry(concept) if self.lexicon and concept else None
        if not entry or entry.type != "Chemical" or is_class(entry.name) or ", " in entry.name:
            return ""
        if found := drug_called(entry.name) or drug_called(SALT.sub("", entry.name)):
            return found
        numbers = filter(CAS_NUMBER.fullmatch, entry.aliases)
        if found := next(filter(None, map(self.listed, (*numbers, entry.name))), ""):
            return found
        names = dict.fromkeys((entry.name, *entry.terms, *entry.aliases))
        systematic = [
            n for n in names if re.search(r"\d-", n) and ", " not in n and ROOT.search(n.lower())
        ]
        if found := next(filter(None, map(self.listed, systematic)), ""):
            return found
        return next(filter(None, map(OPSIN.smiles_of, systematic[:MOST_SYNONYMS_READ])), "")
