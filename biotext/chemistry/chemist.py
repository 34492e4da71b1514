"""The chemistry of one text: further chemical names, their structures, and its reactions."""

import re
from bisect import bisect_left
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from biotext.annotation import Mention, Reaction
from biotext.chemistry import spotting
from biotext.chemistry.catalogue import open_catalogue
from biotext.chemistry.formulas import GROUPS
from biotext.chemistry.morphology import AFFIXES, kind_of
from biotext.chemistry.name_reactions import open_name_reactions, word_key
from biotext.chemistry.reactions import ReactionReader
from biotext.chemistry.spotting import Spotted
from biotext.chemistry.structures import Structures, is_class
from biotext.entities import Found
from biotext.lexicon import Match
from biotext.linking import Linker
from biotext.pieces import Pieces
from biotext.tagger.reading import Reading
from biotext.weights import WEIGHTS

# How much a word says that a text is about synthetic chemistry.
CUES = dict.fromkeys(
    """
    yield yields afford afforded affords affording furnish furnished reflux catalyst catalysts
    solvent solvents reaction reacted synthesis synthesized synthesised coupling coupled reagent
    reagents cyclization scheme aryl catalyzed catalysed toluene dioxane thf dmf pd palladium
    ketone ketones aldehyde aldehydes halide halides stereoselective nmr substituent substituents
    substituted ester esters benzene ee
    """.split(),
    1,
) | dict.fromkeys(
    """
    heteroaryl boronic arylboronic phenylboronic boronate equiv enantioselective regioselective
    diastereoselective chemoselective diastereoselectivity regioselectivity grignard alkyne alkynes
    alkene alkenes olefin olefins refluxing suzuki sonogashira arylation biaryl biaryls triflate
    triflates enolate deprotection organometallic cycloaddition borylation
    """.split(),
    2,
)
EVERYDAY_FORMULAS = frozenset("DMF THF DMSO H2O2 H(2)O(2) H(2)O CO2 CO(2) NaCl CaCl2 MgCl2".split())
# No name has these between its words.
NO_NAME = re.compile(r" (?:gave|gives?|affords?|afforded|was|were|with|and|in|to|from|by) ")
WORDS_FOR_A_CUE = 50
FARTHEST_START = 200


class Chemistry(NamedTuple):
    structures: dict[str, str]
    reaction_names: list[Mention]
    reactions: list[Reaction]


def is_synthetic(pieces: Pieces, formulas: list[Spotted]) -> bool:
    """A sentence needs two points, and an abstract five."""
    points = sum(CUES[cue] for cue in CUES.keys() & map(word_key, pieces.words))
    written = {
        pieces.text[each.start : each.end] for each in formulas if each.is_certain
    } - EVERYDAY_FORMULAS
    return points + min(len(written), 2) >= min(max(len(pieces.words) / WORDS_FOR_A_CUE, 2), 5)


class Chemist:
    def __init__(self, linker: Linker, cache: Path) -> None:
        self.linker = linker
        self.structures = Structures(open_catalogue(cache), linker.lexicon)
        self.name_reactions = open_name_reactions(linker.lexicon.folder)
        self.reactions = ReactionReader(WEIGHTS)

    def with_names(self, reading: Reading, found: list[Found]) -> tuple[list[Found], bool]:
        """The entities with the chemicals that the tagger missed, and if the text is synthetic."""
        pieces = reading.pieces
        kinds = list(map(kind_of, pieces.words))
        formulas = list(spotting.formulas_in(pieces, kinds, among_chemists=False))
        if among_chemists := is_synthetic(pieces, formulas):
            formulas = list(spotting.formulas_in(pieces, kinds, among_chemists))
            found = [each for each in found if not is_jargon(pieces.text, each)]
        spotted = [*spotting.names_in(pieces, kinds), *formulas]
        if among_chemists:
            known = self.linker.lexicon.trusted(pieces, reading.names)
            spotted += [
                Spotted(*each[:2], False) for each in known if is_chemical(pieces.text, each)
            ]
        spotted = [each for each in spotted if among_chemists or each.is_certain]
        if spotted:
            found = self.merged(reading, found, spotted, among_chemists)
        return found, among_chemists

    def merged(
        self, reading: Reading, found: list[Found], spotted: list[Spotted], among_chemists: bool
    ) -> list[Found]:
        text, _, starts, ends = reading.pieces
        short_forms = {
            (starts[first], ends[last]): [(starts[use[0]], ends[use[1]]) for use in uses]
            for _, (first, last), uses in reading.abbreviations
        }
        defined = {place for uses in short_forms.values() for place in uses}
        found = sorted(found, key=attrgetter("start"))
        openings = [each.start for each in found]
        dropped: set[Found] = set()
        added: list[Found] = []

        def overlapping(start: int, end: int) -> list[Found]:
            near = found[bisect_left(openings, start - FARTHEST_START) : bisect_left(openings, end)]
            return [each for each in near if each.end > start]

        done = 0
        for name in sorted(spotted, key=lambda each: (each.start, -each.end)):
            if name.start < done or name[:2] in defined:
                continue
            done = name.end
            others = overlapping(name.start, name.end)
            if not all(replaces(text, name, each, among_chemists) for each in others):
                continue
            concept = self.linker.link(name.name or text[name.start : name.end], "Chemical")
            added.append(Found(name.start, name.end, "Chemical", concept, name.name))
            dropped.update(others)
            for use in short_forms.get(name[:2], ()):
                dropped.update(overlapping(*use))
                added.append(Found(*use, "Chemical", concept))
        return [each for each in found if each not in dropped] + added

    def read(
        self,
        pieces: Pieces,
        sentences: list[int],
        mentions: list[Mention],
        long_forms: dict[str, str],
        among_chemists: bool,
    ) -> Chemistry:
        structures = {}
        for mention in mentions:
            if mention.type == "Chemical":
                written = mention.name or pieces.text[mention.start : mention.end]
                name = long_forms.get(written, written)
                is_chemists = among_chemists or spotting.is_solvent(
                    pieces.text, mention.start, mention.end
                )
                if smiles := self.structures.of(name, mention.concept, is_chemists):
                    structures[written] = smiles
        named = list(self.name_reactions.find(pieces, among_chemists))
        everything = sorted([*mentions, *named], key=attrgetter("start")) if named else mentions
        reactions = self.reactions.read(pieces.text, sentences, everything, among_chemists)
        if among_chemists:
            named = sorted(
                [*named, *self.name_reactions.processes_in(pieces, named)], key=attrgetter("start")
            )
        return Chemistry(structures, named, reactions)


def is_chemical(text: str, name: Match) -> bool:
    """A vocabulary's name that is no symbol, and no piece of a longer name."""
    start, end, concept = name
    is_apart = not text[start - 1 : start].strip(" \n(/") and text[end : end + 1] != "("
    is_word = end - start > 4 and text[start + 1 : end].islower()
    return concept.type == "Chemical" and is_apart and is_word and not is_class(concept.name)


def is_jargon(text: str, found: Found) -> bool:
    """Among chemists, Boc and syn are no genes."""
    written = text[found.start : found.end]
    return found.type != "Chemical" and (written in AFFIXES or written in GROUPS)


def replaces(text: str, name: Spotted, other: Found, among_chemists: bool) -> bool:
    """In medicine the tagger knows better, unless it has found only a part of one word."""
    is_inside = name.start <= other.start and other.end <= name.end
    if other.type == "Chemical" and other[:2] == name[:2]:
        return bool(name.name)
    if among_chemists:
        is_longer_name = other.start <= name.start and name.end <= other.end and not is_inside
        is_name = other.type == "Chemical" and not NO_NAME.search(text, other.start, other.end)
        return not (is_longer_name and (other.concept or is_name))
    is_one_word = " " not in text[name.start : name.end]
    return is_inside and (not other.concept or (is_one_word and other[:2] != name[:2]))
