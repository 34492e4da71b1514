"""Reactant groups: litrec's own, and those that an admin adds in a file of the same form."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import msgspec
from rdkit import Chem

from biotext.chemistry.molecules import CATALYTIC_METAL, Molecule
from biotext.chemistry.reagents import DATA
from biotext.chemistry.spelling import name_key
from biotext.errors import Unavailable
from biotext.files import stamp
from biotext.lexicon import Lexicon

POLYMERS = tuple(f"poly{each}" for each in "styr vinyl acryl methyl ethyl propyl".split())


class Definition(msgspec.Struct, forbid_unknown_fields=True):
    under: list[str] = []
    smarts: list[str] = []
    names: list[str] = []
    patterns: list[str] = []
    mesh: list[str] = []
    common: bool = False


class GroupFile(msgspec.Struct, forbid_unknown_fields=True):
    words: dict[str, str] = {}
    groups: dict[str, Definition] = {}


@dataclass(eq=False)
class Group:
    name: str
    definition: Definition
    substructures: list[Molecule]
    patterns: list[re.Pattern[str]]
    children: list[Group] = field(default_factory=list)
    # Its place in litrec's own file, unless an admin has changed it. An index stores its members.
    number: int | None = None

    @cached_property
    def family(self) -> list[Group]:
        """Itself and all below it, whose members are its own too."""
        return list(
            dict.fromkeys([self, *(each for child in self.children for each in child.family)])
        )

    @cached_property
    def keys(self) -> set[str]:
        return set(map(name_key, (self.name, *self.definition.names)))

    @property
    def example(self) -> str:
        """The SMARTS that stands for it in a drawing."""
        return next(iter(self.definition.smarts), "")

    @cached_property
    def takes_complexes(self) -> bool:
        """Pd2(dba)3 is a palladium compound, and no enone."""
        return any(map(CATALYTIC_METAL.search, self.definition.smarts))

    def has_structure(self, molecule: Molecule, is_complex: bool) -> bool:
        is_barred = is_complex and not self.takes_complexes
        return not is_barred and any(map(molecule.HasSubstructMatch, self.substructures))

    def has_name(self, key: str) -> bool:
        """A polymer has lost the group that its monomer had."""
        is_polymer = key.startswith(POLYMERS)
        return key in self.keys or (not is_polymer and any(p.search(key) for p in self.patterns))


@lru_cache(maxsize=1000)
def headings_of(group: Group, lexicon: Lexicon | None) -> frozenset[str]:
    found = map(lexicon.heading, group.definition.mesh) if lexicon else ()
    return frozenset(each.id for each in found if each)


def compiled(name: str, definition: Definition, words: dict[str, str]) -> Group:
    substructures = list(map(Chem.MolFromSmarts, definition.smarts))
    for smarts, each in zip(definition.smarts, substructures, strict=True):
        if not (each and each.GetNumAtoms()):
            raise ValueError(f"“{smarts}” of “{name}” is no valid SMARTS")
    patterns = []
    for pattern in definition.patterns:
        try:
            written = re.sub(r"(?<!\?)(?<!\?P)<(\w+)>", lambda word: words[word[1]], pattern)
            patterns.append(re.compile(written))
        except (re.error, KeyError) as fault:
            raise ValueError(f"“{pattern}” of “{name}” is no valid pattern: {fault}") from fault
    return Group(name, definition, substructures, patterns)


class Groups:
    def __init__(self, *files: GroupFile) -> None:
        """A later file's groups come first, and take the place of their namesakes."""
        words = {name: each for file in files for name, each in file.words.items()}
        order = dict.fromkeys(name for file in reversed(files) for name in file.groups)
        defined = {name: each for file in files for name, each in file.groups.items()}
        self.by_name = {name: compiled(name, defined[name], words) for name in order}
        own, *added = files
        for number, name in enumerate(own.groups):
            if not any(name in each.groups or each.words.keys() & own.words for each in added):
                self.by_name[name].number = number
        for group in self:
            for parent in group.definition.under:
                if parent not in self.by_name:
                    raise ValueError(f"“{group.name}” is under “{parent}”, which is no group")
                self.by_name[parent].children.append(group)
        try:
            TopologicalSorter({name: each.under for name, each in defined.items()}).prepare()
        except CycleError as cycle:
            raise ValueError(f"“{cycle.args[1][0]}” is under itself") from cycle
        self.by_key = {key: group for group in reversed(list(self)) for key in group.keys}

    def __iter__(self) -> Iterator[Group]:
        return iter(self.by_name.values())

    def called(self, name: str) -> Group | None:
        key = name_key(name)
        return self.by_key.get(key) or self.by_key.get(
            re.sub(r" (?:compound|group|derivative)$", "", key)
        )

    def directly(
        self, molecule: Molecule | None, key: str, classes: set[str], lexicon: Lexicon | None
    ) -> list[Group]:
        """By the structure, else by the name and by MeSH."""
        if molecule:
            is_complex = bool(CATALYTIC_METAL.search(Chem.MolToSmiles(molecule)))
            return [each for each in self if each.has_structure(molecule, is_complex)]
        return [
            g for g in self if g.has_name(key) or not headings_of(g, lexicon).isdisjoint(classes)
        ]

    def of(
        self, molecule: Molecule | None, name: str, classes: set[str], lexicon: Lexicon | None
    ) -> list[Group]:
        """With those above them. A compound's own group comes first."""
        direct = self.directly(molecule, name_key(name), classes, lexicon)
        narrowest = [each for each in direct if not set(each.family[1:]) & set(direct)]
        above = [each for each in self if set(each.family) & set(direct)]
        return list(
            dict.fromkeys([*sorted(narrowest, key=lambda each: each.definition.common), *above])
        )


def read(path: Path) -> GroupFile:
    content = tomllib.loads(path.read_text("utf-8-sig"))
    for name, group in content["groups"].items() if isinstance(content.get("groups"), dict) else ():
        try:
            msgspec.convert(group, Definition)
        except msgspec.ValidationError as fault:
            raise ValueError(f"in “{name}”: {fault}") from fault
    return msgspec.convert(content, GroupFile)


@lru_cache(maxsize=2)
def load(added: Path | None, version: str) -> Groups:
    return Groups(*map(read, filter(None, (DATA / "groups.toml", added))))


def open_groups(added: Path | None = None) -> Groups:
    """The added file is read again whenever it has changed."""
    try:
        return load(added, stamp(added) if added else "")
    except (ValueError, OSError, msgspec.ValidationError) as fault:
        why = getattr(fault, "strerror", None) or fault
        raise Unavailable(f"the file that LITREC_GROUPS names cannot be read: {why}") from fault
