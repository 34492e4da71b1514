"""The pairs of concepts that share a sentence, and the features by which they are judged."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from biotext.annotation import RELATION_KINDS, Mention
from biotext.lexicon import Lexicon
from biotext.pieces import Pieces
from biotext.relations.cues import stem_and_cues

KINDS_BY_TYPES = {
    types: frozenset(kind for kind, each in RELATION_KINDS.items() if each == types)
    for types in RELATION_KINDS.values()
}
MARKS = {"Chemical": "C", "Disease": "D", "Gene": "G"}
IN_A_LIST = frozenset([",", "and", "or", "(", ")", "/"])
DIRECTED = frozenset(["increases", "decreases"])
# Stems that announce the agent, where it comes second.
MARKS_AGENT = frozenset("by after follow upon with inhibi antago agonis blocke activa".split())
PLAIN_BLAME = frozenset(
    [
        "CD=- induceed",
        "CD=induceed",
        "CD=- associed",
        "CD=- relateed",
        "DC=induceed by",
        "DC=caused by",
        "DC=associed with",
        "DC=due to",
        "DC=after",
        "DC=follow",
        "DC=during",
        "CD=caused",
        "CD=causes",
        "CD=",
    ]
)
MODIFIED_BY_A_CHEMICAL = frozenset(
    "antago agonis blocke channe conver recept reupta syntha transp angiog metabo".split()
)
LACK = frozenset("loss lack deplet defici withdr depriv absenc".split())
BRINGS_ABOUT = frozenset("cause caused causes causin induce induceed provoked produceed".split())
FINDS_NONE = re.compile(
    r"\b(whethe|no (\w+ ){0,2}(associ|differ|relati|correl|effect|eviden|link))"
    r"(?!.*(;|\b(but|wherea|while|howeve)\b))"
)
FARTHEST = 40
# A sentence with more entities than this is a table or a catalogue.
MOST_ENTITIES = 24
NO_CUES: frozenset[str] = frozenset()


class Statement(NamedTuple):
    """One sentence's way of putting two concepts together."""

    start: int
    end: int
    # The kinds of relation for which it has a word.
    kinds: frozenset[str]
    features: list[str]
    # "Calcium antagonists" say nothing of what calcium does.
    subject_is_modifier: bool = False


class Pair(NamedTuple):
    types: tuple[str, str]
    subject: str
    object: str
    statements: list[Statement]
    features: list[str]


class Sentence:
    """Its stems, with a mark in place of each entity."""

    def __init__(self, pieces: Pieces, start: int, end: int, mentions: list[Mention]) -> None:
        self.start, self.end = start, len(pieces.text[start:end].rstrip()) + start
        self.places: dict[tuple[str, str], list[int]] = defaultdict(list)
        tokens = [("^", NO_CUES)] * 2
        done = bisect_left(pieces.starts, start)
        for mention in mentions:
            first = bisect_left(pieces.starts, mention.start)
            tokens += map(stem_and_cues, pieces.words[done:first])
            done = bisect_left(pieces.starts, mention.end)
            if mention.concept and not mention.negated:
                self.places[mention.type, mention.concept].append(len(tokens))
            # "Cardiotoxicity" says by itself that something caused it.
            is_toxic = "toxic" in pieces.words[done - 1]
            tokens.append((MARKS[mention.type], frozenset(["causes"]) if is_toxic else NO_CUES))
        tokens += map(stem_and_cues, pieces.words[done : bisect_left(pieces.starts, self.end)])
        tokens += [("$", NO_CUES)] * 2
        self.stems = [stem for stem, _ in tokens]
        self.cues = [cues for _, cues in tokens]
        self.all_cues = NO_CUES.union(*self.cues)

    def around(self, place: int, role: str) -> list[str]:
        """What stands before and after an entity, or the list that it is in."""
        stems, first, last = self.stems, place, place
        while stems[first - 1] in IN_A_LIST or stems[first - 1] == stems[place]:
            first -= 1
        while stems[last + 1] in IN_A_LIST or stems[last + 1] == stems[place]:
            last += 1
        one, two, three, four = *stems[first - 2 : first], *stems[last + 1 : last + 3]
        return [
            *(f"{role}<{two}", f"{role}<<{one}", f"{role}<{one} {two}"),
            *(f"{role}>{three}", f"{role}>>{four}", f"{role}>{three} {four}"),
        ]

    def is_in_doubt(self, place: int) -> bool:
        """In a question, or in the same clause as "no association" or "whether"."""
        return self.stems[-3] == "?" or (
            "doubt" in self.all_cues and bool(FINDS_NONE.search(" ".join(self.stems[:place])))
        )

    def statement(self, subject: int, target: int, kinds: frozenset[str]) -> Statement | None:
        first, last = sorted((subject, target))
        near = NO_CUES.union(*self.cues[max(first - 4, 0) : last + 5])
        if last - first > FARTHEST or "doubt" in near or self.is_in_doubt(first):
            return None
        order = self.stems[first] + self.stems[last]
        between = self.stems[first + 1 : last]
        plain = [stem for stem in between if stem not in IN_A_LIST and stem not in order]
        features = [
            f"{order} apart {len(plain).bit_length()}",
            f"{order} past {between.count(order[0]) > 0} {between.count(order[1]) > 0}",
            *self.around(subject, "s"),
            *self.around(target, "o"),
            *(f"near {cue}" for cue in near),
            *(f"has {cue}" for cue in self.all_cues),
        ]
        if len(plain) < 6:
            features.append(f"{order}={' '.join(plain)}")
        if len(plain) < 12:
            features += [f"{order} {stem}" for stem in plain]
            features += [f"{order} {one} {two}" for one, two in pairwise(plain)]
        else:
            features += [f"far {stem}" for stem in plain]
        if self.start == 0:
            features.append("title")
        # A list of side effects may be long, but other relations are stated close by.
        kinds &= near | (self.all_cues & {"causes"})
        if order == "CD" and not BRINGS_ABOUT.isdisjoint(plain[-1:]):
            kinds -= {"treats"}
        if kinds & DIRECTED:
            # Two such words may undo each other: "prevented the decrease of".
            ways = [way for cues in self.cues[first : last + 2] for way in cues & DIRECTED]
            is_lacking = not LACK.isdisjoint(self.stems[subject - 2 : subject + 2])
            is_clear = len(ways) == 1 and chemical_acts(order, plain) and not is_lacking
            kinds = kinds - DIRECTED | set(ways if is_clear else ["interacts_with"])
        following = self.stems[subject + 1 : subject + 3]
        is_modifier = following[following[0] in ("-", "ii")] in MODIFIED_BY_A_CHEMICAL
        is_modifier &= self.stems[subject] == "C"
        return Statement(self.start, self.end, kinds, features, is_modifier) if kinds else None

    def unattributed(self, target: int) -> Statement | None:
        """ "Side effects included nausea" is said of the drug that the text is about."""
        near = NO_CUES.union(*self.cues[max(target - 8, 0) : target + 5])
        if "causes" not in self.all_cues or "doubt" in near or self.is_in_doubt(target):
            return None
        features = [
            f"alone {'C' in self.stems} {self.start == 0}",
            *self.around(target, "alone o"),
            *(f"alone {stem}" for stem in set(self.stems)),
        ]
        return Statement(self.start, self.end, frozenset(["causes"]), features)


def chemical_acts(order: str, between: list[str]) -> bool:
    """In "insulin lowers glucose" it does not, so that the chemical cannot be said to decrease."""
    if order == "CG":
        return "by" not in between
    return not MARKS_AGENT.isdisjoint(between)


def sentences_with_pairs(
    pieces: Pieces, starts: list[int], mentions: list[Mention]
) -> Iterator[Sentence]:
    by_sentence = defaultdict(list)
    for mention in mentions:
        by_sentence[bisect_right(starts, mention.start)].append(mention)
    borders = [*starts, len(pieces.text)]
    for number, inside in by_sentence.items():
        types = {each.type for each in inside if each.concept}
        if (len(types) > 1 or "Disease" in types) and len(inside) <= MOST_ENTITIES:
            yield Sentence(pieces, borders[number - 1], borders[number], inside)


def pairs_in(
    pieces: Pieces, starts: list[int], mentions: list[Mention], lexicon: Lexicon
) -> list[Pair]:
    """`mentions` are in order, and `starts` are those of the sentences."""
    outermost: list[Mention] = []
    for mention in mentions:
        if mention.type in MARKS and (not outermost or mention.start >= outermost[-1].end):
            outermost.append(mention)
    counts = Counter((each.type, each.concept) for each in outermost if each.concept)
    if len({kind for kind, _ in counts}) < 2:
        return []
    title_end = starts[1] if len(starts) > 1 else 0
    in_title = {each.concept for each in outermost if each.start < title_end}
    chemicals = [concept for (kind, concept), _ in counts.most_common() if kind == "Chemical"]
    subjects = [concept for concept in chemicals if concept in in_title][:3] or chemicals[:1]
    statements = defaultdict(list)
    contexts: dict[str, set[str]] = defaultdict(set)
    for sentence in sentences_with_pairs(pieces, starts, outermost):
        for (kind, subject), places in sentence.places.items():
            contexts[subject].update(*(sentence.around(each, MARKS[kind])[::3] for each in places))
            if kind == "Disease" and subjects and (statement := sentence.unattributed(places[0])):
                for chemical in subjects:
                    if ("Chemical", chemical) not in sentence.places:
                        statements[("Chemical", kind), chemical, subject].append(statement)
            for (other, target), others in sentence.places.items():
                if (kinds := KINDS_BY_TYPES.get((kind, other))) and subject != target:
                    _, one, two = min((abs(a - b), a, b) for a in places for b in others)
                    if statement := sentence.statement(one, two, kinds):
                        statements[(kind, other), subject, target].append(statement)
    if not statements:
        return []

    broader = frozenset().union(*(lexicon.ancestors(key) for _, key in counts if key[0] == "M"))

    plainly = {
        (subject, target)
        for (_, subject, target), said in statements.items()
        if any(not PLAIN_BLAME.isdisjoint(each.features) for each in said)
    }
    blamed = {concept for pair in plainly for concept in pair}

    def standing(kind: str, concept: str) -> list[str]:
        """How central a concept is to the text."""
        mark, count = MARKS[kind], counts[kind, concept]
        rivals = [number for (each, _), number in counts.items() if each == kind]
        return [
            *(f"{mark} is {concept}", f"{mark} times {count.bit_length()}"),
            f"{mark} rank {min(3, sum(number > count for number in rivals))}",
            f"{mark} of {len(rivals).bit_length()}",
            f"{mark} broader {concept in broader}",
            f"{mark} blamed {concept in blamed}",
            *(f"{mark} under {each}" for each in lexicon.ancestors(concept)),
            *contexts[concept],
        ]

    standings = {key: standing(*key) for key in counts}
    return [
        Pair(
            types,
            subject,
            target,
            said,
            [
                f"said {len(said).bit_length()}",
                f"together {sum(each.features[0][0] != 'a' for each in said).bit_length()}",
                f"titled {subject in in_title} {target in in_title}",
                f"last {said[-1].start >= starts[-2:][0]}",
                f"both {subject} {target}",
                f"blamed {subject in blamed} {target in blamed} {(subject, target) in plainly}",
                *standings[types[0], subject],
                *standings[types[1], target],
            ],
        )
        for (types, subject, target), said in statements.items()
    ]
