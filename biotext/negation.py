"""Whether a text denies a finding, after NegEx (Chapman et al. 2001).

A false denial hides a finding, so a cue reaches a mention only across words that are known to be
harmless: a few modifiers, "evidence of", and the other members of a list.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence

from biotext.pieces import Pieces
from biotext.stopwords import FUNCTION_WORDS, IRREGULAR_FORMS, VERBS, verb_forms

Span = tuple[int, int]

MOST_MODIFIERS = 3
MOST_SUBJECT_WORDS = 6
LONGEST_SCOPE = 60


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def forms_of(verbs: str) -> frozenset[str]:
    return frozenset(form for verb in verbs.split() for form in verb_forms(verb))


CUES = word_set("no without neither deny denies denied denying")
CUE_PAIRS = {
    *(("absence", "of"), ("free", "of"), ("free", "from"), ("negative", "for")),
    *(("ruled", "out"),),
}
# "Evidence of ataxia" is denied with the ataxia. "Worsening of ataxia" is not.
CARRIERS = word_set(
    """
    evidence sign signs symptom symptoms history hx episode episodes case cases feature features
    finding findings complaint complaints report reports instance instances occurrence presence
    development diagnosis indication
    """
)
# "Did not have" denies its object. "Did not reduce" does not.
HAVING = word_set("has have had having shown") | forms_of(
    "show reveal develop experience exhibit report display demonstrate suffer complain cause "
    "induce produce find observe detect present endorse"
)
PARTICLES = {"of": "complain", "from": "suffer", "with": "present"}
CUE_ENDS = CUES | HAVING | {"o", ":", "not", *PARTICLES, *(last for _, last in CUE_PAIRS)}
NOT = word_set("not never t")
JOINERS = word_set(", / and or nor")
HARMLESS = word_set("a an any other further more new known - ‐ ' ’ s")
# Before or after a mention, these make something else the thing denied: "no pain relief".
OTHER_THINGS = word_set(
    """
    change changes difference differences effect effects association correlation relationship
    increase increased decrease decreased reduction reduced excess improvement worsening risk risks
    relief response control benefit treatment treatments therapy medication medications drug drugs
    patient patients subjects group groups data study studies trial trials gene genes score scores
    prophylaxis prevention screening testing specific related doubt longer matter single
    """
)
SCOPE_ENDS = (
    word_set(f"{FUNCTION_WORDS} {IRREGULAR_FORMS} except apart aside reports complains admits")
    | forms_of(f"{VERBS} endorse")
    | HAVING
    | OTHER_THINGS
) - HARMLESS
CLAUSE_WORDS = word_set("but who that which than is are was were")
PEOPLE = word_set("patients subjects controls individuals participants children men women")
PREPOSITIONS = word_set("with of in for on to from between among by without")

DENIED_AFTER = re.compile(
    r"""[-‐]free\b | [ ]free\b(?=[ ]*(?:[.,;)\n]|$|for\b|since\b|at\b|after\b))
    | [ ]*[:?][ ]*(?:no|none|nil|absent|denied|denies|negative)\b(?=[ ]*(?:[.,;)\n]|$))""",
    re.I | re.X,
)
DENIED_AS_SUBJECT = re.compile(
    r"""[ ](?:\([^()\n]{1,12}\)[ ])?
    (?:(?:is|are|was|were|ha(?:s|ve|d)[ ]been)[ ](?:also[ ]|\w+ly[ ])?)?
    (?: (?:ruled[ ]out|excluded|absent|denied)(?![ ](?:a|an|the|from)\b)
      | (?:not|never)[ ](?:observed|seen|found|present|detected|reported|noted|evident)(?![ ]to\b)
      | did[ ]not[ ](?:occur|develop)
    )\b""",
    re.I | re.X,
)
DENIED_BULLET = re.compile(
    r"\b(?:denies|denied|negative for|no \w+ of):\s*\n(?: *[-•*].*\n)* *[-•*] *\Z", re.I
)
LIST_GAP = re.compile(r"[ ]*,?[ ]*(?:and |or )?")
LIST_WITH_OR = re.compile(r"(?:[ ]*,[ ]*[\w '-]{1,40}?){0,8},? n?or ", re.I)
WITH_OR = re.compile(
    r"\bwith(?: \([^()]*\))?(?:,? (?:and|or|and/or|vs\.?|versus) |/)$|\bnot $", re.I
)


class Reader:
    """Reads leftwards from a mention, in search of the cue that governs it."""

    def __init__(self, pieces: Pieces, spans: Sequence[Span]) -> None:
        self.pieces = pieces
        self.start_of = {end: start for start, end in reversed(spans)}
        self.starts = {start for start, _ in spans}

    def word(self, place: int) -> str:
        words = self.pieces.words
        return words[place].lower() if 0 <= place < len(words) else "."

    def place(self, offset: int) -> int:
        return bisect_left(self.pieces.starts, offset)

    def is_cue(self, place: int) -> bool:
        word, before = self.word(place), self.word(place - 1)
        if word == "without":
            start = self.pieces.starts[place]
            return not WITH_OR.search(self.pieces.text, max(start - 40, 0), start)
        if word == "o":
            return (self.word(place - 2), before) == ("w", "/")
        if word == ":":
            return before in ("denies", "denied")
        if word == "not":
            is_next = self.pieces.starts[place + 1] in self.starts
            return before in ("is", "was", "are", "were") and is_next
        if self.pieces.words[place] == "NO":  # Nitric oxide, unless the note is in capitals.
            return len(self.word(place + 1)) > 3 and self.pieces.words[place + 1].isupper()
        if word in HAVING:
            return self.is_denied_verb(place)
        if (before, word) in CUE_PAIRS:
            earlier = {self.word(place - 2), self.word(place - 3)}
            return earlier.isdisjoint(("not", "or", "presence"))
        if word in PARTICLES and before.startswith(PARTICLES[word]):
            return self.is_denied_verb(place - 1)
        return word in CUES and before not in NOT

    def is_denied_verb(self, place: int) -> bool:
        """As in "never had", "no longer has" and "none of the patients developed"."""
        if self.word(place - 1) in NOT:
            return True
        for earlier in range(place - 1, place - 1 - MOST_SUBJECT_WORDS, -1):
            word = self.word(earlier)
            if word in ("none", "no", "neither"):
                is_subject = self.word(earlier - 1) not in PREPOSITIONS | HAVING
                return is_subject and self.pieces.words[earlier] != "NO"
            if not word.isalnum() or word in JOINERS or word in CLAUSE_WORDS:
                break
        return False

    def is_denied_before(self, start: int, end: int) -> bool:
        first = place = self.place(start)
        modifiers, has_member, joiner = 0, True, 0
        while (place := place - 1) >= max(first - LONGEST_SCOPE, 0):
            word = self.word(place)
            if word in CUE_ENDS and self.is_cue(place):
                return has_member and (not joiner or self.is_in_list(joiner, first, end))
            if (other := self.start_of.get(self.pieces.ends[place])) is not None:
                place, has_member = min(self.place(other), place), True
            elif word in JOINERS:
                modifiers, has_member, joiner = 0, False, joiner or place
            elif word in ("of", "for") and self.word(place - 1) in CARRIERS:
                place, modifiers = place - 1, 0
            elif word not in HARMLESS:
                modifiers, has_member = modifiers + 1, True
                if modifiers > MOST_MODIFIERS or word in SCOPE_ENDS or not word.isalnum():
                    break
        return False

    def is_in_list(self, joiner: int, first: int, end: int) -> bool:
        """Unlike the last in "no fever, mild cough" and "without treatment, seizures recur"."""
        if self.word(joiner) not in (",", "and") or LIST_WITH_OR.match(self.pieces.text, end):
            return True
        after = self.word(self.place(end))
        return joiner == first - 1 and (not after.isalpha() or after == "and") and after != ":"

    def is_denied(self, start: int, end: int) -> bool:
        if DENIED_AFTER.match(self.pieces.text, end):
            return self.word(self.place(start) - 1) not in NOT
        is_bullet = self.word(self.place(start) - 2) == "\n"
        if is_bullet and DENIED_BULLET.search(self.pieces.text, max(start - 500, 0), start):
            return True
        if self.pieces.text[max(start - 4, 0) : start].lower() == "non-":
            return self.pieces.text[start:end].isalpha() and self.word(self.place(end)) in PEOPLE
        return self.is_denied_before(start, end) and not self.is_modifier(end)

    def is_modifier(self, end: int) -> bool:
        after = self.place(end)
        return self.word(after) in OTHER_THINGS or self.pieces.text.startswith("-", end)

    def denied_subjects(self, spans: Sequence[Span]) -> set[int]:
        """The ends of the mentions in "ataxia and tremor were ruled out"."""
        text, found = self.pieces.text, set()
        for number, (start, end) in enumerate(spans):
            if DENIED_AS_SUBJECT.match(text, end):
                ends = {end}
                for earlier_start, earlier_end in reversed(spans[max(number - 12, 0) : number]):
                    if earlier_end > start or LIST_GAP.fullmatch(text, earlier_end, start):
                        start = min(start, earlier_start)
                        ends.add(earlier_end)
                if self.is_subject(self.place(start)):
                    found |= ends
        return found

    def is_subject(self, first: int) -> bool:
        """Unlike the mention in "patients with severe diabetes were excluded"."""
        for place in range(first - 1, first - 1 - 2 * MOST_SUBJECT_WORDS, -1):
            if (word := self.word(place)) in PREPOSITIONS or word in ("who", "had", "having"):
                return word == "of" and self.word(place - 1) in CARRIERS - {"case", "cases"}
            if word in (".", ";", ":", "\n", "but", "that", "whereas", "while"):
                break
        return True


def negated(pieces: Pieces, spans: Sequence[Span]) -> list[bool]:
    """For each of the character spans, which are sorted, whether the text denies it."""
    reader = Reader(pieces, spans)
    subjects = reader.denied_subjects(spans)
    # A name inside a denied name is denied with it.
    answers, denied_until = [], 0
    for start, end in spans:
        answers.append(end <= denied_until or end in subjects or reader.is_denied(start, end))
        denied_until = max(denied_until, end * answers[-1])
    return answers
