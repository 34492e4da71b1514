from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.migrations.executor import MigrationExecutor

from corpus.locks import library_lock
from litrec.models import SiteKey


def migrate(alias: str = DEFAULT_DB_ALIAS) -> None:
    executor = MigrationExecutor(connections[alias])
    loader = executor.loader
    if loader.applied_migrations.keys() - loader.disk_migrations.keys():
        raise ImproperlyConfigured("this library was written by a newer litrec: upgrade first")
    if executor.migration_plan(loader.graph.leaf_nodes()):
        call_command("migrate", database=alias, verbosity=0, skip_checks=True)


def ready_database() -> None:
    """Create the database, or bring it up to this release."""
    with library_lock("migrate"):
        migrate()
        settings.SECRET_KEY = settings.GIVEN_SECRET_KEY or SiteKey.value()
