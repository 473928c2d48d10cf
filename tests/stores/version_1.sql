-- A database as format 1 wrote it. Never edit this: every later release must open it.
PRAGMA application_id = 1634954033;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE codes (  -- the vectors again at a byte a dimension, side by side so that a shelf loads quickly
    shelf INTEGER,
    seq INTEGER,
    expires REAL NOT NULL,
    code BLOB NOT NULL,
    PRIMARY KEY (shelf, seq)
) WITHOUT ROWID;
INSERT INTO "codes" VALUES(3835782487537171198,1,1800000060.0,X'CCE6');
CREATE TABLE counts (
    namespace TEXT,
    day INTEGER,
    tenant TEXT,
    model TEXT,
    name TEXT,
    value REAL NOT NULL,
    PRIMARY KEY (namespace, day, tenant, model, name)
) WITHOUT ROWID;
INSERT INTO "counts" VALUES('default',-1,'acme','m','hit.exact',2.0);
CREATE TABLE documents (
    namespace TEXT NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (namespace, name)
);
INSERT INTO "documents" VALUES('default','rule',1,X'0001');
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
);
INSERT INTO "entries" VALUES(1,'default','0cc175b9c0f1b6a831c399e269772661','31a1fd140be4bef2d11e121ec9a18a58',1800000000.0,1800000060.0,2,14,1,'test/embedder@1','acme','ann','v1','m',0,0,0,'["help"]','a',NULL,'"answer to a"');
CREATE TABLE events (
    key INTEGER PRIMARY KEY,
    namespace TEXT NOT NULL,
    id TEXT NOT NULL,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    tenant TEXT,
    user TEXT,
    data TEXT NOT NULL  -- JSON
);
INSERT INTO "events" VALUES(1,'default','r',1800000000.0,'hit','acme','ann','{"reason": "semantic"}');
CREATE TABLE invalidations (
    namespace TEXT,
    epoch INTEGER,
    tag TEXT,
    source_version TEXT,
    tenant TEXT,
    user TEXT,
    id TEXT,
    PRIMARY KEY (namespace, epoch)
) WITHOUT ROWID;
INSERT INTO "invalidations" VALUES('default',1,'old',NULL,NULL,NULL,NULL);
CREATE TABLE namespaces (
    namespace TEXT PRIMARY KEY,
    entries INTEGER NOT NULL DEFAULT 0,
    bytes INTEGER NOT NULL DEFAULT 0,
    events INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
INSERT INTO "namespaces" VALUES('default',1,14,1);
CREATE TABLE shelves (  -- the vectors that may be compared with each other
    shelf INTEGER PRIMARY KEY,  -- random, so that no index file is ever taken for another shelf's
    namespace TEXT NOT NULL,
    scope TEXT NOT NULL,
    embedder TEXT NOT NULL,
    width INTEGER NOT NULL,
    size INTEGER NOT NULL,
    latest INTEGER NOT NULL,  -- the highest seq ever put here
    UNIQUE (namespace, scope, embedder, width)
);
INSERT INTO "shelves" VALUES(3835782487537171198,'default','31a1fd140be4bef2d11e121ec9a18a58','test/embedder@1',2,1,1);
CREATE TABLE tags (key INTEGER, tag TEXT, namespace TEXT NOT NULL, PRIMARY KEY (key, tag)) WITHOUT ROWID;
INSERT INTO "tags" VALUES(1,'help','default');
CREATE TABLE vectors (  -- all that a neighbour needs, in one row that never changes
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    shelf INTEGER NOT NULL,
    id TEXT NOT NULL,
    created REAL NOT NULL,
    question TEXT NOT NULL,
    vector BLOB NOT NULL,  -- little-endian float32
    gist BLOB NOT NULL
);
INSERT INTO "vectors" VALUES(1,3835782487537171198,'0cc175b9c0f1b6a831c399e269772661',1800000000.0,'a',X'9A99193FCDCC4C3F',X'676973742061');
CREATE UNIQUE INDEX entries_by_id ON entries (namespace, id);
CREATE INDEX entries_by_age ON entries (namespace, created);
CREATE INDEX entries_by_hits ON entries (namespace, hits, created);
CREATE INDEX entries_by_expiry ON entries (namespace, expires) WHERE expires IS NOT NULL;
CREATE INDEX entries_by_tenant ON entries (namespace, tenant) WHERE tenant IS NOT NULL;
CREATE INDEX entries_by_user ON entries (namespace, user) WHERE user IS NOT NULL;
CREATE INDEX entries_by_source ON entries (namespace, source_version) WHERE source_version IS NOT NULL;
CREATE INDEX tags_by_name ON tags (namespace, tag);
CREATE INDEX events_by_time ON events (namespace, time);
CREATE INDEX events_by_id ON events (namespace, id, time);
CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
    INSERT INTO namespaces (namespace, entries, bytes) VALUES (new.namespace, 1, new.bytes)
        ON CONFLICT (namespace) DO UPDATE SET entries = entries + 1, bytes = bytes + new.bytes;
END;
CREATE TRIGGER entry_deleted AFTER DELETE ON entries BEGIN
    UPDATE namespaces SET entries = entries - 1, bytes = bytes - old.bytes WHERE namespace = old.namespace;
    DELETE FROM tags WHERE key = old.key;
    DELETE FROM vectors WHERE seq = old.seq;
END;
CREATE TRIGGER vector_added AFTER INSERT ON vectors BEGIN
    UPDATE shelves SET size = size + 1, latest = new.seq WHERE shelf = new.shelf;
END;
CREATE TRIGGER vector_deleted AFTER DELETE ON vectors BEGIN
    DELETE FROM codes WHERE shelf = old.shelf AND seq = old.seq;
    UPDATE shelves SET size = size - 1 WHERE shelf = old.shelf;
    DELETE FROM shelves WHERE shelf = old.shelf AND size = 0;
END;
CREATE TRIGGER event_added AFTER INSERT ON events BEGIN
    INSERT INTO namespaces (namespace, events) VALUES (new.namespace, 1)
        ON CONFLICT (namespace) DO UPDATE SET events = events + 1;
END;
CREATE TRIGGER event_deleted AFTER DELETE ON events BEGIN
    UPDATE namespaces SET events = events - 1 WHERE namespace = old.namespace;
END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('vectors',1);
INSERT INTO "sqlite_sequence" VALUES('entries',1);
COMMIT;
