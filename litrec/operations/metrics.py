"""Metrics in Prometheus's format: this node's requests, and the state of the library."""

import time
from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse
from prometheus_client import REGISTRY, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from litrec.middleware import Handler

# By route and never by path, which can hold a secret and has no end of values.
REQUESTS = Histogram(
    "litrec_request_seconds", "Time to answer a request to this node.", ["route", "status"]
)


def measure(get_response: Handler) -> Handler:
    def measured(request: HttpRequest) -> HttpResponse:
        start = time.perf_counter()
        response = get_response(request)
        route = request.resolver_match.view_name if request.resolver_match else "other"
        REQUESTS.labels(route, response.status_code).observe(time.perf_counter() - start)
        return response

    return measured


def gauge(name: str, meaning: str, values: Any, label: str = "") -> GaugeMetricFamily:
    if not label:
        return GaugeMetricFamily(f"litrec_{name}", meaning, values)
    family = GaugeMetricFamily(f"litrec_{name}", meaning, labels=[label])
    for key, value in values.items():
        if value is not None:
            family.add_metric([key], value)
    return family


class LibraryGauges(Collector):
    def __init__(self, report: dict[str, Any]) -> None:
        self.report = report

    def collect(self) -> Iterator[GaugeMetricFamily]:
        report = self.report
        papers = {stage: report[stage] for stage in ("stored", "annotated", "pooled", "encoded")}
        yield gauge("papers", "Papers that have reached a stage.", papers, "stage")
        for name, meaning in (("workers", "Running workers."), ("waiting", "Waiting messages.")):
            values = {queue["name"]: queue[name] for queue in report["queues"]}
            yield gauge(f"queue_{name}", meaning, values, "queue")
        yield gauge("imports_unfinished", "Imports waiting or running.", len(report["imports"]))
        behind = report["index"]["changes_behind"]
        yield gauge("index_changes_behind", "Changes that this node has yet to index.", behind)
        yield gauge("database_bytes", "The database's size.", report["database"]["bytes"])
        yield gauge("disk_free_bytes", "In this node's data folder.", report["disk"]["free_bytes"])
        yield gauge("mail_waiting", "Links not yet mailed.", report["mail"]["waiting"])
        troubles = len(report["problems"] + report["warnings"])
        yield gauge("problems", "Problems and warnings on the status page.", troubles)


def exposition(report: dict[str, Any]) -> bytes:
    library = CollectorRegistry()
    library.register(LibraryGauges(report))
    return generate_latest(REGISTRY) + generate_latest(library)
