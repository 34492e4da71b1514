"""What is found in a paper. Offsets count characters in the title, a space, and the abstract."""

import msgspec


class Mention(msgspec.Struct, array_like=True, frozen=True):
    start: int
    end: int
    type: str
    concept: str


class Annotation(msgspec.Struct, omit_defaults=True):
    mentions: list[Mention] = []
    key_terms: list[str] = []
    abbreviations: dict[str, str] = {}
