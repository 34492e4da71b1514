"""Reading the environment for the settings, with an error that names the variable."""

import os
import secrets
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def folder(name: str) -> Path | None:
    return Path(text(name)).expanduser().resolve() if text(name) else None


def count(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < 1:
        raise ImproperlyConfigured(f"{name} must be a whole number above 0, not “{value}”")
    return int(value)


def site_address(name: str) -> SplitResult | None:
    if not text(name):
        return None
    address = urlsplit(text(name).rstrip("/"))
    if address.scheme not in ("http", "https") or not address.hostname or address.path:
        raise ImproperlyConfigured(f"{name} must look like https://litrec.example.org")
    return address


def make_private(data_dir: Path) -> None:
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        (data_dir / "uploads").mkdir(mode=0o700, exist_ok=True)
        # SQLite gives its side files the mode of this one.
        if not (database := data_dir / "library.sqlite3").exists():
            database.touch(0o600)
    except OSError as error:
        raise ImproperlyConfigured(
            f"the data folder {data_dir} cannot be used ({error.strerror}): set LITREC_DATA_DIR"
        ) from error


def secret_key(path: Path) -> str:
    if not path.exists():
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                draft = path.with_suffix(".draft")
                draft.touch(0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.rename(path)
    return path.read_text().strip()
