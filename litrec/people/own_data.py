"""Everything that is one person's: to download, or to delete."""

import secrets
from typing import Any

from django.db.models import ProtectedError

from corpus import papers
from corpus.errors import Refusal
from corpus.locks import sole_writer
from litrec.feeds import arrivals, interests, lists, subscribers
from litrec.feeds.models import Entry, ReadingList, Subscriber
from litrec.feeds.reader import Reader
from litrec.models import Link, User
from litrec.people import departure
from litrec.screening import exports, reviews
from search import history

CITED = ("pmid", "doi", "title", "authors", "journal", "year")


def lists_of(reader: Reader) -> list[dict[str, Any]]:
    """Their own, and in any other what they added or wrote, even if it is no longer shared."""
    user, found = reader.user, []
    theirs = Entry.objects.filter(added_by=user) | Entry.objects.filter(notes__user=user)
    touched = ReadingList.objects.filter(user=user) | ReadingList.objects.filter(entries__in=theirs)
    for each in touched.distinct().order_by("pk"):
        entries = list(
            each.entries.all() if each.user == user else theirs.filter(reading_list=each).distinct()
        )
        now = reader.standing_for([entry.paper_id for entry in entries])
        notes = dict(user.notes.filter(entry__reading_list=each).values_list("entry", "text"))
        rows = [
            {"paper": now.get(e.paper_id), "added": e.added, "note": notes.get(e.pk, "")}
            for e in entries
        ]
        about = lists.as_json(each) if each.user == user else {"owner": str(each.user)}
        found.append(about | {"entries": rows})
    return found


def everything_of(user: User) -> dict[str, Any]:
    """Papers are named by id, and `papers` has the citations of those that they may see."""
    reader = Reader.now(user)
    own = [
        interests.with_papers(reader, each)
        | {"arrived": reader.current([i.paper for i in arrivals.items_of(each.arrivals.all())])}
        for each in user.interests.all()
    ]
    seen, hidden = (
        reader.current(list(user.seen.filter(is_hidden=side).values_list("paper_id", flat=True)))
        for side in (False, True)
    )
    listed = lists_of(reader)
    ids = {*seen, *hidden, *(entry["paper"] for each in listed for entry in each["entries"])}
    ids.update(pk for each in own for kind in ("liked", "disliked", "arrived") for pk in each[kind])
    names = ("username", "first_name", "last_name", "email", "role", "date_joined", "last_login")
    return {
        "account": {name: getattr(user, name) for name in names}
        | {"groups": [each.name for each in user.groups.all()]},
        "tokens": list(user.tokens.values("name", "created")),
        "digest_every_days": int(subscribers.peek(user).every_days),
        "interests": own,
        "reading_lists": listed,
        "reviews": exports.own_work(user),
        "seen": seen,
        "hidden": hidden,
        "searches": list(map(history.as_json, history.of(user))),
        "papers": [
            {"id": paper.id, **{name: getattr(paper.citation, name) for name in CITED}}
            for paper in papers.load(reader.scope, sorted(filter(None, ids)))
        ],
    }


def erase(user: User) -> None:
    """The account stays. So do the papers that they added to colleagues' lists, without a name."""
    with sole_writer("people"):
        for interest in user.interests.all():
            interests.delete(interest)
        for rows in (user.reading_lists, user.notes, user.seen, user.searches):
            rows.all().delete()
        user.entries.update(added_by=None)
        subscribers.forget(user)
        reviews.forget(user)


def delete_account(user: User) -> None:
    """Where a corpus's history refers to it, a row without name or address is left."""
    with sole_writer("people"):
        admins = User.objects.filter(is_superuser=True, is_active=True).exclude(pk=user.pk)
        if not (heir := admins.order_by("pk").first()):
            raise Refusal("You are the only admin. Make another one first.")
        departure.deactivate(user, heir)
        erase(user)
        Link.objects.filter(email__iexact=user.email).exclude(email="").delete()
        try:
            user.delete()
        except ProtectedError:
            user.groups.clear()
            user.shared_lists.clear()
            Subscriber.objects.filter(user=user).delete()
            blank = User(pk=user.pk, username=f"former-{secrets.token_hex(4)}", is_active=False)
            blank.set_unusable_password()
            blank.save()
