from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from corpus.locks import node_lock


def ready_database() -> None:
    """Create the database, or bring it up to this release."""
    with node_lock("migrate"):
        executor = MigrationExecutor(connection)
        loader = executor.loader
        if loader.applied_migrations.keys() - loader.disk_migrations.keys():
            raise ImproperlyConfigured("this library was written by a newer litrec: upgrade first")
        if executor.migration_plan(loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
