"""What is running, and what an operator should look into."""

import shutil
from typing import Any

from django.conf import settings
from django.db import connection

from corpus import health, processes, queues
from corpus.access import COMMAND_LINE
from corpus.locks import is_on_server
from ingest import follows
from litrec.feeds import digests
from litrec.models import Link
from litrec.people import links, mail

LOW_DISK_BYTES = 2 << 30
MOST_SILENT_SECONDS = 60


def database_bytes() -> int:
    with connection.cursor() as cursor:
        if is_on_server():
            cursor.execute("SELECT pg_database_size(current_database())")
        else:
            cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        return cursor.fetchone()[0]


def running() -> list[dict[str, Any]]:
    return [
        {
            "name": each.name,
            "roles": each.roles,
            **each.facts,
            "silent_seconds": round(each.silent_for.total_seconds()),  # type: ignore[attr-defined]
            "problems": [failure.problem for failure in health.failures_of(each.name)],
        }
        for each in sorted(processes.running(), key=lambda each: each.roles)
    ]


def state() -> dict[str, Any]:
    found, warnings = running(), []
    try:
        # A command that finds nothing running has no need to load Celery.
        waiting = queues.lengths() if found or settings.REDIS_URL else {}
    except queues.Unreachable as error:
        waiting = {}
        warnings.append(f"No new work starts, because {error}.")
    workers = {
        role: sum(role in p["roles"] for p in found) for role in [*queues.PURPOSES, "scheduler"]
    }
    if any(each["roles"] != ["command"] for each in found):
        idle = [queue for queue in queues.PURPOSES if not workers[queue]]
        warnings += [f"No worker is running for the queue “{queue}”." for queue in idle]
        warnings += [] if workers["scheduler"] else ["No scheduler is running."]
    for each in found:
        who = f"The {' and '.join(each['roles'])} process ({each['name']})"
        if each["silent_seconds"] > MOST_SILENT_SECONDS:
            warnings.append(f"{who} has not reported for {each['silent_seconds']:,} s.")
    brokers = {each["broker"] for each in found if each["roles"] != ["command"]}
    if len(brokers) > 1:
        listed = "; ".join(sorted(brokers))
        warnings.append(f"Processes use different queues ({listed}): give all the same REDIS_URL.")
    low = {p["name"].partition(",")[0] for p in found if p["disk_free_bytes"] < LOW_DISK_BYTES}
    warnings += [f"The disk of {host} is nearly full." for host in sorted(low)]
    unsent = links.live().filter(mail=Link.Mail.WAITING)
    if stuck := unsent.exclude(mail_error="").last():
        warnings.append(f"Mail is held up, such as that to {stuck}: {stuck.mail_error}")
    if held := digests.held_up().first():
        warnings.append(f"Digests are held up, such as that to {held.user}: {held.problem}")
    warnings += map(follows.in_words, follows.failing(COMMAND_LINE))
    disk = shutil.disk_usage(settings.DATA_DIR)
    return {
        "processes": found,
        "queues": [
            {"name": name, "workers": workers[name], "waiting": waiting.get(name), "purpose": text}
            for name, text in queues.PURPOSES.items()
        ],
        "broker": "Redis" if settings.REDIS_URL else "SQLite",
        "database": {"kind": connection.display_name, "bytes": database_bytes()},
        "disk": {"free_bytes": disk.free, "bytes": disk.total},
        "mail": {"is_set_up": mail.is_set_up(), "waiting": unsent.count()},
        "warnings": warnings,
    }
