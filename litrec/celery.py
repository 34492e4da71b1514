from celery import Celery

app = Celery("litrec", include=["ingest.tasks", "litrec.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
# Otherwise only this thread would send tasks to this app's broker.
app.set_default()
