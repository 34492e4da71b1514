"""Reading the environment for the settings, with an error that names the variable."""

import ipaddress
import os
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

from django.core.exceptions import ImproperlyConfigured
from environ import Env

EMAIL_SCHEMES = ("smtp", "smtp+tls", "smtp+ssl", "smtps", "consolemail", "filemail")


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def folder(name: str) -> Path | None:
    return Path(text(name)).expanduser().resolve() if text(name) else None


def count(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < 1:
        raise ImproperlyConfigured(f"{name} must be a whole number above 0, not “{value}”")
    return int(value)


def url(name: str, schemes: tuple[str, ...], example: str) -> str:
    """The error does not quote the value, which may hold a password."""
    try:
        address = urlsplit(text(name))
        is_valid = address.scheme in schemes and address.port != 0 and not address.fragment
    except ValueError:
        is_valid = False
    if text(name) and not is_valid:
        raise ImproperlyConfigured(
            f"{name} must look like {example}, with any special character percent-encoded"
        )
    return text(name)


def site_address(name: str) -> SplitResult | None:
    example = "https://litrec.example.org"
    if not url(name, ("http", "https"), example):
        return None
    address = urlsplit(text(name).rstrip("/"))
    if not address.hostname or address.path:
        raise ImproperlyConfigured(f"{name} must look like {example}")
    return address


def proxy(name: str, default: str) -> str:
    if (value := text(name, default)) in ("", "*"):
        return value
    try:
        return str(ipaddress.ip_address(value))
    except ValueError:
        raise ImproperlyConfigured(f"{name} must be one IP address or *, not “{value}”") from None


def database(name: str) -> dict[str, Any] | None:
    example = "postgres://USER:PASSWORD@HOST/DATABASE"
    if not (given := url(name, ("postgres", "postgresql"), example)):
        return None
    config = Env.db_url_config(given)
    if not config["NAME"]:
        raise ImproperlyConfigured(f"{name} must end with the database's name: {example}")
    options = config.get("OPTIONS", {})
    # With keepalives, the locks of a machine that has vanished are free within a minute.
    server_options = (
        "-c tcp_keepalives_idle=30 -c tcp_keepalives_interval=10 -c tcp_keepalives_count=3 "
        f"-c jit=off {options.get('options', '')}"
    )
    defaults = {"connect_timeout": 10, "keepalives_idle": 30, "application_name": "litrec"}
    return config | {"OPTIONS": defaults | options | {"options": server_options}}


def mailers(name: str) -> dict[str, Any]:
    given = url(name, EMAIL_SCHEMES, "smtp+tls://USER:PASSWORD@HOST:587")
    if not given:
        return {}
    # Elsewhere smtps means TLS from the first byte, which django-environ calls smtp+ssl.
    config = Env.email_url_config(given.replace("smtps://", "smtp+ssl://", 1))
    options = {"file_path": config["EMAIL_FILE_PATH"]} if given.startswith("filemail") else {}
    if given.startswith("smtp"):
        if not config["EMAIL_HOST"]:
            raise ImproperlyConfigured(f"{name} must name the mail server's host")
        is_wrapped, password = config.get("EMAIL_USE_SSL", False), config["EMAIL_HOST_PASSWORD"]
        options = {
            "host": config["EMAIL_HOST"],
            "port": config["EMAIL_PORT"],
            "username": config["EMAIL_HOST_USER"],
            "password": password,
            "use_ssl": is_wrapped,
            # A password is never sent in the clear.
            "use_tls": not is_wrapped and bool(config.get("EMAIL_USE_TLS") or password),
            "timeout": 20,
        }
    return {"default": {"BACKEND": config["EMAIL_BACKEND"], "OPTIONS": options}}


def set_up_libraries() -> None:
    """Have every HTTP client trust the same certificates, and none report on its use."""
    names = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_DIR")
    # Left alone, they would ignore what an admin has added to the system's certificates.
    trusted = next(filter(None, map(text, names)), ssl.get_default_verify_paths().cafile)
    if trusted:
        for name in ("REQUESTS_CA_BUNDLE", names[3 if Path(trusted).is_dir() else 0]):
            os.environ[name] = text(name, trusted)
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"  # It asks the hub to convert the model.


def make_private(data_dir: Path, files: list[str]) -> None:
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        (data_dir / "uploads").mkdir(mode=0o700, exist_ok=True)
        for name in files:
            if not (data_dir / name).exists():
                (data_dir / name).touch(0o600)
    except OSError as error:
        raise ImproperlyConfigured(
            f"the data folder {data_dir} cannot be used ({error.strerror}): set LITREC_DATA_DIR"
        ) from error
