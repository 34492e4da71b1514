from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from corpus.access import visible_to
from corpus.models import Corpus

COUNTS = ("added", "updated", "duplicates", "deleted", "rejected")


class Import(models.Model):
    """One request to bring papers into a corpus, with how far it has come."""

    class State(models.TextChoices):
        RECEIVING = "receiving"
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="imports")
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    created = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
    name = models.TextField()
    node = models.TextField(blank=True, help_text="Where its files are, if it has their paths.")
    state = models.CharField(max_length=10, choices=State, default=State.RECEIVING, db_index=True)

    query = models.TextField(blank=True, help_text="For a fetch from PubMed.")
    limit = models.IntegerField(default=0)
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
    def seen_by(cls, curator: Any) -> models.QuerySet["Import"]:
        return cls.objects.filter(corpus__in=visible_to(curator).corpus_ids)

    @property
    def is_finished(self) -> bool:
        return self.state in (self.State.DONE, self.State.FAILED)

    @property
    def can_resume(self) -> bool:
        is_unsearched = bool(self.query) and self.found_in_pubmed is None
        return self.state == self.State.FAILED and (is_unsearched or self.parts.exists())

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


class Part(models.Model):
    """One file of an import, or one page of PubMed's results. Deleted once it is read."""

    job = models.ForeignKey(Import, models.CASCADE, related_name="parts")
    name = models.TextField()
    size = models.BigIntegerField()
    path = models.TextField(blank=True, help_text="For a file on the server.")
    stamp = models.CharField(max_length=16, blank=True, help_text="Tells if that file changed.")
    pmids = models.JSONField(default=list)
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
