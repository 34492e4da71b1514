"""Readying a stage's model.

A process applies its settings once, and from then on follows the library. Otherwise two workers
with different settings would redo each other's papers for ever.
"""

from django.conf import settings

from biotext.errors import Unavailable
from corpus import changes, engines, health, stages, vocabulary
from corpus.models import ModelVersion, Stage

adopted: set[Stage] = set()


def adopt(stage: Stage, name: str = "", refresh: bool = False) -> ModelVersion:
    """Load the named model or that of the settings, fetching it if need be, for the library."""
    name = name or engines.chosen_name(stage)
    try:
        if stage == Stage.ENCODED:
            version = stages.activate(stage, name, engines.encoder(name).version)
        else:
            version = adopt_annotator(name, refresh)
    except Unavailable as missing:
        # A preset or an update that fails leaves the working model in place.
        if name == engines.chosen_name(stage) and not (refresh and stages.active(stage)):
            health.record_problem(stage, str(missing))
        raise
    adopted.add(stage)
    health.record_success(stage)
    return version


def adopt_annotator(name: str, refresh: bool) -> ModelVersion:
    kept = None if settings.DOWNLOADS or refresh else vocabulary.of_library()
    lexicon = kept or vocabulary.from_source(refresh)
    fingerprint = engines.annotator(name, lexicon).version
    with changes.writing():
        version = stages.activate(Stage.ANNOTATED, name, fingerprint)
        vocabulary.share(lexicon, version)
    return version


def ready(stage: Stage) -> ModelVersion:
    """The library's model, loaded in this process."""
    version = stages.active(stage)
    if not version or stage not in adopted:
        return adopt(stage)
    try:
        (engines.encoder_of if stage == Stage.ENCODED else engines.annotator_of)(version)
    except Unavailable as missing:
        health.record_problem(stage, str(missing))
        raise
    if stage in health.failing():
        health.record_success(stage)
    return version


def name_in_use(stage: Stage) -> str:
    version = stages.active(stage) if stage in adopted else None
    return engines.local_name(version) if version else engines.chosen_name(stage)
