"""One namespace's documents in one index, through only those calls that Serverless has too.

A read by id sees every write at once. A search sees only what has been refreshed.
"""

import math
import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import orjson

from askonce._errors import StoreError
from askonce._stores.opensearch.connection import OpenSearchConnection

PAGE = 1000
MAX_CONFLICTS = 30

Source = dict[str, Any]
Hit = dict[str, Any]
Write = tuple[dict[str, Any], Source | None]
"""A bulk action, and the line that follows it."""

_MISSING, _CONFLICT = 404, 409


class DocumentIndex:
    def __init__(self, connection: OpenSearchConnection, part: str, namespace: str) -> None:
        self._connection, self._namespace = connection, namespace
        self._path = f"/{connection.name(part)}"

    def fetch(self, ids: Sequence[str], fields: Sequence[str]) -> list[Hit]:
        """In the order of `ids`. One that is absent has no `_source`."""
        body = {"ids": [f"{self._namespace}:{id}" for id in ids]}
        hits: list[Hit] = self._connection.send("POST", f"{self._path}/_mget", body, _source_includes=",".join(fields))[
            "docs"
        ]
        for hit in hits:
            if "error" in hit:
                raise self._failure(hit["error"])
        return hits

    def write(self, id: str, source: Source, **conditions: Any) -> Write:
        return {"index": {"_id": f"{self._namespace}:{id}", **conditions}}, {"namespace": self._namespace, **source}

    def replace(self, hit: Hit, source: Source) -> Write:
        """An optimistic write: it takes effect only if the document has not changed since it was fetched."""
        return {"index" if "_source" in hit else "create": _guard(hit)}, {"namespace": self._namespace, **source}

    def amend(self, hit: Hit, fields: Source) -> Write:
        return {"update": _guard(hit)}, {"doc": fields}

    def apply(self, writes: Sequence[Write]) -> list[bool]:
        """Whether each took effect. One does not if its document has changed or gone."""
        options, done = self._connection.options, []
        for start in range(0, len(writes), PAGE):
            lines = (orjson.dumps(line) + b"\n" for write in writes[start : start + PAGE] for line in write if line)
            params = {} if options.serverless else {"require_alias": "true"}
            if options.refresh:
                params["refresh"] = "true"
            reply = self._connection.send("POST", f"{self._path}/_bulk", b"".join(lines), repeatable=False, **params)
            for result in (result for item in reply["items"] for result in item.values()):
                if result["status"] >= 300 and result["status"] not in (_MISSING, _CONFLICT):
                    raise self._failure(result["error"])
                done.append(result["status"] < 300)
        return done

    def change(self, ids: Iterable[str], fields: Sequence[str], plan: Callable[[str, Hit], Write | None]) -> int:
        """Read, plan and write each document, again if another replica came between. Returns how many were written."""
        pending, written = list(ids), 0
        attempts = self.attempts()
        while pending:
            next(attempts)
            plans = ((id, plan(id, hit)) for id, hit in zip(pending, self.fetch(pending, fields), strict=True))
            writes = {id: write for id, write in plans if write is not None}
            pending = [id for id, done in zip(writes, self.apply(list(writes.values())), strict=True) if not done]
            written += len(writes) - len(pending)
        return written

    def attempts(self) -> Iterator[None]:
        """Retries with backoff for a write that may conflict with another replica's. Raises after too many."""
        for conflicts in range(MAX_CONFLICTS):
            time.sleep(random.uniform(0, 0.01 * conflicts))
            yield
        raise self._failure({"type": "too many replicas are writing the same document"})

    def delete(self, hits: Iterable[Hit]) -> int:
        """A hit that has a sequence number is left alone if it has changed since."""
        hits, deleted = iter(hits), 0
        while page := list(islice(hits, PAGE)):
            deleted += sum(self.apply([({"delete": _guard(hit)}, None) for hit in page]))
        return deleted

    def delete_ids(self, ids: Iterable[str]) -> None:
        self.delete({"_id": f"{self._namespace}:{id}"} for id in ids)

    def where(self, *conditions: Mapping[str, Any]) -> dict[str, Any]:
        return {"bool": {"filter": [term("namespace", self._namespace), *conditions]}}

    def search(self, **body: Any) -> dict[str, Any]:
        reply: dict[str, Any] = self._connection.send("POST", f"{self._path}/_search", body)
        if reply["timed_out"] or reply["_shards"]["failed"]:
            raise self._failure({"type": "a search did not reach every shard"})
        return reply

    def find(
        self, query: Mapping[str, Any], order: Sequence[Any] = ("id",), limit: float = math.inf, **body: Any
    ) -> Iterator[Hit]:
        """Read in pages, so `order` must end with a field that differs between any two documents."""
        body.setdefault("_source", False)
        while limit > 0:
            size = int(min(limit, PAGE))
            hits = self.search(query=query, sort=order, size=size, track_total_hits=False, **body)["hits"]["hits"]
            yield from hits
            if len(hits) < size:
                return
            limit, body["search_after"] = limit - size, hits[-1]["sort"]

    def count(self, query: Mapping[str, Any]) -> int:
        return int(self.search(query=query, size=0, track_total_hits=True)["hits"]["total"]["value"])

    def refresh(self) -> None:
        if not self._connection.options.serverless:
            self._connection.send("POST", f"{self._path}/_refresh")

    def _failure(self, error: Mapping[str, Any]) -> StoreError:
        return StoreError(self._connection.describe(error["type"]))  # its reason can quote the document


def term(field: str, value: str) -> dict[str, Any]:
    return {"term": {field: value}}


def bound(field: str, **limits: Any) -> dict[str, Any]:
    return {"range": {field: limits}}


def _guard(hit: Hit) -> dict[str, Any]:
    version = {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]} if "_seq_no" in hit else {}
    return {"_id": hit["_id"], **version}
