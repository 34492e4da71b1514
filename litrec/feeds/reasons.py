"""Why a paper is recommended."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from biotext.names import name_key
from corpus import concepts, papers
from litrec.feeds.recommender import Pick, Recommender
from search.results import Hit
from search.similar.profiles import Profile
from search.similar.shared import shared_terms

MOST_CLOSE = 2
SAMPLED = ("author", "search")
MOST_CONCEPTS, MOST_TERMS = 2, 3


class Reason(msgspec.Struct):
    # liked, sentence, sample, cites, concept, author or search.
    kind: str
    lead: str
    # A title, a sentence or a name.
    about: str = ""
    # The id of the paper that it is about, if that is in the library.
    paper: int | None = None
    terms: list[str] = []
    concepts: list[dict[str, str]] = []

    @property
    def shared(self) -> list[str]:
        return [*(each["name"] for each in self.concepts), *self.terms]

    @property
    def text(self) -> str:
        said = f"{self.lead} “{self.about}”" if self.about else self.lead
        return f"{said}; shares {', '.join(self.shared)}" if self.shared else said


@dataclass(frozen=True)
class Recommended(Hit):
    reasons: list[Reason] = field(default_factory=list)

    @property
    def remarks(self) -> list[str]:
        return [each.text for each in self.reasons]

    def as_json(self) -> dict[str, Any]:
        reasons = [{"text": each.text, **msgspec.to_builtins(each)} for each in self.reasons]
        return {**super().as_json(), "reasons": reasons}


class Explainer:
    def __init__(self, recommender: Recommender, picks: list[Pick]) -> None:
        self.taste, self.profiles = recommender.taste, recommender.profiles
        self.known = concepts.mentioned(
            each for pick in picks for one in pick.closest for each in self.in_both(pick.paper, one)
        )

    def in_both(self, paper: Profile, example: Profile) -> list[str]:
        """The example's first concepts come first, and so those of its title."""
        return [each for each in example.entities if each in paper.entities]

    def closeness(self, paper: Profile, example: Profile, with_terms: bool) -> Reason:
        if example in self.taste.statements:
            reason = Reason("sentence", "Close to", example.title)
        elif example in self.taste.liked:
            lead = "Cites" if example.pmid in paper.cites else "Like"
            reason = Reason("liked", lead, example.title or "[No title]", example.id or None)
        else:
            lead = next(
                (
                    w.lead
                    for w in self.taste.wanted[::-1]
                    if w.kind in SAMPLED and example.id in w.papers
                ),
                "Close to",
            )
            reason = Reason("sample", lead, example.title or "[No title]", example.id)
        if with_terms:
            named = [self.known[e] for e in self.in_both(paper, example) if e in self.known]
            by_name = {name_key(e.name): e for e in named if e.type != "Species" or not named[1:]}
            chosen = dict(list(by_name.items())[:MOST_CONCEPTS])
            reason.concepts = [{"id": each.id, "name": each.name} for each in chosen.values()]
            terms = shared_terms(example, paper, self.profiles.idf)
            reason.terms = [term for term in terms if name_key(term) not in chosen][:MOST_TERMS]
        return reason

    def of(self, pick: Pick) -> list[Reason]:
        paper = pick.paper
        wanted = [each for each in self.taste.wanted if paper.id in each.papers]
        # What names the paper outright need not be said again as a likeness.
        said = [
            each
            for each in self.taste.statements
            if any(w.reason == f"Mentions {each.title}" for w in wanted)
        ]
        said += self.taste.samples * any(each.kind in SAMPLED for each in wanted)
        close = [each for each in pick.closest if each.id != paper.id and each not in said][
            :MOST_CLOSE
        ]
        is_citing = any(each.pmid in paper.cites for each in close)
        named = [Reason(w.kind, w.reason) for w in wanted if not (w.kind == "cites" and is_citing)]
        return [*named, *(self.closeness(paper, each, each is close[0]) for each in close)]


def reasons_for(recommender: Recommender, picks: list[Pick]) -> dict[int, list[Reason]]:
    explainer = Explainer(recommender, picks)
    return {pick.paper.id: explainer.of(pick) for pick in picks}


def explained(recommender: Recommender, picks: list[Pick]) -> list[Recommended]:
    """The database has the last word on who may see a paper, and on its retraction."""
    reasons, scores = reasons_for(recommender, picks), {p.paper.id: p.score for p in picks}
    return [
        Recommended(paper, scores[paper.id], reasons=reasons[paper.id])
        for paper in papers.load(recommender.filters.scope, scores)
        if not paper.citation.retracted
    ]
