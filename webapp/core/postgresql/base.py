import re
from typing import Any

from django.db.backends.postgresql import base
from psycopg import OperationalError
from psycopg.types.json import Jsonb, JsonbDumper
from psycopg.types.string import StrDumperUnknown
from psycopg_pool import ConnectionPool

WRITER_LOCK = 0x56495343
NUL_ESCAPE = re.compile(rb"\\u0000|(\\.)")


class _TextWithoutNul(StrDumperUnknown):
    """Scanners put NUL in headers, and PostgreSQL cannot store it."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", ""))


class _JsonWithoutNul(JsonbDumper):
    def dump(self, obj: Any) -> Any:
        text = bytes(super().dump(obj) or b"")
        return NUL_ESCAPE.sub(rb"\1", text) if b"\\u0000" in text else text


class DatabaseWrapper(base.DatabaseWrapper):
    # Forms check lengths. What a scanner sends is kept whole.
    data_types = {**base.DatabaseWrapper.data_types, "CharField": "varchar"}

    def get_new_connection(self, conn_params: Any) -> Any:
        connection = super().get_new_connection(conn_params)
        try:
            ConnectionPool.check_connection(connection)
        except OperationalError:
            # After a restart all are dead. The pool would try each in turn, with longer waits.
            self.pool.putconn(connection)
            self.pool.drain()
            connection = super().get_new_connection(conn_params)
        connection.adapters.register_dumper(str, _TextWithoutNul)
        connection.adapters.register_dumper(Jsonb, _JsonWithoutNul)
        return connection

    def set_autocommit(
        self, autocommit: bool, force_begin_transaction_with_broken_autocommit: bool = False
    ) -> None:
        """`atomic` blocks run one at a time, so a check inside one still holds when it writes."""
        super().set_autocommit(autocommit, force_begin_transaction_with_broken_autocommit)
        if force_begin_transaction_with_broken_autocommit:
            with self.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [WRITER_LOCK])
