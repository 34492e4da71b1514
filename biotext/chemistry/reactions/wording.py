"""The kinds of word that patterns are written in."""

import re
from functools import lru_cache
from unicodedata import normalize

# Stems that can only mean a chemical change.
ATE = (
    r"(?:\w+yl|\w*(?:hydro|oxy|halo)gen|(?:de|trans|hydro)?amin|(?:de)?amid|glucuronid|\w*oxid"
    r"|\w*(?:brom|chlor|fluor|iod|olef)in|sul(?:f|ph)(?:on)?|nitr(?:os)?|\w*bor|\w*lithi|\w*annul"
    r"|cyan|\w*cyclopropan|aziridin|metall?|azid|desatur|deuter)at"
)
IZE = r"\w*(?:oxid|isomer|tautomer|epimer|racem|cycl|aromat|lacton|functional|dimer|polymer)i[sz]"
ENZYME = (
    r"(?!(?:rele|dise|une|dece|purch|showc|stairc|lowerc|upperc|briefc|suitc|gre|ple)ase)"
    r"\w{3,}(?<!cre)(?<!ph)(?<!phr)(?<!b)ases?"
)
# The first kind that fits counts.
KINDS = {
    "change": rf"{ATE}ions?|{IZE}ations?|\w*(?:esteri|etheri|saponi)fications?|dismutation"
    r"|(?:hydr|ozon|phot|pyr|therm|solv|hydrogen|amin|methan|alcoh|proton|acet|electr)olysis|metathesis|deprotection"
    r"|rearrangements?|\w*cycloadditions?|(?:de)?hydration",
    "shift": r"(?:bio|inter|photo)?(?:conversion|transformation|reduction|degradation)s?|cleavage"
    r"|(?:met|cat)abolism|metaboli[sz]ation|breakdown|bioactivation|decomposition",
    "joining": r"couplings?|\w*condensations?|conjugation|additions?|substitutions?|ligation"
    r"|protection|elimination|insertion|displacement|irradiation|abstraction|opening",
    "changed": rf"{ATE}(?:ed|ing)|(?:{IZE}|hydroly[sz]|photoly[sz]|rearrang)(?:e[sd]?|ing)"
    # Most others in "-ate" are salts and esters.
    r"|(?:\w*(?:hydroxyl|methyl|acetyl|phosphoryl|hydrogen)|decarboxyl|deamin)ates?"
    r"|\w*(?:esteri|saponi)fie[sd]|deprotected",
    "turned": r"(?:bio|inter)?(?:convert|transform)(?:s|ed|ing)?|broken"
    r"|(?:(?:met|cat)aboli[sz]|reduc|degrad|cleav|decompos|bioactivat)(?:e[sd]?|ing)",
    "joined": r"(?:coupl|condens|conjugat)(?:e[sd]?|ing)|add(?:s|ed)?|protected",
    "react": r"react(?:s|ed|ing)?",
    "reaction": r"reactions?",
    "treat": r"treat(?:ed|ing|ment)|(?:heat|stirr|irradiat|subject|expos|mix)(?:ed|ing)|refluxed"
    r"|exposure|quenched|trapped",
    "undergo": r"undergo(?:es|ing)?|underwent",
    "give": r"(?:afford|furnish|deliver|form)(?:e?s|ed(?<!formed)|ing)?|yield(?:ed|ing)|gives?|gave"
    r"|giving|(?:provid|produc|generat|prepar|synthesi[sz]|mak)(?:es?|ing)|provided|obtain"
    r"|construct",
    "made": r"(?:bio)?synthesi[sz]ed|prepared|formed|produced|generated",
    "got": r"obtained|isolated|accessed|made|constructed|accessible",
    "making": r"(?:bio|radio)?synthes[ie]s|preparation|formation|production|generation",
    "route": r"access|routes?|approach|entry|construction",
    "lead": r"leads?|led|leading|result(?:s|ed|ing)",
    "yield": r"yields?",
    "catalyzed": r"\w*cataly[sz]ed|mediated|promoted",
    "catalyzes": r"cataly[sz](?:es?|ing)|mediates?|responsible",
    "catalyst": r"\w*catalysts?|catalysis|ligands?|bases?|oxidants?|reductants?|additives?",
    "solvent": r"(?:co)?solvents?",
    "substrate": r"substrates?|precursors?|partners?|nucleophiles?|electrophiles?|starting|source",
    "mixture": r"mixtures?|solution|suspension",
    "using": r"using|employing|utili[sz]ing|presence|use|uses|catalytic|over|under",
    "be": r"is|are|was|were|be|been|being",
    "by": r"by|via|through",
    "to": r"to|into",
    "at": r"at|on|onto|upon|for|after|during|within|than|towards?|against|among"
    r"|response|relation|comparison|contrast",
    "and": r"and|or|/|\+|&|plus",
    "which": r"which|that",
    "but": r"but|whereas|while|although|though|because|;|however",
    "not": r"not|cannot|never|neither|nor|fail(?:s|ed|ure)?|unable|unreactive|unsuccessful"
    r"|\w+n['’]t|whether|attempt(?:s|ed)",
    "comma": r"[,:]",
    # After a compound's name, these make it the name of something else.
    "measure": r"(?:level|ratio|concentration|content|receptor|group|dose|value|channel|agonist"
    r"|antagonist|inhibitor|transporter|pathway|bond|site|uptake|intake|release|cell|rat"
    r"|equivalent|atom|ring|status|binding|signal|store|patient)s?|\w*therapy|activity"
    r"|induced|dependent|free|containing|based|related|treated|derived|rich|like",
    "enzyme": ENZYME,
    "": r"the|an?|its|their|both|either|also|then|further|first|thus|can|could|may|will|would"
    r"|has|have|had|do|does|did|down|back|only|well|\w{3,}ly|[-‐–.()\[\]\"“”]",
}
OWN_KINDS = frozenset("of with from in as between no followed when we".split())
PATTERN = "|".join(f"({words})" for words in KINDS.values())
NAMES = list(KINDS)
# These say that something reacted, but not how.
VAGUE = re.compile(
    r"(?:bio|inter)?(?:conver|transform)|metabol|catabol|breakdown|broken|add(?:s|ed)?$"
)
# These are as much at home in the clinic.
EVERYDAY = re.compile(r"reduc|addit|elimin|substit|protect|displac|insert|open|irradiat|abstract")
# What such a reaction is done "with" is its reagent, and no partner.
NEEDS_REAGENT = re.compile(r"oxid|reduc|deprotect|hydrogenat|olys|olyz|cleav|cycli[sz]|dehydr")


@lru_cache(maxsize=50_000)
def kind_of(word: str) -> str:
    """Empty for a word that patterns should not see."""
    word = normalize("NFKC", word).lower()
    if word in OWN_KINDS:
        return word
    last = word.rpartition("-")[2] or word
    known = re.fullmatch(PATTERN, last[-40:])
    kind = NAMES[known.lastindex - 1] if known and known.lastindex else "word"
    if last == word or kind in ("change", "shift", "joining", "catalyzed"):
        return kind
    if word.startswith("-"):
        return "measure"
    return kind if kind in ("changed", "joined", "enzyme") else "word"
