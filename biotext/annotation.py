"""What is found in a paper. Offsets count characters in the title, a space, and the abstract."""

from enum import StrEnum

import msgspec

ENTITY_TYPES = (
    *("Chemical", "Disease", "Gene", "Species"),
    *("Variant", "CellLine", "Anatomy", "Phenotype"),
)
# A concept of no entity type: a technique, a process, a field. It is searched, but not shown.
TOPIC = "Topic"
# The type of a reaction's name, which is kept apart from the entities.
REACTION = "Reaction"

# Each kind of relation, with the types of its subject and its object.
RELATION_KINDS = {
    "treats": ("Chemical", "Disease"),
    "causes": ("Chemical", "Disease"),
    "associated_with": ("Gene", "Disease"),
    "increases": ("Chemical", "Gene"),
    "decreases": ("Chemical", "Gene"),
    "interacts_with": ("Chemical", "Gene"),
}


class Mention(msgspec.Struct, array_like=True, frozen=True, omit_defaults=True, gc=False):
    start: int
    end: int
    type: str
    # Empty where no concept fits well.
    concept: str = ""
    negated: bool = False
    # Set where the text gives only a part of the name: the "D" of "G1123S/D" is "G1123D".
    name: str = ""


class Relation(msgspec.Struct, array_like=True, frozen=True):
    """What a paper says of two concepts. The offsets are those of the sentence that says it."""

    kind: str
    subject: str
    object: str
    start: int
    end: int


class Role(StrEnum):
    """What a stretch of a sentence is to a reaction. The order is part of the index's format."""

    REACTANT = "reactant"
    PRODUCT = "product"
    # Catalysts, enzymes, ligands and reagents, which authors seldom tell apart.
    CATALYST = "catalyst"
    SOLVENT = "solvent"
    TEMPERATURE = "temperature"
    TIME = "time"
    YIELD = "yield"
    TYPE = "type"


class Part(msgspec.Struct, array_like=True, frozen=True, gc=False):
    start: int
    end: int
    role: Role


class Reaction(msgspec.Struct, array_like=True, frozen=True):
    """The offsets are those of the sentence that reports it. The parts are in order."""

    start: int
    end: int
    parts: list[Part]


class Annotation(msgspec.Struct, omit_defaults=True):
    # By start, the longer first. Two may nest or be equal in span, but they never cross.
    mentions: list[Mention] = []
    key_terms: list[str] = []
    abbreviations: dict[str, str] = {}
    relations: list[Relation] = []
    # Where each sentence starts.
    sentences: list[int] = []
    # The SMILES of each chemical that has one, under its name as written.
    structures: dict[str, str] = {}
    # Each with its RXNO id.
    reaction_names: list[Mention] = []
    reactions: list[Reaction] = []


class Correction(msgspec.Struct, frozen=True):
    """An admin's word on a name, in any spelling that `biotext.names.name_key` equates."""

    name: str
    # For a block, empty means that the name is no entity at all.
    concept: str
    is_block: bool = False
