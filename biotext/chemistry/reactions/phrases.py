"""A sentence boiled down to phrases: lists of compounds, conditions, and the words between."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from biotext.annotation import Mention
from biotext.chemistry.reactions.conditions import conditions
from biotext.chemistry.reactions.tokens import tokenize
from biotext.chemistry.reactions.wording import kind_of
from biotext.chemistry.reagents import usual_role

Span = tuple[int, int]

MENTION_KINDS = {"Chemical": "compound", "Gene": "enzyme", "Reaction": "named"}
THINGS = ("compound", "enzyme")
CONDITIONS = ("temperature", "time", "outcome", "share")
CHANGES = ("change", "shift", "joining")
PREDICATES = ("be", "react", "give", "undergo", "changed", "joined", "turned")
FRONTED = ("in", "using", "with", "absent")
COMPOUND_NUMBER = re.compile(r"(?:\S{1,5}\)-)?[1-9]\d?(?:[a-z]{1,2}(?:[-–−]\d{0,2}[a-z]{1,2})?)?")
NUMBERED = re.compile(r"(?:compound|product|adduct|intermediate|derivative|complex|substrate)s?")
CODE_NAME = re.compile(r"[A-Z]{1,5}-?\d{4,8}[A-Za-z]?|[A-Z]{2,5}(?:-?\d{3}|-\d\d)[A-Za-z]?")
SHORT_TYPE = re.compile(r"(?:Cu|Ru|SP)AAC|S[Nn]Ar|RCM|RCEYM|RCAM|ROMP|IMDA|IEDDA")
SHORT_FORM = re.compile(r"(?:[A-Z][a-z]?){2,6}")
ISOFORM = re.compile(r" (?:\d{1,2}(?:[A-Z]\d?)?|[A-D]\d?|I{1,3})(?=[ ,;)]|\.?$|\. )")
NO_PART_OF_NAME = re.compile(r"\w+(?:ed|ing|s)|new|novel|this|that|these|such|each|same|enzyme")
MOST_MODIFIERS = 4


class Phrase(NamedTuple):
    kind: str
    # Several for a list.
    spans: tuple[Span, ...]


def plain_phrases(text: str, start: int, end: int) -> Iterator[Phrase]:
    for first, last, kind in [*conditions(text, start, end), (end, end, "amount")]:
        for token in tokenize(text, start, first):
            word = token.word
            yield Phrase(word if word in ("(", ")") else kind_of(word), (token[:2],))
        if kind != "amount":
            yield Phrase(kind, ((first, last),))
        start = last


def all_phrases(text: str, start: int, end: int, mentions: list[Mention]) -> Iterator[Phrase]:
    for mention in mentions:
        yield from plain_phrases(text, start, max(start, mention.start))
        if start <= mention.start and mention.end <= end:
            yield Phrase(MENTION_KINDS[mention.type], ((mention.start, mention.end),))
        start = min(mention.end, end)
    yield from plain_phrases(text, start, end)


def without_asides(phrases: Iterator[Phrase]) -> list[Phrase]:
    """Brackets hold short names, numbers and references. Only their conditions are kept."""
    kept: list[Phrase] = []
    openings = []
    for phrase in phrases:
        if phrase.kind == "(":
            openings.append(len(kept))
        elif phrase.kind == ")":
            if openings and len(kept) - (first := openings.pop()) < 8:
                aside = kept[first:]
                has_conditions = any(each.kind in CONDITIONS[:2] for each in aside)
                keep = (*CONDITIONS, "compound") if has_conditions else CONDITIONS
                kept[first:] = [each for each in aside if each.kind in keep]
        elif phrase.kind:
            kept.append(phrase)
    return kept


def with_numbered(text: str, phrases: list[Phrase]) -> Iterator[Phrase]:
    """A number counts as a compound where it stands for one, and not beside the name of one."""
    edge = Phrase("", ((0, 0),))
    for before, phrase, after in zip([edge, *phrases], phrases, [*phrases[1:], edge], strict=False):
        if phrase.kind != "word" or not COMPOUND_NUMBER.fullmatch(text, *phrase.spans[0]):
            yield phrase
        elif before.kind != "compound":
            word = text[slice(*phrase.spans[0])]
            is_introduced = NUMBERED.fullmatch(text[slice(*before.spans[0])].lower())
            is_alone = before.kind != "word" and after.kind not in ("word", "measure", *THINGS)
            is_compound = is_introduced or is_alone or not word.isdigit()
            yield phrase._replace(kind="compound") if is_compound else phrase


def with_short_names(text: str, phrases: list[Phrase]) -> Iterator[Phrase]:
    """What is undergone is a type, as "RCM", and a code that is made is a compound."""
    kinds = ["", *(each.kind for each in phrases), ""]
    for before, phrase, after in zip(kinds, phrases, kinds[2:], strict=False):
        span = phrase.spans[0]
        is_head = after not in (*CHANGES, *THINGS, "catalyzed", "measure", "word")
        is_known = after in (*CHANGES, "reaction", "of") and SHORT_TYPE.fullmatch(text, *span)
        is_undergone = before == "undergo" and is_head and SHORT_FORM.fullmatch(text, *span)
        if phrase.kind in ("word", *THINGS) and (is_known or is_undergone):
            yield phrase._replace(kind="named")
        elif (
            phrase.kind == "word"
            and is_head
            and before in ("give", "yield", "to")
            and CODE_NAME.fullmatch(text, *span)
        ):
            yield phrase._replace(kind="compound")
        else:
            yield phrase


def with_whole_enzymes(
    text: str, limit: int, phrases: list[Phrase], named: set[Span]
) -> list[Phrase]:
    """A word in "-ase" that is no mention takes in the rest of its name: "alcohol oxidase 1"."""
    taken = {each.spans[0][0] for each in phrases if each.kind != "word"}
    kept: list[Phrase] = []
    for phrase in phrases:
        start, end = phrase.spans[0]
        last = kept[-1] if kept else Phrase("", ((start, start),))
        first, reach = last.spans[0]
        if phrase.kind == "enzyme" and (start, end) not in named:
            is_name = last.kind == "word" and not NO_PART_OF_NAME.fullmatch(text, first, reach)
            if (is_name or last.kind in THINGS) and text[reach:start] in (" ", "-", ""):
                start = kept.pop().spans[0][0]
            isoform = ISOFORM.match(text, end, limit)
            if isoform and isoform.start() + 1 not in taken:
                end = isoform.end()
            kept.append(Phrase("enzyme", ((start, end),)))
        elif start >= reach:
            kept.append(phrase)
    return kept


def with_heads_only(text: str, phrases: list[Phrase]) -> list[Phrase]:
    """The phrase "electron-poor aryl halides" is a compound, and "cholesterol levels" none."""
    kept: list[Phrase] = []
    for phrase in phrases:
        last = kept[-1].kind if kept else ""
        if phrase.kind in THINGS:
            if last == phrase.kind and text[kept[-1].spans[0][1] : phrase.spans[0][0]] in "-–/":
                kept.append(Phrase("and", phrase.spans))
            elif last == phrase.kind or (last, phrase.kind) == ("compound", "enzyme"):
                kept.pop()
            for _ in range(MOST_MODIFIERS):
                if kept and is_modifier(kept):
                    kept.pop()
        elif phrase.kind == "measure":
            phrase = phrase._replace(kind="word")
            if last in THINGS:
                kept[-1] = kept[-1]._replace(kind="word")
        elif last == "named" and phrase.kind in (*CHANGES, "reaction"):
            continue
        kept.append(phrase)
    return kept


def is_modifier(phrases: list[Phrase]) -> bool:
    """Whether the last phrase only describes the compound that follows."""
    last, before = phrases[-1].kind, phrases[-2].kind if len(phrases) > 1 else "of"
    if last in ("changed", "turned", "joined", "got", "lead", "substrate"):
        is_verb = last in ("changed", "turned")
        return before in ("of", "with", "from", "give") or (before == "word" and not is_verb)
    return last == "word"


def list_end(text: str, phrases: list[Phrase], first: int) -> int:
    """Commas alone make no list: "with copper, aryl halides react"."""
    kind, place, end = phrases[first].kind, first + 1, first + 1
    while True:
        links: list[str] = []
        while place < len(phrases) and phrases[place].kind in ("comma", "and") and len(links) < 2:
            links.append(phrases[place].kind)
            place += 1
        if not links or place == len(phrases) or phrases[place].kind != kind:
            return end
        place += 1
        following = phrases[place].kind if place < len(phrases) else ""
        governor = phrases[first - 1].kind if first else ""
        if governor in ("to", "give") and following in ("to", "be", "turned", "changed"):
            is_clause = following != "be" or links == ["comma", "and"]
            if is_clause and not (place + 1 < len(phrases) and phrases[place + 1].kind == "give"):
                return end
        is_agent = bool(usual_role(text[slice(*phrases[place - 1].spans[0])]))
        if links == ["comma"] and first <= 3 and governor in (*FRONTED, "of"):
            is_fronted = phrases[0].kind in FRONTED
            if is_fronted and not is_agent:
                return place - 2
        if "and" in links or (is_agent and following not in PREDICATES):
            end = place


def with_lists(text: str, phrases: list[Phrase]) -> Iterator[Phrase]:
    place = 0
    while place < len(phrases):
        kind = phrases[place].kind
        end = list_end(text, phrases, place) if kind in THINGS else place + 1
        yield Phrase(kind, tuple(each.spans[0] for each in phrases[place:end] if each.kind == kind))
        place = end


def phrases_of(
    text: str, start: int, end: int, mentions: list[Mention], is_synthetic: bool
) -> list[Phrase]:
    phrases = without_asides(all_phrases(text, start, end, mentions))
    phrases = with_whole_enzymes(text, end, phrases, {(each.start, each.end) for each in mentions})
    phrases = list(with_short_names(text, phrases))
    if is_synthetic:
        phrases = list(with_numbered(text, phrases))
    return list(with_lists(text, with_heads_only(text, phrases)))


def present_and_absent(phrases: list[Phrase]) -> tuple[list[Phrase], list[Span]]:
    """What was avoided or replaced takes no part, and does not interrupt the rest."""
    present: list[Phrase] = []
    absent: list[Span] = []
    for phrase in phrases:
        if present and present[-1].kind == "absent" and phrase.kind in (*THINGS, "temperature"):
            absent += phrase.spans
            present.pop()
            if present and present[-1].kind == "comma":
                present.pop()
        else:
            present.append(phrase)
    return [each._replace(kind="at") if each.kind == "absent" else each for each in present], absent
