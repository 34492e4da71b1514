"""What a query means, with every name resolved. Nodes are equal only to themselves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from search.language.lines import Line
    from search.query import ParsedQuery


@dataclass(eq=False)
class Phrase:
    """Words in a row. In a word, * is any characters, # is one, and ? is one or none."""

    words: Sequence[str]
    fields: Sequence[str] = ()


@dataclass(eq=False)
class Within:
    """Words in any order, with at most `gap` others among them."""

    words: Sequence[str]
    fields: Sequence[str]
    gap: int


@dataclass(eq=False)
class Near:
    """Two parts with at most `gap` words between them. The parts have no fields of their own."""

    left: Node
    right: Node
    gap: int
    is_ordered: bool
    fields: Sequence[str] = ()


@dataclass(eq=False)
class Terms:
    """Papers with any of these whole terms, or with one that fits a pattern as in `Phrase`."""

    text: str
    in_pubmed: str
    terms: Sequence[str] = ()
    patterns: Sequence[str] = ()
    # What to highlight, and what to order the papers by.
    concepts: frozenset[str] = frozenset()
    topic: str = ""


@dataclass(eq=False)
class Plain:
    """The papers that have enough of these plain words."""

    query: ParsedQuery


@dataclass(eq=False)
class Facet:
    facet: str
    value: str
    in_pubmed: str


@dataclass(eq=False)
class Dates:
    """As yyyymmdd."""

    first: int
    last: int


@dataclass(eq=False)
class Concepts:
    text: str
    topic: str
    concepts: frozenset[str]
    types: frozenset[str] = frozenset()


@dataclass(eq=False)
class Together:
    """In one sentence."""

    parts: Sequence[Concepts]


@dataclass(eq=False)
class Related:
    """One side may be left open."""

    kind: str
    subject: Concepts | None
    object: Concepts | None


@dataclass(eq=False)
class Reference:
    line: Line


@dataclass(eq=False)
class Chain:
    """From left to right, each further part after its AND, OR or NOT."""

    first: Node
    rest: list[tuple[str, Node]] = field(default_factory=list)

    @property
    def parts(self) -> list[Node]:
        return [self.first, *(part for _, part in self.rest)]

    @property
    def is_union(self) -> bool:
        return all(operator == "OR" for operator, _ in self.rest)


Leaf = Phrase | Within | Terms | Plain | Facet | Dates | Concepts
Node = Leaf | Near | Together | Related | Reference | Chain


def joined(operator: str, parts: Sequence[Node]) -> Node:
    return Chain(parts[0], [(operator, each) for each in parts[1:]]) if parts[1:] else parts[0]


def walk(root: Node, only_wanted: bool = False) -> Iterator[Node]:
    """Each node once, from the left, through references; if `only_wanted`, none after a NOT."""
    seen, waiting = set(), [root]
    while waiting:
        if (node := waiting.pop()) in seen:
            continue
        seen.add(node)
        yield node
        below: Sequence[Node | None] = ()
        match node:
            case Chain(first, rest):
                below = [first, *(each for how, each in rest if how != "NOT" or not only_wanted)]
            case Near(left, right) | Related(_, left, right):
                below = [left, right]
            case Together(parts):
                below = parts
            case Reference(line):
                below = [line.tree]
        waiting += filter(None, reversed(below))
