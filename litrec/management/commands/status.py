from typing import Any

from django.conf import settings
from django.template.defaultfilters import filesizeformat

from corpus.command import LibraryCommand
from corpus.progress import in_words
from litrec.status import status
from search import index


def papers(count: int) -> str:
    return f"{count:,} paper{'' if count == 1 else 's'}"


def time_left(seconds: int | None) -> str:
    return "" if seconds is None else f", about {in_words(seconds)} left"


class Command(LibraryCommand):
    help = "Show the corpora, the models and each stage's progress."

    def handle(self, *args: Any, **options: Any) -> None:
        report = status(self.scope(), index.catch_up(), for_admin=True)
        if options["json"]:
            self.print_json({"data_dir": str(settings.DATA_DIR), **report})
            return
        rows = [("data folder", str(settings.DATA_DIR)), ("stored", papers(report["stored"]))]
        for stage, seconds in report["seconds_left"].items():
            rows.append((stage, f"{report[stage]:,}{time_left(seconds)}"))
        if report["pooled"]:
            rows.append(("pooled", f"{report['pooled']:,}, until the encoder reaches them"))
        rows += [(kind.replace("_", " "), name) for kind, name in report["models"].items() if name]
        devices = report["devices"]
        rows += [("encodes on", devices["encoder"]), ("vectors on", devices["vector_index"])]
        size, free = report["database"]["bytes"], report["disk"]["free_bytes"]
        rows.append(("database", f"{report['database']['kind']}, {filesizeformat(size)}"))
        rows.append(("free disk", filesizeformat(free)))
        for process in report["processes"]:
            rows.append(("running", f"{' and '.join(process['roles'])} on {process['name']}"))
        for queue in report["queues"]:
            if queue["waiting"] is not None:
                rows.append(
                    ("queue", f"{queue['name']}: {queue['waiting']} waiting in {report['broker']}")
                )
        for corpus in report["corpora"]:
            audience = corpus["visibility"].replace("_", " ")
            rows.append(("corpus", f"{corpus['name']}: {papers(corpus['papers'])}, {audience}"))
        for job in report["imports"]:
            rows.append(
                (
                    "importing",
                    f"{job['name']}: {job['read']:,} read{time_left(job['seconds_left'])}",
                )
            )
        rows += [("problem", problem) for problem in report["problems"] + report["warnings"]]
        for label, text in rows:
            self.stdout.write(f"{label:12} {text}")
