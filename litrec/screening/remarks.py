"""Each member's own note and tags on a record."""

from corpus.errors import Refusal
from corpus.typed import checked_line, checked_text
from litrec.screening.decisions import changing, main_record, require_open
from litrec.screening.earlier import tags_in
from litrec.screening.models import Member

LONGEST_NOTE, LONGEST_TAG, MOST_TAGS = 10_000, 60, 30


def write(member: Member, record_id: int, stage: int, note: str | None, tags: str | None) -> None:
    """What is None stays as it is."""
    fields: dict[str, object] = {}
    if note is not None:
        fields["note"] = checked_text(note, "note", LONGEST_NOTE)
    if tags is not None:
        if len(typed := tags_in(tags)) > MOST_TAGS:
            raise Refusal(f"Give a record up to {MOST_TAGS} tags.")
        fields["tags"] = [checked_line(each, "tag", LONGEST_TAG) for each in typed]
    if not fields:
        return
    with changing(member.review):
        require_open(member.review, stage)
        record = main_record(member.review, record_id)
        remark = member.remarks.update_or_create(record=record, stage=stage, defaults=fields)[0]
        if not (remark.note or remark.tags):
            remark.delete()
