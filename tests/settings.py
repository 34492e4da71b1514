"""The real settings, kept away from the developer's own library and environment.

With TEST_DATABASE_URL and TEST_REDIS_URL, which `scripts/with-servers` sets, all runs on those.
"""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

OURS = ("LITREC_", "NCBI_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL")
for name in [name for name in os.environ if name.startswith(OURS)]:
    if name != "LITREC_COMMAND":
        del os.environ[name]
scratch = tempfile.mkdtemp(prefix="litrec-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
# Tests that run side by side have sixteen of Redis's databases each.
TEST_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
redis_server = os.environ.get("TEST_REDIS_URL", "").rpartition("/")[0]
# Nothing listens on port 1, so a test that forgets its server reaches nobody.
os.environ |= {
    "LITREC_DATA_DIR": scratch,
    "LITREC_DOWNLOADS": str(Path(__file__).parent / "fixtures" / "vocab"),
    "LITREC_EUTILS_URL": "http://127.0.0.1:1/",
    "LITREC_PUBMED_FILES_URL": "http://127.0.0.1:1/",
    "LITREC_MESH_URL": "http://127.0.0.1:1/",
    "LITREC_HGNC_URL": "http://127.0.0.1:1/hgnc",
    "LITREC_HPO_URL": "http://127.0.0.1:1/hp.obo",
    "LITREC_RXNO_URL": "http://127.0.0.1:1/rxno.obo",
    "DATABASE_URL": os.environ.get("TEST_DATABASE_URL", ""),
    "REDIS_URL": redis_server and f"{redis_server}/{16 * TEST_WORKER}",
}

from litrec.settings import *  # noqa: E402, F403

if not os.environ["DATABASE_URL"]:
    DATABASES["default"]["TEST"] = {"NAME": f"{scratch}/test.sqlite3"}  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
EUTILS_RETRY_SECONDS = 0.01
