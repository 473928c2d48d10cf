"""The tables, which every namespace shares. They go in the first schema of the role's search path."""

import psycopg
from psycopg import errors
from psycopg.rows import TupleRow

FORMAT = 2
MIN_PGVECTOR = (0, 8)  # iterative scans
LOCK = "SELECT pg_advisory_xact_lock(hashtextextended('askonce schema', 0))"
# True of every row. Without it, a read by id in a namespace that has no statistics yet may go through a sweep's index.
SWEEPING = "bytes >= 0"

_KEY = 'namespace text COLLATE "C" NOT NULL, id text COLLATE "C" NOT NULL'
_TABLES = {
    "askonce_entries": f"""
        {_KEY}, created float8 NOT NULL, expires float8 NOT NULL, hits bigint NOT NULL, bytes integer NOT NULL,
        epoch bigint NOT NULL, labels text[] NOT NULL, body bytea NOT NULL, PRIMARY KEY (namespace, id)""",
    # One row for each entry, kept apart so that counting a hit does not insert into the graph again.
    "askonce_vectors": f"""
        {_KEY}, created float8 NOT NULL, expires float8 NOT NULL, shelf text COLLATE "C", graphed boolean NOT NULL,
        vector halfvec, sketch bytea, PRIMARY KEY (namespace, id),
        FOREIGN KEY (namespace, id) REFERENCES askonce_entries ON DELETE CASCADE""",
    # Several rows for each namespace, so that writers seldom wait for each other.
    "askonce_totals": """
        namespace text NOT NULL, slot integer NOT NULL, entries bigint NOT NULL, bytes bigint NOT NULL,
        PRIMARY KEY (namespace, slot)""",
    "askonce_invalidations": """
        namespace text NOT NULL, epoch bigint NOT NULL, labels text[] NOT NULL, PRIMARY KEY (namespace, epoch)""",
    "askonce_documents": f"""
        {_KEY}, name bytea NOT NULL, version bigint NOT NULL, body bytea NOT NULL, PRIMARY KEY (namespace, id)""",
    "askonce_counts": f"""
        {_KEY}, day integer NOT NULL, name bytea NOT NULL, value float8 NOT NULL, PRIMARY KEY (namespace, day, id)""",
    "askonce_events": f"""
        {_KEY}, serial bigint GENERATED ALWAYS AS IDENTITY, time float8 NOT NULL, labels text[] NOT NULL,
        body bytea NOT NULL, PRIMARY KEY (namespace, time, serial)""",
}
_REST = f"""
    ALTER TABLE askonce_vectors ALTER vector SET STORAGE MAIN, ALTER sketch SET STORAGE EXTERNAL;
    CREATE INDEX askonce_entries_expires ON askonce_entries (namespace, expires) WHERE {SWEEPING};
    CREATE INDEX askonce_entries_created ON askonce_entries (namespace, created, id) WHERE {SWEEPING};
    CREATE INDEX askonce_entries_hits ON askonce_entries (namespace, hits, created, id) WHERE {SWEEPING};
    CREATE INDEX askonce_entries_labels ON askonce_entries USING gin (labels);
    CREATE INDEX askonce_vectors_shelf ON askonce_vectors (shelf, graphed);
    CREATE INDEX askonce_events_id ON askonce_events (namespace, id);

    CREATE OR REPLACE FUNCTION askonce_tally() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO askonce_totals AS t VALUES (
            coalesce(new.namespace, old.namespace), pg_backend_pid() & 15,
            (tg_op = 'INSERT')::int - (tg_op = 'DELETE')::int, coalesce(new.bytes, 0) - coalesce(old.bytes, 0)
        ) ON CONFLICT (namespace, slot)
        DO UPDATE SET entries = t.entries + excluded.entries, bytes = t.bytes + excluded.bytes;
        RETURN NULL;
    END $$;
    CREATE TRIGGER askonce_tally AFTER INSERT OR DELETE OR UPDATE OF bytes ON askonce_entries
        FOR EACH ROW EXECUTE FUNCTION askonce_tally();

    CREATE TABLE askonce_format AS SELECT 1 AS version;
"""
_TO_FORMAT_2 = "ALTER TABLE askonce_entries ADD started float8; UPDATE askonce_format SET version = 2"
_COLUMNS = """
    SELECT e.namespace, e.id, e.created, e.expires, e.hits, e.bytes, e.epoch, e.labels, e.body, e.started,
        v.created, v.expires, v.shelf, v.graphed, v.vector <=> v.vector, v.sketch, t.slot, t.entries, t.bytes,
        i.epoch, i.labels, d.name, d.version, d.body, c.day, c.name, c.value, h.serial, h.time, h.labels, h.body
    FROM askonce_entries e, askonce_vectors v, askonce_totals t, askonce_invalidations i, askonce_documents d,
        askonce_counts c, askonce_events h
    WHERE false
"""


class UnusableDatabase(Exception):
    """The database cannot hold a cache until someone changes it."""


def create(connection: psycopg.Connection[TupleRow]) -> object:
    """Create the tables unless they are there, upgrade them, and return the format that they had."""
    connection.execute(LOCK)
    _require_pgvector(connection)
    try:
        if connection.execute("SELECT WHERE to_regclass('askonce_format') IS NULL").rowcount:
            connection.execute("".join(f"CREATE TABLE {name} ({rest});" for name, rest in _TABLES.items()) + _REST)
        found = connection.execute("SELECT max(version) FROM askonce_format").fetchall()[0][0]
        if found == 1:
            connection.execute(_TO_FORMAT_2)
        return found
    except (errors.DuplicateTable, errors.UndefinedColumn) as error:
        raise UnusableDatabase(f"a table has one of askonce's names but is not askonce's ({_words(error)})") from error
    except (errors.InsufficientPrivilege, errors.InvalidSchemaName) as error:
        raise UnusableDatabase(f"the role must be able to create and own tables ({_words(error)})") from error
    except errors.UndefinedObject as error:
        raise UnusableDatabase("pgvector is installed in a schema that is not on the role's search path") from error


def check(connection: psycopg.Connection[TupleRow]) -> None:
    try:
        connection.execute(_COLUMNS)
    except psycopg.ProgrammingError as error:
        raise UnusableDatabase(f"askonce's tables are damaged or out of reach ({_words(error)})") from error


def graph_name(width: int) -> str:
    return f"askonce_vectors_graph_{width}"


def graph(width: int) -> str:
    return (
        f"CREATE INDEX IF NOT EXISTS {graph_name(width)} ON askonce_vectors "
        f"USING hnsw ((vector::halfvec({width})) halfvec_cosine_ops) WHERE graphed AND vector_dims(vector) = {width}"
    )


def _require_pgvector(connection: psycopg.Connection[TupleRow]) -> None:
    found = connection.execute(
        "SELECT installed_version, default_version FROM pg_available_extensions WHERE name = 'vector'"
    ).fetchone()
    if found is None:
        raise UnusableDatabase("the server has no vector search: install pgvector 0.8 or later")
    installed, version = found[0], found[0] or found[1]
    if tuple(map(int, version.split(".")[:2])) < MIN_PGVECTOR:
        raise UnusableDatabase(f"pgvector is at {version}, and 0.8 or later is needed: ALTER EXTENSION vector UPDATE")
    if installed is None:
        try:
            connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
        except errors.InsufficientPrivilege as error:
            raise UnusableDatabase("vector search is off: have an administrator run CREATE EXTENSION vector") from error


def _words(error: psycopg.Error) -> str | None:
    return error.diag.message_primary
