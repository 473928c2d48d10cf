"""Entries to and from their rows."""

import math
import secrets
import sqlite3
from typing import Any

import numpy as np
import orjson

from askonce._errors import StoreError
from askonce._stores.embedded.segment import encode
from askonce._types.records import CLOCK_SKEW, Embedding, Entry, extras_of, from_extras

SELECT = (
    "SELECT e.id, scope, e.question, answer, e.created, expires, text, tenant, user, source_version, tags, model, "
    "input_tokens, output_tokens, exact_only, embedder, vector, gist, hits, extras, epoch "
    "FROM entries e LEFT JOIN vectors v ON v.seq = e.seq WHERE namespace = ? AND "
)


def to_entry(row: Any) -> Entry:
    """SELECT lists the columns in the order of the fields."""
    tags, model, input_tokens, output_tokens, exact_only, embedder, vector, gist, hits, extras, _ = row[10:]
    embedding = None if vector is None else Embedding(embedder, np.frombuffer(vector, "<f4"), gist)
    rest = (tuple(orjson.loads(tags)), model, input_tokens, output_tokens, bool(exact_only), embedding, hits)
    return Entry(*row[:10] + rest, **from_extras(orjson.loads(extras or "{}")))


def insert(connection: sqlite3.Connection, namespace: str, entry: Entry, epoch: int) -> bool:
    """Write an entry in place of any with its id, unless that one is more recent."""
    where = "FROM entries WHERE namespace = ? AND id = ?"
    replaced = connection.execute(f"SELECT hits, created, extras {where}", (namespace, entry.id)).fetchone()
    if replaced:
        if entry.as_of < orjson.loads(replaced[2] or "{}").get("started", replaced[1]) <= entry.created + CLOCK_SKEW:
            return False
        connection.execute(f"DELETE {where}", (namespace, entry.id))
    embedding = None if entry.exact_only else entry.embedding
    seq = embedding and _insert_vector(
        connection, namespace, embedding, entry.id, entry.scope, entry.question, entry.created, entry.expires
    )
    values = {
        "namespace": namespace,
        "id": entry.id,
        "scope": entry.scope,
        "created": entry.created,
        "expires": entry.expires,
        "hits": max(entry.hits, replaced[0] if replaced else 0),
        "bytes": entry.bytes,
        "epoch": epoch,
        "seq": seq,
        "embedder": embedding and embedding.embedder,
        "tenant": entry.tenant,
        "user": entry.user,
        "source_version": entry.source_version,
        "model": entry.model,
        "input_tokens": entry.input_tokens,
        "output_tokens": entry.output_tokens,
        "exact_only": entry.exact_only,
        "tags": orjson.dumps(entry.tags).decode(),
        "question": entry.question,
        "text": entry.text,
        "answer": entry.answer,
        "extras": orjson.dumps(extras_of(entry)).decode(),
    }
    sql = f"INSERT INTO entries ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
    key = connection.execute(sql, tuple(values.values())).lastrowid
    connection.executemany("INSERT INTO tags VALUES (?, ?, ?)", [(key, tag, namespace) for tag in set(entry.tags)])
    return True


def embed(connection: sqlite3.Connection, namespace: str, id: str, created: float, embedding: Embedding) -> bool:
    row = connection.execute(
        "SELECT key, seq, scope, question, expires FROM entries "
        "WHERE namespace = ? AND id = ? AND +created = ? AND NOT exact_only",
        (namespace, id, created),
    ).fetchone()
    if row is None:
        return False
    key, old, scope, question, expires = row
    seq = _insert_vector(connection, namespace, embedding, id, scope, question, created, expires)
    connection.execute("DELETE FROM vectors WHERE seq = ?", (old,))
    connection.execute("UPDATE entries SET seq = ?, embedder = ? WHERE key = ?", (seq, embedding.embedder, key))
    return True


def _insert_vector(
    connection: sqlite3.Connection,
    namespace: str,
    embedding: Embedding,
    id: str,
    scope: str,
    question: str,
    created: float,
    expires: float | None,
) -> int | None:
    vector = np.asarray(embedding.vector, "<f4")
    if not 0.9 < vector @ vector < 1.1:
        raise StoreError("a stored vector must be finite and of unit length")
    name = (namespace, scope, embedding.embedder, len(vector))
    sql = "SELECT shelf FROM shelves WHERE namespace = ? AND scope = ? AND embedder = ? AND width = ?"
    if row := connection.execute(sql, name).fetchone():
        (partition,) = row
    else:
        partition = secrets.randbits(62)
        connection.execute("INSERT INTO shelves VALUES (?, ?, ?, ?, ?, 0, 0)", (partition, *name))
    seq = connection.execute(
        "INSERT INTO vectors VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        (partition, id, created, question, vector.tobytes(), embedding.fingerprint),
    ).lastrowid
    end = math.inf if expires is None else expires
    connection.execute("INSERT INTO codes VALUES (?, ?, ?, ?)", (partition, seq, end, encode(vector)))
    return seq
