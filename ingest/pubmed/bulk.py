"""PubMed's yearly baseline and its daily update files."""

import hashlib
import io
import re
import tempfile
from typing import IO, Any, cast

import requests
from django.conf import settings

from biotext.files import unreachable
from ingest.pubmed.eutils import PassingError, PubMedError, patiently

FILE_NAME = re.compile(r"pubmed[0-9]{2}n[0-9]{4}\.xml\.gz")


def download(url: str, target: IO[bytes]) -> None:
    try:
        with requests.get(url, stream=True, timeout=(10, 90)) as reply:
            if not reply.ok:
                raise PassingError(f"{url} answered with status {reply.status_code}")
            target.writelines(reply.iter_content(1 << 20))
    except requests.RequestException as error:
        raise PassingError(f"{url} {unreachable(error)}") from error


def found_at(url: str, pattern: re.Pattern[str], what: str) -> list[str]:
    download(url, page := io.BytesIO())
    text = page.getvalue().decode(errors="replace")
    # No update follows the baseline at once, and such a listing still has its README.
    if not (found := pattern.findall(text)) and not (
        what == "updates" and re.search("README|Index of", text)
    ):
        raise PassingError(f"{url} answered with something other than the {what}")
    return sorted(set(found))


def file_urls() -> list[str]:
    """In the order in which they apply."""
    root = settings.PUBMED_FILES_URL.rstrip("/")
    baseline = patiently(lambda: found_at(f"{root}/baseline/", FILE_NAME, "baseline"))
    updates = patiently(lambda: found_at(f"{root}/updatefiles/", FILE_NAME, "updates"))
    year = baseline[-1][:8]
    if any(name[:8] > year for name in updates):
        raise PubMedError("PubMed is replacing its baseline; try again later")
    folders = {"baseline": baseline, "updatefiles": updates}
    return [
        f"{root}/{folder}/{name}"
        for folder, names in folders.items()
        for name in names
        if name[:8] == year
    ]


def verified(url: str) -> io.BufferedReader:
    """The file, in a scratch file that goes when it is closed."""

    def once() -> io.BufferedReader:
        expected = found_at(f"{url}.md5", re.compile(r"\b[0-9a-fA-F]{32}\b"), "checksum")[0]
        file: Any = tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR)  # noqa: SIM115
        try:
            download(url, file)
            file.seek(0)
            digest = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))
            if digest.hexdigest() != expected.lower():
                raise PassingError(f"{url} does not match its MD5 checksum")
        except BaseException:
            file.close()
            raise
        file.seek(0)
        return cast(io.BufferedReader, file)

    return patiently(once)
