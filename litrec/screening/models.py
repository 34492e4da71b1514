from typing import Any

from django.db import models
from django.urls import reverse

from litrec.models import User
from litrec.screening.learning.stopping import Goal


class Stage(models.IntegerChoices):
    ABSTRACT = 1, "Title and abstract"
    FULL_TEXT = 2, "Full text"


class State(models.TextChoices):
    """Where a record stands in a stage. The first four are also what a person can decide."""

    INCLUDE = "include", "Included"
    EXCLUDE = "exclude", "Excluded"
    MAYBE = "maybe", "Maybe"
    MISSING = "missing", "Not retrieved"
    CONFLICT = "conflict", "Conflict"
    HALF = "half", "Awaits a second reviewer"
    OPEN = "open", "Not screened"


class Way(models.TextChoices):
    SERVED = "served", "in the order served"
    CHOSEN = "chosen", "out of order"
    BULK = "bulk", "in bulk"
    IMPORTED = "imported", "imported"


UNDO = "undo"
RESOLVED = (State.INCLUDE, State.EXCLUDE, State.MISSING)
UNRESOLVED = (State.CONFLICT, State.MAYBE)
WAITING = (State.OPEN, State.HALF)
NO_STAGE = 3


def usual_reasons() -> list[str]:
    kinds = (
        "population",
        "intervention",
        "comparator",
        "outcome",
        "study design",
        "publication type",
    )
    return [f"Wrong {kind}" for kind in kinds]


class Review(models.Model):
    title = models.TextField()
    question = models.TextField(blank=True)
    inclusion = models.TextField(blank=True)
    exclusion = models.TextField(blank=True)
    include_words = models.JSONField(default=list)
    exclude_words = models.JSONField(default=list)
    reasons = models.JSONField(default=usual_reasons)
    reviewers_needed = models.IntegerField(default=1)
    blind_from = models.IntegerField(default=NO_STAGE, help_text="The first stage that is blind.")
    unblinded = models.JSONField(
        default=dict,
        help_text="By stage, when it was first opened: the day, and the last decision.",
    )
    recall = models.IntegerField(default=Goal().recall)
    confidence = models.IntegerField(default=Goal().confidence)
    created = models.DateTimeField(auto_now_add=True)

    version = models.IntegerField(default=1, help_text="It grows with all that ranking uses.")
    records_version = models.IntegerField(default=1, help_text="It grows with the set of records.")
    served = models.IntegerField(default=0, help_text="The last position given to a record.")

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("review", args=[self.pk])

    @classmethod
    def to_rank(cls) -> models.QuerySet[Review]:
        is_outdated = models.Q(version__gt=models.F("ranking__version"))
        return cls.objects.filter(models.Q(ranking=None) | is_outdated)

    @property
    def goal(self) -> Goal:
        return Goal(self.recall, self.confidence)

    def is_blind(self, stage: int) -> bool:
        return stage >= self.blind_from

    def in_stage(self, stage: int) -> models.QuerySet[Record]:
        unique = self.records.filter(duplicate_of=None)
        return unique if stage == Stage.ABSTRACT else unique.filter(state_1=State.INCLUDE)

    def touch(self, **fields: Any) -> None:
        Review.objects.filter(pk=self.pk).update(version=models.F("version") + 1, **fields)


class Member(models.Model):
    """Whoever decides. One with no account is a reviewer named in a file, or has left."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="memberships")
    name = models.TextField(blank=True)
    is_lead = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("review", "user", name="member_once")]

    def __str__(self) -> str:
        return str(self.user or self.name or f"Former member {self.pk}")


class Source(models.Model):
    """One search or file, as it was on its day."""

    class Kind(models.TextChoices):
        PUBMED = "pubmed"
        LIBRARY = "library"
        FILE = "file"
        KNOWN = "known"

    class Status(models.TextChoices):
        WAITING = "waiting"
        DONE = "done"
        FAILED = "failed"

    review = models.ForeignKey(Review, models.CASCADE, related_name="sources")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.TextField(help_text="The database, as the flow diagram names it.")
    query = models.TextField(blank=True)
    scope = models.TextField(blank=True, help_text="The file's name, or what was searched.")
    added = models.DateField(auto_now_add=True)
    searched = models.DateField(null=True, help_text="For a file, only if it was given.")
    served_before = models.IntegerField(default=0, help_text="Positions given before it came.")
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    content = models.BinaryField(default=b"", help_text="The file or the ids, until it is read.")
    takes_labels = models.BooleanField(default=True)
    closed_corpora = models.JSONField(default=list, help_text="Those that its team must see.")
    found = models.IntegerField(default=0)
    labels = models.IntegerField(default=0)
    problems = models.JSONField(default=list)
    next_due = models.DateTimeField(null=True, db_index=True, help_text="Set while it is living.")
    checked = models.DateField(null=True)
    update_of = models.ForeignKey("self", models.CASCADE, null=True, related_name="updates")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Record(models.Model):
    """What one source listed. Its states follow from the log of decisions."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="records", db_index=False)
    source = models.ForeignKey(Source, models.CASCADE, related_name="records")
    duplicate_of = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="copies")
    resembles = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="+")
    lot = models.IntegerField(help_text="Its place in a random order.")
    is_late = models.BooleanField(default=False, help_text="It is screened outside the order.")
    position = models.IntegerField(null=True, help_text="In the order served.")
    state_1 = models.CharField(max_length=10, choices=State, default=State.OPEN)
    state_2 = models.CharField(max_length=10, choices=State, default=State.OPEN)
    reason_1 = models.TextField(blank=True)
    reason_2 = models.TextField(blank=True)
    way = models.CharField(max_length=10, blank=True, help_text="How its first stage was resolved.")
    may_be_relevant = models.BooleanField(default=False, help_text="Someone has said so.")

    class Meta:
        indexes = [
            models.Index(fields=["review", "state_1", "position"]),
            models.Index(fields=["review", "is_late"]),
        ]

    def __str__(self) -> str:
        return f"record {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("review-record", args=[self.review_id, self.pk])

    def state(self, stage: int) -> State:
        return State(getattr(self, f"state_{stage}"))

    def reason(self, stage: int) -> str:
        return getattr(self, f"reason_{stage}")


class Text(models.Model):
    """A record's bulky part, apart so that counting records is quick."""

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="text")
    given = models.TextField(help_text="A corpus.citation.Citation, as JSON.")
    combined = models.TextField(blank=True, help_text="The same, filled from its duplicates.")
    words = models.TextField(help_text="In lower case, for the list's filter.")

    def __str__(self) -> str:
        return f"text {self.pk}"


class Reading(models.Model):
    """What the models make of a record."""

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="reading")
    annotation = models.TextField(blank=True)
    vector = models.BinaryField(default=b"")
    is_annotated = models.BooleanField(default=False, db_index=True)
    space = models.IntegerField(default=0, db_index=True, help_text="As on a PaperVector.")

    def __str__(self) -> str:
        return f"reading {self.pk}"


class Decision(models.Model):
    """The log. A row is never changed: a later one replaces or undoes it."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="decisions")
    member = models.ForeignKey(Member, models.CASCADE, related_name="decisions")
    key = models.CharField(max_length=64, help_text="One for each click.")
    stage = models.IntegerField(choices=Stage)
    verdict = models.CharField(max_length=10)
    reason = models.TextField(blank=True)
    way = models.CharField(max_length=10, choices=Way)
    is_final = models.BooleanField(default=False, help_text="It resolves a conflict or a maybe.")
    overrides = models.JSONField(default=list, help_text="Ids of earlier decisions.")
    undoes = models.OneToOneField("self", models.DO_NOTHING, null=True, related_name="undone_by")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint("member", "key", "record", name="decided_once")]

    def __str__(self) -> str:
        return f"decision {self.pk}"

    @property
    def label(self) -> str:
        return "Undone" if self.verdict == UNDO else State(self.verdict).label


class Vote(models.Model):
    """A decision that stands, filed under the record that stands for its duplicates."""

    decision = models.OneToOneField(Decision, models.CASCADE, primary_key=True, related_name="+")
    record = models.ForeignKey(Record, models.CASCADE, related_name="votes", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="votes", db_index=False)
    stage = models.IntegerField()
    verdict = models.CharField(max_length=10)
    is_final = models.BooleanField()

    class Meta:
        indexes = [
            models.Index(fields=["record", "member", "stage"]),
            models.Index(fields=["member", "stage", "verdict"]),
        ]

    def __str__(self) -> str:
        return f"vote {self.pk}"


class Offer(models.Model):
    """A record that was served to someone, who has not decided yet."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="offers")
    member = models.ForeignKey(Member, models.CASCADE, related_name="offers")
    stage = models.IntegerField()
    at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"offer {self.pk}"


class Remark(models.Model):
    record = models.ForeignKey(Record, models.CASCADE, related_name="remarks", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="remarks")
    stage = models.IntegerField(default=Stage.ABSTRACT)
    note = models.TextField(blank=True)
    tags = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint("record", "member", "stage", name="one_remark")]

    def __str__(self) -> str:
        return f"remark {self.pk}"


class Ranking(models.Model):
    review = models.OneToOneField(Review, models.CASCADE, primary_key=True, related_name="ranking")
    version = models.IntegerField(help_text="The review's, when this was made.")
    trained_on = models.IntegerField()
    encoder = models.TextField(blank=True)
    order = models.BinaryField(help_text="Ids of the records not yet served, as 64-bit integers.")

    def __str__(self) -> str:
        return f"ranking {self.pk}"
