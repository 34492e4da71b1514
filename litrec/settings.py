"""Every setting comes from the environment; docs/settings.md lists them."""

from pathlib import Path

from platformdirs import user_data_path

from litrec import environment

PACKAGE = Path(__file__).resolve().parent
# The wheel carries the checkout's templates/ and static/ inside the package.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DATA_DIR = environment.folder("LITREC_DATA_DIR") or user_data_path("litrec", appauthor=False)
environment.make_private(DATA_DIR)
MODELS_DIR = DATA_DIR / "models"
DOWNLOADS = environment.folder("LITREC_DOWNLOADS")

ENCODER = environment.text("LITREC_ENCODER")
SPACY_MODEL = environment.text("LITREC_SPACY_MODEL")
POOL_SAMPLE = environment.count("LITREC_POOL_SAMPLE", 20_000)

MESH_URL = environment.text(
    "LITREC_MESH_URL", "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/"
)
EUTILS_URL = environment.text("LITREC_EUTILS_URL", "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/")
EUTILS_RETRY_SECONDS = 1.0
NCBI_API_KEY = environment.text("NCBI_API_KEY")
NCBI_EMAIL = environment.text("NCBI_EMAIL")

DEBUG = False
SECRET_KEY = environment.text("LITREC_SECRET_KEY") or environment.secret_key(
    DATA_DIR / "secret_key"
)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
BASE_URL = ""
if address := environment.site_address("LITREC_BASE_URL"):
    BASE_URL = address.geturl()
    ALLOWED_HOSTS.append(str(address.hostname))
    CSRF_TRUSTED_ORIGINS = [BASE_URL]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = address.scheme == "https"

# Cookies are shared by all ports of a host, and so with any other Django site on this one.
SESSION_COOKIE_NAME = "litrec_session"
CSRF_COOKIE_NAME = "litrec_csrf"

INSTALLED_APPS = [
    "litrec",
    "search",
    "ingest",
    "corpus",
    # The admin's modules are imported with the URLs, which commands do not need.
    "django.contrib.admin.apps.SimpleAdminConfig",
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
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "litrec.middleware.guard",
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

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "library.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-16000",
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CELERY_BROKER_URL = f"sqla+sqlite:///{DATA_DIR / 'queue.sqlite3'}"
CELERY_BROKER_TRANSPORT_OPTIONS = {"connect_args": {"timeout": 60}}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "ingest.tasks.sweep", "schedule": 10},
    "tidy": {"task": "litrec.tasks.tidy", "schedule": 3600},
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
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "search"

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
