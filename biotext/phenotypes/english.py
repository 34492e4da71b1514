"""What the matcher knows of English beyond the ontology. Most sets hold roots."""

from biotext.phenotypes.opposites import DIRECTION_OF
from biotext.phenotypes.roots import ACTIONS, root, roots_of, singular
from biotext.stopwords import FUNCTION_WORDS, IRREGULAR_FORMS, VERBS, verb_forms

LINKING_VERBS = frozenset(
    "is are was were appear appears appeared became seem seems seemed remained looked".split()
)
DETERMINERS = frozenset("a an the his her their both".split())
HYPHENS = frozenset("-‐‑–")
# Passed over in names and texts alike: "the kidneys were very small" is "small kidneys".
FILLERS = (
    LINKING_VERBS
    | DETERMINERS
    | HYPHENS
    | {*"/ ' ’ \" s of in very markedly slightly somewhat abnormally unusually".split()}
)
# A name means the same without these: "low platelets" is "low platelet count".
IMPLIED = frozenset(
    roots_of("level concentration count number circulating serum plasma morphology")
)
MEASURES = frozenset(roots_of("level concentration"))
SIDES = frozenset(roots_of("upper lower"))
# A text may add one of these inside a name: "hypoplasia of the left kidney".
ASIDES = IMPLIED | {
    *roots_of("left right bilateral unilateral mildly moderately severely also all several from")
}
# These tie the words around them to an order: "left to right shunt".
RELATING = frozenset(
    roots_of("to with without by on at for from after during than and or but not no ratio")
)
# Of a change as well as a state: "the drug reduced blood pressure" reports no hypotension.
CHANGED = frozenset(
    "increased decreased reduced elevated raised lowered diminished delayed impaired".split()
)
DENIALS = frozenset("no without absence absent lack lacking reduction decrease".split())
GRAMMAR = frozenset(FUNCTION_WORDS.split())
# What may follow the last noun of a phrase.
AFTER_PHRASE = GRAMMAR.union(
    LINKING_VERBS,
    IRREGULAR_FORMS.split(),
    *map(verb_forms, VERBS.split()),
    "ago today characteristic typical consistent similar secondary suggestive".split(),
    "syndrome syndromes phenotype patient patients subjects children infants men women".split(),
).difference("use test tests study studies increase decrease measures".split())
# These say too little to stand for another word, whatever synonyms suggest.
VAGUE = """
higher greater change activity activation syndrome symptom sign signal test bone bony finding cell
tissue mass growth involved issue length thickness size develop age use acid
"""
# These have a synonym in one sense only: a "neck" is "cervical", but not in cancer.
AMBIGUOUS = frozenset(roots_of("neck part line root front tear color primary dependent mg ca"))
FIXED = frozenset([*roots_of(FUNCTION_WORDS), *map(root, ACTIONS), *roots_of(VAGUE), *IMPLIED])

# Each line's words are one word, in whatever ontology.
SAME = [
    roots_of(line)
    for line in """
    abnormal anomaly anomalous malformation malformed involvement manifestation
    decreased reduced diminished
    increased elevated raised
    absent missing
    inability unable
    difficulty trouble
    small tiny
    large big huge
    ache aching
    level concentration
    circulating serum plasma
    tumor neoplasm neoplasia
    1 i 1st first
    2 ii 2nd second
    3 iii 3rd third
    4 iv 4th fourth
    5 5th fifth
    """.strip().splitlines()
]
# The first word may stand for the second in a name, but not the second for the first.
NARROWER = {
    root(word): root(broader)
    for broader, words in {
        "decreased": "low",
        "increased": "high",
        "abnormal": "defect deformity disorder",
        "impaired": "difficulty trouble",
        "difficulty": "problem",
        "enlarged": "swollen",
    }.items()
    for word in words.split()
}
KNOWN = ASIDES.union(*SAME, NARROWER, NARROWER.values())

# Names in HPO that in a text are mostly ordinary words.
ORDINARY = frozenset(
    singular(word)
    for word in """
    arranging aspiration boil bouncing collecting confusion corn cutting dissociation fall fisting
    hopping hostile hydrophobia hypersensitivity illusion imbalance inaction inactivity inertia
    irritable isomerism jumping mole mouthing nonverbal oncology ordering overgrowth pile plethora
    rigidity rigor sad shock slowness spinning tearing unresponsive weakness whitehead
    """.split()
) | {"highly sensitive", "drug resistance"}
# Pairs of words in which the name of a phenotype means something else.
IDIOMS = frozenset(
    (first, second)
    for first, seconds in {
        "stroke": "volume work index",
        "tumor": "necrosis suppressor",
        "tumour": "necrosis suppressor",
        "cancer": "institute center centre society",
        **dict.fromkeys(["st", "segment", "term", "synaptic", "spreading"], "depression"),
    }.items()
    for second in seconds.split()
)

# These need no counterpart where a phrase is known to name a disorder.
DISPENSABLE = IMPLIED | {*roots_of("abnormal disease disorder syndrome symptom activity blood")}
UNTELLING = FIXED.union(DIRECTION_OF, *SAME[:1], NARROWER)


def may_stand_for(word: str, other: str) -> bool:
    return FIXED.isdisjoint((word, other)) and word not in AMBIGUOUS


def says_enough(forms: list[str]) -> bool:
    """Unlike "high levels" and "impaired ability to"."""
    is_whole = RELATING.isdisjoint((forms[0], forms[-1]))
    return is_whole and not UNTELLING.issuperset(map(root, forms))
