"""The two kinds of vector search. Both only suggest candidates, which are checked against the ledger (ledger.lua)."""

from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any

from redis import Redis, RedisCluster
from redis.exceptions import NoPermissionError, ResponseError

from askonce._stores.remote import packing
from askonce._types.records import Vector

BREADTH = 128  # candidates that a walk of the graph keeps


class VectorSearch(ABC):
    name: str

    def __init__(self, client: Redis | RedisCluster, prefix: str, *, valkey: bool) -> None:
        self._client, self._prefix, self._valkey = client, prefix, valkey

    def available(self) -> bool:
        try:
            self._probe()
        except ResponseError as error:
            if is_unsupported(error):
                return False
            raise
        return True

    @abstractmethod
    def key(self, partition: str, width: int, id: str) -> str:
        """Where an entry's vector goes."""

    @abstractmethod
    def candidates(self, partition: str, vector: Vector, count: int, now: float) -> list[str]:
        """The ids of the nearest vectors that have not expired."""

    @abstractmethod
    def _probe(self) -> None: ...

    def _send(self, *command: Any) -> Any:
        client: Any = self._client
        route = (
            {"target_nodes": client.get_node_from_key(self._prefix)} if isinstance(self._client, RedisCluster) else {}
        )
        return client.execute_command(*command, **route)


class VectorSets(VectorSearch):
    """Redis 8's own type: one set for each partition, so that a search needs no filter."""

    name = "sets"

    def key(self, partition: str, width: int, id: str) -> str:
        return f"{self._prefix}shelf:{partition}"

    def candidates(self, partition: str, vector: Vector, count: int, now: float) -> list[str]:
        found = self._send(
            *("VSIM", self.key(partition, len(vector), ""), "FP32", packing.raw(vector), "COUNT", count),
            *("EF", max(BREADTH, count), "FILTER", f".expires > {now:.7f}"),
        )
        return [id.decode() for id in found]

    def _probe(self) -> None:
        self._send("VCARD", self.key("", 0, ""))


class SearchIndex(VectorSearch):
    """FT.SEARCH, in the subset that Redis, valkey-search, ElastiCache and MemoryDB share.

    Some of them allow only ten indexes, so all namespaces share one for each width. Valkey's is FLAT, because its
    HNSW never frees a deleted vector.
    """

    name = "ft"

    def __init__(self, client: Redis | RedisCluster, prefix: str, *, valkey: bool) -> None:
        super().__init__(client, prefix, valkey=valkey)
        self._created: set[int] = set()

    def key(self, partition: str, width: int, id: str) -> str:
        self._create(width)
        return f"{_index(width)}:{self._prefix}{id}"

    def candidates(self, partition: str, vector: Vector, count: int, now: float) -> list[str]:
        width = len(vector)
        self._create(width)
        breadth = "" if self._valkey else f" EF_RUNTIME {max(BREADTH, count)}"
        nearest = f"KNN {count} @vector $query{breadth} AS distance"
        try:
            found = self._send(
                *("FT.SEARCH", self._name(width), f"(@shelf:{{s{partition}}} @expires:[({now:.7f} +inf])=>[{nearest}]"),
                *("PARAMS", 2, "query", packing.raw(vector), "RETURN", 1, "distance", "LIMIT", 0, count, "DIALECT", 2),
            )
        except ResponseError:
            self._created.discard(width)  # the index may be gone
            raise
        return [key[-32:].decode() for key in found[1:] if isinstance(key, bytes)]

    def _probe(self) -> None:
        self._exists(_index(0))

    def _exists(self, index: str) -> bool:
        try:
            self._send("FT.INFO", index)
        except ResponseError as error:
            if is_unsupported(error):
                raise
            return False  # each server words that differently
        return True

    def _create(self, width: int) -> None:
        if width in self._created:
            return
        if not self._exists(self._name(width)):
            try:
                self._send(
                    *("FT.CREATE", self._name(width), "ON", "HASH", "PREFIX", 1, f"{_index(width)}:"),
                    *(
                        "SCHEMA",
                        "shelf",
                        "TAG",
                        "expires",
                        "NUMERIC",
                        "vector",
                        "VECTOR",
                        "FLAT" if self._valkey else "HNSW",
                        6,
                    ),
                    *("TYPE", "FLOAT32", "DIM", width, "DISTANCE_METRIC", "COSINE"),
                )
            except ResponseError as error:
                if "already exists" not in str(error).lower():
                    raise
        if self._valkey:
            with suppress(ResponseError):  # format 1's graph over the same keys, if it is still there
                self._send("FT.DROPINDEX", _index(width))
        self._created.add(width)

    def _name(self, width: int) -> str:
        return f"askonce_flat_{width}" if self._valkey else _index(width)


def is_unsupported(error: ResponseError) -> bool:
    return isinstance(error, NoPermissionError) or "unknown command" in str(error).lower()


def _index(width: int) -> str:
    return f"askonce_v1_{width}"


SEARCHES: dict[str, type[VectorSearch]] = {kind.name: kind for kind in (SearchIndex, VectorSets)}
