"""Files that are lost, damaged or not ours."""

import contextlib
import os
import shutil
import sqlite3

import pytest

import askonce
from tests.faults.topics import answer, exit_code, open_cache, served, start
from tests.support.graphs import graphs, settle, small_graphs  # noqa: F401

TOPICS = [f"t{number}" for number in range(130)]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    path = tmp_path_factory.mktemp("filled") / "cache.db"
    with open_cache(path) as cache:
        for topic in TOPICS:
            cache.ask(f"about {topic}", answer)
    return path


@pytest.fixture
def path(filled, tmp_path):
    return shutil.copy(filled, tmp_path / "cache.db")


def overwrite(path, at, data):
    with path.open("r+b") as file:
        file.seek(int(at))
        file.write(data)


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def execute(path, sql):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


def wreck_table(path):
    ((page,),) = execute(path, "SELECT rootpage FROM sqlite_master WHERE name = 'entries'")
    overwrite(path, (page - 1) * 4096, b"\xff" * 4096)


def files(path):
    return {file.name: file.read_bytes() for file in path.parent.iterdir() if not file.name.endswith("-shm")}


INDEX_DAMAGE = {
    "lost": lambda graph: shutil.rmtree(graph.parent),
    "emptied": lambda graph: graph.write_bytes(b""),
    "cut short": halve,
    "overwritten in part": lambda graph: overwrite(graph, graph.stat().st_size / 2, b"\x7f" * 64),
}


@pytest.mark.usefixtures("small_graphs")
@pytest.mark.parametrize("damage", INDEX_DAMAGE)
def test_a_lost_or_damaged_index_is_rebuilt(path, damage):
    def use():
        with open_cache(path) as cache:
            assert all(served(cache, topic) for topic in TOPICS[::13])
            settle()
            assert all(served(cache, topic) for topic in TOPICS[1::13])
            assert cache.health().status == "ok"

    use()
    (graph,) = graphs(path)
    size = graph.stat().st_size
    INDEX_DAMAGE[damage](graph)
    damaged = graph.exists() and graph.read_bytes()
    use()
    assert (graph.stat().st_size, graph.read_bytes() != damaged) == (size, True)


REFUSED = {
    "header": (lambda path: overwrite(path, 0, b"\0" * 100), "damaged"),
    "table": (wreck_table, "damaged"),
    "cut short": (halve, "damaged"),
    "text": (lambda path: path.write_text("question,answer\n" * 99), "not an askonce store"),
    "one byte": (lambda path: path.write_text("\n"), "not an askonce store"),
    "newer": (lambda path: execute(path, "PRAGMA user_version = 99"), "newer askonce"),
    "foreign": (lambda path: (path.unlink(), execute(path, "CREATE TABLE orders (id)")), "another program's"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_an_unusable_database_is_left_untouched(path, kind):
    spoil, cause = REFUSED[kind]
    spoil(path)
    before = files(path)
    with pytest.raises(askonce.StoreRefused, match=f"cache.db .*{cause}.* left untouched"):
        open_cache(path)
    assert files(path) == before


def test_a_newer_release_that_crashed_keeps_its_log_too(path):
    def upgrade_and_crash():
        upgrade_and_crash.left_open = sqlite3.connect(path)
        upgrade_and_crash.left_open.execute("PRAGMA user_version = 99")

    assert exit_code(start(upgrade_and_crash)) == 0
    before = files(path)
    with pytest.raises(askonce.StoreRefused, match="newer askonce"):
        open_cache(path)
    assert (files(path) == before, "cache.db-wal" in before) == (True, True)


def test_damage_in_a_file_too_large_to_check_gives_misses_and_stops_all_writing(path):
    wreck_table(path)
    os.truncate(path, 65 * 2**20)  # a file of over 64 MB is not checked on opening
    before = path.read_bytes()
    with open_cache(path) as cache:
        for topic in (*TOPICS[:3], "new"):
            assert cache.ask(f"about {topic}", answer).answer == answer(topic)
        assert any("damaged" in problem for problem in cache.health().problems.values())
    assert path.read_bytes() == before
