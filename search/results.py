"""Running a search: its set of papers, their order, and what there is to say of them."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pyroaring import BitMap

from biotext.encoders import Encoder
from corpus import papers
from corpus.access import COMMAND_LINE
from corpus.errors import Refusal
from corpus.papers import FullPaper
from corpus.progress import progress
from search import meaning, query, spelling
from search.asked import Asked, scope_in_words
from search.index import Snapshot
from search.index.words import Scores
from search.language.context import Expansion
from search.language.evaluation import Evaluation
from search.language.strategy import Unrunnable
from search.plain import PlainSearch
from search.ranking import Ranking
from search.understanding import understand

MOST_AT_ONCE = 200_000
LONGEST_TOPICS = 5000
LOWER_CASE_OPERATOR = re.compile(r"(?<=\S\s)(?:[Aa]nd|[Oo]r|[Nn]ot)(?=\s+\S)")
LOWER_CASE = (
    "In lower case, “and”, “or” and “not” are plain words. As operators they take capitals."
)


@dataclass(frozen=True)
class Hit:
    paper: FullPaper
    score: float
    shared_terms: list[str] | None = None

    @property
    def remarks(self) -> list[str]:
        return [f"shares: {', '.join(self.shared_terms)}"] if self.shared_terms else []

    def as_json(self) -> dict[str, Any]:
        shared = {} if self.shared_terms is None else {"shared_terms": self.shared_terms}
        return {**self.paper.as_json(), "score": round(self.score, 6), **shared}


class Results:
    def __init__(self, index: Snapshot, asked: Asked) -> None:
        self.index, self.asked, self.text = index, asked, query.cleaned(asked.text)
        self.notes = progress(asked.filters.scope).notes
        self.in_scope = index.words.passing(asked.everything)
        self.scope = scope_in_words(asked.filters.scope, len(self.in_scope))
        self.understood = understand(index, asked)
        self.warnings: list[str] = []
        self.ranking: Ranking | None = None
        self.absent_words: list[str] = []
        self.by_meaning = BitMap()
        self.hits: list[Hit] = []
        self.unfiltered = self.find() & self.in_scope
        self.papers = self.unfiltered & index.words.passing(asked.filters)
        self.total = len(self.papers)

    @property
    def kind(self) -> str:
        return self.understood.kind

    def find(self) -> BitMap:
        understood = self.understood
        if strategy := understood.strategy:
            counted = self.index.words.passing(self.asked.filters)
            evaluation = Evaluation(self.index.words, self.asked.by is not COMMAND_LINE)
            if (found := evaluation.run(strategy, counted)) is None:
                raise Unrunnable(strategy)
            if understood.is_question and not found.intersect(self.in_scope):
                name = strategy.context.named[0].name
                said = "No paper here is found to state such a relation, so this is a search for"
                self.warnings.append(f"{said} “{name}”.")
                self.understood = understand(
                    self.index, replace(self.asked, text=name, as_words=True)
                )
                return self.find()
            self.warnings += strategy.faults()
            return found
        if understood.plain:
            return self.find_by_words(understood.plain)
        if understood.missing:
            self.warnings.append(f"No paper here has: {', '.join(understood.missing)}.")
        return understood.named if self.kind == "identifiers" else self.in_scope

    def find_by_words(self, plain: query.ParsedQuery) -> BitMap:
        found = PlainSearch(self.index, self.asked, plain, self.encoder, self.understood.named)
        self.ranking, self.by_meaning = found.ranking, found.by_meaning
        self.absent_words = found.absent_words
        if self.with_operators:
            self.warnings.append(LOWER_CASE)
        return found.papers

    @property
    def with_operators(self) -> str | None:
        """Where plain words look like a Boolean query in lower case: that query."""
        found = LOWER_CASE_OPERATOR.findall(self.text)
        is_likely = found and ("or" in found or "(" in self.text or len(self.text.split()) < 8)
        if self.kind != "words" or self.asked.as_words or self.understood.named or not is_likely:
            return None
        return LOWER_CASE_OPERATOR.sub(lambda each: each[0].upper(), self.text)

    @cached_property
    def encoder(self) -> Encoder | None:
        if not self.index.vectors:
            return None
        if not (encoder := meaning.encoder_for(self.index.manifest.space)):
            self.notes.append("The encoder is not available: this is ranked by words alone.")
        return encoder

    def ranking_by_topics(self) -> Ranking:
        plain = query.parse(self.topics[:LONGEST_TOPICS])
        vector = meaning.vector_for(self.encoder, plain)
        return Ranking(self.index, plain, self.asked.filters, self.papers, vector)

    @cached_property
    def topics(self) -> str:
        return self.understood.topics(self.index) if self.understood.strategy else ""

    @property
    def is_ranked(self) -> bool:
        """Without words, there is nothing to be relevant to."""
        return bool(self.understood.plain or self.topics)

    @property
    def sort(self) -> str:
        return self.asked.sort if self.is_ranked or self.asked.sort != "relevance" else "newest"

    def page(self, limit: int, offset: int = 0) -> Scores:
        if offset >= self.total:
            return {}
        limit = min(limit, self.total)
        if self.sort != "relevance":
            ids = self.index.table.newest(self.papers, offset + limit, self.sort == "oldest")
            return dict.fromkeys(ids[offset:], float(self.kind == "identifiers"))
        return (self.ranking or self.ranking_by_topics()).page(self.papers, limit, offset)

    def ids(self, limit: int | None = None) -> list[int]:
        """All of them, or the first so many, in the order of the result list."""
        if min(limit or self.total, self.total) > MOST_AT_ONCE:
            raise Refusal(
                f"These are over {MOST_AT_ONCE:,} results. Take fewer, or a whole corpus."
            )
        return list(self.page(limit or self.total))

    @property
    def meaning_matches(self) -> int:
        return self.papers.intersection_cardinality(self.by_meaning)

    @property
    def expansions(self) -> list[Expansion]:
        plain, strategy = self.understood.plain, self.understood.strategy
        found = plain.expansions if plain else strategy.context.expansions if strategy else ()
        return list({each.concept.id: each for each in found}.values())

    @cached_property
    def suggestion(self) -> str | None:
        """The query with its misspelt words mended."""
        absent = self.absent_words
        if self.understood.strategy and not self.unfiltered:
            plain = query.parse(" ".join(self.understood.marks.whole_words))
            typed = {word.lower(): word for word in re.findall(r"\w+", self.text)}
            missing = spelling.absent_words(self.index, plain, self.asked.everything)
            absent = [typed[word] for word in missing if word in typed]
        return spelling.respelled(self.index, self.text, absent, self.asked.everything)


def search(index: Snapshot, asked: Asked, limit: int, offset: int = 0) -> Results:
    results = Results(index, asked)
    ranked = results.page(limit, offset)
    loaded = dict(results.ranking.loaded) if results.ranking else {}
    loaded |= {
        each.id: each for each in papers.load(asked.filters.scope, ranked.keys() - loaded.keys())
    }
    results.hits = [Hit(loaded[pk], score) for pk, score in ranked.items() if pk in loaded]
    return results
