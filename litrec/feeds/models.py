from django.contrib.auth.models import Group
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from pyroaring import BitMap

from corpus.models import Paper
from ingest.models import Follow
from litrec.models import User


def packed(papers: BitMap) -> bytes:
    papers = BitMap(papers)
    papers.run_optimize()
    return papers.serialize()


def unpacked(content: bytes | memoryview) -> BitMap:
    return BitMap.deserialize(bytes(content)) if content else BitMap()


def paper_set(meaning: str) -> models.BinaryField:
    """A portable Roaring bitmap of ids. Unlike a date or a last id, a set can skip nothing."""
    return models.BinaryField(default=b"", help_text=meaning)


class Interest(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="interests")
    name = models.TextField()
    created = models.DateTimeField(auto_now_add=True)

    sentence = models.TextField(blank=True, help_text="A theme a line.")
    concepts = models.JSONField(default=list, help_text="Names or ids.")
    authors = models.JSONField(default=list)
    search = models.TextField(blank=True)
    search_options = models.JSONField(default=dict, help_text="drop, words and line.")
    is_alert = models.BooleanField(default=False, help_text="Every result of the search, only.")

    corpus_ids = models.JSONField(default=list, help_text="Empty: all that its owner may see.")
    year_from = models.IntegerField(null=True)
    year_to = models.IntegerField(null=True)
    choices = models.JSONField(default=list, help_text="Each a facet and its value.")

    in_digest = models.BooleanField(default=True)
    atom_secret = models.CharField(max_length=64, blank=True, db_index=True)
    follow = models.ForeignKey(Follow, models.SET_NULL, null=True, related_name="interests")

    visited = models.DateTimeField(default=timezone.now)
    known = paper_set("What the library held before the latest visit began.")
    known_now = paper_set("What it held at the end of that visit.")
    judged = paper_set("What has been weighed for delivery.")
    reported = paper_set("What must not arrive again.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("interest", args=[self.pk])

    @property
    def is_blank(self) -> bool:
        is_described = self.sentence or self.concepts or self.authors or self.search
        return not (is_described or self.ratings.exists() or self.own_papers.exists())


class Rating(models.Model):
    interest = models.ForeignKey(Interest, models.CASCADE, related_name="ratings", db_index=False)
    paper = models.ForeignKey(Paper, models.PROTECT, related_name="+")
    is_liked = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint("interest", "paper", name="rated_once")]

    def __str__(self) -> str:
        return f"rating {self.pk}"


class OwnPaper(models.Model):
    """A liked paper that the library lacks. It is part of its interest, and of nothing else."""

    interest = models.ForeignKey(Interest, models.CASCADE, related_name="own_papers")
    content = models.TextField(help_text="A corpus.citation.Citation, as JSON.")
    # As on a Paper, to know it when the library gets it.
    pmid = models.BigIntegerField(null=True)
    title_key = models.BigIntegerField(null=True)
    space = models.IntegerField(default=0, db_index=True, help_text="As on a PaperVector.")
    vector = models.BinaryField(default=b"")

    def __str__(self) -> str:
        return f"own paper {self.pk}"


class Seen(models.Model):
    """A paper that was opened, hidden or passed over."""

    user = models.ForeignKey(User, models.CASCADE, related_name="seen", db_index=False)
    paper = models.ForeignKey(Paper, models.PROTECT, related_name="+")
    is_hidden = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint("user", "paper", name="seen_once")]

    def __str__(self) -> str:
        return f"seen {self.pk}"


class Arrival(models.Model):
    """The new papers that one look found for an interest. Digests and Atom feeds report these."""

    interest = models.ForeignKey(Interest, models.CASCADE, related_name="arrivals")
    at = models.DateTimeField(auto_now_add=True)
    papers = models.JSONField(help_text="Ids, the best first.")
    reasons = models.JSONField(default=dict, help_text="By id.")
    is_mailed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"arrival {self.pk}"


class Subscriber(models.Model):
    """One person's digest and notices."""

    class Every(models.IntegerChoices):
        DAY = 1, "Every day"
        WEEK = 7, "Every Monday"
        NEVER = 0, "Never"

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="subscriber")
    every_days = models.IntegerField(choices=Every, default=Every.WEEK)
    next_due = models.DateTimeField(db_index=True)
    site_url = models.TextField(blank=True, help_text="Where they last reached the site.")
    secret = models.CharField(max_length=64, unique=True, help_text="It can only unsubscribe.")
    outbox = models.JSONField(null=True, help_text="A digest that no mail server has taken yet.")
    last_sent = models.DateTimeField(null=True)
    problem = models.TextField(blank=True)
    mailed = paper_set("What any digest has listed.")
    retractions_mailed = paper_set("Retracted papers that a digest has reported.")
    retractions_read = paper_set("Retracted papers whose notice was dismissed.")

    def __str__(self) -> str:
        return f"subscriber {self.pk}"


class ReadingList(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="reading_lists")
    name = models.TextField()
    used = models.DateTimeField(default=timezone.now, help_text="When its owner last saved to it.")
    colleagues = models.ManyToManyField(User, related_name="shared_lists")
    groups = models.ManyToManyField(Group, related_name="+")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("list", args=[self.pk])

    @classmethod
    def seen_by(cls, user: models.Model) -> models.QuerySet[ReadingList]:
        shared = cls.objects.filter(Q(colleagues=user) | Q(groups__user=user))
        return cls.objects.filter(Q(user=user) | Q(pk__in=shared))


class Entry(models.Model):
    reading_list = models.ForeignKey(
        ReadingList, models.CASCADE, related_name="entries", db_index=False
    )
    paper = models.ForeignKey(Paper, models.PROTECT, related_name="+")
    added_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="entries")
    added = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint("reading_list", "paper", name="listed_once")]

    def __str__(self) -> str:
        return f"entry {self.pk}"


class Note(models.Model):
    """Each person has their own, so that none can overwrite a colleague's."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="notes", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="notes")
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint("entry", "user", name="one_note_a_person")]

    def __str__(self) -> str:
        return f"note {self.pk}"


class FollowRule(models.Model):
    """Who, besides curators and admins, may follow a topic in PubMed. No row: nobody."""

    everyone = models.BooleanField("Everyone with an account", default=False)
    groups = models.ManyToManyField(Group, blank=True, related_name="+")

    def __str__(self) -> str:
        return "who may follow"
