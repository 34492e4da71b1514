from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from corpus.access import visible_to
from corpus.models import Corpus

COUNTS = ("added", "updated", "duplicates", "deleted", "rejected")


class Follow(models.Model):
    """Keeping a corpus current from PubMed. Without a query, it only rechecks the papers there."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="follows")
    query = models.TextField(blank=True)
    limit = models.IntegerField(default=0, help_text="For its first fetch; 0 for all.")
    is_bulk = models.BooleanField(default=False, help_text="It loads PubMed's daily update files.")
    every_days = models.IntegerField(default=1)
    covered_until = models.DateField(null=True)
    next_due = models.DateTimeField(default=timezone.now)
    problem = models.TextField(blank=True)
    is_reported = models.BooleanField(default=False, help_text="The problem has been mailed.")
    is_for_interests = models.BooleanField(
        default=False, help_text="No curator asked for it, so it ends with its last interest."
    )

    def __str__(self) -> str:
        if self.is_bulk:
            return "PubMed’s daily update files"
        return f"PubMed: {self.query}" if self.query else "Revisions and retractions in PubMed"

    def as_json(self) -> dict[str, Any]:
        names = ("id", "query", "is_bulk", "every_days", "covered_until", "next_due", "problem")
        return {name: getattr(self, name) for name in names}


class BulkFile(models.Model):
    """One of PubMed's baseline or update files that a corpus has loaded."""

    job = models.ForeignKey("Import", models.CASCADE, related_name="bulk_files")
    name = models.TextField()

    def __str__(self) -> str:
        return self.name


class Import(models.Model):
    """One request to bring papers into a corpus, with how far it has come."""

    class State(models.TextChoices):
        RECEIVING = "receiving"
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"
        UNDOING = "undoing"
        UNDONE = "undone"

    class Kind(models.TextChoices):
        FILES = "files"
        QUERY = "query"
        LIST = "list"
        CHECK = "check"
        BULK = "bulk"

    UNDER_WAY = (State.WAITING, State.RUNNING, State.UNDOING)

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="imports")
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    created = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
    name = models.TextField()
    node = models.TextField(blank=True, help_text="Where its files are, if it has their paths.")
    state = models.CharField(max_length=10, choices=State, default=State.RECEIVING, db_index=True)

    kind = models.CharField(max_length=8, choices=Kind, default=Kind.FILES)
    follow = models.ForeignKey(Follow, models.SET_NULL, null=True, related_name="imports")
    is_routine = models.BooleanField(default=False, help_text="A follow's later run.")
    is_planned = models.BooleanField(default=True, help_text="Its parts are listed.")
    query = models.TextField(blank=True, help_text="For a fetch from PubMed.")
    limit = models.IntegerField(default=0, help_text="The newest so many; 0 for all.")
    found_in_pubmed = models.IntegerField(null=True)

    added = models.IntegerField(default=0)
    updated = models.IntegerField(default=0)
    duplicates = models.IntegerField(default=0)
    deleted = models.IntegerField(default=0)
    rejected = models.IntegerField(default=0)
    problems = models.JSONField(default=list, help_text="{where, why} for records and for files.")
    failures = models.JSONField(default=list, help_text="The same, where reading had to stop.")

    size = models.BigIntegerField(default=0, help_text="In bytes, or for PubMed in papers.")
    size_done = models.BigIntegerField(default=0)
    seconds = models.FloatField(default=0)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.pk])

    @classmethod
    def seen_by(cls, curator: Any) -> models.QuerySet[Import]:
        return cls.objects.filter(corpus__in=visible_to(curator, archived=True).corpus_ids)

    @classmethod
    def worth_listing(cls, curator: Any) -> models.QuerySet[Import]:
        """Newest first, less the routine checks that found nothing."""
        idle = {"is_routine": True, "state": cls.State.DONE, "added": 0, "updated": 0, "deleted": 0}
        return (
            cls.seen_by(curator)
            .exclude(**idle, problems=[])
            .select_related("corpus")
            .order_by("-pk")
        )

    @property
    def is_finished(self) -> bool:
        return self.state not in (self.State.RECEIVING, *self.UNDER_WAY)

    @property
    def can_resume(self) -> bool:
        is_stopped = self.state in (self.State.FAILED, self.State.CANCELLED)
        return is_stopped and (not self.is_planned or self.parts.exists())

    @property
    def can_cancel(self) -> bool:
        return self.state in (self.State.WAITING, self.State.RUNNING)

    @property
    def can_undo(self) -> bool:
        return self.is_finished and self.state != self.State.UNDONE

    @property
    def read(self) -> int:
        return self.added + self.updated + self.duplicates + self.rejected

    @property
    def seconds_left(self) -> int | None:
        if self.is_finished or not self.size_done:
            return None
        return round(self.seconds * (self.size - self.size_done) / self.size_done)

    def report(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in COUNTS}
        return {"read": self.read, **counts, "problems": self.failures + self.problems}

    def as_json(self) -> dict[str, Any]:
        about = {"id": self.pk, "name": self.name, "corpus": self.corpus.name, "state": self.state}
        return about | self.report()


class Part(models.Model):
    """One file of an import, or one page of PubMed's results. Deleted once it is read."""

    job = models.ForeignKey(Import, models.CASCADE, related_name="parts")
    name = models.TextField()
    size = models.BigIntegerField()
    path = models.TextField(blank=True, help_text="For a file on the server.")
    stamp = models.CharField(max_length=16, blank=True, help_text="Tells if that file changed.")
    url = models.TextField(blank=True, help_text="For one of PubMed's bulk files.")
    pmids = models.JSONField(default=list)
    dois = models.JSONField(default=list)
    is_check = models.BooleanField(default=False, help_text="Fetch only those that have changed.")
    entries_done = models.IntegerField(default=0)

    def __str__(self) -> str:
        return self.name


class Chunk(models.Model):
    """Uploads wait in the database, so that web nodes and workers need share no disk."""

    part = models.ForeignKey(Part, models.CASCADE, related_name="chunks")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"chunk {self.pk}"


class Claim(models.Model):
    """The papers that a worker is busy with. See `ingest.claims`."""

    slot = models.IntegerField(primary_key=True)
    papers = models.JSONField()

    is_transient = True

    def __str__(self) -> str:
        return f"claim {self.slot}"
