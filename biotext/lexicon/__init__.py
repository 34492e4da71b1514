"""The vocabularies, compiled into files that open at once."""

import tempfile
from functools import lru_cache
from pathlib import Path

from biotext import vocabularies
from biotext.files import build_once, stamp
from biotext.lexicon.layout import FORMAT
from biotext.lexicon.reader import Lexicon, Match
from biotext.vocabularies.entry import Concept, Entry

__all__ = ["FORMAT", "Concept", "Entry", "Lexicon", "Match", "open_lexicon", "prepare_lexicon"]

open_lexicon = lru_cache(maxsize=2)(Lexicon)


def newest_lexicon(cache: Path) -> Path | None:
    found = cache.glob(f"lexicon-{FORMAT}-*/version")
    versions = [path for path in found if not path.parent.suffix]
    return max(versions, key=lambda path: path.stat().st_mtime).parent if versions else None


def compile_lexicon(files: vocabularies.Files, cache: Path) -> Path:
    def write(partial: Path) -> None:
        from biotext.lexicon.compiler import write_lexicon

        write_lexicon(files, partial)

    return build_once(cache / f"lexicon-{FORMAT}-{stamp(*files.paths)}", write)


def prepare_lexicon(
    cache: Path, downloads: Path | None, addresses: vocabularies.Addresses, refresh: bool = False
) -> Path:
    """From the downloads folder if there is one; else as last compiled; else from the makers."""
    if downloads:
        folder = compile_lexicon(vocabularies.find(downloads), cache)
    elif not refresh and (newest := newest_lexicon(cache)):
        folder = newest
    else:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            folder = compile_lexicon(vocabularies.fetch(Path(scratch), addresses), cache)
    if folder != newest_lexicon(cache):
        (folder / "version").touch()
    return folder
