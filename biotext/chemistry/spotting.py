"""Chemical names that their make-up gives away, which a tagger trained on medicine misses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from biotext.chemistry.formulas import smiles_of
from biotext.chemistry.morphology import (
    CLASS,
    EVERYDAY_CLASSES,
    FORMULA,
    HEAD,
    METALS,
    OPENER,
    PART,
    STEM,
    kind_of,
)
from biotext.chemistry.reagents import drug_called, reagent_called
from biotext.chemistry.spelling import plain, singular
from biotext.pieces import Pieces
from biotext.tagger.borders import unpaired

LONGEST_NAME = 120
MOST_WORDS = 5
PUNCTUATION = frozenset("-‐‑–,'′’()[]{}+±.")
SEEDS = HEAD | OPENER | CLASS | STEM
SUFFIX = re.compile(r"[-‐‑–]\d[\d,]*[-‐‑–](?:di|tri)?(?:ol|one?|al|ene?|yne?|yl|oic|amine)s?\b")
SUFFIXES = frozenset("ol diol triol one dione al ene yne yl oic ium".split())
OXIDATION_STATE = re.compile(r"\((?:0|I{1,3}|IV|VI{0,2})\)")
# These end a name only after an opener: "boronic acid", "Grignard reagent", "ethyl zinc".
TAILS = METALS | {"acid", "reagent", "salt", "compound"}
# After a whole name, these still belong to it: "styrene oxide", "aniline hydrochloride".
SEQUELS = ("oxide", "glycol", "oxime", "hydrochloride", "ether", "ester", "acetal", "hydride")
QUALIFIERS = frozenset("primary secondary tertiary terminal unsaturated carbon hydrogen".split())
# "aryl and vinyl triflates", "aryl bromides, chlorides and triflates"
LISTING = re.compile(r"-?(?:,? (?:and|or) |, |/)")
FORMULA_CHARACTERS = r"[\w()\[\]·•=≡‐‑–/.-]"
FORMULA_START = re.compile(rf"(?<!{FORMULA_CHARACTERS}){FORMULA_CHARACTERS}*\Z")
FORMULA_END = re.compile(rf"{FORMULA_CHARACTERS}{{,60}}")
# As in ArB(OH)2 and RMgX.
ANY_RADICAL = re.compile(r"^(?:Ar|R)(?=[A-Z])")
FORMULA_BREAK = re.compile(r"[‐‑–/.-]")
# Without a count, a bracket or an organic group, a few capitals are more often something else.
TELLING_FORMULA = re.compile(
    r"[a-z].*[\d₀-₉(]|[\d₀-₉(].*[A-Z][a-z]|Ph|Me|Et|Bu|Ac|Bn|Tf|Ts|CH[23₂₃]|[A-Z]\([2-9]\)|[₂-₉]"
    r"|^(?:DMF|THF|DMSO|H2O2|CO2|DHICA|NAD|NAPQI)"
)
# A receptor, a statistic, a dental index, a folate.
TOO_SHORT = re.compile(r"[A-Z](?:\(\d\)|\d)|DMF|THF|(?=.*[a-z]).{,4}")
SOLVENT_AFTER_IN = re.compile(r"(?<=\bin )(?:DMF|THF|DMSO|HMPA|NMP)\b")
# What the reader of formulas cannot take apart is still one name: RuCl(p-cymene)(TsDPEN).
COMPLEX = re.compile(
    r"\[?(?:(?:K|Na|Li|Cp\*?)\d?\[?)?(?:Pd|Pt|Ni|Cu|Ru|Rh|Ir|Au|Fe|Co|Mn|Mo|Ti|Zr|Na|K)"
    r"(?:[A-Z\d]\w*)?[(\[]\S*[)\]]\w*"
)


class Spotted(NamedTuple):
    start: int
    end: int
    # Whether it is a chemical in any text, and not only among chemists.
    is_certain: bool
    # Where a list shares words: the "chlorides" of "aryl bromides and chlorides".
    name: str = ""


class Word(NamedTuple):
    """What stands between two spaces in a name."""

    start: int
    end: int
    # That of its last run of letters.
    kind: int
    last: str


def word_around(pieces: Pieces, kinds: list[int], seed: int) -> tuple[Word, int]:
    """With its locants and brackets. Also gives the last piece that was looked at."""
    text, words, starts, ends = pieces

    def joins(place: int, neighbour: int) -> bool:
        if not (0 <= neighbour < len(words) and abs(neighbour - seed) < LONGEST_NAME):
            return False
        left, right = sorted((place, neighbour))
        word = words[neighbour]
        # A comma or a dot is inside a name only between locants.
        if word in ",." and not all(
            len(each) < 4 or each[0].isdigit() for each in words[neighbour - 1 : neighbour + 2 : 2]
        ):
            return False
        return ends[left] == starts[right] and (
            word in PUNCTUATION or bool(kinds[neighbour] & PART)
        )

    first = last = seed
    while joins(first, first - 1):
        first -= 1
    while joins(last, last + 1):
        last += 1
    for place in unpaired(words, first, last):
        if place > seed:
            last = min(last, place - 1)
        else:
            first = place + 1
    while last > seed and not ends_a_name(words[last], kinds[last]):
        last -= 1
    # Those whose partners have just been cut off.
    for place in unpaired(words, first, last):
        if (
            words[last + 1 : last + 2] in ([")"], ["]"])
            and words[place - 1].isalpha()
            and place > first
        ):
            last += 1
        elif place < seed:
            first = place + 1
    while first < seed and words[first] in PUNCTUATION and words[first] not in "([{":
        first += 1
    final = words[last].lower() if words[last].isalpha() else words[last - 1].lower()
    kind = kind_of(final)
    if last > seed and not kind & (HEAD | OPENER | CLASS):
        kind = OPENER if final in ("yl", "oic") else HEAD
    state = OXIDATION_STATE.match(text, ends[last])
    return Word(starts[first], state.end() if state else ends[last], kind, final), last


def ends_a_name(word: str, kind: int) -> bool:
    return bool(kind & (HEAD | OPENER | CLASS)) or word.removesuffix("s") in SUFFIXES


def words_in(pieces: Pieces, kinds: list[int]) -> Iterator[Word]:
    done = -1
    for place, kind in enumerate(kinds):
        if not kind & SEEDS or place <= done:
            continue
        if kind & (HEAD | OPENER | CLASS) or SUFFIX.match(pieces.text, pieces.ends[place]):
            word, done = word_around(pieces, kinds, place)
            yield word
            after = "".join(pieces.words[done + 1 : done + 2]).lower()
            if singular(after) in TAILS and not kind_of(after):
                yield Word(pieces.starts[done + 1], pieces.ends[done + 1], 0, after)


def follows(text: str, before: Word, word: Word) -> bool:
    if text[before.end : word.start] not in (" ", "\u00a0"):
        return False
    last = singular(word.last)
    if before.last == "acid":
        return last in ("chloride", "halide", "anhydride", "ester", "pinacol") or last[-2:] == "yl"
    if last == "acid":
        return before.last.endswith(("ic", "ous", "keto", "bile", "fatty"))
    if before.last in ("bile", "fatty"):
        return last in ("salt", "alcohol")
    if before.last in QUALIFIERS:
        return bool(word.kind & CLASS) or word.last.endswith(("yl", "ylic"))
    if last in ("reagent", "salt", "compound"):
        return before.last in ("grignard", "diazonium", "diazo", "nitro", "azo", "phosphonium")
    if before.last in METALS and word.last in METALS:
        return word.last.startswith(("alumin", "boron"))
    is_sequel = last.removeprefix("di") in SEQUELS
    return bool(before.kind & OPENER) or (is_sequel and not is_plural(before))


def is_plural(word: Word) -> bool:
    return singular(word.last) != word.last


def is_whole(run: list[Word]) -> bool:
    word = run[-1]
    if word.kind & (HEAD | CLASS):
        return True
    if len(run) == 1:
        return word.last in METALS and word.end - word.start > len(word.last)
    return singular(word.last) in TAILS


def runs_in(text: str, words: Iterator[Word]) -> Iterator[list[Word]]:
    """Words that belong together, up to the last that can end a name. An opener may stand alone."""
    run: list[Word] = []
    for word in (*words, Word(-1, -1, 0, "")):
        if run and not (len(run) < MOST_WORDS and follows(text, run[-1], word)):
            while len(run) > 1 and not is_whole(run):
                run.pop()
            yield run
            run = []
        run.append(word)


def names_in(pieces: Pieces, kinds: list[int]) -> Iterator[Spotted]:
    text = pieces.text
    radicals: list[Word] = []
    shared, listed_to = "", -1
    for run in runs_in(text, words_in(pieces, kinds)):
        start, end, word = run[0].start, run[-1].end, run[-1]
        if not LISTING.fullmatch(text, max(listed_to, 0), start):
            radicals, shared = [], ""
        listed_to = end
        if not is_whole(run):
            radicals = [*radicals, word] if word.last.endswith("yl") else []
            continue
        is_class = word.kind & CLASS or singular(word.last) == "acid"
        if len(run) == 1 and shared and is_class and text[start:end].isalpha():
            yield Spotted(start, end, True, f"{shared} {text[start:end]}")
            continue
        shared = ""
        if is_class and (radical := re.match(r"\S*yl(?= |boronic)", text[start:end])):
            shared = radical[0] if is_plural(word) and text[start + radical.end()] == " " else ""
            for each in radicals:
                name = text[each.start : each.end] + text[start + radical.end() : end]
                yield Spotted(each.start, each.end, True, name)
        radicals = []
        yield Spotted(start, end, end - start > len(word.last) or word.last not in EVERYDAY_CLASSES)


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Without the brackets of the sentence around it."""
    while start < end:
        part = text[start:end]
        surplus = sum(map(part.count, "([")) - sum(map(part.count, ")]"))
        if surplus > 0 and part[0] in "([":
            start += 1
        elif surplus < 0 and part[-1] in ")]":
            end -= 1
        elif part[0] + part[-1] == "()" and not is_formula(part):
            start, end = start + 1, end - 1
        else:
            break
    return start, end


def is_formula(text: str) -> bool:
    if reagent_called(text) or (text.isupper() and len(text) > 3 and drug_called(text)):
        return text[1:] != text[1:].lower() or not text.isalpha() or text in ("Pd", "Ni", "Cu")
    if len(text) > 2 and (general := ANY_RADICAL.sub("Ph", text)) != text:
        text = general.removesuffix("X") + "Br" * general.endswith("X")
    return not (text.isalpha() and text.isupper() and len(text) < 5) and bool(smiles_of(text))


def is_complex(text: str) -> bool:
    is_closed = text.count("(") == text.count(")") and text.count("[") == text.count("]")
    return is_closed and bool(COMPLEX.fullmatch(text))


def is_solvent(text: str, start: int, end: int) -> bool:
    found = SOLVENT_AFTER_IN.match(text, start)
    return bool(found and found.end() == end)


def formulas_in(pieces: Pieces, kinds: list[int], among_chemists: bool) -> Iterator[Spotted]:
    """The longest stretches between hyphens: "n-BuLi" of "n-BuLi-mediated"."""
    text, done = pieces.text, 0
    for place, kind in enumerate(kinds):
        if not kind & FORMULA or (at := pieces.starts[place]) < done:
            continue
        rest = FORMULA_END.match(text, at)
        if not (among_chemists or (rest and TELLING_FORMULA.search(rest[0]))):
            continue
        if not (rest and (opening := FORMULA_START.search(text, max(at - 30, 0), at))):
            continue
        breaks = [
            found.start() for found in FORMULA_BREAK.finditer(text, opening.start(), rest.end())
        ]
        firsts = [opening.start(), *(each + 1 for each in breaks if each < at)][-3:]
        lasts = [*(each for each in breaks if each > at), rest.end()][:4]
        for start, end in (trimmed(text, a, z) for a in firsts for z in reversed(lasts)):
            name = plain(text[start:end])
            if done <= start < end and (is_formula(name) or (among_chemists and is_complex(name))):
                is_telling = TELLING_FORMULA.search(text[start:end]) and not TOO_SHORT.fullmatch(
                    name
                )
                yield Spotted(start, end, bool(is_telling) or is_solvent(text, start, end))
                done = end
                break
