"""What is particular to the SQLite store: its files, its locks and its formats."""

import contextlib
import os
import sqlite3
import stat
import threading
from pathlib import Path

import numpy as np
import pytest

from askonce import ConfigError, StoreError, StoreRefused
from askonce._stores import make_store
from askonce._stores.embedded import database, deletion, schema
from askonce._stores.interface import Limits
from askonce._types.records import ALL_TIME, CountKey, Document, Embedding, Event, Filter
from tests.support.entries import NOW, digest, entry, names, near, same, scatter, sweep, unit

X = unit(1, 0)
VERSION_1 = Path(__file__).with_name("version_1.sql")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cache.db"


@pytest.fixture
def store(path):
    with contextlib.closing(make_store(path, "default")) as store:
        store.open()
        yield store


def all_bytes(folder):
    return b"".join(file.read_bytes() for file in folder.iterdir())


@pytest.mark.parametrize(
    "url",
    ["mysql://u:hunter2@h/db", Path("postgresql://u:hunter2@h/db"), "memory://hunter2", ":memory:", "", "a\0", None],
)
def test_an_unknown_store_is_refused_without_its_password(url):
    with pytest.raises(ConfigError, match="memory://") as refusal:
        make_store(url, "default")
    assert "hunter2" not in str(refusal.value)


def test_making_a_store_touches_nothing(tmp_path):
    make_store(tmp_path / "new" / "cache.db", "default")
    assert list(tmp_path.iterdir()) == []


def test_stores_in_memory_are_private():
    first, second = make_store("memory://", "default"), make_store("memory://", "default")
    first.put(entry("a"), 0)
    assert (names(first), names(second)) == ({"a"}, set())


@pytest.mark.parametrize("name", ["what? 100% #1 größe.db", "file:x.db", "~/cache.db"])
def test_a_path_is_a_path_and_outlasts_a_change_of_folder(tmp_path, monkeypatch, name):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    store = make_store(name, "default")
    monkeypatch.chdir("/")
    store.put(entry("a"), 0)
    store.close()
    assert os.listdir(tmp_path) == [name.removeprefix("~/")]


@pytest.mark.parametrize("handed_over", [False, True])
def test_only_the_owner_can_read_the_files(tmp_path, handed_over):
    path = tmp_path / "cache.db" if handed_over else tmp_path / "a" / "b" / "cache.db"
    umask = os.umask(0)
    try:
        if handed_over:
            path.touch(0o666)
        store = make_store(path, "default")
        store.put(entry("a", X), 0)
    finally:
        os.umask(umask)
    modes = {found.name: stat.S_IMODE(found.stat().st_mode) for found in tmp_path.rglob("*")}
    folders = {} if handed_over else {"a": 0o700, "b": 0o700}
    assert modes == {"cache.db": 0o600, "cache.db-wal": 0o600, "cache.db-shm": 0o600, **folders}


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(StoreRefused, match="is a folder"):
        make_store(tmp_path, "default").open()


def test_threads_that_end_leave_no_connection_behind(store):
    def descriptors():
        return len(os.listdir("/dev/fd"))

    before = descriptors()
    for _ in range(50):
        thread = threading.Thread(target=store.get, args=(digest("a"), NOW))
        thread.start()
        thread.join()
    assert descriptors() <= before


def test_reads_and_idle_sweeps_go_on_while_another_process_holds_the_write_lock(store, path, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.01)
    store.close()
    store.put(entry("a", X), 0)
    with contextlib.closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert store.get(digest("a"), NOW)
        assert (near(store, X), sweep(store)) == (["a"], 0)
        with pytest.raises(StoreError, match="locked"):
            store.put(entry("b"), 0)
    assert store.put(entry("b"), 0)


def test_get_gives_up_on_a_file_that_is_locked_whole(store, path):
    store.put(entry("a"), 0)
    store.close()
    with contextlib.closing(sqlite3.connect(path)) as other:
        other.execute("PRAGMA locking_mode = EXCLUSIVE")
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StoreError, match="locked"):
            store.get(digest("a"), NOW)
    assert store.get(digest("a"), NOW)


@pytest.mark.parametrize("vector", [[0, 0], [np.nan, 1], [np.inf, 0], [3, 4]])
def test_a_bad_vector_is_refused_and_the_old_entry_stays(store, vector):
    store.put(entry("a", X), 0)
    with pytest.raises(StoreError, match="unit length"):
        store.put(entry("a", np.array(vector, np.float32), answer='"new"'), 0)
    assert same(store.get(digest("a"), NOW), entry("a", X))


def test_invalidated_text_leaves_the_files(store, path):
    rng = np.random.default_rng(0)
    for i, vector in enumerate(scatter(1500)):
        mark = "DOOMED" if rng.random() < 0.5 else "KEPT"
        answer = f'"{f"{mark} " * int(rng.choice([2, 30, 900]))}"'
        store.put(entry(f"{mark} {i}", vector, answer=answer, tenant=mark[0]), 0)
        store.add_hits({digest(f"{mark} {rng.integers(i + 1)}"): 300})
    store.add_events([Event("r", NOW, "hit", "D", data={"question": "DOOMED"})])
    store.invalidate(Filter(tenant="D"))
    left = all_bytes(path.parent)
    assert (left.count(b"DOOMED"), b"KEPT" in left) == (0, True)


def test_a_scrub_leaves_no_copy_of_a_row_that_had_moved_between_pages(store, path):
    rng, owners = np.random.default_rng(0), [f"OWNER{i:03}" for i in range(100)]
    for gone in np.array_split(owners[:80], 4):
        for owner in map(str, rng.choice(owners[owners.index(gone[0]) :], 500)):
            answer = f'"{owner * int(rng.choice([1, 5, 30, 200]))}"'
            store.put(entry(f"{owner} {rng.random()}", answer=answer, user=owner, tags=(owner,)), store.epoch())
        for owner in gone:
            store.invalidate(Filter(user=str(owner)))
    store.scrub()
    left = all_bytes(path.parent)
    assert [owner for owner in owners if owner.encode() in left] == owners[80:]


def test_a_file_that_was_replaced_while_open_is_no_longer_served(store, path):
    store.put(entry("a"), 0)
    for file in path.parent.iterdir():
        file.unlink()
    with contextlib.closing(make_store(path, "default")) as successor:
        successor.put(entry("b"), 0)
        for use in (lambda: sweep(store), lambda: store.get(digest("a"), NOW), lambda: store.invalidate(Filter())):
            with pytest.raises(StoreError, match="deleted or replaced"):
                use()
        store.close()
        assert names(store) == names(successor) == {"b"}


def test_a_reader_only_delays_the_scrub(store, path):
    store.put(entry("DOOMED"), 0)
    with contextlib.closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN")
        other.execute("SELECT * FROM entries").fetchall()
        assert store.invalidate(Filter()) == 1
    sweep(store)
    assert b"DOOMED" not in all_bytes(path.parent)


def test_deleting_goes_on_past_one_batch(store, monkeypatch):
    monkeypatch.setattr(deletion, "BATCH", 7)
    for i in range(60):
        store.put(entry(i, X, tags=("t",) if i < 20 else (), expires=NOW + 1 if i >= 40 else None), 0)
    assert store.invalidate(Filter(tag="t")) == 20
    assert store.sweep(NOW + 1, Limits(5)) == 7
    assert sweep(store, NOW + 1, 5) == 28
    assert names(store) == {"35", "36", "37", "38", "39"}


def test_an_epoch_older_than_the_remembered_invalidations_is_refused(store, monkeypatch):
    monkeypatch.setattr(deletion, "MAX_INVALIDATIONS", 3)
    for _ in range(4):
        store.invalidate(Filter(tag="other"))
    assert not store.put(entry("a"), 0)
    assert store.put(entry("a"), 1)


def test_the_file_levels_off_under_churn(store, path):
    sizes = []
    for turn in range(12):
        for i, vector in enumerate(scatter(100, seed=turn)):
            name = f"{turn} {i}"
            store.put(entry(name, vector, scope=digest(name), answer=f'"{"a" * 900}"', tags=(name,), created=turn), 0)
        sweep(store, max_entries=200)
        store.close()
        sizes.append(path.stat().st_size)
    assert sizes[-1] <= 1.05 * sizes[4]


def open_version_1(path):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(VERSION_1.read_text())
    store = make_store(path, "default")
    store.open()
    return store


def test_a_version_1_database_is_read_and_written(path):
    store = open_version_1(path)
    embedding = Embedding("test/embedder@1", unit(0.6, 0.8), b"gist a")
    labels = {"tenant": "acme", "user": "ann", "source_version": "v1", "tags": ("help",), "model": "m"}
    assert same(store.get(digest("a"), NOW), entry("a", embedding=embedding, expires=NOW + 60, hits=2, **labels))
    assert store.read("rule") == Document(1, b"\0\1")
    assert store.counts() == {CountKey(ALL_TIME, "acme", "m", "hit.exact"): 2}
    assert store.events(5) == [Event("r", NOW, "hit", "acme", "ann", {"reason": "semantic"})]
    assert not store.put(entry("b", X, tags=("old",)), 0)
    assert store.put(entry("b", X, tags=("old",)), store.epoch())
    assert near(store, X) == ["b", "a"]
    assert (store.invalidate(Filter(tag="help")), near(store, X), store.size().entries) == (1, ["b"], 1)


def test_an_upgraded_database_has_the_schema_of_a_new_one(store, path):
    def definitions(file):
        with contextlib.closing(sqlite3.connect(file)) as connection:
            return sorted(connection.execute("SELECT name, sql FROM sqlite_master"))

    open_version_1(old := path.with_name("old.db")).close()
    assert definitions(old) == definitions(path)


def test_a_migration_applies_whole_or_not_at_all(path, monkeypatch):
    open_version_1(path).close()
    released, step = schema.MIGRATIONS, "UPDATE entries SET hits = hits + 1"
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, f"{step}\n\nSELECT nothing_such"))
    with pytest.raises(StoreError, match="nothing_such"):
        make_store(path, "default").open()
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, step))
    for _ in range(2):
        assert make_store(path, "default").get(digest("a"), NOW).hits == 3


def test_an_entry_that_was_just_read_follows_every_change_by_another_process(store, path):
    with contextlib.closing(make_store(path, "default")) as other:
        other.put(entry("a"), 0)
        assert store.get(digest("a"), NOW).embedding is None
        other.embed(digest("a"), NOW, Embedding("new", X, b"gist"))
        assert store.get(digest("a"), NOW).embedding.embedder == "new"
        for answer in ('"second"', '"third"'):
            other.put(entry("a", answer=answer, expires=NOW + 1), 0)
            assert store.get(digest("a"), NOW).answer == answer
        assert store.get(digest("a"), NOW + 1) is None
        other.invalidate(Filter(id=digest("a")))
        assert store.get(digest("a"), NOW) is None
