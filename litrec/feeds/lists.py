"""Reading lists. Colleagues with whom one is shared may add papers, and write their own notes."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from django.contrib.auth.models import Group
from django.db.models import Q
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.text import slugify

from corpus import export
from corpus.access import Scope, groups_for, visible_to
from corpus.batches import batched
from corpus.errors import NotFound, Refusal
from corpus.locks import sole_writer
from corpus.twins import as_seen_in, twins_of
from corpus.typed import checked_text
from corpus.views import download
from litrec.feeds.interests import checked_name
from litrec.feeds.models import Entry, Note, ReadingList
from litrec.people.naming import people_named

DEFAULT_NAME = "Saved papers"
MOST_LISTS, MOST_ENTRIES = 200, 5000
TOO_MANY = f"A list holds up to {MOST_ENTRIES:,} papers."
LONGEST_NOTE = 10_000


class Row(NamedTuple):
    paper_id: int
    # Several, where papers were merged after they were saved.
    entries: list[Entry]

    @property
    def notes(self) -> list[Note]:
        return [note for entry in self.entries for note in entry.notes.all()]

    def note_by(self, user: Any) -> str:
        return "\n\n".join(note.text for note in self.notes if note.user_id == user.pk)

    def all_notes(self, user: Any) -> str:
        return "\n".join(n.text if n.user == user else f"{n.user}: {n.text}" for n in self.notes)


def readable(user: Any, list_id: int) -> ReadingList:
    if user.is_authenticated and (found := ReadingList.seen_by(user).filter(pk=list_id).first()):
        return found
    raise NotFound("There is no such reading list.")


def owned(user: Any, list_id: int) -> ReadingList:
    if (found := readable(user, list_id)).user != user:
        raise Refusal(f"Only {found.user}, whose list this is, can do that.")
    return found


def named(reading_list: ReadingList, name: str) -> ReadingList:
    with sole_writer("lists"):
        others = ReadingList.objects.filter(user=reading_list.user).exclude(pk=reading_list.pk)
        reading_list.name = checked_name(name)
        if not reading_list.name:
            raise Refusal("A list needs a name.")
        if others.filter(name__iexact=reading_list.name).exists():
            raise Refusal(f"You have a list named “{reading_list}” already.")
        if others.count() >= MOST_LISTS:
            raise Refusal(f"You have the most lists that one can have, {MOST_LISTS}.")
        reading_list.save()
    return reading_list


def is_shared() -> Q:
    return Q(colleagues__isnull=False) | Q(groups__isnull=False)


def default_for(user: Any) -> ReadingList:
    """The last used of those that nobody else sees: one key must not show a paper to others."""
    with sole_writer("lists"):
        private = user.reading_lists.exclude(pk__in=user.reading_lists.filter(is_shared()))
        return private.order_by("-used").first() or ReadingList.objects.create(
            user=user, name=next(free_names(user))
        )


def free_names(user: Any) -> Iterator[str]:
    names = [
        DEFAULT_NAME,
        f"{DEFAULT_NAME}, private",
        *(f"{DEFAULT_NAME} {n}" for n in range(2, MOST_LISTS + 3)),
    ]
    return (name for name in names if not user.reading_lists.filter(name__iexact=name).exists())


def listed_as(
    user: Any, reading_list: ReadingList, paper_ids: Collection[int]
) -> dict[int, set[int]]:
    """For each paper, the ids under which this person finds it in the list."""
    listed = set(reading_list.entries.values_list("paper_id", flat=True))
    found = {pk: ids & listed for pk, ids in twins_of(paper_ids).items()}
    in_sight = as_seen_in(visible_to(user), set().union(*found.values()))
    return {pk: ids & in_sight.keys() for pk, ids in found.items()}


def entries_of(user: Any, reading_list: ReadingList, paper_id: int) -> Any:
    return reading_list.entries.filter(
        paper__in=listed_as(user, reading_list, [paper_id])[paper_id]
    )


def add(user: Any, reading_list: ReadingList, paper_ids: Collection[int]) -> None:
    with sole_writer("lists"):
        new = [pk for pk, ids in listed_as(user, reading_list, paper_ids).items() if not ids]
        if reading_list.entries.count() + len(new) > MOST_ENTRIES:
            raise Refusal(TOO_MANY)
        Entry.objects.bulk_create(
            [Entry(reading_list=reading_list, paper_id=pk, added_by=user) for pk in new], 200
        )
        user.reading_lists.filter(pk=reading_list.pk).update(used=timezone.now())


def remove(user: Any, reading_list: ReadingList, paper_id: int, with_notes: bool) -> None:
    entries = entries_of(user, reading_list, paper_id)
    if reading_list.user != user and entries.exclude(added_by=user).exists():
        raise Refusal("Only the list’s owner, or whoever added a paper, can remove it.")
    notes = Note.objects.filter(entry__in=entries)
    if reading_list.user != user and notes.exclude(user=user).exists():
        raise Refusal("Others have written notes on it, so only the list’s owner can remove it.")
    if not with_notes and notes.exists():
        raise Refusal(f"It has notes in “{reading_list}”. To delete them too, remove it there.")
    entries.delete()


def remove_unavailable(scope: Scope, reading_list: ReadingList) -> None:
    for ids in batched(each.pk for each in rows_of(scope, reading_list)[1]):
        reading_list.entries.filter(pk__in=ids).delete()


def write_note(user: Any, reading_list: ReadingList, paper_id: int, text: str) -> None:
    text = checked_text(text, "note", LONGEST_NOTE)
    with sole_writer("lists"):
        if not (entries := list(entries_of(user, reading_list, paper_id))):
            raise Refusal("That paper is no longer in this list.")
        Note.objects.filter(entry__in=entries, user=user).delete()
        if text:
            Note.objects.create(entry=entries[0], user=user, text=text)


def share(reading_list: ReadingList, people: str, group_names: Collection[str]) -> None:
    """With these, and no others."""
    colleagues = [each for each in people_named(people) if each != reading_list.user]
    offered = {each.name: each for each in groups_offered(reading_list)}
    if unknown := set(group_names) - offered.keys():
        raise Refusal(f"You are in no group named “{unknown.pop()[:80]}”.")
    reading_list.colleagues.set(colleagues)
    reading_list.groups.set([offered[name] for name in group_names])


def save(reading_list: ReadingList, name: str, people: str, groups: Collection[str]) -> ReadingList:
    with sole_writer("lists"):
        share(named(reading_list, name), people, groups)
    return reading_list


def groups_offered(reading_list: ReadingList) -> list[Group]:
    return list(dict.fromkeys([*groups_for(reading_list.user), *reading_list.groups.all()]))


def rows_of(scope: Scope, reading_list: ReadingList) -> tuple[list[Row], list[Entry]]:
    """The latest first; and the entries whose paper is gone, or closed to this viewer."""
    entries = reading_list.entries.select_related("added_by").prefetch_related("notes__user")
    listed = list(entries.order_by("-pk"))
    now = as_seen_in(scope, [each.paper_id for each in listed])
    rows: dict[int, Row] = {}
    for entry in listed:
        if pk := now.get(entry.paper_id):
            rows.setdefault(pk, Row(pk, [])).entries.append(entry)
    return list(rows.values()), [each for each in listed if each.paper_id not in now]


def exported(
    user: Any, scope: Scope, reading_list: ReadingList, name: str
) -> StreamingHttpResponse:
    kind = export.format_named(name)
    notes = {row.paper_id: row.all_notes(user) for row in rows_of(scope, reading_list)[0]}
    file_name = f"{slugify(reading_list.name) or 'list'}.{kind.extension}"
    return download(export.export(scope, name, notes, notes), file_name, kind.content_type)


def as_json(reading_list: ReadingList) -> dict[str, Any]:
    return {
        "id": reading_list.pk,
        "name": reading_list.name,
        "owner": str(reading_list.user),
        "colleagues": [str(each) for each in reading_list.colleagues.all()],
        "groups": [each.name for each in reading_list.groups.all()],
    }
