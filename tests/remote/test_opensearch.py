from contextlib import ExitStack

import pytest

import askonce
from askonce import StoreError, StoreRefused
from askonce._stores import make_store
from askonce._stores.interface import Limits
from askonce._stores.opensearch import invalidations
from askonce._stores.opensearch.index import DocumentIndex
from askonce._stores.remote.address import StoreUrl
from askonce._types.records import Event, Filter
from tests.remote.conftest import opensearch, unique, untouched
from tests.stores import test_contract as contract
from tests.support.databases import certificate, server_url
from tests.support.entries import NOW, digest, entry, names, near, sweep, unit
from tests.support.knn_double import ACCESS_KEY, REGION, SECRET_KEY, running_knn_double

pytestmark = pytest.mark.server

X = unit(1, 0)


@pytest.fixture
def url(request):
    with untouched(request.config, "opensearch") as url:
        yield url


@pytest.fixture(autouse=True)
def _aws_credentials(monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", ACCESS_KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET_KEY)
    for name in ("AWS_SESSION_TOKEN", "AWS_PROFILE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def double(url):
    """Starts the double, and adds to its URL what a user would."""
    address = StoreUrl(url)
    with ExitStack() as stack:

        def double(options="", **kind):
            started = stack.enter_context(running_knn_double(address.location, **kind))
            signing = f"&aws={kind['service']}&region={REGION}" if "service" in kind else ""
            started.url += f"?timeout=60&index={address.options['index']}{signing}{options}"
            started.refresh = lambda: opensearch(url).indices.refresh(index=f"{address.options['index']}-*")
            return started

        yield double


def index(url, part):
    return f"{StoreUrl(url).options['index']}-{part}"


def test_the_contract_holds_through_knn_on_a_managed_domain(double, tmp_path):
    cert, key = certificate(tmp_path)
    domain = double(f"&ca_certs={cert}", service="es", tls=(cert, key))

    def fresh():
        return make_store(domain.url, unique())

    contract.test_a_new_store_is_empty(fresh())
    contract.test_similarity_is_cosine(fresh())
    contract.test_nearest_come_first(fresh(), 16)
    contract.test_a_small_scope_is_found_beside_a_crowd(fresh())
    contract.test_embedders_are_kept_apart(fresh())
    contract.test_replacing_leaves_only_the_hits(fresh())
    contract.test_expiry_goes_by_the_callers_clock(fresh())
    contract.test_embed_moves_an_entry_to_another_embedder(fresh())
    assert domain.searches > 20
    untrusting = domain.url.partition("&ca_certs")[0]
    with pytest.raises(StoreError, match="certificate verify failed"):
        make_store(untrusting, unique()).open()
    with pytest.warns(Warning, match="(?i)insecure|unverified"):
        make_store(f"{untrusting}&verify_certs=false", unique()).open()


def test_a_wrong_key_is_turned_away(double, opened, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another-secret")
    with pytest.raises(StoreError, match="signature does not match"):
        opened(double(service="es").url)


def test_on_serverless_an_invalidation_holds_before_any_refresh(double, opened, monkeypatch):
    collection = double(service="aoss", refresh_interval="-1")
    store, replica = opened(collection.url), opened(collection.url)
    for name in "ab":
        store.put(entry(name, X, tags=(name,)), 0)
    assert replica.get(digest("a"), NOW)
    assert store.invalidate(Filter(tag="a")) == 0  # no search can see it yet
    assert replica.get(digest("a"), NOW) is opened(collection.url).get(digest("a"), NOW) is None
    collection.refresh()
    assert (near(replica, X), names(replica), replica.size().entries) == (["b"], {"b"}, 2)
    assert sweep(replica) == 0
    monkeypatch.setattr(invalidations, "SETTLE_SECONDS", 0)
    assert sweep(replica) == 1
    assert store.put(entry("a", X, tags=("a",)), store.epoch())
    assert replica.get(digest("a"), NOW)


def test_on_serverless_history_that_an_erasure_could_not_see_goes_later(double, opened, monkeypatch):
    collection = double(service="aoss", refresh_interval="-1")
    store = opened(collection.url)
    store.add_events([Event("before", NOW, "hit", "acme"), Event("other", NOW, "hit", "globex")])
    store.invalidate(Filter(tenant="acme"))
    store.add_events([Event("after", NOW, "hit", "acme")])
    collection.refresh()
    monkeypatch.setattr(invalidations, "SETTLE_SECONDS", 0)
    sweep(store)
    collection.refresh()
    assert {event.id for event in store.events(5)} == {"other", "after"}


def test_a_classic_collection_is_refused(double, opened):
    with pytest.raises(StoreRefused, match="NextGen"):
        opened(double(service="aoss", classic=True).url)


def test_an_invalidation_deletes_what_has_not_been_refreshed(double, opened):
    url = double("&refresh=false", refresh_interval="-1").url
    store, replica = opened(url), opened(url)
    store.put(entry("a", X, tags=("t",)), 0)
    assert near(replica, X) == []
    assert replica.invalidate(Filter(tag="t")) == 1
    assert (store.get(digest("a"), NOW), near(store, X)) == (None, [])


def test_a_writer_that_dies_while_racing_an_invalidation_leaves_nothing_to_serve(url, opened, monkeypatch):
    store, replica, change = opened(url), opened(url), DocumentIndex.change

    def raced(*arguments):
        replica.invalidate(Filter(tag="t"))
        change(*arguments)
        raise SystemExit

    monkeypatch.setattr(DocumentIndex, "change", raced)
    with pytest.raises(SystemExit):
        store.put(entry("a", X, tags=("t",)), 0)
    assert replica.size().entries == 1
    assert (replica.get(digest("a"), NOW), near(replica, X), names(replica)) == (None, [], set())


def test_eviction_spares_the_newest_while_it_reuses_a_boundary(url, opened, monkeypatch):
    monkeypatch.setattr(Limits, "spared", 20)
    store = opened(url)
    for i in range(30):
        store.put(entry(i, created=NOW + i, hits=int(i < 2)), 0)
        assert sweep(store, max_entries=24) == int(i >= 24)
    assert names(store) == {str(i) for i in (0, 1, *range(8, 30))}


def test_without_the_plugin_exact_scoring_must_be_asked_for(request, url):
    if "exact=true" not in server_url(request.config, "opensearch"):
        pytest.skip("this server has the plugin")
    with pytest.raises(StoreRefused, match=r"no vector search.*exact=true"):
        askonce.Cache(url.replace("exact=true", "exact=false"))


def test_other_indexes_are_refused(url, opened):
    client, name = opensearch(url), index(url, "entries")
    client.indices.create(index=name)
    for meta, cause in (({}, "not askonce's"), ({"askonce": 3}, "format 3"), ({"askonce": 1}, "wrong mapping")):
        client.indices.put_mapping(index=name, body={"_meta": meta})
        with pytest.raises(StoreRefused, match=cause):
            opened(url)


def test_deleted_indexes_come_back_with_their_mappings(url, opened):
    store = opened(url)
    store.invalidate(Filter(tag="old"))
    store.epoch()
    opensearch(url).indices.delete(index=index(url, "*"))
    with pytest.raises(StoreError, match="deleted"):
        store.add_events([Event("r", NOW, "hit")])
    replica = opened(url)
    replica.put(entry("a", X), 0)
    replica.invalidate(Filter(tag="new"))
    assert near(store, X) == ["a"]
    assert not store.put(entry("b", tags=("new",)), 0)


def test_a_new_serverless_index_is_waited_for(double, opened):
    assert opened(double(service="aoss", creation_lag=2).url).put(entry("a", X), 0)


def test_invalidations_succeed_and_hold_while_reads_lag(double, opened):
    collection = double(service="aoss", refresh_interval="-1")
    store, replica = opened(collection.url), opened(collection.url)
    for name in "abc":
        store.put(entry(name, X, tags=(name,)), 0)
        assert store.get(digest(name), NOW)
    collection.frozen = True
    for view, tag in ((store, "a"), (store, "b"), (replica, "c")):
        view.invalidate(Filter(tag=tag))
        assert view.get(digest(tag), NOW) is None
    collection.frozen = False
    assert (store.epoch(), store.get(digest("c"), NOW), replica.get(digest("a"), NOW)) == (3, None, None)
