"""Getting model and vocabulary files, and keeping what is derived from them."""

import gzip
import hashlib
import io
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO, cast

from filelock import FileLock

from biotext.errors import Unavailable

GZIP_MAGIC = b"\x1f\x8b"


def unpacked(stream: io.BufferedReader) -> IO[bytes]:
    """The stream's content, gzipped or not: names and extensions are not to be trusted."""
    return cast(IO[bytes], gzip.open(stream)) if stream.peek(2)[:2] == GZIP_MAGIC else stream


@contextmanager
def text_of(path: Path) -> Iterator[TextIO]:
    """A vocabulary's file. An error while it is read is taken for damage to it."""
    try:
        with path.open("rb") as file:
            yield io.TextIOWrapper(unpacked(file), "utf-8-sig", newline="")
    except (ValueError, KeyError, EOFError, OSError, zlib.error) as error:
        raise Unavailable(f"{path.name} is damaged or is not the expected file: {error}") from error


def in_numeric_order(name: str) -> list[int | str]:
    """PubMed's update files must be applied in the order of their numbers."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name))]


def fingerprint(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def stamp(*paths: Path) -> str:
    """Changes when one of the files does, without reading them."""
    return fingerprint([(path.name, path.stat().st_size, path.stat().st_mtime) for path in paths])


def content_digest(paths: list[Path], cache: Path) -> str:
    """The same for copies of these files on any machine. They are read once for each change."""

    def read(folder: Path) -> None:
        digests = []
        for path in paths:
            with path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
        (folder / "digest").write_text(fingerprint(digests))

    kept = build_once(cache / f"digest-{fingerprint(paths, stamp(*paths))}", read)
    return (kept / "digest").read_text()


def pack(folder: Path) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in folder.iterdir():
            archive.write(path, path.name)
    return packed.getvalue()


def unpack(packed: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        archive.extractall(folder)


def build_once(folder: Path, build: Callable[[Path], object]) -> Path:
    """Have `build` fill `folder` unless it exists. A folder that exists is complete."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                partial = Path(f"{folder}.partial")
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                try:
                    build(partial)
                    partial.rename(folder)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
    return folder


def open_built[Opened](
    prepare: Callable[[], Path], open_folder: Callable[[Path], Opened]
) -> Opened:
    """Open what `prepare` has built, and have it built again if it is damaged."""
    folder = prepare()
    try:
        return open_folder(folder)
    except Exception:  # Each library has errors of its own for a bad file.
        shutil.rmtree(folder, ignore_errors=True)
        return open_folder(prepare())


def download(url: str, target: Path) -> Path:
    import requests  # Slow to import, and most commands download nothing.

    try:
        with requests.get(url, stream=True, timeout=(10, 60)) as reply:
            reply.raise_for_status()
            # NLM answers a wrong path with status 200 and a web page.
            if "html" in reply.headers.get("Content-Type", ""):
                raise Unavailable(f"{url} answered with a web page instead of the file")
            with target.open("wb") as file:
                file.writelines(reply.iter_content(1 << 20))
    except requests.HTTPError as error:
        raise Unavailable(f"{url} answered with status {error.response.status_code}") from error
    except requests.RequestException as error:
        raise Unavailable(f"{url} {unreachable(error)}") from error
    return target


def unreachable(error: Exception) -> str:
    """The error's own text is left out, since it may hold a proxy's password."""
    kind = type(error).__name__
    hints = {
        "SSLError": "its certificate is not trusted; see SSL_CERT_FILE",
        "ProxyError": "the proxy failed; see HTTPS_PROXY",
    }
    return f"could not be reached ({hints.get(kind, kind)})"


def obtain(url: str, cache: Path, downloads: Path | None) -> Path:
    """The file at `url`, fetched once. A site with a downloads folder fetches nothing."""
    name = url.rpartition("/")[2]
    kept = cache / f"download-{name}"
    if downloads is None or kept.exists():
        return build_once(kept, lambda folder: download(url, folder / name)) / name
    if not (downloads / name).is_file():
        raise Unavailable(f"{downloads} has no {name}: get it from {url}")
    return downloads / name
