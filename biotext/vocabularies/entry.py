from typing import NamedTuple


class Concept(NamedTuple):
    id: str
    type: str
    name: str


class Entry(NamedTuple):
    """What a vocabulary says of a concept."""

    id: str
    name: str
    type: str
    terms: list[str]
    # Names that often mean something else: former symbols, broader synonyms, trade names.
    aliases: list[str] = []
    parents: list[str] = []
    definition: str = ""
    tree_numbers: list[str] = []
    # MeSH's pharmacological actions, such as Anticoagulants.
    actions: list[str] = []
