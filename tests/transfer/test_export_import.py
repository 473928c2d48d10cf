"""`askonce export` and `askonce import`."""

import contextlib
import json
import os
import stat
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import askonce
from askonce._files.rows import InputFile
from askonce._stores import make_store
from askonce._stores.embedded.store import EmbeddedStore
from askonce._tools import export_file, export_format, transfer
from askonce._types.records import ALL_TIME, CountKey, Embedding, Event, Filter
from tests.stores.test_moving import lines
from tests.support.entries import NOW, digest, entry, names, same, unit
from tests.support.fakes import Model, ScriptedEmbedder

VERSION_1 = Path(__file__).with_name("version_1.jsonl")
LINES = VERSION_1.read_text().splitlines()
HITS = CountKey(ALL_TIME, "acme", "m", "hit.exact")


@pytest.fixture(autouse=True)
def _stopped_clock(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: NOW)


@pytest.fixture
def live():
    """The store that commands use by default."""
    with contextlib.closing(make_store("live.db", "default")) as store:
        yield store


def save(rows, name="in.jsonl"):
    Path(name).write_text("\n".join(rows) + "\n")
    return name


def test_a_version_1_export_is_read_whole_and_written_again_to_the_byte(run, live):
    run("import", VERSION_1)
    embedding = Embedding("test/embedder@1", unit(0.6, 0.8), b"gist a")
    labels = {"tenant": "acme", "user": "ann", "source_version": "v1", "tags": ("help",), "model": "m"}
    assert same(live.get(digest("a"), NOW), entry("a", embedding=embedding, expires=NOW + 60, hits=2, **labels))
    assert (live.read("rule").body, live.counts()) == (b"\0\1", {HITS: 2})
    assert live.events(5) == [Event("r", NOW, "hit", "acme", "ann", {"reason": "semantic"})]
    assert run("export", "out.jsonl", "--json") == {
        "entries": 2,
        "documents": 1,
        "counters": 1,
        "events": 1,
        "expired": 0,
    }
    assert Path("out.jsonl").read_text().splitlines()[1:] == LINES[1:]


def test_a_moved_cache_answers_as_before(run):
    embedder, model = ScriptedEmbedder(), Model()
    embedder.relate("reset password", "forgot password", 0.95).relate("reset password", "reset router", 0.95)
    settings = {
        "embedder": embedder,
        "threshold": 0.9,
        "guard": False,
        "verifier": False,
        "screen": False,
        "deadline": 30,
    }
    with askonce.Cache("live.db", **settings) as cache:
        answer = cache.ask("reset password", model, tenant="acme", tags=["login"]).answer
        cache.report_wrong(cache.lookup("reset router", tenant="acme").id)
        stats = cache.stats()
    run("export", "cache.jsonl.gz")
    run("import", "cache.jsonl.gz", "--store", "new/cache.db", "--namespace", "moved")
    with askonce.Cache("new/cache.db", namespace="moved", **settings) as cache:
        assert (cache.stats().hits, cache.stats().misses) == (stats.hits, stats.misses) == (1, 1)
        assert cache.lookup("forgot password", tenant="acme").answer == answer
        assert cache.lookup("reset router", tenant="acme").reason == "reported"
        assert not cache.lookup("reset password", tenant="other").hit
        assert cache.invalidate(tag="login") == 1


def test_expired_entries_stay_behind(run, live, monkeypatch):
    run("import", VERSION_1)
    monkeypatch.setattr(time, "time", lambda: NOW + 60)
    assert run("export", "out.jsonl", "--json")["expired"] == 1
    assert run("import", VERSION_1, "--store", "other.db", "--json")["expired"] == 1
    assert names(make_store("other.db", "default")) == {"größe"}


def test_a_store_in_use_keeps_its_later_answers_and_its_learning(run, live):
    live.put(entry("a", answer='"later"', created=NOW + 1), 0)
    live.put(entry("größe", answer='"earlier"', created=NOW - 1), 0)
    live.swap("rule", 0, b"its own")
    assert "--replace-learning" in run("import", VERSION_1)
    assert [json.loads(each.answer) for each in live.scan()] == ["later", "answer to größe"]
    assert live.read("rule").body == b"its own"
    run("import", VERSION_1, "--replace-learning")
    assert (live.read("rule").body, live.counts(), len(live.events(9))) == (b"\0\1", {HITS: 2}, 1)


def test_a_store_that_was_only_opened_takes_the_exports_learning(run, live):
    live.swap("rule", 0, b"blank")
    run("import", VERSION_1)
    assert live.read("rule").body == b"\0\1"


def test_an_invalidation_during_an_import_holds(live):
    records = export_file.read(InputFile(VERSION_1))
    transfer.import_(live, records, NOW, lambda: live.invalidate(Filter(tag="help")), replace_learning=False)
    assert names(live) == {"größe"}


def test_an_import_that_the_store_cuts_short_says_so_and_can_be_finished(run, live, monkeypatch):
    def fail(*_):
        raise askonce.StoreError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(EmbeddedStore, "add_events", fail)
        assert "run it again" in run("import", VERSION_1, status=1)
    run("import", VERSION_1)
    assert lines(live)[1:] == LINES[1:]


def test_an_import_past_the_size_cap_warns(run):
    assert "evicts those past 1" in run("import", VERSION_1, "--max-entries", 1)


@pytest.mark.parametrize(
    ("text", "encoding", "options"),
    [
        ("\r\n".join(LINES), "utf-8-sig", ()),
        ("\r".join(LINES), "utf-8", ()),
        ("\n \n" + "\t\n\n".join(LINES) + "\n\n", "utf-8", ()),
        ("\n".join(json.dumps(json.loads(line), sort_keys=True, ensure_ascii=False) for line in LINES), "utf-8", ()),
        ("\n".join(json.dumps(json.loads(line, parse_int=float)) for line in LINES), "utf-8", ()),
        ("\r\n".join(LINES), "utf-16", ("--encoding", "utf-16")),
    ],
    ids=["windows", "mac", "empty rows", "rewritten", "numbers with a point", "utf-16"],
)
def test_a_file_as_editors_save_it_imports_the_same(run, live, text, encoding, options):
    Path("in.jsonl").write_bytes(text.encode(encoding))
    if options:
        assert "--encoding utf-16" in run("import", "in.jsonl", status=1)
    run("import", "in.jsonl", *options)
    assert lines(live)[1:] == LINES[1:]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"hits":2}', '"hits":2', "not JSON"),
        ('"hits":2', '"hits":-2', "'hits' must be a whole number"),
        ('"expires":1800000060.0', '"expires":NaN', "'expires' must be a number"),
        ('"created":1800000000.0', '"created":1800000000000', "'created' must be seconds since 1970"),
        ('"tenant":"acme",', "", "'tenant' is missing"),
        ('"tags":["help"]', '"tags":"help"', "'tags' must be a list"),
        ('"question":"a"', '"question":"\\u0000"', "'question' must be text"),
        ('"\\"answer to a\\""', '"answer to a"', "'answer' must be text that holds JSON"),
        ("mpkZP83MTD8=", "AAAAAAAAAAA=", "unit length"),
        ("mpkZP83MTD8=", "?", "base64"),
        ('"type":"entry"', '"type":[]', "'type' must be"),
        pytest.param("{", "[" * 100_000, "nested too deeply", id="nested"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_written_unless_it_is_skipped(run, live, old, new, cause):
    name = save([*LINES[:2], "", LINES[2].replace(old, new, 1), *LINES[3:]])
    message = run("import", name, status=1)
    assert ("line 4: " in message, cause in message, os.listdir()) == (True, True, [name])
    assert run("import", name, "--skip-bad-rows", "--json")["bad_rows"] == 1
    assert names(live) == {"größe"}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "empty"),
        (LINES[:-1], "line 6: the export is cut short"),
        (LINES[:2] + LINES[3:], "written with 5 rows, but has 4"),
        (LINES + LINES, "line 8: it follows the end"),
        (['{"format":"askonce-export","version":3}', *LINES[1:]], "upgrade askonce"),
        (['{"question":"q","answer":"a"}'], "askonce warm"),
        (["question,answer", "q,a"], "askonce warm"),
    ],
)
def test_a_file_that_is_not_one_whole_export_is_refused(run, rows, cause):
    assert cause in run("import", save(rows), status=1)
    assert os.listdir() == ["in.jsonl"]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)


@given(st.integers(0, len(LINES) - 1), st.data(), JSON)
def test_a_row_that_passes_the_check_can_be_stored(number, data, value):
    rows = [json.loads(line) for line in LINES]
    rows[number][data.draw(st.sampled_from(list(rows[number])))] = value
    try:
        records = list(export_format.decode(map(json.dumps, rows), InputFile(Path("x"))))
    except askonce.InputError:
        return
    moved = transfer.import_(make_store("memory://", "a"), records, NOW, lambda: None, replace_learning=False)
    assert moved.entries + moved.expired == 2


def test_an_export_is_private_even_in_place_of_a_public_one(run):
    run("import", VERSION_1)
    os.chmod(save([LINES[0]], "out.jsonl"), 0o666)
    run("export", "out.jsonl")
    assert stat.S_IMODE(os.stat("out.jsonl").st_mode) == 0o600


@pytest.mark.parametrize("target", ["live.db", "link", "other.db", "live.db-wal", "notes.txt", "-", os.devnull])
def test_an_export_replaces_nothing_but_an_export(run, target):
    run("import", VERSION_1)
    run("import", VERSION_1, "--store", "other.db")
    os.symlink("live.db", "link")
    save(["mine"], "notes.txt")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    run("export", target, status=2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("fault", [askonce.StoreError("gone"), OSError(28, "No space left"), KeyboardInterrupt()])
def test_a_failed_export_leaves_the_last_one_and_nothing_else(run, monkeypatch, fault):
    def fail(*_):
        raise fault

    run("import", VERSION_1)
    save(LINES, "out.jsonl")
    monkeypatch.setattr(EmbeddedStore, "events", fail)
    run("export", "out.jsonl", status=1)
    assert (sorted(os.listdir()), Path("out.jsonl").read_text().splitlines()) == (["live.db", "out.jsonl"], LINES)


def test_a_mistyped_store_or_namespace_does_not_cost_the_last_export(run):
    run("import", VERSION_1)
    save(LINES, "out.jsonl")
    assert "no cache at" in run("export", "out.jsonl", "--store", "lvie.db", status=1)
    assert "is empty" in run("export", "out.jsonl", "--namespace", "defualt", status=1)
    assert Path("out.jsonl").read_text().splitlines() == LINES
    assert "in memory" in run("import", VERSION_1, "--store", "memory://", status=2)
