"""Choosing records by the list's filters: to show, to decide in bulk, or to export."""

import re
from dataclasses import dataclass
from functools import reduce
from operator import or_

from django.db.models import Exists, OuterRef, Q, QuerySet

from corpus.errors import Refusal
from litrec.screening.decisions import require_open
from litrec.screening.models import UNRESOLVED, Record, Remark, State, Vote
from litrec.screening.serving import left_for
from litrec.screening.sight import Sight
from litrec.screening.texts import searchable

TO_RESOLVE = "unresolved"
MOST_WORDS = 50


@dataclass(frozen=True)
class Selection:
    stage: int = 1
    # Alternatives, parted by commas or OR, of words that must all occur. A minus rules one out.
    q: str = ""
    state: str = ""
    mine: str = ""
    source: int = 0
    tag: str = ""

    def by_words(self, records: QuerySet[Record]) -> QuerySet[Record]:
        terms = re.findall(r'(-?)(?:"([^"]+)"|(,|[^\s",]+))', re.sub("[“”]", '"', self.q))
        if len(terms) > MOST_WORDS:
            raise Refusal(f"Filter by up to {MOST_WORDS} words.")
        alternatives = [Q()]
        for minus, phrase, word in terms:
            # Whole words, so that a bulk exclusion of "rat" spares "ratio".
            whole = searchable(phrase or word)
            holds = Q(
                text__words__contains=whole.rstrip() if (phrase or word).endswith("*") else whole
            )
            if word in (",", "OR"):
                alternatives.append(Q())
            elif minus:
                records = records.exclude(holds)
            elif word != "AND":
                alternatives[-1] &= holds
        return records.filter(reduce(or_, alternatives))

    def records(self, sight: Sight) -> QuerySet[Record]:
        review, stage = sight.review, self.stage
        require_open(review, stage)
        records = self.by_words(review.in_stage(stage))
        if {self.state, self.mine} - {"", TO_RESOLVE, *State.values}:
            raise Refusal(f"A state is one of: {', '.join(State.values)}.")
        if self.state:
            if review.is_blind(stage):
                raise Refusal("The team’s decisions are shown once the blind is lifted.")
            states = UNRESOLVED if self.state == TO_RESOLVE else [self.state]
            records = records.filter(**{f"state_{stage}__in": states})
        if self.mine:
            own = Vote.objects.filter(
                record=OuterRef("pk"), member=sight.member, stage=stage, is_final=False
            )
            records = records.filter(
                ~Exists(own) if self.mine == State.OPEN else Exists(own.filter(verdict=self.mine))
            )
        if self.source:
            copies = Record.objects.filter(source=self.source, duplicate_of=OuterRef("pk"))
            records = records.filter(Q(source=self.source) | Exists(copies))
        if self.tag:
            records = records.filter(pk__in=tagged(sight).get(self.tag, []))
        return records

    def for_bulk(self, sight: Sight) -> QuerySet[Record]:
        """What "all" means. Decided records count only where the filter asks for a decision."""
        records = self.records(sight)
        return records if self.state or self.mine else records & left_for(sight.member, self.stage)

    def ids(self, sight: Sight) -> list[int]:
        """By rank. Those that have none come last."""
        ranks = sight.ranks
        ids = self.records(sight).values_list("pk", flat=True)
        return sorted(ids, key=lambda pk: (ranks.get(pk, len(ranks) + 1), pk))


def tagged(sight: Sight) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    remarks = Remark.objects.filter(sight.visible)
    for tags, pk, first in remarks.values_list("tags", "record", "record__duplicate_of"):
        for tag in tags:
            found.setdefault(tag, []).append(first or pk)
    return dict(sorted(found.items()))
