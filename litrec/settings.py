"""Every setting comes from the environment; docs/settings.md lists them."""

import secrets
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from litrec import environment

PACKAGE = Path(__file__).resolve().parent
# The wheel carries the checkout's templates/ and static/ inside the package.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DATA_DIR = environment.folder("LITREC_DATA_DIR") or user_data_path("litrec", appauthor=False)
POSTGRESQL = environment.database("DATABASE_URL")
REDIS_URL = environment.url("REDIS_URL", ("redis", "rediss"), "redis://:PASSWORD@HOST:6379/0")
# SQLite gives its side files the mode of the database.
environment.make_private(DATA_DIR, [] if POSTGRESQL else ["library.sqlite3"])
environment.set_up_libraries()
MODELS_DIR = DATA_DIR / "models"
DOWNLOADS = environment.folder("LITREC_DOWNLOADS")

ENCODER = environment.text("LITREC_ENCODER")
SPACY_MODEL = environment.text("LITREC_SPACY_MODEL")
POOL_SAMPLE = environment.count("LITREC_POOL_SAMPLE", 20_000)

MESH_URL = environment.text(
    "LITREC_MESH_URL", "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/"
)
HGNC_URL = environment.text(
    "LITREC_HGNC_URL",
    "https://storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt",
)
HPO_URL = environment.text("LITREC_HPO_URL", "https://purl.obolibrary.org/obo/hp.obo")
RXNO_URL = environment.text("LITREC_RXNO_URL", "https://purl.obolibrary.org/obo/rxno.obo")
GROUPS_FILE = environment.folder("LITREC_GROUPS")
EUTILS_URL = environment.text("LITREC_EUTILS_URL", "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/")
PUBMED_FILES_URL = environment.text(
    "LITREC_PUBMED_FILES_URL", "https://ftp.ncbi.nlm.nih.gov/pubmed/"
)
EUTILS_RETRY_SECONDS = 1.0
NCBI_API_KEY = environment.text("NCBI_API_KEY")
NCBI_EMAIL = environment.text("NCBI_EMAIL")

DEBUG = False
GIVEN_SECRET_KEY = environment.text("LITREC_SECRET_KEY")
# Without a given key, `ready_database` puts the library's own here, which all its nodes share.
SECRET_KEY = GIVEN_SECRET_KEY or secrets.token_urlsafe(50)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
# Probes ask each node for these directly: by its IP address, and without TLS.
OPERATOR_PATHS = r"^(health|metrics)/?$"
BASE_URL = ""
if address := environment.site_address("LITREC_BASE_URL"):
    BASE_URL = address.geturl()
    ALLOWED_HOSTS.append(str(address.hostname))
    CSRF_TRUSTED_ORIGINS = [BASE_URL]
if BASE_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [OPERATOR_PATHS]
    SECURE_HSTS_SECONDS = 365 * 86_400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# For links in mail, which must never take their host from a stranger's request.
SITE_URL = BASE_URL or "http://127.0.0.1:8000"
TRUSTED_PROXY = environment.proxy("LITREC_TRUSTED_PROXY", "127.0.0.1" if BASE_URL else "")
METRICS_TOKEN = environment.text("LITREC_METRICS_TOKEN")

MAILERS = environment.mailers("EMAIL_URL")
SILENCED_SYSTEM_CHECKS = ["mail.W001"]  # A site can do without mail.
MESSAGE_ID_DOMAIN = address.hostname if address else "localhost"
DEFAULT_FROM_EMAIL = environment.text("LITREC_EMAIL_FROM", f"litrec@{MESSAGE_ID_DOMAIN}")

OIDC_ISSUER = environment.url("LITREC_OIDC_ISSUER", ("https", "http"), "https://id.example.org")
OIDC_CLIENT_ID = environment.text("LITREC_OIDC_CLIENT_ID")
OIDC_CLIENT_SECRET = environment.text("LITREC_OIDC_CLIENT_SECRET")
OIDC_NAME = environment.text("LITREC_OIDC_NAME", "your institution")
OIDC_DOMAINS = environment.text("LITREC_OIDC_DOMAINS").lower().replace(",", " ").split()
if OIDC_ISSUER and not OIDC_CLIENT_ID:
    raise ImproperlyConfigured("LITREC_OIDC_ISSUER needs LITREC_OIDC_CLIENT_ID beside it")

# Cookies are shared by all ports of a host, and so with any other Django site on this one.
SESSION_COOKIE_NAME = "litrec_session"
CSRF_COOKIE_NAME = "litrec_csrf"

INSTALLED_APPS = [
    "litrec",
    "litrec.feeds",
    "litrec.screening",
    "search",
    "ingest",
    "corpus",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",
]

MIDDLEWARE = [
    "litrec.operations.metrics.measure",
    "litrec.middleware.admit_probes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "litrec.middleware.guard",
    "litrec.middleware.DatabaseDown",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "litrec.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.contrib.humanize.templatetags.humanize", "litrec.templating"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "litrec.templating.site_state",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
# Straight from the packages: there is nothing to collect, and nothing is written there.
WHITENOISE_USE_FINDERS = True

SQLITE: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / "library.sqlite3",
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-16000",
    },
}
DATABASES = {"default": (POSTGRESQL or SQLITE) | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

QUEUE_APP = "litrec.celery"
QUEUE_FILE = DATA_DIR / "queue.sqlite3"
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{QUEUE_FILE}"
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"socket_connect_timeout": 2, "socket_timeout": 10, "socket_keepalive": True}
    if REDIS_URL
    else {"connect_args": {"timeout": 60}}
)
if REDIS_URL.startswith("rediss:") and "ssl_cert_reqs" not in REDIS_URL:
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required"}  # Celery's default checks nothing.
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "quick"
CELERY_TASK_ROUTES = {
    "ingest.tasks.store": {"queue": "imports"},
    "ingest.tasks.advance": {"queue": "stages"},
}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds, "options": {"expires": 6 * seconds}}
    for task, seconds in [
        ("ingest.tasks.sweep", 10),
        ("litrec.screening.tasks.sweep", 10),
        ("litrec.tasks.send_links", 60),
        ("litrec.tasks.report_failed_follows", 60),
        ("litrec.tasks.tidy", 900),
    ]
}

UPLOAD_BYTES = 1 << 30
DATA_UPLOAD_MAX_NUMBER_FILES = 200
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "uploads"

AUTH_USER_MODEL = "litrec.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"

TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{levelname}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "waitress.queue": {"level": "ERROR"},
    },
}
