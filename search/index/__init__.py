"""This node's indexes. The database is the truth; these follow its change log."""

from search.index.follower import changes_behind, expected_device, facts, follow, keep_open
from search.index.snapshot import Snapshot
from search.index.writer import catch_up, current, published_now, rebuild, settle

__all__ = [
    "Snapshot",
    "catch_up",
    "changes_behind",
    "current",
    "expected_device",
    "facts",
    "follow",
    "keep_open",
    "published_now",
    "rebuild",
    "settle",
]
