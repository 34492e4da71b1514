"""A paragraph for a paper's methods section, from what the review has recorded."""

from importlib.metadata import version

from django.db.models import Count

from litrec.screening.advice import advice_on, counted
from litrec.screening.agreement import agreements
from litrec.screening.flow import Flow
from litrec.screening.models import Ranking, Review, Source, Stage, Vote, Way

WAYS = {
    Way.IMPORTED: "imported from earlier work or given as known papers",
    Way.BULK: "made in bulk",
    Way.CHOSEN: "made out of order",
}


def records(number: int) -> str:
    return counted(number, "record", "records")


def search_of(source: Source) -> str:
    query, found, day = " ".join(source.query.split()), records(source.found), source.searched
    asked = f" for “{query}”" * bool(query)
    if source.kind == Source.Kind.KNOWN:
        return f"Papers already known to us were added on {day} ({found})."
    if source.kind == Source.Kind.LIBRARY:
        taken = f"was searched{asked}" if query else "was taken whole"
        return f"A local library ({source.scope}) {taken} on {day} ({found})."
    if source.kind == Source.Kind.FILE and not query:
        origin = f" from {source.name}" * (source.name != source.scope)
        return f"The file {source.scope}{origin}, dated {day}, gave {found}."
    later = sum(source.updates.filter(status=Source.Status.DONE).values_list("found", flat=True))
    update = f", and last again on {source.checked} ({later:,} more)" * bool(source.checked)
    return f"{source.name} was searched{asked} on {day} ({found}){update}."


def who_screened(review: Review, stage: Stage) -> str:
    what = "Titles and abstracts" if stage == Stage.ABSTRACT else "Full texts"
    if review.reviewers_needed == 1:
        return f"{what} were screened by one reviewer each."
    opened = review.unblinded.get(str(stage.value))
    blind = (
        f", blind to each other’s decisions until {opened}"
        if opened
        else ", blind to each other’s decisions"
    )
    kappas = [
        f"κ = {each.kappa:.2f} on {records(each.records)}"
        for each in agreements(review, stage)
        if each.kappa is not None and each.first.user_id and each.second.user_id
    ]
    return f"{what} were screened by two reviewers{blind}" + (
        f" (Cohen’s {'; '.join(kappas)})." if kappas else "."
    )


def other_ways(review: Review) -> list[str]:
    apart = review.in_stage(Stage.ABSTRACT).filter(is_drawn=False)
    votes = Vote.objects.filter(record__in=apart, stage=Stage.ABSTRACT, is_final=False)
    counts = dict(votes.values_list("decision__way").annotate(Count("record", distinct=True)))
    return [
        f"Decisions on {records(counts[way])} were {words}."
        for way, words in WAYS.items()
        if way in counts
    ]


def stopping_of(review: Review, flow: Flow) -> str:
    advice = advice_on(review)
    if advice.may_stop and not flow.unscreened:
        return "All records were screened."
    verdict = "was met" if advice.may_stop else "has not been met"
    p = "p < 0.001" if (advice.p or 0) < 0.001 else f"p = {advice.p:.3f}"
    return (
        "The stopping rule was the hypergeometric test of Callaghan and Müller-Hansen (2020, "
        f"doi:10.1186/s13643-020-01521-4), for a recall of {review.recall}% at "
        f"{review.confidence}% confidence; it {verdict} after {records(len(advice.labels))} "
        "screened in the order served "
        f"({p}), with {records(flow.unscreened)} not screened."
    )


def paragraph(review: Review, flow: Flow) -> str:
    searches = review.sources.defer("content").filter(status=Source.Status.DONE, update_of=None)
    encoder = Ranking.objects.filter(review=review).values_list("encoder", flat=True).first()
    vectors = f", and on vectors from {encoder.rpartition('/')[2]}" if encoder else ""
    duplicates = counted(flow.duplicates, "was a duplicate", "were duplicates")
    sentences = [
        *map(search_of, searches),
        f"Of {records(flow.identified)}, {duplicates}.",
        who_screened(review, Stage.ABSTRACT),
        f"litrec {version('litrec')} served the records most promising first, by the review "
        "question and by ridge regression on the tf-idf of their words, word pairs, headings and "
        f"authors, on their years{vectors}, trained again as decisions came in.",
        *other_ways(review),
        stopping_of(review, flow),
    ]
    if flow.assessed:
        sentences.append(who_screened(review, Stage.FULL_TEXT))
    return " ".join(sentences)
