"""Reading the topics out of what a person writes about their interests."""

import re
from itertools import takewhile
from typing import NamedTuple

from biotext.stopwords import FUNCTION_WORDS
from biotext.words import WORD, word_stems
from corpus.errors import Refusal
from search import query

LONGEST = 5000
MOST_LINES = 6
# A longer line is a pasted text, and is taken as it stands.
LONGEST_THEME = 300


def words_in(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A run of asides is talk about the topic only if it has one of these. So "care of the elderly"
# and "learning in octopuses" stay whole.
MARKERS = words_in("""
i me my we us our would want please thanks thank interested curious papers articles publications
literature studies anything everything news updates what latest recent
""")
ASIDES = MARKERS | words_in(f"""{FUNCTION_WORDS}
m d re ve ll you hi hello wants wish love need care cares read reading learn know hear see find show
send tell give get let keep stay follow following track tracking work works working study studying
research researching investigate investigating focus focuses focused focusing look looking interest
interests main mainly mostly really currently generally particularly new newest current up-to-date
date updated informed posted abreast field area topic topics subject advances developments findings
progress related relating regarding concerning lab group team project thesis phd student postdoc
researcher comes come published happening going
""")
# The last of these in a leading run of asides is where the topic starts.
OPENERS = words_in("""
on about in into of with to for is are regarding concerning study studies studying follow track
investigate investigating researching me i we
""")
BREAK = re.compile(
    r"[.!?](?:\s+(?=[A-Z])|$)|,?\s+(?:and|so)\s+(?=(?:I|we|would|want)[\s'])|,\s+(?=please\b)"
)
EXCEPT = re.compile(r"(?i)(?:\bbut not|[,(] ?not|\bexcept(?: for)?|\bexcluding|\bother than)\s")
ALTERNATIVES = re.compile(r"(?i),|\s(?:or|nor|and)\s")


class Topic(NamedTuple):
    text: str
    unwanted: list[str]


def lines_of(sentence: str) -> list[str]:
    if len(sentence) > LONGEST:
        raise Refusal(f"The description is longer than the limit of {LONGEST:,} characters.")
    lines = [" ".join(line.split()) for line in query.cleaned(sentence).splitlines()]
    if len(lines := [line for line in dict.fromkeys(lines) if WORD.search(line)]) > MOST_LINES:
        return [" ".join(lines)]  # A pasted paragraph, with its line breaks.
    return lines


def without_talk(clause: str) -> str:
    """From "Please keep me posted on TREM2", the gene; from "I want to keep up", nothing."""
    words = list(re.finditer(r"[^\W_]+(?:-[^\W_]+)*", clause))
    # Capitals make a name of ME and US.
    run = list(takewhile(lambda w: w[0].lower() in ASIDES and not w[0][1:].isupper(), words))
    openers = [each for each in run if each[0].lower() in OPENERS]
    talk = run if len(run) == len(words) else run[: run.index(openers[-1]) + 1] if openers else []
    if MARKERS.isdisjoint(each[0].lower() for each in talk):
        return clause.strip()
    return clause[words[len(talk)].start() :].strip() if len(talk) < len(words) else ""


def topic_of(line: str) -> Topic:
    wanted, unwanted = [], []
    for clause in BREAK.split(line):
        kept, *excepted = EXCEPT.split(clause)
        wanted.append(without_talk(kept).rstrip(" ,;-–"))
        unwanted += [each.strip(" )") for rest in excepted for each in ALTERNATIVES.split(rest)]
    if not (text := ". ".join(filter(WORD.search, wanted))):
        return Topic(line, [])
    return Topic(text, [each for each in unwanted if telling_words(each)])


def topics_in(sentence: str) -> list[Topic]:
    """A semicolon parts themes as a line break does, but not in a pasted paragraph."""
    lines = lines_of(sentence)
    if any(len(line) > LONGEST_THEME for line in lines):
        return [Topic(line, []) if len(line) > LONGEST_THEME else topic_of(line) for line in lines]
    parts = [part.strip() for line in lines for part in line.split(";") if WORD.search(part)]
    return list(map(topic_of, parts if len(parts) <= MOST_LINES else lines))


def telling_words(text: str) -> list[str]:
    return [w for w in WORD.findall(text) if not query.FUNCTION_STEMS.issuperset(word_stems(w))]
