"""A paragraph for a paper's methods section. It says what the log shows, whatever the settings."""

from collections import Counter
from importlib.metadata import version

from django.db.models import Count

from litrec.screening.advice import advice_for, counted, tallies_of
from litrec.screening.agreement import agreements
from litrec.screening.flow import Flow, tally
from litrec.screening.models import Member, Ranking, Review, Source, Stage, Vote, Way

WAYS = {
    Way.IMPORTED: "imported from earlier work or given as known papers",
    Way.BULK: "made in bulk",
    Way.CHOSEN: "made out of order",
}


def records(number: int) -> str:
    return counted(number, "record", "records")


def search_of(source: Source) -> str:
    query, found = " ".join(source.query.split()), records(source.found)
    asked, day = f" for “{query}”" * bool(query), source.searched
    if source.kind == Source.Kind.KNOWN:
        return f"Papers already known to us were added on {source.added} ({found})."
    if source.kind == Source.Kind.LIBRARY:
        taken = f"was searched{asked}" if query else "was taken whole"
        return f"A local library ({source.scope}) {taken} on {day} ({found})."
    if not day:
        origin = "The file " if source.name == source.scope else "An export from "
        return f"{origin}{source.name}{asked} was added on {source.added} ({found})."
    later = sum(source.updates.filter(status=Source.Status.DONE).values_list("found", flat=True))
    update = f", and last again on {source.checked} ({later:,} more)" * bool(source.checked)
    return f"{source.name} was searched{asked} on {day} ({found}){update}."


def who_screened(review: Review, stage: Stage) -> list[str]:
    votes = Vote.objects.filter(record__in=review.in_stage(stage), stage=stage, is_final=False)
    singly = votes.filter(decision__way__in=[Way.SERVED, Way.CHOSEN]).values_list("record")
    readers = Counter(min(count, 2) for _, count in singly.annotate(Count("member", distinct=True)))
    if review.is_blind(stage) or not readers:
        return []
    day, _ = review.unblinded.get(str(stage.value), ("", 0))
    kappas = "; ".join(
        f"κ = {each.kappa:.2f} on {records(each.records)}"
        for each in agreements(review, stage)
        if each.kappa is not None and not (each.first.name or each.second.name)
    )
    pair = "two reviewers" + f", blind to each other’s decisions until {day}" * bool(day)
    who = {2: pair + f" (Cohen’s {kappas})" * bool(kappas), 1: "one reviewer"}
    parts = ", and ".join(f"{readers[n]:,} by {words}" for n, words in who.items() if readers[n])
    finals = Vote.objects.filter(record__in=review.in_stage(stage), stage=stage, is_final=True)
    resolved = finals.values("record").distinct().count()
    ending = f"; a team member resolved a conflict or a doubt on {resolved:,}" * bool(resolved)
    return [f"Records screened by {stage.label.lower()}: {parts}{ending}."]


def ranking_of(member: Member, flow: Flow) -> list[str]:
    if not (review := member.review).served:
        return []
    encoder = Ranking.objects.filter(review=review).values_list("encoder", flat=True).first()
    vectors = f", and on vectors from {encoder.rpartition('/')[2]}" if encoder else ""
    model = (
        f"litrec {version('litrec')} served the records most promising first, by the review "
        "question and by ridge regression on the tf-idf of their words, word pairs, headings and "
        f"authors, on their years{vectors}, trained again as decisions came in."
    )
    advice = advice_for(member)
    if advice.may_stop and not (
        flow.unscreened or flow.undecided or tallies_of(review)["unvouched"]
    ):
        return [model, "All records were screened."]
    verdict = "was met" if advice.may_stop else "has not been met"
    p = "p < 0.001" if (advice.p or 0) < 0.001 else f"p = {advice.p:.3f}"
    return [
        model,
        "The stopping rule was the hypergeometric test of Callaghan and Müller-Hansen (2020, "
        f"doi:10.1186/s13643-020-01521-4), for a recall of {review.recall}% at "
        f"{review.confidence}% confidence, with the threshold halved to {review.goal.bar} since "
        f"the test was repeated; it {verdict} after {records(len(advice.labels))} screened in the "
        f"order served ({p}), with {records(flow.unscreened)} not screened.",
    ]


def paragraph(member: Member, flow: Flow) -> str:
    review = member.review
    searches = review.sources.defer("content").filter(status=Source.Status.DONE, update_of=None)
    duplicates = counted(flow.duplicates, "was a duplicate", "were duplicates")
    ways = tally(review.in_stage(Stage.ABSTRACT), "way")
    sentences = [
        *map(search_of, searches),
        f"Of {records(flow.identified)}, {duplicates}.",
        *who_screened(review, Stage.ABSTRACT),
        *(f"Decisions on {records(ways[w])} were {words}." for w, words in WAYS.items() if ways[w]),
        *ranking_of(member, flow),
        *who_screened(review, Stage.FULL_TEXT),
    ]
    return " ".join(sentences)
