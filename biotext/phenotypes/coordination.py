"""The other members of a list that shares words: "palmar" in "palmar and plantar pits"."""

from collections.abc import Iterator
from typing import NamedTuple

from biotext.phenotypes import english
from biotext.phenotypes.context import CONJUNCTIONS, ends_phrase, word_at
from biotext.phenotypes.index import Phrase

MOST_MEMBER_WORDS = 3
MOST_MEMBERS = 6
JOINERS = CONJUNCTIONS | {",", "/"}


class Member(NamedTuple):
    start: int
    end: int
    # With the words that it shares.
    phrase: Phrase


def runs(words: list[str], place: int, step: int) -> Iterator[range]:
    """The places of the words of each member from `place` on, the nearest first."""
    for _ in range(MOST_MEMBERS):
        if word_at(words, place) not in JOINERS:
            return
        while (word := word_at(words, place)) in JOINERS or word in english.DETERMINERS:
            place += step
        near = place
        while (word := word_at(words, place)).isalnum() and word not in english.GRAMMAR:
            place += step
        if place == near:
            return
        yield range(near, place, step)[:MOST_MEMBER_WORDS]


def earlier(words: list[str], start: int, end: int) -> Iterator[list[Member]]:
    """For each member before a match, the ways in which it could share that match's last words."""
    for run in runs(words, start - 1, -1):
        last = run[0] + 1
        yield [
            Member(first, last, (*words[first:last], *words[shared:end]))
            for first in reversed(run)
            for shared in range(start + 1, end)
        ]


def later(words: list[str], start: int, end: int) -> Iterator[list[Member]]:
    """For each member after a match, the ways in which it could share that match's first words."""
    for run in runs(words, end, 1):
        yield [
            Member(run[0], last + 1, (*words[start:shared], *words[run[0] : last + 1]))
            for last in reversed(run)
            if ends_phrase(words, last + 1) and word_at(words, last + 1) != "of"
            if words[last] not in english.CHANGED
            for shared in range(end - 1, start, -1)
        ]
