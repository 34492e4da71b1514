"""The models that this process has loaded, kept so that none is loaded twice."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from biotext import encoders
from biotext.files import open_built
from biotext.lexicon import Lexicon, newest_lexicon, prepare_lexicon
from biotext.spacy_models import TOKENIZER_ONLY, import_spacy_without_torch
from corpus import stages
from corpus.models import Stage

if TYPE_CHECKING:
    from biotext.annotator import Annotator

loading_encoder = threading.Lock()


def chosen_name(stage: Stage) -> str:
    """The setting if there is one; else the library keeps the model it has."""
    if stage == Stage.ENCODED:
        setting, default = encoders.canonical_name(settings.ENCODER), encoders.MINILM
    else:
        setting, default = settings.SPACY_MODEL, TOKENIZER_ONLY
        if setting and Path(setting).is_dir():
            setting = str(Path(setting).resolve())
    current = stages.active(stage)
    return setting or (current.name if current else default)


def encoder(name: str) -> encoders.Encoder:
    with loading_encoder:
        return cached_encoder(name, settings.MODELS_DIR, settings.DOWNLOADS)


def annotator(name: str, refresh: bool = False) -> "Annotator":
    cache, downloads = settings.MODELS_DIR, settings.DOWNLOADS
    lexicon = open_built(
        lambda: prepare_lexicon(cache, downloads, settings.MESH_URL, refresh), open_lexicon
    )
    return cached_annotator(lexicon, name, cache, downloads)


def lexicon_at_hand() -> Lexicon | None:
    """Without fetching or compiling anything, which is the annotated stage's business."""
    folder = newest_lexicon(settings.MODELS_DIR)
    try:
        return open_lexicon(folder) if folder else None
    except (OSError, RuntimeError, ValueError, EOFError):
        return None


open_lexicon = lru_cache(maxsize=1)(Lexicon)
cached_encoder = lru_cache(maxsize=1)(encoders.load_encoder)


@lru_cache(maxsize=1)
def cached_annotator(
    lexicon: Lexicon, name: str, cache: Path, downloads: Path | None
) -> "Annotator":
    if name == TOKENIZER_ONLY:
        import_spacy_without_torch()
    from biotext.annotator import Annotator

    return Annotator(lexicon, name, cache, downloads)
