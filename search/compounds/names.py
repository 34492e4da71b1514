"""Choosing among the index's chemical names: by structure, group, similarity or spelling.

The names come from every corpus, so they are for finding papers, and are shown only with those.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from rdkit import Chem

from biotext.chemistry import molecules
from biotext.chemistry.groups import Group, headings_of
from biotext.chemistry.molecules import Identity, Molecule
from biotext.chemistry.sameness import Compound, form_in
from biotext.lexicon import Lexicon
from search.compounds.substructures import matching
from search.index.dictionary import GROUP_BYTES, Dictionary, Row
from search.index.occurrences import Name, Sort
from search.index.table import Ids

WORDS_OF_BITS = molecules.SCREEN_BITS // 64


def bits(prints: Iterable[bytes]) -> NDArray[np.uint64]:
    return np.frombuffer(b"".join(prints), np.uint64).reshape(-1, WORDS_OF_BITS)


def as_rows(numbers: Iterable[int]) -> Ids:
    return np.fromiter(numbers, np.int64)


def meaning_of(row: Row) -> Hashable:
    if row.own:
        return row.own, form_in(row.name.in_full) * row.own.endswith(molecules.UNSPECIFIED)
    return row.name.concept or (row.name.sort, row.key)


class Names:
    def __init__(self, dictionary: Dictionary) -> None:
        self.dictionary = dictionary
        self.growing = threading.Lock()
        self.rows: list[Row] = []
        self.row_of: dict[Name, int] = {}
        self.by_key: dict[str, list[int]] = defaultdict(list)
        self.by_concept: dict[str, list[int]] = defaultdict(list)
        self.by_skeleton: dict[str, list[int]] = defaultdict(list)
        self.unstructured: list[int] = []
        self.reactions: list[int] = []
        # The first row of each meaning and of each structure stands for the others.
        self.firsts: dict[Hashable, int] = {}
        self.meaning = self.structure = self.structures = as_rows(())
        self.sorts, self.is_complex = np.zeros(0, "U1"), np.zeros(0, bool)
        self.screens = self.fingerprints = bits(())
        self.groups = np.zeros((0, GROUP_BYTES), np.uint8)
        self.molecule = lru_cache(maxsize=2000)(lambda row: Chem.Mol(self.rows[row].molecule))
        self.remembered: LRUCache[Hashable, tuple[int, list[int]]] = LRUCache(1000)

    def grow(self) -> None:
        with self.growing:
            start = len(self.rows)
            if not (added := self.dictionary.rows_from(start)):
                return
            self.rows += added
            pairs = [self.file(number, row) for number, row in enumerate(added, start)]
            meaning, structure = map(as_rows, zip(*pairs, strict=True))
            new = np.unique(structure[structure >= start])
            self.screens = np.concatenate([self.screens, bits(self.rows[n].screen for n in new)])
            prints = bits(self.rows[n].fingerprint for n in new)
            self.fingerprints = np.concatenate([self.fingerprints, prints])
            metals = [bool(molecules.CATALYTIC_METAL.search(row.name.smiles)) for row in added]
            self.is_complex = np.concatenate([self.is_complex, metals])
            groups = np.frombuffer(b"".join(row.groups for row in added), np.uint8)
            self.groups = np.concatenate([self.groups, groups.reshape(-1, GROUP_BYTES)])
            self.structures = np.concatenate([self.structures, new])
            self.structure = np.concatenate([self.structure, structure])
            self.sorts = np.concatenate([self.sorts, [row.name.sort[0] for row in added]])
            self.meaning = np.concatenate([self.meaning, meaning])

    def file(self, number: int, row: Row) -> tuple[int, int]:
        name = row.name
        self.row_of[name] = number
        for key in {row.key, row.short_key}:
            self.by_key[key].append(number)
        if name.concept:
            self.by_concept[name.concept].append(number)
        for skeleton in {row.own[:14], row.parent[:14]} - {""}:
            self.by_skeleton[skeleton].append(number)
        if name.sort is Sort.REACTION:
            self.reactions.append(number)
        if name.sort is Sort.COMPOUND and not row.molecule:
            self.unstructured.append(number)
        meaning = self.firsts.setdefault(meaning_of(row), number)
        return meaning, self.firsts.setdefault((name.smiles,), number) if row.molecule else -1

    def of_sort(self, sort: Sort) -> NDArray[np.bool_]:
        return self.sorts == sort[0]

    def compound(self, number: int) -> Compound:
        row = self.rows[number]
        molecule = self.molecule(int(self.structure[number])) if row.molecule else None
        return Compound(Identity(row.own, row.parent), molecule, row.name.in_full, row.name.concept)

    def same_as(self, asked: Compound) -> list[int]:
        near = (
            n for n in self.by_skeleton.get(asked.identity.own[:14], ()) if n < len(self.structure)
        )
        return [number for number in near if asked.covers(self.compound(number))]

    def kept(self, key: Hashable, search: Callable[[int, int], Iterable[int]]) -> list[int]:
        """What `search` finds between two rows. It is asked again only of those added since."""
        with self.growing:
            (done, found), size = self.remembered.get(key, (0, [])), len(self.rows)
        if done < size:
            found = [*found, *search(done, size)]
            with self.growing:
                self.remembered[key] = size, found
        return found

    def having(self, pattern: Molecule, key: Hashable) -> Ids:
        """By substructure. Only structures with all the bits of its screen are tried."""

        def search(start: int, end: int) -> Iterable[int]:
            screen = bits([molecules.screen_of(pattern)])
            span = slice(*np.searchsorted(self.structures, [start, end]))
            likely = ((self.screens[span] & screen) == screen).all(axis=1)
            rows = self.structures[span][likely]
            return rows[matching(pattern, [self.rows[n].molecule for n in rows.tolist()])].tolist()

        return np.flatnonzero(np.isin(self.structure, self.kept(key, search)))

    def below(self, concept: str) -> list[int]:
        """By MeSH's classes."""
        spaced = f" {concept} "
        return self.kept(
            spaced, lambda *span: (n for n in range(*span) if spaced in self.rows[n].classes)
        )

    def members(self, group: Group, lexicon: Lexicon | None) -> Ids:
        stored = sum(1 << each.number for each in group.family if each.number is not None)
        wanted = np.frombuffer(stored.to_bytes(GROUP_BYTES, "little"), np.uint64)
        found = [np.flatnonzero((self.groups.view(np.uint64) & wanted).any(axis=1))]
        for each in (each for each in group.family if each.number is None):
            patterns = zip(each.substructures, each.definition.smarts, strict=True)
            for rows in (self.having(pattern, smarts) for pattern, smarts in patterns):
                found.append(rows if each.takes_complexes else rows[~self.is_complex[rows]])
            found.append(as_rows(self.by_name_or_class(each, lexicon)))
        return np.concatenate(found)

    def by_name_or_class(self, group: Group, lexicon: Lexicon | None) -> list[int]:
        def search(start: int, end: int) -> Iterable[int]:
            headings = [f" {each} " for each in headings_of(group, lexicon)]
            for number in self.unstructured:
                row = self.rows[number]
                if start <= number < end and (
                    group.has_name(row.key) or any(each in row.classes for each in headings)
                ):
                    yield number

        return self.kept((group, lexicon), search)

    def similarity_to(self, molecule: Molecule) -> NDArray[np.float32]:
        """Tanimoto's, for each row."""
        with self.growing:
            prints, structures, structure = self.fingerprints, self.structures, self.structure
        own = bits([molecules.fingerprint_of(molecule)])
        shared, either = (
            np.bitwise_count(each).sum(axis=1) for each in (prints & own, prints | own)
        )
        by_row = np.zeros(len(structure) + 1, np.float32)
        by_row[structures] = shared / np.maximum(either, 1)
        is_alike = self.is_complex[: len(structure)] == bool(
            molecules.CATALYTIC_METAL.search(Chem.MolToSmiles(molecule))
        )
        return by_row[structure] * is_alike


names_of = lru_cache(maxsize=1)(Names)
