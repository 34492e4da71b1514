"""Making, changing and deleting interests."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.utils.text import Truncator
from pyroaring import BitMap

from corpus import citation, papers
from corpus.errors import NotFound, Refusal
from corpus.locks import sole_writer
from litrec.feeds import arrivals, following, own_papers, searches, sentences, subscribers
from litrec.feeds.feed import Feed
from litrec.feeds.models import Interest, OwnPaper, Rating, packed, unpacked
from litrec.feeds.own_papers import Likes
from litrec.feeds.reader import Reader
from search import query
from search.filters import Filters
from search.results import Results

MOST_INTERESTS = 200
MOST_NAMES = 10
LONGEST_NAME = 100


@dataclass
class Wishes:
    """An interest as a person describes it."""

    filters: Filters
    names_corpora: bool = False
    name: str = ""
    sentence: str = ""
    concepts: Sequence[str] = ()
    authors: Sequence[str] = ()
    search: str = ""
    search_options: dict[str, Any] = field(default_factory=dict)
    is_alert: bool = False
    in_digest: bool = True
    # Whether to go on filtering by corpora that have since been closed or deleted.
    keeps_closed: bool = False


def owned(user: Any, interest_id: int) -> Interest:
    if user.is_authenticated and (found := user.interests.filter(pk=interest_id).first()):
        return found
    raise NotFound("There is no such interest.")


def one_line(text: str) -> str:
    return " ".join(query.cleaned(text).replace("\0", " ").split())


def checked_name(text: str) -> str:
    if len(name := one_line(text)) > LONGEST_NAME:
        raise Refusal(f"“{name[:40]}…” is longer than the limit of {LONGEST_NAME} characters.")
    return name


def names_in(typed: Sequence[str], what: str) -> list[str]:
    names = list(dict.fromkeys(filter(None, map(checked_name, typed))))
    if len(names) > MOST_NAMES:
        raise Refusal(f"An interest can have up to {MOST_NAMES} {what}.")
    return names


def concept_called(reader: Reader, name: str) -> searches.Found:
    return searches.run(reader.index, searches.for_concept(name, Filters(reader.scope)), False)


def concepts_in(reader: Reader, line: str) -> list[str]:
    """A comma parts two names, unless it is in one, as in "Diabetes Mellitus, Type 2"."""
    is_one = "," not in line or (len(line) <= LONGEST_NAME and concept_called(reader, line).topic)
    return [line] if is_one else line.split(",")


def authors_in(line: str) -> list[str]:
    """There are two in "Curie M, Bohr N", and one in "Curie, Marie"."""
    parts = [each for each in line.split(",") if each.strip()]
    return parts if all(each.split()[1:] for each in parts) else [line]


def checked_search(reader: Reader, wishes: Wishes) -> tuple[str, list[str]]:
    """With `#1` written out, since the history changes."""
    if not (text := query.cleaned(wishes.search)):
        return "", []
    asked = searches.for_search(text, wishes.search_options, wishes.filters)
    results = Results(reader.index, replace(asked, by=reader.user))
    if (strategy := results.understood.strategy) and strategy.uses_history:
        text, wishes.search_options = strategy.last.in_full, {}
        if not text:
            raise Refusal("With its earlier searches written out, this search is too long.")
    return text, results.warnings


def described(reader: Reader, wishes: Wishes) -> tuple[dict[str, Any], list[str], list[str]]:
    """An interest's fields, what might name it, and what its owner should be told."""
    filters, everything = wishes.filters, Filters(reader.scope)
    concepts = names_in(
        [part for each in wishes.concepts for part in concepts_in(reader, each)], "concepts"
    )
    authors = names_in([part for each in wishes.authors for part in authors_in(each)], "authors")
    search, remarks = checked_search(reader, wishes)
    lines, topics = sentences.lines_of(wishes.sentence), sentences.topics_in(wishes.sentence)
    names = [each.text for each in topics]
    for name in concepts:
        if not (found := concept_called(reader, name)).topic:
            why = " ".join(each.partition(": ")[2] for each in found.warnings)
            raise Refusal(why.replace(", so it finds nothing", "") or f"“{name}” is no concept.")
        names.append(found.topic)
    for name in authors:
        if not searches.run(reader.index, searches.for_author(name, everything), True).papers:
            remarks.append(f"No paper here is by “{name}” yet. Write a name as in “Curie M”.")
    fields = {
        "sentence": "\n".join(lines),
        "concepts": concepts,
        "authors": authors,
        "search": search,
        "search_options": wishes.search_options if search else {},
        "is_alert": wishes.is_alert,
        "corpus_ids": filters.scope.corpus_ids if wishes.names_corpora else [],
        "year_from": filters.year_from,
        "year_to": filters.year_to,
        "choices": [list(each) for each in filters.chosen],
        "in_digest": wishes.in_digest,
    }
    return fields, [", ".join([*names, *authors]), one_line(search)], remarks


def closed_corpora(reader: Reader, interest: Interest) -> list[int]:
    return [pk for pk in interest.corpus_ids if pk not in reader.scope.corpus_ids]


def save(
    reader: Reader, wishes: Wishes, likes: Likes, interest: Interest | None = None
) -> tuple[Interest, list[str]]:
    """A new one, or this one changed. The likes are added to those that it has."""
    fields, names, remarks = described(reader, wishes)
    if interest and wishes.keeps_closed:
        fields["corpus_ids"] = [*fields["corpus_ids"], *closed_corpora(reader, interest)]
    if interest and interest.is_alert:
        arrivals.collect(reader, interest)  # What it has found so far is still owed.
    if wishes.is_alert:
        if not fields["search"]:
            raise Refusal("An alert needs a search.")
        if (
            any(fields[each] for each in ("sentence", "concepts", "authors"))
            or likes.in_library
            or likes.own
        ):
            raise Refusal(
                "An alert goes by its search alone. Untick the alert, or leave the rest empty."
            )
    first = papers.load(reader.scope, likes.in_library[:1])
    titles = [each.title for each in (*(paper.citation for paper in first), *likes.own[:1])]
    names += [*(f"Like: {each}" for each in titles if each), "My interest"]
    fields["name"] = checked_name(wishes.name) or Truncator(next(filter(None, names))).chars(60)
    start = packed(reader.visible)
    interest = interest or Interest(user=reader.user, known=start, known_now=start, judged=start)
    has_changed = any(
        getattr(interest, name) != fields[name] for name in fields.keys() - {"name", "in_digest"}
    )
    for name, value in fields.items():
        setattr(interest, name, value)
    # What an alert found before it was set is no news.
    is_set_anew = interest.is_alert and has_changed
    earlier = (
        Feed(reader, interest).results.papers & unpacked(interest.judged)
        if is_set_anew
        else BitMap()
    )
    with sole_writer("interests"):
        if not interest.pk and reader.user.interests.count() >= MOST_INTERESTS:
            raise Refusal(f"You have the most interests that one can have, {MOST_INTERESTS}.")
        if interest.pk:
            earlier |= unpacked(owned(reader.user, interest.pk).reported)
        interest.reported = packed(earlier)
        interest.save(update_fields=[*fields, "reported"] if interest.pk else None)
        add_likes(interest, likes)
        if interest.is_blank:
            asked = "Give a sentence, a paper, a concept, an author or a search."
            raise Refusal("; ".join(likes.problems[:5]) + "." if likes.problems else asked)
    subscribers.of(reader.user)
    own_papers.encode_some(reader.index, interest=interest)
    return interest, remarks + told_of(likes)


def add_likes(interest: Interest, likes: Likes) -> None:
    Rating.objects.bulk_create(
        [
            Rating(interest=interest, paper_id=pk, is_liked=True)
            for pk in dict.fromkeys(likes.in_library)
        ],
        batch_size=500,
        update_conflicts=True,
        update_fields=["is_liked"],
        unique_fields=["interest", "paper"],
    )
    had = set(interest.own_papers.values_list("pmid", "title_key"))
    rows = {(f["pmid"], f["title_key"]): f for f in map(own_papers.fields_of, likes.own)}
    new = [OwnPaper(interest=interest, **fields) for key, fields in rows.items() if key not in had]
    OwnPaper.objects.bulk_create(new, 200)
    if (
        interest.ratings.filter(is_liked=True).count() + len(had) + len(new)
        > own_papers.MOST_PAPERS
    ):
        raise Refusal(own_papers.TOO_MANY)


def told_of(likes: Likes) -> list[str]:
    remarks = []
    if own := len(likes.own):
        share = f"{own:,} of {own + len(likes.in_library):,} given"
        remarks.append(f"Papers that the library lacks ({share}) count for this interest only.")
    if left_out := likes.problems:
        more = f"; and {len(left_out) - 5:,} more" * (len(left_out) > 5)
        remarks.append(f"Left out: {'; '.join(left_out[:5])}{more}.")
    return remarks


def delete(interest: Interest) -> None:
    following.stop(interest)
    interest.delete()


def set_atom(interest: Interest, is_on: bool) -> None:
    """Either way, any earlier address stops working."""
    interest.atom_secret = secrets.token_urlsafe(24) if is_on else ""
    interest.save(update_fields=["atom_secret"])


def as_json(reader: Reader, interest: Interest) -> dict[str, Any]:
    names = "id name sentence concepts authors search is_alert in_digest year_from year_to".split()
    return {
        **{name: getattr(interest, name) for name in names},
        "search_options": interest.search_options,
        "corpus": [each.name for each in reader.scope.corpora if each.pk in interest.corpus_ids],
        "keeps_closed": bool(closed_corpora(reader, interest)),
        "followed": interest.follow.query if interest.follow else None,
        "filter": [":".join(each) for each in interest.choices],
    }


def with_papers(reader: Reader, interest: Interest) -> dict[str, Any]:
    liked, disliked = reader.rated(interest)
    own = map(citation.decode, interest.own_papers.values_list("content", flat=True))
    return as_json(reader, interest) | {
        "liked": liked,
        "disliked": disliked,
        "own_papers": list(own),
    }
