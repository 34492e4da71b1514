"""Who may see what. `visible_to` decides; everything that shows papers takes its `Scope`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import Group
from django.db.models import Exists, OuterRef, Q, QuerySet

from corpus.errors import NotFound
from corpus.models import Corpus, Membership, Paper

# Whoever runs a command can read the data folder, and so sees every corpus.
COMMAND_LINE = object()


@dataclass(frozen=True)
class Scope:
    corpora: tuple[Corpus, ...]

    @property
    def corpus_ids(self) -> list[int]:
        return [corpus.pk for corpus in self.corpora]

    def restrict(self, papers: QuerySet[Paper]) -> QuerySet[Paper]:
        member = Membership.objects.filter(paper=OuterRef("pk"), corpus__in=self.corpus_ids)
        return papers.filter(Exists(member))

    @property
    def papers(self) -> QuerySet[Paper]:
        return self.restrict(Paper.objects.filter(is_deleted=False))

    def by_id(self, corpus_id: int) -> Corpus:
        for corpus in self.corpora:
            if corpus.pk == corpus_id:
                return corpus
        raise NotFound(f"There is no corpus {corpus_id}.")

    def only(self, names: Iterable[str]) -> Scope:
        """The named corpora of this scope; all of it if none is named."""
        by_name = {corpus.name.casefold(): corpus for corpus in self.corpora}
        chosen = set()
        for name in filter(None, map(str.strip, names)):
            if name.casefold() not in by_name:
                raise NotFound(f"There is no corpus named “{name}”.")
            chosen.add(by_name[name.casefold()])
        return Scope(tuple(c for c in self.corpora if c in chosen)) if chosen else self


def visible_to(viewer: Any, archived: bool = False) -> Scope:
    """`viewer` is a user, signed in or not, or `COMMAND_LINE`."""
    corpora = Corpus.objects.filter(is_being_deleted=False)
    corpora = corpora if archived else corpora.filter(is_archived=False)
    if viewer is COMMAND_LINE or is_admin(viewer):
        return Scope(tuple(corpora))
    allowed = Q(visibility=Corpus.Visibility.PUBLIC)
    if viewer.is_active:
        allowed |= Q(visibility=Corpus.Visibility.SIGNED_IN)
        allowed |= Q(visibility=Corpus.Visibility.GROUP, group__in=viewer.groups.all())
    return Scope(tuple(corpora.filter(allowed)))


def is_admin(user: Any) -> bool:
    return bool(user.is_active and user.is_superuser)


def is_curator(user: Any) -> bool:
    """Whether they may add papers to, and change, the corpora that they see. Admins may too."""
    return is_admin(user) or bool(user.is_active and user.is_curator)


def groups_for(curator: Any) -> QuerySet[Group]:
    """The groups to which they can close a corpus without shutting themselves out."""
    return (Group.objects if is_admin(curator) else curator.groups).order_by("name")
