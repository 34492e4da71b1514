"""The library's compiled vocabularies, kept in the database so that every node has the same."""

from pathlib import Path

from django.conf import settings

from biotext.files import build_once, open_built, pack, unpack
from biotext.lexicon import FORMAT, Lexicon, open_lexicon, prepare_lexicon
from biotext.vocabularies import Addresses
from corpus.models import ModelFile, ModelVersion, Stage

KIND = f"lexicon-{FORMAT}"


def from_source(refresh: bool = False) -> Lexicon:
    cache, downloads = settings.MODELS_DIR, settings.DOWNLOADS
    addresses = Addresses(settings.MESH_URL, settings.HGNC_URL, settings.HPO_URL, settings.RXNO_URL)
    return open_built(lambda: prepare_lexicon(cache, downloads, addresses, refresh), open_lexicon)


def share(lexicon: Lexicon, version: ModelVersion) -> None:
    if not ModelFile.objects.filter(version=version, kind=KIND).exists():
        ModelFile.objects.filter(version__stage=Stage.ANNOTATED).delete()
        ModelFile.objects.create(version=version, kind=KIND, content=pack(lexicon.folder))


def of_library() -> Lexicon | None:
    """Without fetching or compiling anything, which is the annotated stage's business."""
    files = ModelFile.objects.filter(kind=KIND)
    if not (fingerprint := files.values_list("version__fingerprint", flat=True).first()):
        return None

    def copy(folder: Path) -> None:
        unpack(bytes(files.get(version__fingerprint=fingerprint).content), folder)

    folder = settings.MODELS_DIR / f"vocabulary-{FORMAT}-{fingerprint}"
    return open_built(lambda: build_once(folder, copy), open_lexicon)


def sources() -> dict[str, str]:
    """The library's vocabularies, each with its version if it states one."""
    lexicon = of_library()
    return lexicon.sources if lexicon else {}
