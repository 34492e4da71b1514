"""Ending a person's access, and handing their shared work over."""

from django.contrib.sessions.models import Session

from corpus.access import is_curator, visible_to
from corpus.errors import Refusal
from corpus.locks import sole_writer
from litrec.models import Link, User, has_admin
from litrec.people import links


def shared_work(person: User) -> list[str]:
    mailed = links.invitations().filter(made_by=person).exclude(mail=Link.Mail.NONE)
    return [
        *(f"The corpus “{corpus}”" for corpus in person.corpora.all()),
        *(f"The invitation to {link}" for link in mailed),
    ]


def possible_heirs(person: User) -> list[User]:
    """Those who may manage all of it already: a hand-over opens nothing up."""
    corpora = set(person.corpora.all())
    others = User.objects.filter(is_staff=True).exclude(pk=person.pk).order_by("username")
    return [
        each
        for each in others
        if is_curator(each) and corpora <= {*visible_to(each, archived=True).corpora}
    ]


def withdraw_shown_links(person: User) -> None:
    """They saw these links' secrets, and could come back through them."""
    person.links_made.filter(mail=Link.Mail.NONE).delete()


def follow_new_access(person: User, admin: User) -> None:
    """The admin takes over the corpora that this person can no longer manage."""
    kept = visible_to(person, archived=True).corpus_ids if is_curator(person) else []
    person.corpora.exclude(pk__in=kept).update(curator=admin)
    if not person.is_superuser:
        withdraw_shown_links(person)


def sign_out_everywhere(person: User) -> None:
    person.tokens.all().delete()
    sessions = Session.objects.iterator()
    own = [s.pk for s in sessions if s.get_decoded().get("_auth_user_id") == str(person.pk)]
    Session.objects.filter(pk__in=own).delete()


def require_an_admin() -> None:
    """Call this inside `sole_writer("people")`: two admins may be removing each other."""
    if not has_admin():
        raise Refusal("The site would be left without an admin.")


def deactivate(person: User, heir: User) -> None:
    """Nothing of theirs is deleted, so the account can be taken up again."""
    with sole_writer("people"):
        User.objects.filter(pk=person.pk).update(is_active=False)
        require_an_admin()
        person.corpora.update(curator=heir)
        withdraw_shown_links(person)
        person.links_made.update(made_by=heir)
        person.resets.all().delete()
        sign_out_everywhere(person)
