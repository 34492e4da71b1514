"""This node's indexes. The database is the truth; these follow its change log."""

from search.index.snapshot import Snapshot
from search.index.writer import catch_up, current, follow, rebuild

__all__ = ["Snapshot", "catch_up", "current", "follow", "rebuild"]
