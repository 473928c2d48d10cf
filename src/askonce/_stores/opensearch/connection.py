"""Connects, creates or checks the indexes, and sends requests."""

import time
from contextlib import suppress
from typing import Any

from opensearchpy import (
    AuthorizationException,
    ConnectionError,
    ConnectionTimeout,
    OpenSearch,
    RequestError,
    TransportError,
)

from askonce._errors import StoreRefused
from askonce._stores.opensearch import schema
from askonce._stores.opensearch.options import OpenSearchOptions
from askonce._stores.remote.address import StoreUrl
from askonce._stores.remote.connection import Connection

CREATE_SECONDS = 60
_NO_PLUGIN = (
    "the server has no vector search: install the k-NN plugin, "
    "or add exact=true to the URL for scoring by script, which is slow"
)


class IndexNotFound(Exception):
    """One item of a bulk reply reports a missing index, although the request succeeded."""


class OpenSearchConnection(Connection[OpenSearch]):
    product = "OpenSearch"

    def __init__(self, address: StoreUrl) -> None:
        super().__init__(address)
        self.options = OpenSearchOptions(address)
        self._mapped: set[int] = set()

    def name(self, part: str) -> str:
        return f"{self.options.index}-{part}"

    def send(self, method: str, path: str, body: Any = None, *, repeatable: bool = True, **params: str) -> Any:
        def work(client: OpenSearch) -> Any:
            lines = {"content-type": "application/x-ndjson"} if isinstance(body, bytes) else None
            reply = client.transport.perform_request(method, path, params=dict(params), body=body, headers=lines)
            results = reply.get("docs") or (result for item in reply.get("items", ()) for result in item.values())
            if any(result.get("error", {}).get("type") == "index_not_found_exception" for result in results):
                raise IndexNotFound("an index has been deleted")
            return reply

        return self.run(work, repeatable=repeatable)

    def map_vectors(self, width: int) -> None:
        if width not in self._mapped and not self.options.exact:
            self.send("PUT", f"/{self.name('entries')}/_mapping", schema.vector_mapping(width, self.options))
            self._mapped.add(width)

    def _connect(self) -> OpenSearch:
        client = self.options.client()
        try:
            for part in schema.PARTS:
                indexes = self._mappings(client, part) or self._create(client, part)
                self._check(part, indexes)
                if (meta := indexes[0]["_meta"])["askonce"] != schema.FORMAT:  # format 2 only adds to format 1
                    client.indices.put_mapping(index=self.name(part), body={"_meta": meta | {"askonce": schema.FORMAT}})
            if self.options.serverless:
                self._check_ids(client)
            else:
                self._await_shards(client)
        except BaseException:
            client.close()
            raise
        self._mapped = set()
        return client

    def _mappings(self, client: OpenSearch, part: str) -> list[dict[str, Any]]:
        found = client.indices.get_mapping(index=self.name(part), ignore=404)
        return [] if "error" in found else [index["mappings"] for index in found.values()]

    def _create(self, client: OpenSearch, part: str) -> list[dict[str, Any]]:
        # Writes insist on the alias, or one to a deleted index would create it anew with a guessed mapping.
        name, definition = self.name(part), schema.definition(part, self.options)
        if not self.options.serverless:
            name, definition = f"{name}-1", {**definition, "aliases": {name: {}}}
        try:
            client.indices.create(index=name, body=definition, request_timeout=CREATE_SECONDS)
        except RequestError as error:
            if "index.knn" in str(error.info):
                raise StoreRefused(self.describe(_NO_PLUGIN)) from error
            if error.error != "resource_already_exists_exception":
                raise
        give_up = time.monotonic() + CREATE_SECONDS
        while not (indexes := self._mappings(client, part)):  # on Serverless, a new index takes seconds to appear
            if time.monotonic() > give_up:
                raise TimeoutError(f"the new index {name} has not appeared yet")
            time.sleep(0.2)
        return indexes

    def _check(self, part: str, indexes: list[dict[str, Any]]) -> None:
        name, meta = self.name(part), indexes[0].get("_meta", {}) if len(indexes) == 1 else {}
        if "askonce" not in meta:
            raise StoreRefused(self.describe(f"the index {name} is not askonce's: name another with index= in the URL"))
        self.check_format(meta["askonce"], schema.FORMAT)
        if misfits := schema.mapping_mismatches(part, indexes[0]):
            raise StoreRefused(self.describe(f"the index {name} has a wrong mapping for {', '.join(misfits)}"))
        if meta["exact"] != self.options.exact:
            made = f"the index {name} was made with exact={str(meta['exact']).lower()}"
            raise StoreRefused(self.describe(f"{made}: say so in the URL, or name another with index="))

    def _await_shards(self, client: OpenSearch) -> None:
        """An index that another replica has just created may not answer yet."""
        with suppress(AuthorizationException, ConnectionTimeout):
            for part in schema.PARTS:
                client.cluster.health(index=self.name(part), wait_for_active_shards=1, ignore=408)

    def _check_ids(self, client: OpenSearch) -> None:
        try:
            client.index(index=self.name("state"), id="probe", body={"kind": "probe"})
        except RequestError as error:
            problem = "this collection takes no document ids, as Classic ones do not: use a NextGen collection"
            raise StoreRefused(self.describe(problem)) from error

    def _disconnect(self, client: OpenSearch) -> None:
        client.close()

    def _should_reconnect(self, error: Exception) -> bool:
        if isinstance(error, ConnectionError):
            return not isinstance(error, ConnectionTimeout)
        gone = isinstance(error, TransportError) and error.error == "index_not_found_exception"
        return gone or isinstance(error, IndexNotFound)
