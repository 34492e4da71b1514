"""Which model each stage uses, and which papers it has yet to do."""

from collections.abc import Collection

from django.db.models import QuerySet

from corpus import changes
from corpus.batches import id_batches
from corpus.models import ModelVersion, Paper, Stage


def active(stage: Stage) -> ModelVersion | None:
    return ModelVersion.objects.filter(stage=stage, is_active=True).first()


def active_id(stage: Stage) -> int:
    version = active(stage)
    return version.pk if version else 0


def activate(stage: Stage, name: str, fingerprint: str) -> ModelVersion:
    """Make this the stage's model. Papers done with any other are then to do again."""
    with changes.writing():
        is_new = not (current := active(stage)) or current.fingerprint != fingerprint
        if is_new:
            # A term table reproduces one encoder's vectors and goes out of use with it.
            outdated = [stage, Stage.POOLED] if stage == Stage.ENCODED else [stage]
            ModelVersion.objects.filter(stage__in=outdated).update(is_active=False)
            changes.log([])
        return ModelVersion.objects.update_or_create(
            stage=stage, fingerprint=fingerprint, defaults={"name": name, "is_active": True}
        )[0]


def annotate_again() -> None:
    for ids in id_batches(Paper.objects.exclude(annotated_with=0)):
        with changes.writing():
            Paper.objects.filter(pk__in=ids).update(annotated_with=0)
            changes.log([])


def outdated_ids(stage: Stage) -> list[int]:
    """Listed, because `column IN (…)` can use an index where `column != …` cannot."""
    inactive = ModelVersion.objects.filter(stage=stage, is_active=False)
    return [0, *inactive.values_list("pk", flat=True)]


def pending(stage: Stage) -> QuerySet[Paper]:
    """For `POOLED`: the papers that have no vector of either tier."""
    papers = pending(Stage.ENCODED) if stage == Stage.POOLED else Paper.objects.all()
    return papers.filter(is_deleted=False, **{f"{stage}_with__in": outdated_ids(stage)})


def newest_pending(stage: Stage, limit: int, without: Collection[int]) -> list[int]:
    ids: list[int] = []
    for version in outdated_ids(stage):
        papers = Paper.objects.filter(is_deleted=False, **{f"{stage}_with": version})
        ids += papers.order_by("-year", "-pk").values_list("pk", flat=True)[: limit + len(without)]
    return [pk for pk in ids if pk not in without][:limit]
