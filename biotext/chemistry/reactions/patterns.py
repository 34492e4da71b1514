"""How sentences report reactions, as regular expressions over the kinds of their phrases."""

import re
from collections.abc import Iterator
from functools import cache

from biotext.chemistry.reactions.phrases import CONDITIONS, Phrase
from biotext.chemistry.reactions.wording import KINDS, OWN_KINDS

# Capitals stand for a compound or an enzyme that takes this place in the reaction. What a compound
# is known for has a say in its role: a partner may be a reagent, and an agent a solvent.
PLACES = {"ENZYME": "enzyme"} | dict.fromkeys(
    "REACTANT PRODUCT PARTNER SOURCE AGENT HELPER MEDIUM SOLVENT".split(), "compound"
)
SHORTHANDS = {
    "Setting": "(?: comma? (?: catalyzed? (?: by|in|with|at|using) (?: using? of)?"
    " (?: enzyme word? |compound catalyst? |word{1,3} |temperature|time)|temperature|time) comma?)",
    "Become": "(?: to (?: give|yield)? (?: word{1,3} comma)? |give|lead to)",
    "Is": "(?: word? comma? which? (?: be (?: word to be)? word?)?)",
    "Aside": "(?: word|with|compound|using|in|of|at|temperature){0,8}",
    "Verb": "(?: joined|changed|turned|react|treat|undergo)",
    "Change": "(?: change|shift|named)",
    "Event": "(?: change|shift|joining|named|reaction)",
}
# Each of these is enough to tell a reaction in any text.
ANYWHERE = """
    Change reaction? of REACTANT word? Setting{0,3} Become PRODUCT
    REACTANT (?: undergo word?)? Change Setting{0,2} Become PRODUCT
    REACTANT Is (?: changed|turned) Setting{0,3} Become PRODUCT
    (?: changed|turned) REACTANT Setting{0,2} to (?: give|yield)? PRODUCT
    making of PRODUCT Setting{0,2} from REACTANT
    PRODUCT making Setting? from REACTANT
    PRODUCT Is made Setting{0,2} from REACTANT
    PRODUCT Is (?: made|got) Setting{0,2} (?: by|from) word? Event of REACTANT
    (?: give|made) PRODUCT from REACTANT
    REACTANT Is react with PARTNER
    (?: reaction|change|named) of REACTANT with PARTNER
    (?: reaction between|react) REACTANT (?: with PARTNER)?
    joining of REACTANT (?: (?: with|to) PARTNER)? to (?: give|yield) PRODUCT
    (?: catalyzes at?|(?: enzyme|compound) catalyzed) word{0,2} Event of REACTANT
    enzyme Is catalyzes making of PRODUCT
    ENZYME (?: comma? which)? changed REACTANT
    Change of REACTANT (?: Is catalyzed)? by ENZYME
    REACTANT Is (?: changed|turned) (?: in word{1,2})? by ENZYME
"""
IN_SYNTHESIS = """
    (?: give|to yield|lead (?: to|in)|route (?: to|of)|making of) (?: mixture of)? PRODUCT
    (?: give|lead (?: to|in)) outcome? yield of PRODUCT
    (?<! of|with|from) PRODUCT word? share? Is (?<= be|word) (?: made|got)
    (?: compound|temperature|time|we) (?: yield|made) PRODUCT
    Change of (?: REACTANT|word) Aside to PRODUCT
    be (?: changed|turned) Aside to PRODUCT
    (?: joining|joined|mixture) of? REACTANT word? (?: with|to) PARTNER
    (?: Event|treat) (?: reaction? (?: of|between)|(?<= treat)) (?: mixture of)? REACTANT
    (?<! to) REACTANT word? Setting{0,2} Is Verb (?! compound)
    REACTANT be word? in Event with PARTNER
    ^ REACTANT be word with PARTNER Setting{0,3} to give
    ^ (?: mixture of|when)? REACTANT (?: with PARTNER)? Setting{0,3} (?: give|lead)
"""
# Once there is a reaction, these tell what else takes part.
ATTENDANT = """
    (?: by|with|using|using of|by word of) ENZYME
    ENZYME (?: catalyzed|comma? (?: be? word{1,4} comma?)? which? (?: catalyzes|changed|turned))
    ENZYME (?: from|of|in) word{1,3} (?: catalyzes|changed|turned) compound
    ENZYME (?: give|made|making|Change of)
    AGENT (?: catalyzed (?! by)|catalyzes|catalyst|as word? catalyst)
    (?: with|using) AGENT word catalyst
    SOLVENT (?: as word?)? solvent
    (?: catalyzed by|catalyst) AGENT
    using of? HELPER
    (?: changed|turned|Change of compound|to compound) by AGENT
    (?: Event|joined|react|treat|changed|turned) (?: of compound)? Setting? with PARTNER
    (?: in|in mixture of|temperature) MEDIUM
    (?: to|comma|compound|temperature|time) (?: give|yield) PRODUCT
"""
ATTENDANT_IN_SYNTHESIS = """
    REACTANT as word? substrate
    mixture of REACTANT
    from SOURCE
    (?: joined|joining) to PARTNER
    (?: with|followed by) PARTNER
    by AGENT
"""


# Each kind has a character of its own, so that places in a match are places in a list.
ALL_KINDS = [*KINDS, *sorted(OWN_KINDS), "compound", "named", *CONDITIONS, "word"]
LETTERS = {kind: chr(0x100 + number) for number, kind in enumerate(ALL_KINDS)}


def spelled(phrases: list[Phrase]) -> str:
    return "".join([LETTERS[phrase.kind] for phrase in phrases])


@cache
def compiled(pattern: str) -> tuple[re.Pattern[str], list[str]]:
    places = []

    def translated(word: re.Match[str]) -> str:
        if word[0] in PLACES:
            places.append(word[0])
            return f"({LETTERS[PLACES[word[0]]]})"
        return LETTERS[word[0]]

    whole = re.sub(r"[A-Z][a-z]+", lambda name: SHORTHANDS[name[0]], pattern)
    return re.compile(re.sub(r"[A-Za-z]+", translated, whole).replace(" ", "")), places


@cache
def all_compiled(patterns: str) -> list[tuple[re.Pattern[str], list[str]]]:
    return [compiled(line) for line in patterns.strip().split("\n")]


def matches(patterns: str, spelling: str) -> Iterator[tuple[int, str]]:
    """The number of each phrase that a pattern gives a place, and that place."""
    for pattern, places in all_compiled(patterns):
        for found in pattern.finditer(spelling):
            for group, place in enumerate(places, 1):
                if found[group]:
                    yield found.start(group), place
