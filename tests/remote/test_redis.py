import pytest
import redis

import askonce
from askonce import StoreError, StoreRefused
from askonce._stores.redis.store import GRACE
from askonce._types.records import Embedding, Event, Filter
from tests.support.databases import redis_cluster, redis_server, server_url, valkey_behind_ft_double
from tests.support.entries import EMBEDDER, NOW, digest, entry, names, near, scatter, sweep, unit
from tests.support.ft_double import running_ft_double
from tests.support.waiting import until

pytestmark = pytest.mark.server

X, Y = unit(1, 0), unit(0, 1)


@pytest.fixture(params=[redis_server, valkey_behind_ft_double], ids=["sets", "ft"])
def own(request):
    """A server to ill-treat."""
    with request.param() as server, redis.from_url(server.url.replace("valkey", "redis"), protocol=2) as client:
        server.client = client
        yield server


def kinds(client):
    return {key.decode().rpartition("}:")[2].partition(":")[0] for key in client.keys("*")}


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_a_tenant_with_20_entries_among_100_000_finds_them_all(opened):
    with redis_server() as server:
        store = opened(f"{server.url}?timeout=60")
        for i, vector in enumerate(scatter(100_000, 4)):
            store.put(entry(i, vector, **({"scope": digest(i % 50)} if i % 5000 else {})), 0)
        assert store.size().entries == 100_000
        assert sorted(map(int, near(store, unit(1, 0, 0, 0)))) == list(range(0, 100_000, 5000))


def test_a_server_without_vector_search_is_refused_at_start_up():
    with redis_server(package="valkey") as server:
        with pytest.raises(StoreRefused, match=r"Valkey at .* no vector search.*valkey-search"):
            askonce.Cache(server.url)
        assert server.command("dbsize") == "0"


@pytest.mark.parametrize(
    ("command", "cause"),
    [(("set", "3 sets"), "format 3.*upgrade"), (("set", "1 ft"), "search=ft"), (("rpush", "x"), "not askonce's")],
)
def test_another_format_is_refused(opened, command, cause):
    with redis_server() as server:
        server.command(command[0], f"askonce:{{{opened.namespace}}}:format", command[1])
        with pytest.raises(StoreRefused, match=cause):
            opened(server.url)


def test_a_user_confined_to_askonces_keys_is_enough(own, opened):
    own.client.execute_command("ACL", "SETUSER", "app", "on", ">secret", "~askonce*", "+@all", "-@dangerous")
    store = opened(own.url.replace("//", "//app:secret@"))
    store.put(entry("a", X, tags=("t",), expires=NOW + 9), 0)
    assert (store.get(digest("a"), NOW).question, sweep(store), store.invalidate(Filter(tag="t"))) == ("a", 0, 1)


def test_databases_are_kept_apart(opened):
    with redis_server() as server:
        opened(f"{server.url}/3").put(entry("a", X), 0)
        assert (near(opened(f"{server.url}/3"), X), near(opened(server.url), X)) == (["a"], [])


def test_the_server_expires_an_entrys_keys_by_itself(own, opened):
    store = opened(own.url)
    store.put(entry("brief", X, expires=NOW + 100), 0)
    store.embed(digest("brief"), NOW, Embedding(EMBEDDER, unit(1, 0, 0), b""))
    store.put(entry("lasting", X, expires=NOW + 100), 0)
    store.put(entry("lasting", X), 0)
    lives = {name: [own.client.ttl(key) for key in own.client.keys(f"*{digest(name)}")] for name in names(store)}
    assert all(100 < life <= 100 + GRACE for life in lives["brief"])
    assert (len(lives["brief"]), set(lives["lasting"])) == (len(lives["lasting"]), {-1})


def test_what_is_deleted_leaves_no_key_behind(own, opened):
    store = opened(own.url)
    for i in range(250):
        store.put(entry(i, X, scope=digest(i % 3), tags=("t",), expires=NOW + i), 0)
    store.add_events([Event(str(i), NOW, "hit", "acme") for i in range(2500)])
    assert (sweep(store, NOW + 109), store.invalidate(Filter(tag="t"))) == (110, 140)
    store.invalidate(Filter(tenant="acme"))
    assert kinds(own.client) == {"format", "ledger"}
    assert {member[:1] for member in own.client.zrange(*own.client.keys("*ledger"), 0, -1)} <= {b"b", b"i", b"p"}


def test_evicted_entries_are_not_served_and_hide_no_others(own, opened):
    store = opened(own.url)
    for i in range(150):
        store.put(entry(i, unit(1, i / 1000), scope=digest("other") if i >= 60 else digest("scope")), 0)
    own.client.delete(*own.client.keys("*:entry:*"))
    store.put(entry("kept", Y), 0)
    assert (store.get(digest(0), NOW), near(store, X), names(store)) == (None, ["kept"], {"kept"})
    assert (sweep(store), store.size().entries) == (90, 1)


def test_without_the_ledger_nothing_is_served_that_an_invalidation_could_miss(own, opened):
    store = opened(own.url)
    store.invalidate(Filter(tag="earlier"))
    epoch = store.epoch()
    store.put(entry("a", X, tags=("t",)), epoch)
    own.client.delete(*own.client.keys("*ledger"))
    store.invalidate(Filter(tag="t"))
    assert (store.get(digest("a"), NOW), near(store, X)) == (None, [])
    assert not store.put(entry("a", X, tags=("t",)), epoch)
    assert kinds(own.client) == {"format", "ledger"}


def test_a_full_server_does_not_evict_a_pinned_entry(opened):
    with redis_server("--maxmemory", "6mb", "--maxmemory-policy", "volatile-ttl") as server:
        store = opened(f"{server.url}?timeout=60")
        store.put(entry("pinned", X, expires=NOW + 600, pinned=True), 0)
        for i in range(300):
            store.put(entry(i, answer=f'"{"x" * 30_000}"', expires=NOW + 900), 0)
        assert not all(store.get(digest(i), NOW) for i in range(300))
        assert near(store, X) == ["pinned"]


@pytest.mark.parametrize("policy", ["allkeys-random", "volatile-lru"])
def test_invalidation_holds_while_the_server_evicts(opened, policy):
    with redis_server("--maxmemory", "6mb", "--maxmemory-policy", policy) as server:
        store, points = opened(f"{server.url}?timeout=60"), scatter(600)
        for i, vector in enumerate(points):
            store.put(entry(i, vector, answer=f'"{"x" * 30_000}"', tags=(str(i % 2),), expires=NOW + 900), 0)
        assert "evicted_keys:0" not in server.command("info", "stats")
        store.invalidate(Filter(tag="0"))
        server.command("config", "set", "maxmemory", 0)  # or the one entry that must be served could go too
        store.put(entry(601, points[0]), store.epoch())
        served = {i for i in range(602) if store.get(digest(i), NOW)}
        assert {i % 2 for i in served} == {1}
        assert set(map(int, near(store, points[0]))) <= served


def test_a_full_server_refuses_writes_but_serves_and_invalidates(own, opened):
    store = opened(own.url)
    store.put(entry("a", X, tags=("t",)), 0)
    own.client.config_set("maxmemory", 1)
    with pytest.raises(StoreError, match="maxmemory"):
        store.put(entry("b", X), 0)
    assert near(opened(own.url), X) == ["a"]
    assert store.invalidate(Filter(tag="t")) == 1
    assert names(store) == set()


def test_entries_that_a_snapshot_brings_back_after_an_invalidation_are_void(opened):
    with redis_server() as server:
        store, replica = opened(server.url), opened(server.url)
        store.put(entry("kept", X), 0)
        store.invalidate(Filter(tag="earlier"))
        store.put(entry("a", X, tags=("t",)), store.epoch())
        server.command("save")
        server.kill()
        server.start()
        assert names(store) == {"kept", "a"}
        store.invalidate(Filter(tag="t"))
        replica.size()
        server.kill()
        server.start()
        opened(server.url).invalidate(Filter(tag="later"))
        assert (replica.get(digest("a"), NOW), names(opened(server.url))) == (None, set())
        assert replica.put(entry("b", Y), replica.epoch())
        assert (sweep(store), near(store, X)) == (2, ["b"])


def test_a_lost_search_index_is_created_again(opened):
    with valkey_behind_ft_double() as double:
        store = opened(double.url)
        store.put(entry("a", X), 0)
        double.indexes.clear()
        with pytest.raises(StoreError, match="not found"):
            near(store, X)
        assert near(store, X) == ["a"]


def test_tls_checks_the_certificate_and_the_server_the_password(request, opened):
    url = server_url(request.config, "redis_tls")
    with pytest.raises(StoreError, match="certificate verify failed"):
        opened(url.partition("?")[0])
    assert opened(url.partition("?")[0] + "?ssl_cert_reqs=none").epoch() == 0
    with pytest.raises(StoreError, match="invalid username-password") as raised:
        opened(url.replace("@", "hunter2@"))
    assert "hunter2" not in str(raised.value)


def test_a_namespace_follows_its_slot_to_another_node(opened):
    with redis_cluster() as cluster:
        searcher, writer = opened(cluster.url), opened(cluster.url)
        writer.put(entry("a", X), 0)
        old = cluster.owner(opened.namespace)
        new = next(node for node in cluster.nodes if node is not old)
        slot = old.command("cluster", "keyslot", opened.namespace)
        ids = [node.command("cluster", "myid") for node in (old, new)]
        new.command("cluster", "setslot", slot, "importing", ids[0])
        old.command("cluster", "setslot", slot, "migrating", ids[1])
        old.command("migrate", "127.0.0.1", new.port, "", 0, 60_000, "keys", *old.command("keys", "*").split())
        for node in (new, *cluster.nodes):
            node.command("cluster", "setslot", slot, "node", ids[1])
        until(lambda: cluster.owner(opened.namespace) is new)
        assert near(searcher, X) == ["a"]
        assert writer.invalidate(Filter()) == 1


@pytest.mark.parametrize("log", ["no", "yes"])
def test_an_erasure_leaves_the_servers_files_and_outlasts_a_restart_of_everything(log, tmp_path):
    with redis_server("--dir", tmp_path, "--rdbcompression", "no", "--appendonly", log) as server:
        with askonce.Cache(f"{server.url}?timeout=60", max_wrong=0, deadline=30) as cache:
            for user in ("doomed", "spared"):
                cache.ask("What is tea?", lambda _: "A drink.", user=user)
            server.command("save")
            cache.invalidate(user="doomed")
        stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
        assert (b"doomed" in stored, b"spared" in stored) == (False, True)
        server.kill()
        server.start()
        with askonce.Cache(f"{server.url}?timeout=60", max_wrong=0, deadline=30) as cache:
            assert [cache.lookup("What is tea?", user=user).hit for user in ("doomed", "spared")] == [False, True]


def test_an_erasure_writes_no_snapshot_where_there_was_none(tmp_path):
    with (
        redis_server("--dir", tmp_path) as server,
        askonce.Cache(f"{server.url}?timeout=60", max_wrong=0, deadline=30) as cache,
    ):
        cache.invalidate(user="ann")
        assert list(tmp_path.iterdir()) == []


def test_valkey_gets_a_flat_index_in_place_of_an_earlier_graph_and_redis_a_graph(opened):
    with valkey_behind_ft_double() as double:
        double.indexes[b"askonce_v1_2"] = {"kind": "HNSW"}
        opened(double.url).put(entry("a", X), 0)
        assert [index["kind"] for index in double.indexes.values()] == ["FLAT"]
    with redis_server() as server, running_ft_double(server.port) as double:
        (store := opened(double.url)).put(entry("a", X), 0)
        assert (near(store, X), [index["kind"] for index in double.indexes.values()]) == (["a"], ["HNSW"])


def test_a_hit_counts_as_a_use_of_its_vector(opened):
    with valkey_behind_ft_double(
        "--maxmemory-policy", "volatile-lfu", "--lfu-log-factor", 0, "--lfu-decay-time", 0
    ) as double:
        store = opened(double.url)
        store.put(entry("a", X, expires=NOW + 100), 0)
        key, uses = double.valkey.command("keys", "askonce_v1_*"), []
        for use in (store.size, lambda: near(store, X), lambda: store.get(digest("a"), NOW)):
            use()
            uses.append(int(double.valkey.command("object", "freq", key)))
        assert uses[0] < uses[1] < uses[2]
