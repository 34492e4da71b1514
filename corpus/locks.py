from django.conf import settings
from filelock import FileLock


def node_lock(name: str) -> FileLock:
    """A lock among the processes and threads that share a data folder. It dies with its holder."""
    folder = settings.DATA_DIR / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / f"{name}.lock")
