"""Connects to one server or a cluster, and runs a namespace's script there.

All keys of a namespace share a hash slot, so each operation is one atomic step on one node.
"""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from redis import Redis, RedisCluster
from redis.backoff import NoBackoff
from redis.exceptions import ConnectionError, NoScriptError, OutOfMemoryError, ReadOnlyError, ResponseError
from redis.retry import Retry

from askonce._errors import ConfigError, StoreRefused
from askonce._stores.interface import MAX_INVALIDATIONS
from askonce._stores.redis.search import SEARCHES, VectorSearch
from askonce._stores.remote.address import StoreUrl
from askonce._stores.remote.connection import Connection

FORMAT = 2
MAX_CONNECTIONS = 1024  # above the number of threads that the engine runs

_PARTS = ("ledger", "epochs", "entries", "deletion", "state")
_SCRIPT = "".join((files(__package__) / f"{part}.lua").read_text("utf-8") for part in _PARTS)
_SHA = hashlib.sha1(_SCRIPT.encode(), usedforsecurity=False).hexdigest()
_TLS_OPTIONS = ("ssl_cert_reqs", "ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_NO_SEARCH = (
    "the server has no vector search that this user may call: askonce needs Redis 8, Valkey with valkey-search, "
    "or ElastiCache or MemoryDB with search enabled"
)


@dataclass(frozen=True, slots=True)
class Session:
    client: Redis | RedisCluster
    search: VectorSearch

    @property
    def format(self) -> str:
        return f"{FORMAT} {self.search.name}"

    def primary(self, key: str) -> Redis:
        """The one server that holds this key."""
        client: Any = self.client
        node: Redis = (
            client if isinstance(client, Redis) else client.get_redis_connection(client.get_node_from_key(key))
        )
        return node


class RedisConnection(Connection[Session]):
    product = "Redis"

    def __init__(self, address: StoreUrl, namespace: str) -> None:
        super().__init__(address)
        tls = address.scheme in ("rediss", "valkeys")
        address.allow("search", *(_TLS_OPTIONS if tls else ()))
        database = address.path.strip("/") or "0"
        if not database.isdecimal():
            raise ConfigError(f"the path of a {address.scheme}:// URL must be the number of a database")
        self.product = "Valkey" if address.scheme.startswith("valkey") else "Redis"
        self._database, self.prefix = int(database), f"askonce:{{{namespace}}}:"
        self._wanted = address.choice("search", SEARCHES)
        self._seen = 0  # the latest epoch, by which the script can tell that the server has lost an invalidation
        host, port = address.host(6379)
        self._parameters: dict[str, Any] = {
            "host": host,
            "port": port,
            "username": address.user,
            "password": address.password,
            "ssl": tls,
            **{name: address.options[name] for name in _TLS_OPTIONS if name in address.options},
            "socket_timeout": address.timeout,
            "socket_connect_timeout": address.timeout,
            "max_connections": MAX_CONNECTIONS,
            "protocol": 2,
            "retry": Retry(NoBackoff(), 0),  # a counter must not be added to twice
        }

    def script(self, operation: str, *arguments: Any, repeatable: bool = True) -> Any:
        return self.run(lambda session: self.evaluate(session, operation, *arguments), repeatable=repeatable)

    def evaluate(self, session: Session, operation: str, *arguments: Any) -> Any:
        rest: tuple[Any, ...] = (f"{self.prefix}ledger", operation, MAX_INVALIDATIONS, self._seen, *arguments)
        try:
            reply: Any = session.client.evalsha(_SHA, 1, *rest)
        except NoScriptError:
            reply = session.client.eval(_SCRIPT, 1, *rest)
        result, epoch = reply
        self._seen = max(self._seen, epoch)
        return result

    def _connect(self) -> Session:
        client: Redis | RedisCluster = Redis(db=self._database, **self._parameters)
        try:
            # Unlike INFO, this is open to every user.
            hello = client.execute_command("HELLO", 2)  # type: ignore[no-untyped-call]
            if b"cluster" in hello:
                client.close()
                client = RedisCluster(require_full_coverage=False, **self._parameters)
            return self._check(client, valkey=b"valkey" in hello)
        except BaseException:
            client.close()
            raise

    def _check(self, client: Redis | RedisCluster, *, valkey: bool) -> Session:
        searches = [kind(client, self.prefix, valkey=valkey) for kind in SEARCHES.values()]
        # Redis indexes only database 0.
        usable = {each.name: each for each in searches[:: -1 if self._database else 1] if each.available()}
        if not usable:
            raise StoreRefused(self.describe(_NO_SEARCH))
        name, key = self._wanted or next(iter(usable)), f"{self.prefix}format"
        try:
            if name in usable and not client.exists(key):
                client.set(key, f"{FORMAT} {name}", nx=True)
        except OutOfMemoryError:
            pass  # the first write that succeeds will set it
        try:
            stored: Any = client.get(key)
        except ResponseError as error:
            if "WRONGTYPE" not in str(error):
                raise
            raise StoreRefused(self.describe(f"the key {key} is not askonce's")) from error
        version = str(FORMAT)
        if stored is not None:
            version, _, name = stored.decode(errors="replace").partition(" ")
            self.check_format(version, FORMAT)
        if name not in usable or self._wanted not in (None, name):
            problem = f"this namespace needs search={name}, which the server lacks or the URL rules out"
            raise StoreRefused(self.describe(problem))
        if version != str(FORMAT):  # format 2 only adds to format 1
            with suppress(OutOfMemoryError):
                client.set(key, f"{FORMAT} {name}")
        return Session(client, usable[name])

    def _disconnect(self, client: Session) -> None:
        client.client.close()

    def _should_reconnect(self, error: Exception) -> bool:
        return isinstance(error, ConnectionError | ReadOnlyError)

    def _renew(self, client: Session | None) -> None:
        # A cluster's client finds its own way, through nodes that a new one would not know of.
        if client is not None and isinstance(client.client, Redis):
            super()._renew(client)
