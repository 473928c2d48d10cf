"""The embedded store's index, with a scan limit so low that a few hundred entries need a graph."""

import contextlib
import stat
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askonce import StoreError
from askonce._stores import make_store
from askonce._stores.embedded import index, scope_index
from askonce._stores.embedded.segment import Segment, encode
from askonce._types.records import Embedding, Filter
from tests.support.entries import EMBEDDER, NOW, SCOPE, digest, entry, near, scatter, sweep, unit
from tests.support.graphs import graphs, settle, small_graphs  # noqa: F401

pytestmark = pytest.mark.usefixtures("small_graphs")

VECTORS = scatter(900, 32)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cache.db"


@pytest.fixture
def reopen(path):
    with contextlib.ExitStack() as stack:

        def reopen(url=path):
            store = stack.enter_context(contextlib.closing(make_store(url, "default")))
            store.open()
            return store

        yield reopen


def fill(store, numbers, **changes):
    for i in numbers:
        store.put(entry(i, VECTORS[i], **changes), store.epoch())
    settle()  # a lookup starts no build while the thread that loaded the shelf is still ending
    near(store, VECTORS[0])
    settle()


def finds(store, live, now=NOW):
    """Whether searches give the true nearest few among the `live` entries."""
    live = np.array(live)
    for query in scatter(15, 32, seed=1):
        truth = live[np.argsort(-(np.array(VECTORS)[live] @ query))]
        found = near(store, query, now=now)
        assert len(found) == min(24, len(live))
        assert found[:3] == [str(i) for i in truth[:3]]
    return True


@pytest.fixture
def graph_rows(monkeypatch):
    """Counts the rows that are added to graphs."""
    added, add = [], Segment.add

    def counting(self, rows):
        added.extend(rows if self._graph else ())
        add(self, rows)

    monkeypatch.setattr(Segment, "add", counting)
    return added


@pytest.mark.parametrize("in_memory", [False, True])
def test_a_graph_is_built_and_then_extended(reopen, path, graph_rows, in_memory):
    store = reopen("memory://" if in_memory else path)
    for start, end, covered in ((0, 90, 0), (90, 500, 500), (500, 510, 500), (510, 600, 600)):
        fill(store, range(start, end))
        assert len(graph_rows) == covered
        assert finds(store, range(end))


def test_a_saved_graph_is_private_and_serves_other_processes(reopen, path, graph_rows):
    first, second = reopen(), reopen()
    fill(first, range(400))
    assert finds(second, range(400))
    fill(first, range(400, 480))
    assert finds(second, range(480))
    assert finds(reopen(), range(480))
    settle()
    assert len(graph_rows) == 480
    folder = graphs(path)[0].parent
    assert {stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()} == {0o600}
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


@pytest.mark.parametrize("survivors", [3, 150, 700])
@pytest.mark.parametrize("cause", ["expiry", "invalidation"])
def test_the_dead_in_a_graph_hide_nobody(reopen, cause, survivors):
    store, other = reopen(), reopen()
    fill(store, range(survivors, 900), expires=NOW + 1, tags=("t",))
    fill(store, range(survivors))
    if cause == "invalidation":
        other.invalidate(Filter(tag="t"))
    assert finds(store, range(survivors), NOW + (cause == "expiry"))


def test_a_whole_region_can_go(reopen):
    store, centre = reopen(), VECTORS[0]
    for i, noise in enumerate(scatter(450, 32, seed=2)):
        store.put(entry(f"near {i}", unit(*(centre + 0.2 * noise)), tags=("t",)), 0)
    fill(store, range(900))
    store.invalidate(Filter(tag="t"))
    assert near(store, centre)[:10] == [str(i) for i in np.argsort(-(np.array(VECTORS) @ centre))[:10]]


def test_a_worn_graph_is_replaced_and_an_unneeded_one_removed(reopen, path):
    store = reopen()
    fill(store, range(600), tags=("t",))
    fill(store, range(600, 900))
    full = graphs(path)[0].stat().st_size
    store.invalidate(Filter(tag="t"))
    fill(store, [])
    assert graphs(path)[0].stat().st_size < full / 2
    assert finds(store, range(600, 900))
    sweep(store, max_entries=10)
    assert list(path.with_name("cache.db-index").iterdir()) == []
    assert finds(store, range(890, 900))


def test_a_graph_from_after_a_backup_is_not_used_with_it(reopen, path):
    store = reopen()
    fill(store, range(200))
    store.close()
    backup = path.read_bytes()
    fill(store, range(200, 500))
    store.close()
    path.write_bytes(backup)
    restored = reopen()
    fill(restored, range(500, 900))
    assert finds(restored, [*range(200), *range(500, 900)])
    assert finds(reopen(), [*range(200), *range(500, 900)])


def test_a_lookup_waits_for_neither_loading_nor_building(reopen, monkeypatch):
    store, add = reopen(), Segment.add
    may = {False: threading.Event(), True: threading.Event()}

    def held_up(self, rows):
        assert may[self._graph].wait(30)
        add(self, rows)

    monkeypatch.setattr(Segment, "add", held_up)
    for i in range(300):
        store.put(entry(i, VECTORS[i]), 0)
    with monkeypatch.context() as patch:
        patch.setattr(index, "LOOKUP_WAIT", 0.01)
        assert near(store, VECTORS[0]) == []
    may[False].set()
    assert finds(store, range(300))
    may[True].set()


def test_a_new_entry_is_found_while_a_graph_is_put_in_place(reopen, monkeypatch):
    def held_up(self, rows):
        if self._graph:
            store.put(entry(200, VECTORS[200]), 0)  # so that the new graph has a tail to read
        elif threading.current_thread().name == "askonce-index":
            reading.set()
            assert go.wait(60)
        add(self, rows)

    def finishing(self, *arguments):
        go.set()
        settle()
        return search(self, *arguments)

    store, add, search = reopen(), Segment.add, scope_index.ScopeIndex.search
    reading, go = threading.Event(), threading.Event()
    fill(store, range(90))
    monkeypatch.setattr(Segment, "add", held_up)
    for i in range(90, 150):
        store.put(entry(i, VECTORS[i]), 0)
    near(store, VECTORS[0])
    assert reading.wait(60)
    store.put(entry(201, VECTORS[201]), 0)
    monkeypatch.setattr(scope_index.ScopeIndex, "search", finishing)
    assert near(store, VECTORS[201], 1) == ["201"]


def test_a_shelf_loads_later_if_no_thread_could_be_started(reopen, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    store = reopen()
    for i in range(150):
        store.put(entry(i, VECTORS[i]), 0)
    with monkeypatch.context() as patch:
        patch.setattr(threading.Thread, "start", refuse)
        with pytest.raises(StoreError, match="new thread"):
            near(store, VECTORS[0])
    assert finds(store, range(150))


def test_a_build_that_is_closed_half_way_is_continued(reopen, monkeypatch, graph_rows):
    monkeypatch.setattr(scope_index, "PAGE", 100)
    store, add = reopen(), Segment.add

    def interrupted(self, rows):
        add(self, rows)
        if len(graph_rows) == 200:
            for each in store._index._indexes.values():
                each._stopping.set()

    monkeypatch.setattr(Segment, "add", interrupted)
    fill(store, range(500))
    store.close()
    assert len(graph_rows) == 200
    fill(store := reopen(), [])
    assert len(graph_rows) == 500
    assert finds(store, range(500))


def test_memory_is_bounded_across_many_scopes(reopen, monkeypatch):
    monkeypatch.setattr(index, "SMALL_INDEX_BYTES", 50_000)
    store = reopen()
    for i in range(100):
        store.put(entry(i, VECTORS[i], scope=digest(i)), 0)
    for i in [*range(100)] * 2:
        assert near(store, VECTORS[0], scope=digest(i)) == [str(i)]
    assert 5 < len(store._index._indexes) < 15


def test_scopes_that_have_gone_leave_memory(reopen):
    store = reopen()
    for i in range(100):
        store.put(entry(i, VECTORS[i], scope=digest(i), expires=NOW + i + 5), 0)
        assert near(store, VECTORS[0], scope=digest(i)) == [str(i)]
        sweep(store, NOW + i)
    assert 5 <= len(store._index._indexes) <= 10


STEP = st.tuples(st.sampled_from(["put", "put", "embed", "delete", "search"]), st.integers(0, 11), st.integers(0, 40))


@given(st.lists(STEP, max_size=50))
def test_the_index_agrees_with_a_scan_of_the_entries(steps):
    store = make_store("memory://", "default")
    for action, name, number in [*steps, ("search", 0, 0)]:
        vector = VECTORS[number]
        if action == "put":
            store.put(entry(name, vector, expires=NOW + number), store.epoch())
        elif action == "embed":
            store.embed(digest(name), NOW, Embedding(EMBEDDER if number % 3 else "other", vector, b""))
        elif action == "delete":
            store.invalidate(Filter(id=digest(name)))
        else:
            now = NOW + name
            live = [each.embedding for each in store.scan() if each.live(now) and each.embedding.embedder == EMBEDDER]
            truth = sorted((float(each.vector @ vector) for each in live), reverse=True)[:3]
            found = store.nearest(SCOPE, EMBEDDER, vector, 3, now)
            assert [each.similarity for each in found] == pytest.approx(truth, abs=1e-5)


def test_a_scrub_takes_deleted_vectors_out_of_the_saved_graph(reopen, path):
    def saved():
        return {i for i in range(600) if encode(VECTORS[i]) in graphs(path)[0].read_bytes()}

    store = reopen()
    fill(store, range(0, 600, 6), tags=("gone",))
    fill(store, live := [i for i in range(600) if i % 6])
    assert len(saved()) == 600
    store.invalidate(Filter(tag="gone"))
    reopen().scrub()
    assert saved() == set(live)
    assert finds(reopen(), live)
    fill(store, range(600, 700))  # from the graph that it still has in memory
    assert saved() == set(live)
