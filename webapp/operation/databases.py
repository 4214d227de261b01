"""Reading and copying whole databases, of either kind and at any stage of migration."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from inference.refusal import Refusal
from webapp.core.batches import ROWS_AT_ONCE, batches
from webapp.core.services import sqlite


@contextmanager
def attached(path: Path) -> Iterator[str]:
    """The alias of a SQLite file."""
    alias, given = uuid4().hex, {DEFAULT_DB_ALIAS: sqlite(path)}
    connections.settings[alias] = connections.configure_settings(given)[DEFAULT_DB_ALIAS]
    try:
        yield alias
    finally:
        connections[alias].close()
        del connections.settings[alias]


@contextmanager
def snapshot(alias: str = DEFAULT_DB_ALIAS) -> Iterator[None]:
    """Reads in the block see one moment. Unlike `atomic`, it holds up no writer."""
    connection = connections[alias]
    level = " ISOLATION LEVEL REPEATABLE READ READ ONLY" * (connection.vendor == "postgresql")
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN{level}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def migrator(alias: str) -> MigrationExecutor:
    executor = MigrationExecutor(connections[alias])
    if set(executor.loader.applied_migrations) - set(executor.loader.graph.nodes):
        raise Refusal("This database was made by a later Viscera. Upgrade this one.")
    return executor


def tables(alias: str) -> list[Any]:
    """Models for the tables as they stand, which may be behind the code."""
    loader = MigrationLoader(connections[alias])
    state = loader.project_state(list(loader.applied_migrations))
    return list(state.apps.get_models(include_auto_created=True))


def row_counts(alias: str) -> dict[str, int]:
    return {each._meta.db_table: each._base_manager.using(alias).count() for each in tables(alias)}


def save_database(path: Path) -> None:
    """The site's, at one moment, as a SQLite file."""
    path.touch(mode=0o600)
    if (connection := connections[DEFAULT_DB_ALIAS]).vendor == "sqlite":
        connection.ensure_connection()
        with closing(sqlite3.connect(path)) as copy:
            connection.connection.backup(copy)
        return
    with attached(path) as alias:
        applied = MigrationLoader(connection).applied_migrations
        migrator(alias).migrate(list(applied))
        with snapshot(), transaction.atomic(alias):
            replace_rows(DEFAULT_DB_ALIAS, alias)


def replace_rows(source: str, target: str) -> None:
    """Both have had the same migrations. Call in a transaction on `target`."""
    models, operations = tables(source), connections[target].ops
    names = [model._meta.db_table for model in models]
    with connections[target].cursor() as cursor:
        for statement in operations.sql_flush(no_style(), names):
            cursor.execute(statement)
        for model in models:
            for field in model._meta.fields:
                field.auto_now = field.auto_now_add = False  # These models are private copies.
            rows = model._base_manager.using(source).order_by("pk").iterator(ROWS_AT_ONCE)
            for batch in batches(rows):
                model._base_manager.using(target).bulk_create(batch)
        for statement in operations.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
