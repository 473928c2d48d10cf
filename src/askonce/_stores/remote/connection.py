"""One process's connection to a server. It opens on first use, reopens after a loss or fork, and translates errors."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from askonce._errors import AskonceError, StoreError, StoreRefused
from askonce._process import forks
from askonce._stores.remote.address import StoreUrl

Client = TypeVar("Client")
T = TypeVar("T")

MAX_MESSAGE = 300  # characters quoted from a server's error message


class Connection(ABC, Generic[Client]):
    product: str

    def __init__(self, address: StoreUrl) -> None:
        self.address = address
        self._client: Client | None = None
        self._connecting = threading.Lock()
        forks.in_child(self._leave_to_parent)

    @abstractmethod
    def _connect(self) -> Client:
        """A client, once the schema has been created or checked."""

    @abstractmethod
    def _disconnect(self, client: Client) -> None: ...

    @abstractmethod
    def _should_reconnect(self, error: Exception) -> bool:
        """Whether the server has restarted, failed over or lost the schema, as opposed to being slow."""

    def open(self) -> None:
        self.run(lambda client: None)

    def close(self) -> None:
        self._drop(self._client)

    def run(self, work: Callable[[Client], T], *, repeatable: bool = True) -> T:
        """Work that is `repeatable` gets a second try if the connection turns out to be an outdated one."""
        client = earlier = self._client
        try:
            if client is None:
                client = self._establish()
            return work(client)
        except AskonceError:
            raise
        except Exception as error:
            if self._should_reconnect(error):
                self._renew(client)
                if repeatable and earlier is not None:
                    return self.run(work, repeatable=False)
            raise StoreError(self.describe(error)) from error

    def describe(self, problem: object) -> str:
        # Later lines can quote the values of a query.
        words = self.address.scrub(str(problem)).strip().partition("\n")[0][:MAX_MESSAGE]
        return f"{self.product} at {self.address.location or 'its default address'}: {words or type(problem).__name__}"

    def check_format(self, found: object, supported: int) -> None:
        """Refuses all but this release's format and the earlier ones."""
        if str(found) not in map(str, range(1, supported + 1)):
            problem = f"the store has format {found}, and this askonce reads format {supported}: upgrade askonce"
            raise StoreRefused(self.describe(problem))

    def _establish(self) -> Client:
        if not self._connecting.acquire(timeout=self.address.timeout):
            raise StoreError(self.describe("still connecting"))
        try:
            if self._client is None:
                self._client = self._connect()
            return self._client
        finally:
            self._connecting.release()

    def _renew(self, client: Client | None) -> None:
        self._drop(client)

    def _drop(self, client: Client | None) -> None:
        if client is not None and client is self._client:
            self._client = None
            with suppress(Exception):  # it may be broken in any way
                self._disconnect(client)

    def _leave_to_parent(self) -> None:
        _inherited.append(self._client)
        self._client, self._connecting = None, threading.Lock()


_inherited: list[object] = []  # kept, since collecting a client would close sockets that the parent still uses
