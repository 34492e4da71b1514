"""The papers most like one paper, several papers together, or a pasted abstract."""

from collections.abc import Iterable, Sequence

from pyroaring import BitMap

from corpus import papers
from corpus.access import Scope
from corpus.citation import Citation
from corpus.errors import Refusal
from corpus.papers import FullPaper
from corpus.twins import twins_of
from search import fusion, query
from search.filters import Filters
from search.index import Snapshot, words
from search.results import Hit
from search.similar import citing
from search.similar.comparison import Comparison, Some, Space, direct_citations, vectors_for
from search.similar.nomination import Nominator
from search.similar.profiles import Profile, Weights, profiles_of
from search.similar.shared import shared_terms

DEPTH = 80
LINKED_DEPTH = 20
MOST_REFERENCES = 500
MOST_TOGETHER = 50
LONGEST_TEXT = 20_000
# A paper all of whose subject the given one touches is closer than one that strays from it.
COVERED_WEIGHT = 0.3
CITATION_WEIGHT = 0.1
# Below this, two papers share no more than any two would.
LEAST_SCORE = 0.12
# What the scores are divided by, so that a paper has about 1 with itself.
FULL_SCORE = 2.0


def scores_of(compared: Comparison, candidates: Some, given: Some) -> Weights:
    cites = direct_citations(candidates, given) + direct_citations(given, candidates).T
    return (
        compared.likeness_and_meaning(candidates, given)[0]
        + COVERED_WEIGHT * compared.covered(candidates, given)
        + compared.tags(candidates, given)
        + CITATION_WEIGHT * cites.clip(max=1)
    ) / FULL_SCORE


class Similar:
    def __init__(self, index: Snapshot, filters: Filters) -> None:
        self.index, self.filters = index, filters
        self.space, self.profiles = Space(index), profiles_of(index)

    def to(self, given: Sequence[FullPaper], limit: int, text: str = "") -> list[Hit]:
        """Like all of these papers, and the text, together."""
        if len(given) > MOST_TOGETHER:
            raise Refusal(f"These are more papers than the limit of {MOST_TOGETHER}.")
        examples = [*map(self.profiles.of, given), *([self.of_text(text)] if text.strip() else [])]
        if not examples:
            raise Refusal("Give at least one paper, or a text.")
        own = BitMap(pk for ids in twins_of([each.id for each in given]).values() for pk in ids)
        pool = self.index.words.passing(self.filters) - own
        candidates = self.profiles.of_ids(sorted(self.nominated(examples, pool, limit)))
        if not candidates:
            return []
        scores = scores_of(Comparison(self.space, [*candidates, *examples]), candidates, examples)
        means = scores.mean(axis=1).round(6).tolist()
        ranked = fusion.best_first({c.id: s for c, s in zip(candidates, means, strict=True)})
        best = {pk: score for pk, score in ranked[:limit] if score >= LEAST_SCORE}
        closest = {
            each.id: (examples[place], each)
            for each, place in zip(candidates, scores.argmax(axis=1), strict=True)
        }
        return [
            Hit(paper, best[paper.id], shared_terms(*closest[paper.id], self.profiles.idf))
            for paper in papers.load(self.filters.scope, best)
        ]

    def of_text(self, text: str) -> Profile:
        if len(text) > LONGEST_TEXT:
            raise Refusal(f"The text is longer than the limit of {LONGEST_TEXT:,} characters.")
        citation = Citation(abstract=" ".join(query.cleaned(text).split()))
        encoder = self.space.encoder
        return self.profiles.of_text(
            citation, vectors_for(encoder, [citation])[0] if encoder else None
        )

    def nominated(self, examples: Some, pool: BitMap, limit: int) -> set[int]:
        nominator = Nominator(self.space, examples)
        found = nominator.among(pool, max(DEPTH, limit))
        references = {pmid for each in examples for pmid in each.cites}
        linked = citing.citing(self.index, (each.pmid for each in examples))
        linked |= citing.with_pmids(self.index, references)
        found |= nominator.among(linked & pool, LINKED_DEPTH)
        if references:
            coupled = words.citing(sorted(references)[-MOST_REFERENCES:])
            found.update(self.index.words.best_of(coupled, pool, LINKED_DEPTH))
        return found


def typed_in(text: str) -> list[str]:
    """The ids of a pasted list."""
    text = query.cleaned(text)
    return [forms[0] for forms in query.identifiers_in(text)] or text.replace(",", " ").split()


def named(everything: Scope, typed_ids: Iterable[str]) -> dict[str, FullPaper]:
    return {typed: papers.get(everything, papers.resolve(everything, typed)) for typed in typed_ids}


def similar_to_each(
    index: Snapshot, everything: Scope, typed_ids: Iterable[str], filters: Filters, limit: int
) -> dict[str, list[Hit]]:
    """The papers are looked for in `everything`; the filters apply to those like them."""
    given, similar = named(everything, typed_ids), Similar(index, filters)
    return {typed: similar.to([paper], limit) for typed, paper in given.items()}
