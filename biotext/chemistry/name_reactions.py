"""Name reactions: RXNO's, and the common ones with the groups of their reactants."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from biotext.annotation import REACTION, Mention
from biotext.chemistry.reagents import DATA
from biotext.lexicon.layout import REACTIONS_FILE
from biotext.pieces import Pieces
from biotext.vocabularies.entry import Entry
from biotext.words import exact_key

# What may follow a chemist's name, whatever RXNO calls the reaction.
HEADS = frozenset(
    """
    reaction coupling cross addition condensation arylation amination olefination cycloaddition
    cyclization polymerization polycondensation synthesis oxidation reduction rearrangement type
    chemistry condition borylation alkynylation homocoupling
    """.split()
)
PROCESS = re.compile(
    r"(?i)(?:\w+ylation|\w*(?:(?<!ex)(?<!cont)am|brom|chlor|iod|fluor|olef)ination|\w*(?:gen|amid|oxid|nitr|cyan"
    r"|sulfon|bor|annul)ation|\w*(?:ester|ether)ification|\w*(?:cycl|mer|lacton|racem)i[sz]ation"
    r"|\w+olysis|metathesis|cycloaddition|condensation|reduction|rearrangement|deprotection)s?"
)
HYPHENS = frozenset("-‐‑–—−")
LONGEST = 8

Key = tuple[str, ...]


class NameReaction(NamedTuple):
    id: str
    name: str
    # For each reactant, the groups that it can be in.
    reactants: list[list[str]]
    catalysts: list[str]


@lru_cache(maxsize=200_000)
def word_key(word: str) -> str:
    key = exact_key.__wrapped__(word).replace("isation", "ization").replace("ysed", "yzed")
    return key[:-1] if key.endswith(("ions", "ings")) else key


def key_of(name: str) -> Key:
    return tuple(map(word_key, exact_key(name).split()))


def without_heads(key: Key) -> Key:
    while key and key[-1] in HEADS:
        key = key[:-1]
    return key


class NameReactions:
    def __init__(self, entries: list[Entry]) -> None:
        common = tomllib.loads((DATA / "reactions.toml").read_text("utf-8"))
        listed = {key: Entry(key, each["name"], REACTION, []) for key, each in common.items()}
        listed |= {entry.id: entry for entry in entries}
        self.by_id = {}
        for key, entry in listed.items():
            own = common.get(key, {})
            terms, parents = (
                [*entry.terms, *own.get("names", ())],
                [*entry.parents, *own.get("under", ())],
            )
            listed[key] = entry._replace(terms=terms, parents=parents)
            groups = own.get("reactants", []), own.get("catalysts", [])
            self.by_id[key] = NameReaction(key, entry.name, *groups)
        self.synonyms = [name for each in listed.values() for name in (each.name, *each.terms)]
        self.synonyms += [
            f"{stem} {each['name'].split()[-1]}"
            for each in common.values()
            for stem in each.get("called", ())
        ]
        self.children = defaultdict(list)
        self.names = {key_of(name): each.id for each in listed.values() for name in each.terms}
        bearers = defaultdict(set)
        for entry in listed.values():
            self.names[key_of(entry.name)] = entry.id
            for parent in entry.parents:
                self.children[parent].append(entry.id)
            for name in (entry.name, *entry.terms):
                if name[0].isupper() and name[1:2].islower():
                    bearers[without_heads(key_of(name))].add(entry.id)
        # The start of a name, where that is enough to tell the reaction.
        self.stems = {stem: min(ids) for stem, ids in bearers.items() if len(ids) == 1}
        for key, each in common.items():
            stems = (
                without_heads(key_of(name)) for name in (each["name"], *each.get("called", ()))
            )
            self.stems |= dict.fromkeys(stems, key)
        self.first_words = {key[0] for key in (*self.names, *self.stems) if key}

    def called(self, name: str) -> NameReaction | None:
        key = key_of(name)
        found = self.names.get(key) or self.names.get(key[:-1] if key[-1:] == ("reaction",) else ())
        return self.by_id.get(found or self.stems.get(without_heads(key), ""))

    def narrower(self, key: str) -> set[str]:
        found = level = {key}
        while level := {child for each in level for child in self.children.get(each, ())} - found:
            found = found | level
        return found

    def processes_in(self, pieces: Pieces, named: list[Mention]) -> Iterator[Mention]:
        """Plain kinds of reaction, which only a text on chemistry means as such."""
        taken = {place for each in named for place in range(each.start, each.end)}
        for word, start, end in zip(*pieces[1:], strict=True):
            if len(word) > 7 and start not in taken and PROCESS.fullmatch(word):
                yield Mention(start, end, REACTION, self.names.get((word_key(word),), ""))

    def find(self, pieces: Pieces, among_chemists: bool) -> Iterator[Mention]:
        """Elsewhere only those with a chemist's name count, and only in full."""
        _, words, starts, ends = pieces
        keys, done = list(map(word_key, words)), -1
        if self.first_words.isdisjoint(keys):
            return
        for first, key in enumerate(keys):
            if key not in self.first_words or first <= done:
                continue
            if not (among_chemists or words[first][0].isupper()):
                continue
            found = stem = ""
            name: Key = ()
            for place in range(first, min(first + 2 * LONGEST, len(words))):
                if words[place] in HYPHENS:
                    continue
                name = (*name, keys[place])
                is_head = keys[place] in HEADS and keys[place] not in ("cross", "type")
                if len(name) > 1 and name in self.names:
                    if among_chemists or without_heads(name) in self.stems:
                        found, done = self.names[name], place
                        stem = found
                elif stem and is_head and among_chemists:
                    found, done = stem, place
                elif name in self.stems:
                    stem = self.stems[name]
                    is_whole = len(name) > 1 or words[first][1:] != words[first][1:].lower()
                    if among_chemists and words[first][0].isupper() and is_whole:
                        found, done = stem, place
                elif keys[place] not in HEADS:
                    stem = ""
                    if not keys[place]:
                        break
            if found:
                yield Mention(starts[first], ends[done], REACTION, found)


@lru_cache(maxsize=2)
def open_name_reactions(lexicon: Path | None) -> NameReactions:
    """`lexicon` is the folder of a compiled one."""
    content = (lexicon / REACTIONS_FILE).read_bytes() if lexicon else b"[]"
    return NameReactions(msgspec.json.decode(content, type=list[Entry]))
