"""The `Store` for opensearch://."""

from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence

from askonce._stores import keys
from askonce._stores.interface import Limits
from askonce._stores.opensearch import schema
from askonce._stores.opensearch.connection import OpenSearchConnection
from askonce._stores.opensearch.deletion import Deletion
from askonce._stores.opensearch.index import DocumentIndex, Hit, Source, Write, bound, term
from askonce._stores.opensearch.invalidations import InvalidationLog
from askonce._stores.remote import packing
from askonce._stores.remote.address import StoreUrl
from askonce._stores.remote.store import SCAN_PAGE, RemoteStore
from askonce._types.records import CLOCK_SKEW, CountKey, Document, Entry, Event, Filter, Neighbour, Size, Vector

_VALIDITY = ("labels", "epoch")
_ENTRY = ("body", "sketch", "hits", *_VALIDITY)


class OpenSearchStore(RemoteStore):
    _connection: OpenSearchConnection

    def __init__(self, url: str, namespace: str) -> None:
        self._connection = OpenSearchConnection(StoreUrl(url))
        self._namespace = namespace
        self._entries, self._state = (DocumentIndex(self._connection, part, namespace) for part in schema.PARTS)
        self._invalidations = InvalidationLog(self._state)
        self._deletion = Deletion(self._entries, self._state, self._invalidations)

    def nearest(self, scope: str, embedder: str, vector: Vector, count: int, now: float) -> list[Neighbour]:
        self._connection.map_vectors(len(vector))
        partition = keys.partition(self._namespace, scope, embedder, len(vector))
        live = self._entries.where(term("shelf", partition), bound("expires", gt=now))
        query = schema.nearest_query(vector.tolist(), count, live, self._connection.options)
        hits = self._entries.search(query=query, size=count, _source=["sketch", *_VALIDITY])["hits"]["hits"]
        return packing.to_neighbours((b64decode(source["sketch"]) for source in self._valid(hits)), vector, count, now)

    def epoch(self) -> int:
        return self._invalidations.current().epoch

    def put(self, entry: Entry, epoch: int) -> bool:
        source = self._source(entry, epoch)
        if not self._invalidations.admits(source["labels"], epoch):
            return False

        def plan(_: str, hit: Hit) -> Write | None:
            stored = hit.get("_source", {})
            recent = stored and entry.as_of < stored.get("started", stored["created"]) <= entry.created + CLOCK_SKEW
            if recent and self._valid([hit]):
                return None
            return self._entries.replace(hit, {**source, "hits": max(entry.hits, stored.get("hits", 0))})

        if not self._entries.change([entry.id], ["hits", "created", "started", *_VALIDITY], plan):
            return False
        if self._invalidations.admits(source["labels"], epoch):
            return True
        # An invalidation came during the write, and its deleting may have been too early.
        self._entries.delete(self._entries.fetch([entry.id], ["id"]))
        return False

    def invalidate(self, filter: Filter) -> int:
        return self._deletion.invalidate(filter)

    def scrub(self) -> None:
        """Only an administrator can rewrite the server's files."""

    def add_hits(self, hits: Mapping[str, int]) -> None:
        def plan(id: str, hit: Hit) -> Write | None:
            return self._entries.amend(hit, {"hits": hit["_source"]["hits"] + hits[id]}) if "_source" in hit else None

        self._entries.change(hits, ["hits"], plan)

    def sweep(self, now: float, limits: Limits) -> int:
        return self._deletion.sweep(now, limits)

    def size(self) -> Size:
        total = {"bytes": {"sum": {"field": "bytes"}}}
        reply = self._entries.search(query=self._entries.where(), size=0, track_total_hits=True, aggs=total)
        return Size(reply["hits"]["total"]["value"], int(reply["aggregations"]["bytes"]["value"]))

    def latest(self) -> float:
        newest = self._entries.find(self._entries.where(), [{"created": "desc"}], 1)
        return next((float(hit["sort"][0]) for hit in newest), 0.0)

    def read(self, name: str) -> Document | None:
        source = self._state.fetch([_document(name)], ["version", "body"])[0].get("_source")
        return None if source is None else Document(source["version"], b64decode(source["body"]))

    def swap(self, name: str, version: int, body: bytes) -> bool:
        id = _document(name)
        (hit,) = self._state.fetch([id], ["version"])
        source = {"kind": "document", "id": id, "name": name, "version": version + 1, "body": b64encode(body).decode()}
        unchanged = hit.get("_source", {}).get("version", 0) == version
        return unchanged and self._state.apply([self._state.replace(hit, source)])[0]

    def drop(self, name: str) -> None:
        self._state.delete_ids([_document(name)])

    def add_counts(self, counts: Mapping[CountKey, float]) -> None:
        named = {_counter(key): key for key in counts}

        def plan(id: str, hit: Hit) -> Write:
            key = named[id]
            value = hit.get("_source", {}).get("value", 0) + float(counts[key])
            source = {"kind": "count", "id": id, "day": key.day, "name": packing.count_key(key).decode()}
            return self._state.replace(hit, {**source, "value": value})

        self._state.change(named, ["value"], plan)

    def counts(self) -> dict[CountKey, float]:
        if not self._connection.options.refresh:
            self._state.refresh()
        hits = self._state.find(self._state.where(term("kind", "count")), _source=["name", "value"])
        return {packing.to_count_key(hit["_source"]["name"]): hit["_source"]["value"] for hit in hits}

    def drop_counts(self, counters: Sequence[CountKey]) -> None:
        self._state.delete_ids(map(_counter, counters))

    def add_events(self, events: Sequence[Event]) -> None:
        writes = []
        for serial, event in zip(keys.serials(len(events)), events, strict=True):
            source = {"kind": "event", "id": keys.digest(event.id), "serial": serial, "time": event.time}
            body = {"labels": keys.event_labels(event), "body": packing.event(event).decode()}
            writes.append(self._state.write(f"event:{serial}", {**source, **body}))
        self._state.apply(writes)

    def events(self, limit: int, id: str | None = None) -> list[Event]:
        query = self._state.where(term("kind", "event"), *([] if id is None else [term("id", keys.digest(id))]))
        hits = self._state.find(query, [{"time": "desc"}, {"serial": "desc"}], limit, _source=["body"])
        return [packing.to_event(hit["_source"]["body"]) for hit in hits]

    def _fetch(self, id: str) -> Entry | None:
        return next(map(_to_entry, self._valid(self._entries.fetch([id], _ENTRY))), None)

    def _survives_invalidations(self, id: str, labels: list[str]) -> bool:
        source = self._entries.fetch([id], ["epoch"])[0].get("_source")
        return source is not None and self._invalidations.admits(labels, source["epoch"])

    def _update_embedding(self, entry: Entry) -> bool:
        def plan(_: str, hit: Hit) -> Write | None:
            stored = hit.get("_source")
            if stored is None or stored["created"] != entry.created:
                return None
            kept = {name: stored[name] for name in ("hits", "body", "labels", "expires", "bytes")}
            return self._entries.replace(hit, {**self._source(entry, stored["epoch"]), **kept})

        return bool(self._entries.change([entry.id], ["created", "expires", "bytes", *_ENTRY], plan))

    def _page(self, after: str) -> tuple[list[Entry], str | None]:
        if not after:
            self._entries.refresh()
        hits = list(self._entries.find(self._entries.where(bound("id", gt=after)), limit=SCAN_PAGE, _source=_ENTRY))
        return list(map(_to_entry, self._valid(hits))), hits[-1]["sort"][0] if len(hits) == SCAN_PAGE else None

    def _document_names(self) -> list[str]:
        self._state.refresh()
        hits = self._state.find(self._state.where(term("kind", "document")), _source=["name"])
        return [hit["_source"]["name"] for hit in hits]

    def _valid(self, hits: Sequence[Hit]) -> list[Source]:
        """Leaves out what is absent, and what has been invalidated but not yet deleted."""
        sources = [hit["_source"] for hit in hits if "_source" in hit]
        if not sources:
            return []
        self._invalidations.current()
        return [source for source in sources if not self._invalidations.covers(source["labels"], source["epoch"])]

    def _source(self, entry: Entry, epoch: int) -> Source:
        source: Source = {
            "id": entry.id,
            "created": entry.created,
            "expires": keys.expiry(entry),
            "epoch": epoch,
            "bytes": entry.bytes,
            "started": entry.as_of,
            "labels": keys.entry_labels(entry),
            "body": packing.body(entry).decode(),
        }
        if embedding := packing.searchable(entry):
            width = len(embedding.vector)
            self._connection.map_vectors(width)
            source["shelf"] = keys.partition(self._namespace, entry.scope, embedding.embedder, width)
            source["sketch"] = b64encode(packing.sketch(entry, embedding)).decode()
            source[schema.vector_field(width)] = embedding.vector.tolist()
        return source


def _counter(key: CountKey) -> str:
    return f"count:{keys.digest(*key)}"


def _document(name: str) -> str:
    return f"document:{keys.digest(name)}"


def _to_entry(source: Source) -> Entry:
    return packing.to_entry(source["body"].encode(), b64decode(source.get("sketch", "")), source["hits"])
