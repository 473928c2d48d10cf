"""A pool of connections. Nothing is kept in a session, so a pooler in transaction mode may sit in between."""

import math
from collections.abc import Mapping
from typing import Any

import psycopg
from psycopg import errors
from psycopg.abc import RV, PQGen
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.rows import TupleRow
from psycopg_pool import ConnectionPool, PoolTimeout

from askonce._errors import ConfigError, StoreRefused
from askonce._stores.postgres import schema
from askonce._stores.remote.address import StoreUrl
from askonce._stores.remote.connection import Connection

POOL_SIZE = 10
DDL_SECONDS = 300  # a new index reads the whole table


class _TimeoutConnection(psycopg.Connection[TupleRow]):
    """Gives up on a server that holds the connection open but does not answer, which no libpq option does."""

    patience: float | None = None

    def wait(self, gen: PQGen[RV], interval: float = 0.1, timeout: float | None = None) -> RV:
        try:
            return super().wait(gen, interval, timeout or self.patience)
        except errors._WaitTimeout:
            self.pgconn.finish()
            raise TimeoutError(f"no answer within {self.patience:g} s") from None


Pool = ConnectionPool[_TimeoutConnection]


class PostgresConnection(Connection[Pool]):
    product = "PostgreSQL"

    def __init__(self, address: StoreUrl) -> None:
        super().__init__(address)
        options = dict(address.options)
        size = options.pop("pool_size", str(POOL_SIZE))
        if not size.isdecimal() or int(size) < 1:
            raise ConfigError("pool_size in the store's URL must be a whole number above 0")
        self._size = int(size)
        named = {"user": address.user, "password": address.password, **options}
        try:
            given = conninfo_to_dict(make_conninfo(f"postgresql://{address.location}{address.path}", **named))
        except psycopg.ProgrammingError as error:
            raise ConfigError(self.describe(error)) from None
        defaults = {"application_name": "askonce", "connect_timeout": math.ceil(address.timeout)}
        # A prepared statement belongs to a session, which a pooler hands to someone else.
        self._parameters: dict[str, Any] = {**defaults, **given, "autocommit": True, "prepare_threshold": None}
        self._indexed: set[str] = set()

    def query(self, sql: str, values: Mapping[str, Any]) -> list[TupleRow]:
        """One statement that only reads."""

        def work(pool: Pool) -> list[TupleRow]:
            with pool.connection() as connection:
                connection.patience = self.address.timeout
                return connection.execute(sql, values, binary=True).fetchall()

        return self.run(work)

    def transact(
        self, *statements: str, values: Mapping[str, Any], repeatable: bool = True, seconds: float | None = None
    ) -> list[TupleRow]:
        """One transaction in one round trip, which the server also gives up on. Returns the last statement's rows."""
        patience = seconds or self.address.timeout

        def work(pool: Pool) -> list[TupleRow]:
            with pool.connection() as connection:
                connection.patience = patience
                with connection.pipeline():
                    # Statements must see what was committed while they waited for a lock, whatever the default is.
                    connection.execute("BEGIN ISOLATION LEVEL READ COMMITTED")
                    connection.execute(_limits(patience))
                    cursors = [connection.execute(sql, values, binary=True) for sql in statements]
                    connection.execute("COMMIT")
                return cursors[-1].fetchall() if cursors[-1].description else []

        return self.run(work, repeatable=repeatable)

    def ensure_index(self, name: str, definition: str) -> None:
        if name not in self._indexed:
            # Looking first, since even CREATE INDEX IF NOT EXISTS would hold up every writer.
            if self.query("SELECT 1 WHERE to_regclass(%(name)s) IS NULL", {"name": name}):
                self.transact(schema.LOCK, definition, values={}, seconds=DDL_SECONDS)
            self._indexed.add(name)

    def _connect(self) -> Pool:
        # Not through the pool, which would hide the cause and wait out its timeout when the server is down.
        with _TimeoutConnection.connect(**self._parameters) as connection:
            connection.patience, connection.isolation_level = (
                self.address.timeout,
                psycopg.IsolationLevel.READ_COMMITTED,
            )
            with connection.transaction():
                connection.execute(_limits(self.address.timeout))
                try:
                    self.check_format(schema.create(connection), schema.FORMAT)
                    schema.check(connection)
                except schema.UnusableDatabase as problem:
                    raise StoreRefused(self.describe(problem)) from problem
        self._indexed = set()
        return ConnectionPool(
            connection_class=_TimeoutConnection,
            kwargs=self._parameters,
            min_size=1,
            max_size=self._size,
            timeout=self.address.timeout,
            reconnect_timeout=self.address.timeout,
            name="askonce",
            open=True,
        )

    def _disconnect(self, client: Pool) -> None:
        client.close(timeout=0.1)

    def _should_reconnect(self, error: Exception) -> bool:
        if isinstance(error, psycopg.OperationalError) and not isinstance(error, PoolTimeout):
            return error.sqlstate is None or error.sqlstate.startswith(("08", "57P"))
        return isinstance(error, errors.UndefinedTable | errors.ReadOnlySqlTransaction)


def _limits(seconds: float) -> str:
    # The second keeps a frozen replica from holding a lock that the others need.
    names = ("statement_timeout", "idle_in_transaction_session_timeout")
    return "SELECT " + ", ".join(f"set_config('{name}', '{math.ceil(seconds * 1000)}', true)" for name in names)
