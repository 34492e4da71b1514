"""The real settings, kept away from the developer's own library and environment."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

for name in [name for name in os.environ if name.startswith(("LITREC_", "NCBI_"))]:
    if name != "LITREC_COMMAND":
        del os.environ[name]
scratch = tempfile.mkdtemp(prefix="litrec-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
# Nothing listens on port 1, so a test that forgets its server reaches nobody.
os.environ |= {
    "LITREC_DATA_DIR": scratch,
    "LITREC_DOWNLOADS": str(Path(__file__).parent / "fixtures" / "vocab"),
    "LITREC_EUTILS_URL": "http://127.0.0.1:1/",
    "LITREC_MESH_URL": "http://127.0.0.1:1/",
}

from litrec.settings import *  # noqa: E402, F403

DATABASES["default"]["TEST"] = {"NAME": f"{scratch}/test.sqlite3"}  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
EUTILS_RETRY_SECONDS = 0.01
