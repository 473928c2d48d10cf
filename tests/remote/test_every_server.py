"""What the contract leaves to stores on a server: starting together, forks, and a network that fails."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from askonce import StoreError
from askonce._stores.opensearch import invalidations
from askonce._stores.redis import connection as redis_connection
from askonce._types.records import ALL_TIME, CountKey, Embedding, Event, Filter
from tests.remote.conftest import untouched
from tests.support.databases import server_url
from tests.support.entries import EMBEDDER, NOW, digest, entry, names, near, same, unit
from tests.support.relay import running_relay

pytestmark = pytest.mark.server

X = unit(1, 0)
SINGLE = ["postgres", "redis", "opensearch"]
ALL = [*SINGLE, "redis_cluster", "redis_tls", "redis_ft"]


@pytest.fixture(params=ALL)
def url(request):
    return server_url(request.config, request.param)


@pytest.fixture(params=SINGLE)
def relay(request):
    with running_relay(server_url(request.config, request.param)) as relay:
        yield relay


@pytest.mark.parametrize("name", ALL)
def test_replicas_create_the_store_at_once(request, name, opened):
    together = threading.Barrier(6)
    with untouched(request.config, name) as url, ThreadPoolExecutor(6) as pool:

        def replica(number):
            together.wait()
            store = opened(url)
            assert store.put(entry(number, unit(1, number, 0, 0, 0)), 0)
            return store

        stores = list(pool.map(replica, range(6)))
        assert sorted(near(stores[0], unit(1, 0, 0, 0, 0))) == list("012345")


def test_replicas_invalidate_at_once_and_each_holds(url, opened):
    stores = [opened(url) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: stores[i % 4].invalidate(Filter(tag=str(i))), range(12)))
    assert [i for i in range(13) if stores[0].put(entry(i, tags=(str(i),)), 0)] == [12]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_parent_and_children_work_side_by_side_after_a_fork(url, opened):
    store = opened(url)
    store.put(entry("before", X), 0)

    def work(name):
        store.put(entry(name, X), 0)
        return all(store.get(digest(name), NOW).question == name for _ in range(25))

    children = []
    for name in ("first", "second"):
        if not (child := os.fork()):
            status = 1
            try:
                status = int(not work(name))
                store.close()
            finally:
                os._exit(status)
        children.append(child)
    assert work("parent")
    assert [os.waitpid(child, 0)[1] for child in children] == [0, 0]
    assert sorted(near(store, X)) == ["before", "first", "parent", "second"]


def test_a_server_that_comes_up_late_or_goes_away_is_found_again(relay, opened):
    store = opened(relay.url)
    store.close()
    for number in range(2):
        relay.kill()
        with pytest.raises(StoreError):
            store.put(entry("lost"), 0)
        relay.start()
        assert store.put(entry(number), 0)
    assert names(store) == {"0", "1"}


def test_connections_that_died_while_idle_fail_no_call(relay, opened):
    store = opened(relay.url)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: store.put(entry(i, tags=("t",)), 0), range(8)))
    relay.kill()
    relay.start()
    assert store.invalidate(Filter(tag="t")) == 8


def test_a_frozen_server_is_given_up_on(relay, opened):
    store = opened(relay.url)
    store.put(entry("a", X), 0)
    hasty = opened(relay.url.replace("timeout=60", "timeout=5"))
    hasty.epoch()
    relay.flowing.clear()
    calls = [lambda: hasty.get(digest("a"), NOW), lambda: near(hasty, X), lambda: hasty.put(entry("b"), 0)]
    with ThreadPoolExecutor(3) as pool:
        assert [type(call.exception(60)) for call in list(map(pool.submit, calls))] == [StoreError] * 3
    relay.flowing.set()
    assert near(hasty, X) == ["a"]


def test_the_longest_names_and_most_tags_fit(url, opened):
    rng, store = np.random.default_rng(0), opened(url)
    name = "".join(map(chr, rng.integers(0x10000, 0x10FFFF, 512)))
    tags = tuple(f"{i}{name[:500]}" for i in range(1000))
    large = entry("a", X, tenant=name, user=name, source_version=name, tags=tags, expires=1e300)
    key = CountKey(ALL_TIME, name, name[::-1][:256], "hits")
    assert store.put(large, 0)
    store.add_counts({key: 1e-9})
    store.add_events([Event(name, NOW, "hit", name, name, {"text": "\0\n\ud800"})])
    assert same(store.get(large.id, NOW), large)
    assert (near(store, X), store.counts()) == (["a"], {key: pytest.approx(1e-9)})
    assert store.events(1, name)[0].data == {"text": "\0\n\ud800"}
    assert store.invalidate(Filter(tag=tags[-1], tenant=name)) == 1


@pytest.mark.parametrize("bad", [[0, 0], [np.nan, 1], [np.inf, 0]])
def test_a_vector_that_could_rank_first_for_everything_is_refused(url, opened, bad):
    store, vector = opened(url), np.array(bad, np.float32)
    store.put(entry("a"), 0)
    with pytest.raises(StoreError, match="finite"):
        store.put(entry("b", vector), 0)
    with pytest.raises(StoreError, match="finite"):
        store.embed(digest("a"), NOW, Embedding(EMBEDDER, vector, b""))
    assert (names(store), near(store, X)) == ({"a"}, [])


def test_an_epoch_from_before_a_loss_of_data_is_refused(url, opened):
    assert not opened(url).put(entry("a"), 3)


def test_only_so_many_invalidations_are_remembered(request, monkeypatch, opened):
    for module in (invalidations, redis_connection):
        monkeypatch.setattr(module, "MAX_INVALIDATIONS", 3)
    for name in ("redis", "opensearch"):
        url = server_url(request.config, name)
        store, sleeper, epochs = opened(url), opened(url), []
        for i in range(8):
            store.invalidate(Filter(tag=str(i)))
            epochs.append((sleeper if i == 0 else store).epoch())
        for view in (store, sleeper, opened(url)):
            assert view.epoch() == epochs[-1]
            assert [view.put(entry("a"), epoch) for epoch in (0, *epochs)] == [False] * 5 + [True] * 4
            assert not view.put(entry("a", tags=("5",)), epochs[4])
