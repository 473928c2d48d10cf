"""The database's tables, as numbered migrations. A released migration is never edited: add another."""

import sqlite3

from askonce._errors import StoreRefused
from askonce._stores import keys
from askonce._types.records import Filter

APPLICATION_ID = int.from_bytes(b"ask1")

# Blank lines part the statements. Triggers keep the totals, so no writer can leave them out of step.
_001_CREATE = """
CREATE TABLE namespaces (
    namespace TEXT PRIMARY KEY,
    entries INTEGER NOT NULL DEFAULT 0,
    bytes INTEGER NOT NULL DEFAULT 0,
    events INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID

CREATE TABLE entries (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    namespace TEXT NOT NULL,
    id TEXT NOT NULL,
    scope TEXT NOT NULL,
    created REAL NOT NULL,
    expires REAL,
    hits INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    seq INTEGER,  -- in vectors
    embedder TEXT,
    tenant TEXT,
    user TEXT,
    source_version TEXT,
    model TEXT,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    exact_only INTEGER NOT NULL,
    tags TEXT NOT NULL,  -- JSON
    question TEXT NOT NULL,
    text TEXT,
    answer TEXT NOT NULL
)

CREATE UNIQUE INDEX entries_by_id ON entries (namespace, id)

CREATE INDEX entries_by_age ON entries (namespace, created)

CREATE INDEX entries_by_hits ON entries (namespace, hits, created)

CREATE INDEX entries_by_expiry ON entries (namespace, expires) WHERE expires IS NOT NULL

CREATE INDEX entries_by_tenant ON entries (namespace, tenant) WHERE tenant IS NOT NULL

CREATE INDEX entries_by_user ON entries (namespace, user) WHERE user IS NOT NULL

CREATE INDEX entries_by_source ON entries (namespace, source_version) WHERE source_version IS NOT NULL

CREATE TABLE tags (key INTEGER, tag TEXT, namespace TEXT NOT NULL, PRIMARY KEY (key, tag)) WITHOUT ROWID

CREATE INDEX tags_by_name ON tags (namespace, tag)

CREATE TABLE shelves (  -- the vectors that may be compared with each other
    shelf INTEGER PRIMARY KEY,  -- random, so that no index file is ever taken for another shelf's
    namespace TEXT NOT NULL,
    scope TEXT NOT NULL,
    embedder TEXT NOT NULL,
    width INTEGER NOT NULL,
    size INTEGER NOT NULL,
    latest INTEGER NOT NULL,  -- the highest seq ever put here
    UNIQUE (namespace, scope, embedder, width)
)

CREATE TABLE vectors (  -- all that a neighbour needs, in one row that never changes
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    shelf INTEGER NOT NULL,
    id TEXT NOT NULL,
    created REAL NOT NULL,
    question TEXT NOT NULL,
    vector BLOB NOT NULL,  -- little-endian float32
    gist BLOB NOT NULL
)

CREATE TABLE codes (  -- the vectors again at a byte a dimension, side by side so that a shelf loads quickly
    shelf INTEGER,
    seq INTEGER,
    expires REAL NOT NULL,
    code BLOB NOT NULL,
    PRIMARY KEY (shelf, seq)
) WITHOUT ROWID

CREATE TABLE invalidations (
    namespace TEXT,
    epoch INTEGER,
    tag TEXT,
    source_version TEXT,
    tenant TEXT,
    user TEXT,
    id TEXT,
    PRIMARY KEY (namespace, epoch)
) WITHOUT ROWID

CREATE TABLE documents (
    namespace TEXT NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (namespace, name)
)

CREATE TABLE counts (
    namespace TEXT,
    day INTEGER,
    tenant TEXT,
    model TEXT,
    name TEXT,
    value REAL NOT NULL,
    PRIMARY KEY (namespace, day, tenant, model, name)
) WITHOUT ROWID

CREATE TABLE events (
    key INTEGER PRIMARY KEY,
    namespace TEXT NOT NULL,
    id TEXT NOT NULL,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    tenant TEXT,
    user TEXT,
    data TEXT NOT NULL  -- JSON
)

CREATE INDEX events_by_time ON events (namespace, time)

CREATE INDEX events_by_id ON events (namespace, id, time)

CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
    INSERT INTO namespaces (namespace, entries, bytes) VALUES (new.namespace, 1, new.bytes)
        ON CONFLICT (namespace) DO UPDATE SET entries = entries + 1, bytes = bytes + new.bytes;
END

CREATE TRIGGER entry_deleted AFTER DELETE ON entries BEGIN
    UPDATE namespaces SET entries = entries - 1, bytes = bytes - old.bytes WHERE namespace = old.namespace;
    DELETE FROM tags WHERE key = old.key;
    DELETE FROM vectors WHERE seq = old.seq;
END

CREATE TRIGGER vector_added AFTER INSERT ON vectors BEGIN
    UPDATE shelves SET size = size + 1, latest = new.seq WHERE shelf = new.shelf;
END

CREATE TRIGGER vector_deleted AFTER DELETE ON vectors BEGIN
    DELETE FROM codes WHERE shelf = old.shelf AND seq = old.seq;
    UPDATE shelves SET size = size - 1 WHERE shelf = old.shelf;
    DELETE FROM shelves WHERE shelf = old.shelf AND size = 0;
END

CREATE TRIGGER event_added AFTER INSERT ON events BEGIN
    INSERT INTO namespaces (namespace, events) VALUES (new.namespace, 1)
        ON CONFLICT (namespace) DO UPDATE SET events = events + 1;
END

CREATE TRIGGER event_deleted AFTER DELETE ON events BEGIN
    UPDATE namespaces SET events = events - 1 WHERE namespace = old.namespace;
END
"""

# The log of invalidations now holds digests, since it outlasts the people whom it names.
_002_EXTRAS_AND_ERASURE = """
ALTER TABLE entries ADD COLUMN extras TEXT

ALTER TABLE entries ADD COLUMN epoch INTEGER NOT NULL DEFAULT 0

ALTER TABLE events ADD COLUMN tags TEXT NOT NULL DEFAULT '[]'

CREATE TABLE epochs (namespace TEXT, epoch INTEGER, labels TEXT NOT NULL, PRIMARY KEY (namespace, epoch)) WITHOUT ROWID

INSERT INTO epochs SELECT namespace, epoch, filter_labels(tag, source_version, tenant, user, id) FROM invalidations

DROP TABLE invalidations
"""

MIGRATIONS = (_001_CREATE, _002_EXTRAS_AND_ERASURE)


def version(connection: sqlite3.Connection, name: str) -> int:
    """How many migrations a database has had. Only reads, and refuses what this release must not write to."""
    application, applied, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != APPLICATION_ID and (application or applied or tables):
        raise StoreRefused(f"{name} is another program's database and was left untouched: choose another path")
    if applied > len(MIGRATIONS):
        raise StoreRefused(
            f"{name} was written by a newer askonce (format {applied}; this one reads up to {len(MIGRATIONS)}) "
            "and was left untouched: upgrade askonce, or choose another path"
        )
    return int(applied)


def migrate(connection: sqlite3.Connection, name: str) -> None:
    """Bring a database up to date in one transaction, whoever else is doing the same."""
    connection.create_function("filter_labels", 5, lambda *row: " ".join(keys.filter_labels(Filter(*row))))
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for migration in MIGRATIONS[version(connection, name) :]:
            for statement in migration.split("\n\n"):
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
