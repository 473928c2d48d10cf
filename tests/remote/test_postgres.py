from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from askonce import StoreError, StoreRefused
from askonce._stores import keys
from askonce._stores.interface import MAX_INVALIDATIONS, Limits
from askonce._stores.postgres import schema, vectors
from askonce._types.records import Filter
from tests.remote.conftest import sql, unique, untouched
from tests.support.databases import postgres_server, with_options
from tests.support.entries import EMBEDDER, NOW, SCOPE, digest, entry, names, near, scatter, sweep, unit
from tests.support.waiting import until

pytestmark = pytest.mark.server

X = unit(1, 0)


@pytest.fixture
def url(request):
    with untouched(request.config, "postgres") as url:
        yield url


def copy_rows(url, count, template, *, vector="vector", graphed="graphed"):
    """Many entries like one, far sooner than `put` would write them."""
    copies = f"generate_series(1, {count}) n WHERE id = %s"
    rest = "created, expires, hits, bytes, epoch, labels, body"
    sql(
        url,
        f"INSERT INTO askonce_entries SELECT namespace, md5(id || n), {rest} FROM askonce_entries, {copies}",
        template,
    )
    rest = f"created, expires, shelf, {graphed}, {vector}, sketch"
    sql(
        url,
        f"INSERT INTO askonce_vectors SELECT namespace, md5(id || n), {rest} FROM askonce_vectors, {copies}",
        template,
    )


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_a_tenant_with_20_entries_among_100_000_finds_them_all(url, opened):
    store, mine = opened(url), [unit(-1, *vector) for vector in scatter(20, 3)]
    store.put(entry("crowd", unit(1, 0, 0, 0), scope=digest("crowd")), 0)
    sql(url, f"DROP INDEX {schema.graph_name(4)}; ALTER TABLE askonce_entries DISABLE TRIGGER askonce_tally")
    copy_rows(url, 99_979, digest("crowd"), vector="ARRAY[1, random(), random(), random()]::halfvec", graphed="true")
    sql(url, f"SET maintenance_work_mem = '256MB'; {schema.graph(4)}; ANALYZE")
    for i, vector in enumerate(mine):
        store.put(entry(i, vector), 0)
    assert sql(url, "SELECT count(*) FROM askonce_vectors") == [(100_000,)]
    assert sorted(map(int, near(store, unit(1, 0.5, 0.5, 0.5)))) == list(range(20))
    assert near(store, unit(1, 0.5, 0.5, 0.5), scope=digest("crowd")) == ["crowd"] * 24


def test_a_large_shelf_is_searched_through_the_graph(url, opened):
    store, points = opened(url), scatter(2 * vectors.SCAN_LIMIT + 100)
    for i, vector in enumerate(points):
        store.put(entry(i, vector, expires=NOW + (9 if i % 400 == 1 else 1)), 0)
    for query in scatter(8, seed=1):  # often enough for the statement to be prepared
        truth = np.argsort(-np.array(points) @ query)[:24]
        assert len(set(map(int, near(store, query))) & set(truth)) >= 23
    assert sorted(map(int, near(store, points[0], now=NOW + 1))) == list(range(1, len(points), 400))
    store.close()
    scans = "SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname = %s"
    until(lambda: sql(url, scans, schema.graph_name(16)) == [(9,)])


def test_vectors_too_wide_for_a_graph_are_scanned(url, opened):
    store, (a, b) = opened(url), scatter(2, 4096)
    store.put(entry("a", a), 0)
    store.put(entry("b", b), 0)
    assert near(store, b) == ["b", "a"]


def test_deleting_goes_on_past_one_batch(url, opened):
    store = opened(url)
    for name, fields in (("tagged", {"tags": ("t",)}), ("brief", {"expires": NOW}), ("kept", {})):
        store.put(entry(name, **fields), 0)
        copy_rows(url, 1499, digest(name))
    assert (store.invalidate(Filter(tag="t")), sweep(store), sweep(store, max_entries=100)) == (1500, 1500, 1400)
    assert store.size().entries == sql(url, "SELECT count(*) FROM askonce_vectors")[0][0] == 100


def test_an_epoch_older_than_the_log_is_refused(url, opened):
    store = opened(url)
    log = f"INSERT INTO askonce_invalidations SELECT %s, generate_series(1, {MAX_INVALIDATIONS}), %s"
    sql(url, log, opened.namespace, keys.filter_labels(Filter(tag="t")))
    assert store.put(entry("a"), 0)
    store.invalidate(Filter(tag="t"))
    assert (store.put(entry("a"), 0), store.put(entry("a"), 1)) == (False, True)
    assert sql(url, "SELECT count(*) FROM askonce_invalidations") == [(MAX_INVALIDATIONS,)]


def test_a_stricter_default_isolation_loses_no_invalidation_and_fails_no_write(url, opened):
    store = opened(with_options(url, "options=-c%20default_transaction_isolation%3Dserializable"))

    def work(i):
        store.put(entry(i % 7, X, tags=("t",)), 0)
        store.add_hits({digest(n): 1 for n in range(7)})
        store.sweep(NOW, Limits(3))
        if i == 30:
            store.invalidate(Filter(tag="t"))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(60)))
    assert (names(store), tuple(store.size())) == (set(), (0, 0))


def test_nothing_is_left_in_a_session_for_a_poolers_next_client(url, opened):
    store = opened(with_options(url, "pool_size=1"))
    store.put(entry("a", X), 0)
    near(store, X)
    store.invalidate(Filter())
    assert store._connection.query("SELECT name FROM pg_settings WHERE source = 'session'", {}) == []
    assert (
        store._connection.query("SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()", {})
        == []
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("UPDATE askonce_format SET version = 3", "format 3.*upgrade"),
        ("DROP TABLE askonce_format", "not askonce's"),
        ("ALTER TABLE askonce_entries DROP COLUMN epoch", "damaged.*epoch"),
        ("DROP TABLE askonce_events", "damaged.*askonce_events"),
    ],
)
def test_other_tables_are_refused_and_left_alone(url, opened, change, cause):
    opened(url).put(entry("a"), 0)
    sql(url, change)
    with pytest.raises(StoreRefused, match=cause):
        opened(url)
    assert sql(url, "SELECT count(*) FROM askonce_entries") == [(1,)]


def test_dropped_tables_come_back(url, opened):
    store = opened(url)
    store.put(entry("a", X), 0)
    sql(url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    assert store.put(entry("b", X), 0)
    assert store.put(entry("c", X), 0)
    assert names(store) == {"b", "c"}
    assert sql(url, "SELECT to_regclass(%s) IS NOT NULL", schema.graph_name(2)) == [(True,)]


def test_an_ordinary_role_is_told_what_it_needs(url, opened):
    role = unique()
    sql(url, f"CREATE ROLE {role} LOGIN PASSWORD 'p'")
    limited = with_options(url, f"user={role}&password=p")
    with pytest.raises(StoreRefused, match="CREATE EXTENSION vector"):
        opened(limited)
    sql(url, "CREATE EXTENSION vector")
    with pytest.raises(StoreRefused, match="create and own tables"):
        opened(limited)
    sql(url, f"CREATE SCHEMA AUTHORIZATION {role}")
    store = opened(limited)
    assert store.put(entry("a", X), 0)
    assert [found.id for found in store.nearest(SCOPE, EMBEDDER, X, 1, NOW)] == [digest("a")]
    sql(url, f"DROP OWNED BY {role}; DROP ROLE {role}")


def test_tls_checks_the_certificate(opened):
    with postgres_server() as server:
        url = f"{server.url}?timeout=60&sslmode=verify-full&sslrootcert="
        assert opened(f"{url}{server.cert}").put(entry("a", X), 0)
        with pytest.raises(StoreError, match="certificate verify failed"):
            opened(f"{url}system")
