"""What a part of a query means: a compound, a group, a substructure or a name reaction."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from django.conf import settings
from rdkit import Chem

from biotext.annotation import Role
from biotext.chemistry import formulas, molecules
from biotext.chemistry.catalogue import open_catalogue
from biotext.chemistry.groups import Group, Groups, open_groups
from biotext.chemistry.molecules import Identity, Molecule
from biotext.chemistry.name_reactions import PROCESS, NameReaction, open_name_reactions
from biotext.chemistry.reagents import drug_called, reagent_called, usual_role
from biotext.chemistry.sameness import Compound, form_in
from biotext.chemistry.spelling import key_of, name_key
from biotext.chemistry.structures import ALSO_COMPOUNDS, Structures, is_class
from biotext.errors import Unavailable
from biotext.lexicon import Lexicon
from biotext.linking import Linker
from biotext.weights import WEIGHTS
from corpus import vocabulary
from corpus.errors import Refusal
from search.compounds.holdings import Holdings
from search.compounds.language import Term
from search.compounds.notations import (
    LIKE_SMILES,
    MOLECULAR_FORMULA,
    OTHER_JOINS,
    SHORT_FORM,
    fault_in,
    is_number,
    is_smarts,
)
from search.filters import Filters
from search.index.dictionary import INCHI_KEY
from search.index.occurrences import Sort, as_noun

Kind = Literal["compound", "group", "class", "substructure", "reaction"]

MOST_FRAGMENTS = 2
TOO_MANY_FRAGMENTS = f"A substructure can have {MOST_FRAGMENTS} separate parts at most."
LONGEST_SYMBOL = 4
NARROWER_WORDS = {
    "halogenation": "(?<!de)(?:fluor|chlor|brom|iod)ination$",
    "reduction": "(?<!de)hydrogenation$",
    "oxidation": "epoxidation$|(?<!de)hydroxylation$",
}
# From this size on, a compound that MeSH has a heading for is a drug, and no building block.
LEAST_DRUG_ATOMS = 12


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
    # Of a reaction: the rows of its narrower kinds.
    narrower: list[int] = field(default_factory=list)
    # The group whose other members count for a compound.
    stand_ins: Group | None = None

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
        self.holdings, self.names = holdings, holdings.names
        self.everything = Filters(filters.scope)
        self.lexicon, self.groups = vocabulary.of_library(), site_groups()
        self.structures, self.linker = readers(self.lexicon)
        self.reactions = open_name_reactions(self.lexicon.folder if self.lexicon else None)

    def read(self, term: Term) -> Meaning:
        text = term.text
        if term.notation == "smarts" or is_smarts(text):
            return self.pattern(term)
        if term.notation == "smiles":
            return self.compound(term, self.from_smiles(term))
        if text.startswith("InChI="):
            return self.compound(term, self.from_inchi(term))
        as_catalyst = self.groups.called(f"{text} catalyst") if term.role == "catalyst" else None
        if group := as_catalyst or self.groups.called(text):
            return self.group(term, group)
        is_name = reagent_called(text) or SHORT_FORM.fullmatch(text) or formulas.atom_of(text)
        if not is_name and (molecule := molecules.from_smiles(text)):
            return self.compound(term, molecule)
        if (reaction := self.reactions.called(text)) or PROCESS.fullmatch(text.rpartition("-")[2]):
            return self.reaction(term, reaction)
        return self.by_name(term)

    def pattern(self, term: Term) -> Meaning:
        if not (pattern := molecules.from_smarts(term.text)):
            raise NotUnderstood(f"“{term.text}” is no valid SMARTS{fault_in(term.text)}.", term)
        if term.text.count(".") >= MOST_FRAGMENTS:
            raise Refusal(TOO_MANY_FRAGMENTS)
        if term.matching == "similar":
            raise Refusal("A SMARTS has no similar compounds. Give a name or a SMILES.")
        return Meaning(term, "substructure", term.text, pattern)

    def from_smiles(self, term: Term) -> Molecule:
        if molecule := molecules.from_smiles(term.text):
            return molecule
        raise NotUnderstood(f"“{term.text}” is no valid SMILES{fault_in(term.text)}.", term)

    def from_inchi(self, term: Term) -> Molecule:
        is_fit = term.text.isascii() and len(term.text) < molecules.LONGEST_SMILES
        read = Chem.MolFromInchi(term.text) if is_fit else None
        if not (molecule := read and molecules.from_smiles(Chem.MolToSmiles(read))):
            raise NotUnderstood(f"“{term.text}” is no valid InChI.", term)
        return molecule

    def group(self, term: Term, group: Group) -> Meaning:
        """Where its name is also a compound's, as phenol is, that compound comes first."""
        is_compound = term.text.lower() in ALSO_COMPOUNDS
        if molecule := is_compound and molecules.from_smiles(self.structures.of(term.text)):
            own = self.compound(term, molecule, name=term.text)
            as_group = Meaning(term, "group", group.name, molecule, [group], rows=own.rows)
            return as_group if term.matching == "group" else own
        rows = [n for key in group.keys for n in self.names.by_key.get(key, ())]
        return Meaning(term, "group", group.name, groups=[group], rows=rows)

    def reaction(self, term: Term, reaction: NameReaction | None) -> Meaning:
        name = reaction.name if reaction else term.text
        if term.role:
            raise Refusal(f"{name} is a reaction, so it has no role and no side of an arrow.")
        ids = self.reactions.narrower(reaction.id) if reaction else set()
        word = as_noun(term.text)
        kinds = re.compile(rf"(?i)(?<![a-z]){re.escape(word)}s?$|{NARROWER_WORDS.get(word, '^$')}")
        meaning = Meaning(term, "reaction", name, reaction=reaction)
        for number in self.names.reactions:
            row = self.names.rows[number]
            if (reaction and row.name.concept == reaction.id) or row.key == name_key(word):
                meaning.rows.append(number)
            elif row.name.concept in ids or kinds.search(row.name.written):
                meaning.narrower.append(number)
        return meaning

    def used(self, name: str) -> list[int]:
        """The rows with this name that the reader's papers have, the commonest first."""
        return self.holdings.commonest(self.names.by_key.get(name_key(name), []), self.everything)

    def by_name(self, term: Term) -> Meaning:
        text, used = term.text, self.used(term.text)
        known = self.names.rows[used[0]].name if used else None
        if known and known.sort is Sort.REACTION:
            return self.reaction(term, None)
        if atom := molecules.from_smiles(formulas.atom_of(text)):
            return self.compound(term, atom, name=text)
        linked = self.linker.link(text, "Chemical") if self.linker else None
        concept = linked.id if linked else known.concept if known else ""
        smiles = self.structures.of(text, concept) or (known.smiles if known else "")
        if INCHI_KEY.fullmatch(text) and not smiles:
            rows = self.names.same_as(Compound(Identity(text[:25])))
            found = self.holdings.commonest(rows, self.everything)
            smiles = next((self.names.rows[n].name.smiles for n in found), "")
        if molecule := molecules.from_smiles(smiles):
            return self.compound(term, molecule, concept, "" if is_number(text) else text)
        rows = [*self.names.by_key.get(name_key(text), ()), *self.names.by_concept.get(concept, ())]
        if linked and is_class(linked.name) and linked.id.startswith("MESH:D"):
            return Meaning(term, "class", linked.name, concept=concept, rows=rows)
        classes = {concept, *self.lexicon.ancestors(concept)} if self.lexicon and concept else set()
        groups = self.groups.of(None, text, classes, self.lexicon)
        if not (used or concept) and (
            not groups or OTHER_JOINS.search(text) or LIKE_SMILES.fullmatch(text)
        ):
            raise NotUnderstood(why_unknown(text), term)
        if term.matching in ("substructure", "similar"):
            raise NotUnderstood(f"No structure is known for “{text}”: give its SMILES.", term)
        name = linked.name if linked and not re.search("[a-z]", text) else text
        meaning = Meaning(term, "compound", name, None, groups, concept, rows=rows)
        return with_stand_ins(meaning, is_drug=concept.startswith("MESH:D"))

    def compound(
        self, term: Term, molecule: Molecule, concept: str = "", name: str = ""
    ) -> Meaning:
        if term.matching == "substructure" and len(Chem.GetMolFrags(molecule)) > MOST_FRAGMENTS:
            raise Refusal(TOO_MANY_FRAGMENTS)
        names, asked = (
            self.names,
            Compound(molecules.identity_of(molecule), molecule, name, concept),
        )
        used = self.holdings.commonest(names.same_as(asked), self.everything)
        exact = [names.rows[n].name for n in used if names.rows[n].own == asked.identity.own]
        asked.concept = concept or next((each.concept for each in exact if each.concept), "")
        rows = names.same_as(asked)
        rows += [n for n in names.by_concept.get(asked.concept, ()) if self.is_its_name(n, asked)]
        if len(name) > LONGEST_SYMBOL:
            spelt = names.by_key.get(name_key(name), ())
            rows += [n for n in spelt if key_of(names.rows[n].name.in_full) == key_of(name)]
        if not name:
            listed = self.structures.catalogue.find(Chem.MolToInchiKey(molecule))
            unnamed = listed.name if listed else molecules.formula_of(molecule)
            name = next((each.in_full for each in exact), unnamed)
        groups = self.groups.of(molecule, name, set(), self.lexicon)
        meaning = Meaning(term, "compound", name, molecule, groups, asked.concept, rows=rows)
        is_known = asked.concept.startswith("MESH:D") or bool(drug_called(name))
        return with_stand_ins(meaning, is_known and molecule.GetNumAtoms() >= LEAST_DRUG_ATOMS)

    def is_its_name(self, number: int, asked: Compound) -> bool:
        """Of the same concept: a name without a structure, a salt of it, or a metal's ion."""
        row = self.names.rows[number]
        if form_in(asked.name) not in ("", form_in(row.name.in_full)):
            return False
        if not row.molecule:
            return not is_class(row.name.in_full)
        is_ion = re.fullmatch(r"\[[A-Z][a-z]?\+\d?\]", row.name.smiles) and asked.name.isalpha()
        return bool(asked.name and (is_ion or row.parent == asked.identity.parent))


def with_stand_ins(meaning: Meaning, is_drug: bool) -> Meaning:
    """Nobody who asks for a drug, a solvent or a common reagent wants others with its group."""
    if meaning.groups and meaning.term.matching == "group" and not is_drug:
        own, role = meaning.groups[0], usual_role(meaning.name)
        is_incidental = role is Role.SOLVENT or (role and own.definition.common)
        meaning.stand_ins = None if is_incidental else own
    return meaning


def why_unknown(text: str) -> str:
    if is_number(text):
        return f"No compound here has the number {text}. Give its name or SMILES."
    if MOLECULAR_FORMULA.fullmatch(text):
        return f"Several compounds can have the formula {text}. Give a name or a SMILES."
    if LIKE_SMILES.fullmatch(text) and not text.isalpha():
        return f"“{text}” is no valid SMILES{fault_in(text)}."
    if OTHER_JOINS.search(text):
        return f"“{text}” is no one name. Join the parts with “+” between spaces."
    return f"No compound, group or reaction is called “{text}”."
