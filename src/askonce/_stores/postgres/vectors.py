"""Neighbour search.

A partition's first rows stay out of the HNSW graph and are scanned exactly. So a small tenant is never lost among the
others, and the many scopes of a single conversation cost the graph nothing.
"""

from typing import Any

import numpy as np
import orjson

from askonce._stores import keys
from askonce._stores.postgres import schema
from askonce._stores.postgres.connection import PostgresConnection
from askonce._stores.remote import packing
from askonce._types.records import Entry, Neighbour, Vector

SCAN_LIMIT = 1000  # rows of a partition outside the graph; as many again are scanned before the graph is used
MAX_GRAPH_WIDTH = 4000
SPARE = 4  # candidates beyond those asked for, since the server ranks at half precision


def _holds_many(condition: str) -> str:
    rows = f"SELECT FROM askonce_vectors WHERE shelf = %(shelf)s AND {condition}"
    # Ordered, so that the plan uses the index even while the table has no statistics.
    return f"(SELECT count(*) = {SCAN_LIMIT} FROM ({rows} ORDER BY shelf, graphed LIMIT {SCAN_LIMIT}) few)"


GRAPHED = f"%(graphable)s AND {_holds_many('NOT graphed')}"

_PLAN = """
    SELECT set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('hnsw.ef_search', '100', true),
        set_config('enable_seqscan', 'off', true), set_config('enable_sort', 'off', true),
        set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true),
        set_config('plan_cache_mode', 'force_generic_plan', true)
"""
# `shelf || ''` keeps the walk off the B-tree index. If the walk comes up short, the whole partition is scanned.
_NEAREST = f"""
    WITH walked AS MATERIALIZED (
        SELECT ctid AS place, vector::halfvec({{width}}) <=> (SELECT %(vector)s::text::halfvec) AS distance
        FROM askonce_vectors
        WHERE {_holds_many("graphed")} AND graphed AND vector_dims(vector) = {{width}}
            AND shelf || '' = %(shelf)s AND expires > %(now)s
        ORDER BY distance LIMIT %(count)s
    ), scanned AS (
        SELECT ctid AS place, vector <=> (SELECT %(vector)s::text::halfvec) AS distance FROM askonce_vectors
        WHERE shelf = %(shelf)s AND graphed <= (SELECT count(*) < %(count)s FROM walked) AND expires > %(now)s
        ORDER BY distance LIMIT %(count)s
    )
    SELECT sketch FROM askonce_vectors WHERE ctid = ANY (ARRAY(
        SELECT place FROM (TABLE walked UNION TABLE scanned) candidates ORDER BY distance LIMIT %(count)s
    ))
"""


def columns(connection: PostgresConnection, namespace: str, entry: Entry) -> dict[str, Any]:
    """The values of an entry's row in askonce_vectors, and of GRAPHED."""
    values = {"namespace": namespace, "id": entry.id, "created": float(entry.created), "expires": keys.expiry(entry)}
    embedding = packing.searchable(entry)
    if embedding is None:
        return {**values, "shelf": None, "graphable": False, "vector": None, "sketch": None}
    width = len(embedding.vector)
    if graphable := width <= MAX_GRAPH_WIDTH:
        connection.ensure_index(schema.graph_name(width), schema.graph(width))
    return {
        **values,
        "shelf": keys.partition(namespace, entry.scope, embedding.embedder, width),
        "graphable": graphable,
        "vector": _literal(embedding.vector),
        "sketch": packing.sketch(entry, embedding),
    }


def nearest(connection: PostgresConnection, partition: str, vector: Vector, count: int, now: float) -> list[Neighbour]:
    values = {"shelf": partition, "vector": _literal(vector), "count": count + SPARE, "now": float(now)}
    rows = connection.transact(_PLAN, _NEAREST.format(width=len(vector)), values=values)
    return packing.to_neighbours((sketch for (sketch,) in rows), vector, count, now)


def _literal(vector: Vector) -> str:
    return orjson.dumps(np.ascontiguousarray(vector, np.float32), option=orjson.OPT_SERIALIZE_NUMPY).decode()
