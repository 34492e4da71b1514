"""A review's records with their decisions, reasons, notes and rank."""

from collections.abc import Iterator
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.text import slugify

from corpus.batches import batched
from corpus.errors import Refusal
from corpus.export import FORMATS, ris, table
from corpus.papers import FullPaper
from corpus.views import download
from litrec.screening import reviews, texts
from litrec.screening.models import Member, Stage, State
from litrec.screening.selection import Selection
from litrec.screening.sight import Row, Sight, View

OFFERED = {name: FORMATS[name] for name in ("ris", "csv")}
COLUMNS = (
    "tags rank decision reason reviewers full_text_decision full_text_reason full_text_reviewers "
    "label_included"
).split()
# What ASReview reads.
LABELS = {State.INCLUDE: ("1", "ASReview_relevant"), State.EXCLUDE: ("0", "ASReview_irrelevant")}


def cells_of(view: View | None) -> list[str]:
    if view is None:
        return [""] * 3
    votes = (
        f"{each.member}: {'resolved as ' * each.is_final}{each.verdict}"
        + f" ({each.reason})" * bool(each.reason)
        for each in view.votes
    )
    words = {State.OPEN: "unscreened", State.HALF: "undecided", State.MISSING: "not retrieved"}
    return [words.get(State(view.verdict), view.verdict), view.reason, "; ".join(votes)]


def written(row: Row, rank: int | None, name: str) -> str:
    paper = FullPaper(0, row.citation, None, (), note=row.notes)
    label, mark = LABELS.get(State(row.views[Stage.ABSTRACT].verdict), ("", ""))
    cells = [
        "; ".join(row.tags),
        rank,
        *(cell for stage in Stage for cell in cells_of(row.views.get(stage))),
    ]
    if name == "csv":
        return table.write(paper, [*cells, label])
    named = (
        f"{column.replace('_', ' ')}: {cell}"
        for column, cell in zip(COLUMNS, cells, strict=False)
        if cell
    )
    return ris.write(paper, [mark, *named])


def exported(member: Member, selection: Selection, name: str) -> StreamingHttpResponse:
    if name not in OFFERED:
        raise Refusal(f"The format must be one of {', '.join(OFFERED)}.")
    sight, kind = Sight(member), OFFERED[name]
    ids = selection.ids(sight)

    def parts() -> Iterator[str]:
        yield kind.head.replace("\r\n", f",{','.join(COLUMNS)}\r\n")
        for some in batched(sight.rows(ids)):
            yield "".join(written(row, sight.ranks.get(row.record.pk), name) for row in some)

    file_name = f"{slugify(member.review.title)[:60] or 'review'}.{kind.extension}"
    return download(parts(), file_name, kind.content_type)


def own_work(user: Any) -> list[dict[str, Any]]:
    """For the download of all that is theirs."""
    found = []
    for member in Member.objects.filter(user=user).select_related("review"):
        log = list(
            member.decisions.order_by("pk").values("record", "stage", "verdict", "reason", "at")
        )
        remarks = list(member.remarks.order_by("pk").values("record", "stage", "note", "tags"))
        said = texts.citations_of({each["record"] for each in (*log, *remarks)})
        cited = [
            {"id": pk, "title": c.title, "pmid": c.pmid, "doi": c.doi} for pk, c in said.items()
        ]
        about = reviews.as_json(member.review) if member.is_active else {"id": member.review_id}
        found.append(about | {"decisions": log, "remarks": remarks, "records": cited})
    return found
