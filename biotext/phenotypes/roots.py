"""The forms of a word that count as one in a phenotype's name."""

import re
from functools import lru_cache

from biotext.words import fold

BRITISH = re.compile(
    r"(?<![tdg])o(?=e[a-z]{2}|ea)|a(?=e[a-z]{2})|(?<=[a-z]{2}o)u(?=r(?:s|al|ed|able)?$)"
)
BRITISH_ENDINGS = [
    (re.compile(r"(?<=[a-z]{3}i)s(?=ed$|ation)"), "z"),
    (re.compile(r"(?<=..[bt])re(?=s?$)"), "er"),
]
PLURALS = [
    (re.compile(f"(?<=..){plural}$"), single)
    for plural, single in [
        ("ies", "y"),
        ("omata", "oma"),
        ("(?:(?<=[^n]o|ly|ne|re)|(?<=steno|cyano))ses", "sis"),
        ("(?<=ala|eni)nges", "nx"),
        ("(?<!ach)(?<=ss|sh|ch|us)es", ""),
        ("(?<=x)es", ""),
        ("ae", "a"),
        ("(?<![siu])s", ""),
    ]
]
IRREGULAR = {
    "feet": "foot",
    "teeth": "tooth",
    "calves": "calf",
    "nevi": "nevus",
    "calculi": "calculus",
    "emboli": "embolus",
    "diverticula": "diverticulum",
    "lens": "lens",
    "lenses": "lens",
    "crises": "crisis",
    "thrombi": "thrombus",
    "varices": "varix",
    "testes": "testis",
}
ENDING = re.compile(
    r"(?<=[a-z]{4})(?:at(?:ion|ed|ing|e)|(?:en)?(?:ing|ed)|i?ness|(?:al|ar|ic)?ity|(?:ic)?(?:al)?ly"
    r"|ic(?:al)?|i?a[lr]?|ary|i?ous|(?<![ao])y|is|i?u[sm]|i|e(?:a|al|us|um|ous)?|ion|ive|e?ment|ism"
    r"|[ae]n(?:t|ce|cy))$"
)
# "Hypoplastic" and "hypoplasia", "sclerotic" and "sclerosis", "webbed" and "web".
ALTERNATION = re.compile(r"(?<=plas)t$|(?<=[a-z]{3}[oe])[st]$|(?<=([bdglmnprt]))\1$|(?<=dacty)l$")
# A drug that "increases" something says nothing of a patient in whom it is "increased".
ACTIONS = frozenset(
    """
    increase increasing decrease decreasing reduce reducing reduction lower lowering elevate
    raise raising delaying impair limit limiting shorten prolong
    """.split()
)
# These mean something other than the words that have their roots.
UNINFLECTED = ACTIONS | frozenset(
    """
    thickness length signal testis global missed involvement severity progression highly closed
    activation tetanus radiation
    """.split()
)


def singular(word: str) -> str:
    """In lower case and American spelling. A lone capital A is kept apart from the article."""
    if word == "A":
        return word
    word = BRITISH.sub("", fold(word).lower())
    for ending, american in BRITISH_ENDINGS:
        word = ending.sub(american, word)
    if word.endswith(("s", "ae", "ta")):
        for plural, single in PLURALS:
            if word not in IRREGULAR and (found := plural.search(word)):
                return word[: found.start()] + single
    return IRREGULAR.get(word, word)


@lru_cache(maxsize=50_000)
def root(form: str) -> str:
    """What a singular shares with its adjective and its noun: "ataxia" with "ataxic"."""
    return f"{form}." if form in UNINFLECTED else ALTERNATION.sub("", ENDING.sub("", form))


def roots_of(words: str) -> list[str]:
    return [root(singular(word)) for word in words.split()]
