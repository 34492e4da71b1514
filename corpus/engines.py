"""The models that this process has loaded, kept so that none is loaded twice."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from biotext import encoders
from biotext.errors import Unavailable
from biotext.lexicon import Lexicon
from biotext.spacy_models import TOKENIZER_ONLY, import_spacy_without_torch
from corpus import stages, vocabulary
from corpus.models import ModelVersion, Stage

if TYPE_CHECKING:
    from biotext.annotator import Annotator

loading_encoder = threading.Lock()


def spacy_name(typed: str) -> str:
    return str(Path(typed).resolve()) if typed and Path(typed).is_dir() else typed


def chosen_name(stage: Stage) -> str:
    """The setting if there is one; else the library keeps the model it has."""
    if stage == Stage.ENCODED:
        setting, default = encoders.canonical_name(settings.ENCODER), encoders.MINILM
    else:
        setting, default = spacy_name(settings.SPACY_MODEL), TOKENIZER_ONLY
    current = stages.active(stage)
    return setting or (current.name if current else default)


def local_name(version: ModelVersion) -> str:
    """A model's files may lie elsewhere on this machine than on the one that chose it."""
    path = Path(version.name)
    is_elsewhere = path.is_absolute() and not path.exists()
    return chosen_name(Stage(version.stage)) if is_elsewhere else version.name


def encoder(name: str) -> encoders.Encoder:
    with loading_encoder:
        return cached_encoder(name, settings.MODELS_DIR, settings.DOWNLOADS)


def annotator(name: str, lexicon: Lexicon) -> Annotator:
    return cached_annotator(lexicon, name, settings.MODELS_DIR, settings.DOWNLOADS)


def encoder_of(version: ModelVersion) -> encoders.Encoder:
    loaded = encoder(local_name(version))
    require_same(loaded.version, version)
    return loaded


def annotator_of(version: ModelVersion) -> Annotator:
    loaded = annotator(local_name(version), vocabulary.of_library() or vocabulary.from_source())
    require_same(loaded.version, version)
    return loaded


def require_same(fingerprint: str, version: ModelVersion) -> None:
    if fingerprint != version.fingerprint:
        raise Unavailable(
            f"this machine's model is not the library's ({version.name}): "
            "give every machine the same release, settings and model files"
        )


cached_encoder = lru_cache(maxsize=1)(encoders.load_encoder)


@lru_cache(maxsize=1)
def cached_annotator(lexicon: Lexicon, name: str, cache: Path, downloads: Path | None) -> Annotator:
    if name == TOKENIZER_ONLY:
        import_spacy_without_torch()
    from biotext.annotator import Annotator

    return Annotator(lexicon, name, cache, downloads)
