"""What a part of a query means: a compound, a group, a substructure or a name reaction."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from django.conf import settings
from rdkit import Chem

from biotext.chemistry import molecules
from biotext.chemistry.catalogue import CAS_NUMBER, open_catalogue
from biotext.chemistry.groups import Group, Groups, open_groups
from biotext.chemistry.molecules import Identity, Molecule
from biotext.chemistry.name_reactions import NameReaction, open_name_reactions
from biotext.chemistry.reagents import reagent_called
from biotext.chemistry.spelling import key_of, name_key, singular
from biotext.chemistry.structures import ALSO_COMPOUNDS, OTHER_FORM, Structures, is_class
from biotext.errors import Unavailable
from biotext.lexicon import Lexicon
from biotext.linking import Linker
from biotext.weights import WEIGHTS
from corpus import vocabulary
from corpus.errors import Refusal
from search.compounds.holdings import Holdings
from search.compounds.language import Term
from search.filters import Filters
from search.index.dictionary import INCHI_KEY
from search.index.occurrences import Sort

Kind = Literal["compound", "group", "class", "substructure", "reaction"]

ONLY_IN_SMARTS = re.compile(
    r"[*~!&]|\$\(|\[[^\]]*(?:[#;,]|[XDRrvx]\d|[A-Za-z]R\b)[^\]]*\]|\[[aA]\]"
)
LIKE_SMILES = re.compile(r"(?:Cl|Br|[BCNOPSFIbcnops]|\[[^\]\s]*\]?|[\d()=#@+\-/\\%.:])+")
OTHER_JOINS = re.compile(r"(?i) (?:and|with|plus|&) |[,;] |(?<=[\w)]) ?\+ ?(?=[\w(])")
MOST_FRAGMENTS = 2


class NotUnderstood(Refusal):
    def __init__(self, message: str, term: Term) -> None:
        super().__init__(message)
        self.term = term
        # Whole queries.
        self.suggestions: list[str] = []

    def details(self) -> dict[str, Any]:
        return {"suggestions": self.suggestions}


@dataclass
class Meaning:
    term: Term
    kind: Kind
    name: str
    molecule: Molecule | None = None
    # Of a compound: its own group first. Of a group: itself.
    groups: list[Group] = field(default_factory=list)
    concept: str = ""
    reaction: NameReaction | None = None
    # The rows of the dictionary that are this very thing, by any name.
    rows: list[int] = field(default_factory=list)

    @property
    def smiles(self) -> str:
        return Chem.MolToSmiles(self.molecule) if self.molecule and self.kind == "compound" else ""


@lru_cache(maxsize=1)
def readers(lexicon: Lexicon | None) -> tuple[Structures, Linker | None]:
    structures = Structures(open_catalogue(settings.MODELS_DIR), lexicon)
    return structures, Linker.trained(lexicon, WEIGHTS) if lexicon else None


def site_groups() -> Groups:
    try:
        return open_groups(settings.GROUPS_FILE)
    except Unavailable as fault:
        raise Refusal(f"Compound search is on hold, since {fault}.") from fault


class Reader:
    def __init__(self, holdings: Holdings, filters: Filters) -> None:
        self.holdings, self.names, self.everything = (
            holdings,
            holdings.names,
            Filters(filters.scope),
        )
        self.lexicon, self.groups = vocabulary.of_library(), site_groups()
        self.structures, self.linker = readers(self.lexicon)
        self.reactions = open_name_reactions(self.lexicon.folder if self.lexicon else None)

    def read(self, term: Term) -> Meaning:
        text = term.text
        if term.notation == "smarts" or (" " not in text and ONLY_IN_SMARTS.search(text)):
            return self.pattern(term)
        if term.notation == "smiles":
            return self.compound(term, self.written(term))
        if text.startswith("InChI="):
            return self.compound(term, self.from_inchi(term))
        is_compound = text.lower() in ALSO_COMPOUNDS and term.matching != "group"
        if (group := self.groups.called(text)) and not is_compound:
            rows = [n for key in group.keys for n in self.names.by_key.get(key, ())]
            return Meaning(term, "group", group.name, groups=[group], rows=rows)
        if not reagent_called(text) and (molecule := molecules.from_smiles(text)):
            return self.compound(term, molecule)
        if reaction := self.reactions.called(text):
            return self.name_reaction(term, reaction)
        return self.by_name(term)

    def pattern(self, term: Term) -> Meaning:
        if not (pattern := molecules.from_smarts(term.text)):
            raise NotUnderstood(f"“{term.text}” is no valid SMARTS{fault_in(term.text)}.", term)
        if term.text.count(".") >= MOST_FRAGMENTS:
            raise Refusal(f"A substructure can have {MOST_FRAGMENTS} separate parts at most.")
        if term.matching == "similar":
            raise Refusal("A SMARTS has no similar compounds. Give a name or a SMILES.")
        return Meaning(term, "substructure", term.text, pattern)

    def written(self, term: Term) -> Molecule:
        if molecule := molecules.from_smiles(term.text):
            return molecule
        raise NotUnderstood(f"“{term.text}” is no valid SMILES{fault_in(term.text)}.", term)

    def from_inchi(self, term: Term) -> Molecule:
        is_fit = term.text.isascii() and len(term.text) < molecules.LONGEST_SMILES
        read = Chem.MolFromInchi(term.text) if is_fit else None
        if not (molecule := read and molecules.from_smiles(Chem.MolToSmiles(read))):
            raise NotUnderstood(f"“{term.text}” is no valid InChI.", term)
        return molecule

    def name_reaction(self, term: Term, reaction: NameReaction) -> Meaning:
        if term.role:
            raise Refusal(
                f"{reaction.name} is a reaction, so it has no role and no side of an arrow."
            )
        ids = self.reactions.narrower(reaction.id)
        rows = [n for key in ids for n in self.names.by_concept.get(key, ())]
        rows += [n for n in self.used(term.text, reaction.name) if n not in rows]
        return Meaning(term, "reaction", reaction.name, reaction=reaction, rows=rows)

    def used(self, *names: str) -> list[int]:
        """The rows with these names that the reader's papers have, the commonest first."""
        rows = [n for name in names for n in self.names.by_key.get(name_key(name), ())]
        return self.holdings.commonest(rows, self.everything)

    def by_name(self, term: Term) -> Meaning:
        text, used = term.text, self.used(term.text)
        known = self.names.rows[used[0]].name if used else None
        if known and known.sort is Sort.REACTION:
            return Meaning(term, "reaction", known.written, rows=used)
        linked = self.linker.link(text, "Chemical") if self.linker else None
        concept = linked.id if linked else known.concept if known else ""
        smiles = self.structures.of(text, concept) or (known.smiles if known else "")
        if INCHI_KEY.fullmatch(text) and (rows := self.names.same_as(Identity(text[:25]))):
            used = self.holdings.commonest(rows, self.everything)
            smiles = smiles or next((self.names.rows[n].name.smiles for n in used), "")
        if molecule := molecules.from_smiles(smiles):
            return self.compound(term, molecule, concept, is_name=True)
        if linked and self.lexicon and is_class(linked.name) and self.lexicon.children(concept):
            rows = [*self.names.by_concept.get(concept, ()), *used]
            return Meaning(term, "class", linked.name, concept=concept, rows=rows)
        if not (used or concept) and OTHER_JOINS.search(text):
            raise NotUnderstood(
                f"“{text}” is no one name. Join the parts with “+” between spaces.", term
            )
        classes = {concept, *self.lexicon.ancestors(concept)} if self.lexicon and concept else set()
        groups = self.groups.of(None, text, classes, self.lexicon)
        if not (used or concept or groups) or (
            LIKE_SMILES.fullmatch(text) and not (used or concept)
        ):
            raise self.unknown(term)
        if term.matching in ("substructure", "similar"):
            raise NotUnderstood(f"No structure is known for “{text}”: give its SMILES.", term)
        rows = [*self.names.by_key.get(name_key(text), ()), *self.names.by_concept.get(concept, ())]
        name = linked.name if linked and not re.search("[a-z]", text) else text
        return Meaning(term, "compound", name, None, groups, concept, rows=rows)

    def unknown(self, term: Term) -> NotUnderstood:
        text = term.text
        if CAS_NUMBER.fullmatch(text) or INCHI_KEY.fullmatch(text):
            return NotUnderstood(
                f"No compound here has the number {text}. Give its name or SMILES.", term
            )
        if LIKE_SMILES.fullmatch(text) and not text.isalpha():
            return NotUnderstood(f"“{text}” is no valid SMILES{fault_in(text)}.", term)
        return NotUnderstood(f"No compound, group or reaction is called “{text}”.", term)

    def compound(
        self, term: Term, molecule: Molecule, concept: str = "", is_name: bool = False
    ) -> Meaning:
        names, identity = self.names, molecules.identity_of(molecule)
        rows = names.same_as(identity)
        used = self.holdings.commonest(rows, self.everything)
        concept = concept or next(filter(None, (names.rows[n].name.concept for n in used)), "")
        # A name without a structure may still be known for the same compound.
        for number in names.by_concept.get(concept, ()):
            row = names.rows[number]
            is_form = (
                is_name
                and not OTHER_FORM.search(term.text)
                and row.parent[:14] == identity.parent[:14]
            )
            if is_form or not (row.molecule or is_class(row.name.in_full)):
                rows.append(number)
        if is_name:
            rows += [n for n in names.by_key.get(name_key(term.text), ()) if self.is_meant(n, term)]
        is_code = not is_name or CAS_NUMBER.fullmatch(term.text) or INCHI_KEY.fullmatch(term.text)
        name = self.name_for(molecule, used) if is_code else term.text
        if term.matching == "substructure" and len(Chem.GetMolFrags(molecule)) > MOST_FRAGMENTS:
            raise Refusal(f"A substructure can have {MOST_FRAGMENTS} separate parts at most.")
        groups = self.groups.of(molecule, name, set(), self.lexicon)
        return Meaning(term, "compound", name, molecule, groups, concept, rows=rows)

    def is_meant(self, number: int, term: Term) -> bool:
        """Not where a paper defines DMF as dimethyl fumarate, nor "indoles" for indole."""
        row = self.names.rows[number]
        if row.name.long_form and row.key != name_key(term.text):
            return not (row.molecule or row.name.concept)
        return (singular(key := key_of(row.name.in_full)) == key and not row.molecule) or (
            len(key) > 4 and key == key_of(term.text)
        )

    def name_for(self, molecule: Molecule, used: list[int]) -> str:
        own = molecules.key_of(molecule)
        same = (self.names.rows[n].name.in_full for n in used if self.names.rows[n].own == own)
        listed = self.structures.catalogue.find(Chem.MolToInchiKey(molecule))
        return next(same, listed.name if listed else molecules.formula_of(molecule))


def fault_in(text: str) -> str:
    """Why RDKit cannot read it, to follow a sentence."""
    if text.count("(") != text.count(")") or text.count("[") != text.count("]"):
        return ": a bracket is not closed"
    digits = re.findall(r"%\d\d|\d", re.sub(r"\[[^\]]*\]", "", text))
    if unclosed := [each for each in digits if digits.count(each) % 2]:
        return f": ring {unclosed[0]} is not closed"
    loose = Chem.MolFromSmiles(text, sanitize=False) if text.isascii() else None
    if loose and loose.GetNumAtoms() > molecules.MOST_ATOMS:
        return f" here: it has more atoms than the limit of {molecules.MOST_ATOMS}"
    for problem in Chem.DetectChemistryProblems(loose) if loose else ():
        if problem.GetType() == "AtomValenceException":
            return f": atom {problem.GetAtomIdx() + 1} has too many bonds"
        return ": its aromatic atoms make no aromatic ring (a pyrrole nitrogen is written [nH])"
    return ""
