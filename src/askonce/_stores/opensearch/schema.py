"""Two indexes, which every namespace shares: one of entries, and one of everything else."""

from typing import Any

from askonce._stores.opensearch.options import OpenSearchOptions

FORMAT = 2
BREADTH = 128  # candidates that a walk of the graph keeps, which Lucene takes from k

# Whatever is not listed here is stored but not indexed.
_SHARED = {"namespace": "keyword", "id": "keyword", "labels": "keyword"}
_FIELDS = {
    "entries": {
        **_SHARED,
        "shelf": "keyword",
        "created": "double",
        "expires": "double",
        "epoch": "long",
        "hits": "long",
        "bytes": "long",
    },
    "state": {**_SHARED, "kind": "keyword", "serial": "keyword", "time": "double", "day": "long"},
}
PARTS = tuple(_FIELDS)

# Reads the source, since doc values come back sorted.
_EXACT = """
    def stored = params._source[params.field]; double cosine = 0;
    for (int i = 0; i < stored.size(); i++) { cosine += stored[i] * params.vector[i]; }
    return Math.max(0, (1 + cosine) / 2);
"""


def definition(part: str, options: OpenSearchOptions) -> dict[str, Any]:
    return {
        "settings": {"index.knn": True} if part == "entries" and not options.exact else {},
        "mappings": {
            "_meta": {"askonce": FORMAT, "exact": options.exact},
            "dynamic": False,
            "properties": {name: {"type": type} for name, type in _FIELDS[part].items()},
        },
    }


def mapping_mismatches(part: str, mappings: dict[str, Any]) -> list[str]:
    found = mappings.get("properties", {})
    return [name for name, type in _FIELDS[part].items() if found.get(name, {}).get("type") != type]


def vector_field(width: int) -> str:
    return f"vector_{width}"


def vector_mapping(width: int, options: OpenSearchOptions) -> dict[str, Any]:
    method: dict[str, Any] = {"method": {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}}
    if options.serverless:  # it chooses the engine, and compresses 32 times unless told not to
        method = {"space_type": "cosinesimil", "compression_level": "1x"}
    return {"properties": {vector_field(width): {"type": "knn_vector", "dimension": width, **method}}}


def nearest_query(
    vector: list[float], count: int, filter: dict[str, Any], options: OpenSearchOptions
) -> dict[str, Any]:
    field = vector_field(len(vector))
    if options.exact:
        script = {"source": _EXACT, "params": {"field": field, "vector": vector}}
        return {"script_score": {"query": filter, "script": script}}
    # Outside the clause, the filter would run after the search and lose a small tenant's entries.
    return {"knn": {field: {"vector": vector, "k": max(count, BREADTH), "filter": filter}}}
