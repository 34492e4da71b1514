from datetime import timedelta

from django.db import OperationalError, connection
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from corpus.models import Process
from litrec.operations import state
from tests.threads import held_elsewhere


def test_metrics_need_their_token_and_hold_no_secret(filled, client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401
    settings.METRICS_TOKEN = "right"
    assert client.get("/metrics", headers={"Authorization": "Bearer wrong"}).status_code == 401
    client.get("/join/a-secret/")
    text = client.get("/metrics", headers={"Authorization": "Bearer right"}).text
    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    values = {(each.name, *each.labels.values()): each.value for each in samples}
    assert values["litrec_papers", "encoded"] == 6
    assert values["litrec_request_seconds_count", "join", "404"] >= 1
    assert "a-secret" not in text


def test_only_live_processes_count_and_gaps_are_named(library, client, admin_client):
    facts = {"disk_free_bytes": 1, "encoder": "GPU (test), half precision", "broker": "a file"}
    Process(7, "node-a, process 1", "node-a", ["stages"], facts).save()
    assert client.get("/health", headers={"Host": "192.0.2.1"}).json() == {"status": "ok"}
    with held_elsewhere("process-7"):
        assert client.get("/health").json() == {"status": "degraded"}
        assert state.state()["warnings"] == [
            "No worker is running for the queue “quick”.",
            "No worker is running for the queue “imports”.",
            "No scheduler is running.",
            "The disk of node-a is nearly full.",
        ]
        assert "Encodes on the GPU (test)" in admin_client.get("/status/").text
        assert admin_client.get("/api/v1/status").json()["devices"]["encoder"] == facts["encoder"]


def test_a_frozen_worker_and_one_on_another_queue_are_named(library):
    long_ago = timezone.now() - timedelta(minutes=5)
    for slot, broker in ((7, "Redis database 0"), (8, "Redis database 1")):
        facts = {"disk_free_bytes": 1 << 40, "broker": broker}
        Process(slot, f"node, process {slot}", "node", ["quick"], facts, long_ago).save()
    with held_elsewhere("process-7"), held_elsewhere("process-8"):
        said = " ".join(state.state()["warnings"])
    assert "The quick process (node, process 7) has not reported for 30" in said
    assert "give all the same REDIS_URL" in said


def test_a_database_that_is_down_gives_503(db, client, monkeypatch):
    def fail(*arguments):
        raise OperationalError("connection refused")

    monkeypatch.setattr(connection, "cursor", fail)
    answers = [client.get(path) for path in ("/", "/api/v1/search", "/health")]
    monkeypatch.undo()
    assert [each.status_code for each in answers] == [503] * 3
    assert "database" in answers[1].json()["detail"]


def test_the_test_mail_button(library, admin_client, mail_server):
    def press(address):
        return admin_client.post("/status/", {"email": address}, follow=True).text

    mail_server.refusals = {"gone@example.org": "550 <No> such user"}
    assert "has accepted a test mail" in press("a@example.org")
    assert "answered 550 &lt;No&gt; such user" in press("gone@example.org")
    assert [each["To"] for each in mail_server.messages] == ["a@example.org"]
