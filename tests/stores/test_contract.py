"""What every store must do. See `askonce._stores.interface.Store`."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from askonce._stores.interface import COUNTER_DAYS, HISTORY_SECONDS, MAX_EVENTS
from askonce._types.records import ALL_TIME, CountKey, Document, Embedding, Event, Filter
from tests.support.entries import EMBEDDER, NOW, SCOPE, digest, entry, names, near, same, scatter, sweep, unit

X, Y, BETWEEN = unit(1, 0), unit(0, 1), unit(0.6, 0.8)
AWKWARD = ["Acme", "acme", "a,b", "a|b*", "{a}", 'it\'s "x" \\ %_', "größe 日本 🙂", " a ", "a:b\nc", ""]


def fill(store, *entries):
    epoch = store.epoch()
    for each in entries:
        assert store.put(each, epoch)


def test_a_new_store_is_empty(store):
    assert store.get(digest("a"), NOW) is None
    assert near(store, X) == []
    assert (store.epoch(), tuple(store.size()), sweep(store)) == (0, (0, 0), 0)
    assert (list(store.scan()), list(store.documents()), store.counts(), store.events(5)) == ([], [], {}, [])


def test_every_field_comes_back(store, replica):
    full = entry(
        "größe 日本 🙂 '\"\\\n",
        answer='{"b": 1.0,  "a": "\\u0000 🙂"}',
        created=NOW + 0.123456,
        expires=NOW + 60.654321,
        text="prose\r\n",
        tenant="acme",
        user="ann",
        source_version="v1",
        tags=("z", "help/login", "a"),
        model="m",
        input_tokens=12,
        output_tokens=3_000_000_000,
        embedding=Embedding(EMBEDDER, BETWEEN, bytes(range(256))),
        hits=3,
    )
    bare = entry("bare", exact_only=True)
    blank = entry("", text="", tenant="", user="", model="", embedding=Embedding(EMBEDDER, X, b""))
    fill(store, full, bare, blank)
    scanned = {found.id: found for found in replica.scan()}
    for expected in (full, bare, blank):
        assert same(replica.get(expected.id, NOW), expected)
        assert same(scanned[expected.id], expected)


def test_a_megabyte_answer(store):
    large = entry("large", X, answer=f'"{"é" * 500_000}"')
    fill(store, large)
    assert same(store.get(large.id, NOW), large)


def test_similarity_is_cosine(store):
    fill(store, entry("x", X))
    for query, cosine in ((X, 1), (BETWEEN, 0.6), (Y, 0), (unit(-0.6, 0.8), -0.6)):
        (found,) = store.nearest(SCOPE, EMBEDDER, query, 5, NOW)
        assert found.similarity == pytest.approx(cosine, abs=1e-3)
        assert (found.id, found.question, found.fingerprint, found.created) == (digest("x"), "x", b"gist x", NOW)
        np.testing.assert_allclose(found.vector, X, atol=1e-3)


@pytest.mark.parametrize("width", [16, 384, 1536])
def test_nearest_come_first(store, width):
    vectors = scatter(60, width)
    fill(store, *(entry(i, vector) for i, vector in enumerate(vectors)))
    for query in scatter(3, width, seed=1):
        truth = np.array(vectors) @ query
        found = store.nearest(SCOPE, EMBEDDER, query, 24, NOW)
        similarities = [neighbour.similarity for neighbour in found]
        assert similarities == sorted(similarities, reverse=True)
        assert similarities == pytest.approx([truth[int(neighbour.question)] for neighbour in found], abs=1e-3)
        assert similarities == pytest.approx(sorted(truth, reverse=True)[:24], abs=5e-3)


def test_a_small_scope_is_found_beside_a_crowd(store):
    fill(store, *(entry(i, unit(1, i / 1000), scope=digest("crowd")) for i in range(150)), entry("mine", Y))
    assert near(store, X) == ["mine"]
    assert near(store, X, scope=digest("nobody")) == []


def test_embedders_are_kept_apart(store):
    fill(store, entry("a", X), entry("b", X, embedder="Other, one"), entry("c", unit(1, 0, 0), embedder="wide"))
    fill(store, entry("no vector"))
    assert near(store, X) == ["a"]
    assert near(store, X, embedder="Other, one") == ["b"]
    assert near(store, unit(0, 1, 0), embedder="wide") == ["c"]
    assert near(store, X, embedder="unknown") == []


def test_namespaces_are_kept_apart(store, connect):
    other = connect("b")
    fill(store, entry("a", X, tags=("t",), expires=NOW + 1))
    store.swap("rule", 0, b"1")
    store.add_counts({CountKey(ALL_TIME, "", "", "hits"): 1})
    store.add_events([Event("r", NOW, "hit")])
    assert (other.get(digest("a"), NOW), near(other, X), names(other), other.size().entries) == (None, [], set(), 0)
    assert (other.read("rule"), list(other.documents()), other.counts(), other.events(5)) == (None, [], {}, [])
    assert other.invalidate(Filter(tag="t")) == other.invalidate(Filter()) == sweep(other, NOW + 5) == 0
    assert (near(store, X), store.epoch(), len(store.events(5))) == (["a"], 0, 1)


def test_a_replica_sees_each_change_at_once(store, replica):
    fill(store, entry("a", X))
    assert near(replica, X) == ["a"]
    fill(store, entry("b", BETWEEN))
    assert near(replica, X) == ["a", "b"]
    store.embed(digest("a"), NOW, Embedding(EMBEDDER, Y, b""))
    assert near(replica, X) == ["b", "a"]
    store.invalidate(Filter(id=digest("b")))
    assert (near(replica, X), replica.get(digest("b"), NOW), replica.epoch()) == (["a"], None, store.epoch())


def test_replacing_leaves_only_the_hits(store):
    fill(store, entry("a", X, tags=("old",), tenant="old", expires=NOW + 10))
    store.add_hits({digest("a"): 4})
    new = entry("a", Y, answer='"new"', tags=("new",), created=NOW + 1, hits=2)
    fill(store, new)
    assert store.invalidate(Filter(tag="old")) == store.invalidate(Filter(tenant="old")) == sweep(store, NOW + 20) == 0
    (found,) = store.scan()
    assert same(found, replace(new, hits=4))
    assert [round(n.similarity, 2) for n in store.nearest(SCOPE, EMBEDDER, Y, 5, NOW + 20)] == [1]
    fill(store, entry("a", created=NOW + 2))
    assert (near(store, Y), store.size().entries) == ([], 1)


def test_expiry_goes_by_the_callers_clock(store):
    fill(store, entry("a", X, expires=NOW + 60))
    store.add_hits({digest("a"): 1})
    assert store.get(digest("a"), NOW + 59.9)
    assert near(store, X, now=NOW + 59.9) == ["a"]
    assert store.get(digest("a"), NOW + 60) is None
    assert near(store, X, now=NOW + 60) == []
    assert names(store) == {"a"}


def test_a_clock_far_in_the_past_works_too(store):
    fill(store, entry("a", X, created=1000.0, expires=1060.0))
    assert store.get(digest("a"), 1001)
    assert near(store, X, now=1001) == ["a"]


def test_dead_entries_do_not_hide_live_ones(store, replica):
    fill(store, *(entry(f"brief {i}", unit(1, i / 1000), expires=NOW + 1) for i in range(60)))
    fill(store, *(entry(f"gone {i}", unit(1, -i / 1000), tags=("gone",)) for i in range(60)))
    fill(store, entry("live", BETWEEN), entry("far", Y))
    assert len(near(replica, X, 2)) == 2
    store.invalidate(Filter(tag="gone"))
    assert near(replica, X, 2, now=NOW + 1) == ["live", "far"]


CAST = [
    entry("a", X, tenant="t1", user="u1", source_version="v1", tags=("red", "blue")),
    entry("b", X, tenant="t1", user="u2", source_version="v2", tags=("red",)),
    entry("c", X, tenant="t2", user="u1", source_version="v1", tags=("blue",)),
    entry("d", tenant="t2", tags=("red",)),
    entry("e", X),
]


@pytest.mark.parametrize(
    ("filter", "gone"),
    [
        (Filter(tag="red"), "abd"),
        (Filter(source_version="v1"), "ac"),
        (Filter(tenant="t2"), "cd"),
        (Filter(user="u1"), "ac"),
        (Filter(id=digest("b")), "b"),
        (Filter(tag="red", tenant="t1", user="u2"), "b"),
        (Filter(id=digest("b"), tenant="t2"), ""),
        (Filter(id=digest("b"), tag="blue"), ""),
        (Filter(tag="re"), ""),
        (Filter(), "abcde"),
    ],
)
def test_invalidation_covers_stored_and_pending_entries(store, replica, filter, gone):
    fill(store, *CAST)
    before, left = store.epoch(), set("abcde") - set(gone)
    assert replica.invalidate(filter) == len(gone)
    assert store.epoch() > before
    assert names(store) == {each.question for each in CAST if store.get(each.id, NOW)} == left
    assert (set(near(store, X)), store.size().entries) == (left - {"d"}, len(left))
    assert {each.question for each in CAST if store.put(each, before)} == names(store) == left
    fill(store, *CAST)
    assert names(store) == set("abcde")


@pytest.mark.parametrize("field", ["tag", "tenant", "user", "source_version"])
def test_names_are_matched_to_the_letter(store, field):
    fill(store, entry("unnamed"))
    for i, name in enumerate(AWKWARD):
        fill(store, entry(i, **({"tags": (name,)} if field == "tag" else {field: name})))
    for i, name in enumerate(AWKWARD):
        assert store.invalidate(Filter(**{field: name})) == 1
        assert store.get(digest(i), NOW) is None
    assert names(store) == {"unnamed"}


def test_a_write_that_races_an_invalidation_never_survives_it(store, replica):
    epoch = store.epoch()
    with ThreadPoolExecutor(4) as pool:
        writes = [pool.submit(store.put, entry(i, X, tags=("t",)), epoch) for i in range(60)]
        writes[10].result()
        replica.invalidate(Filter(tag="t"))
    assert any(write.result() for write in writes)
    assert (names(store), near(store, X)) == (set(), [])


def test_embed_moves_an_entry_to_another_embedder(store):
    fill(store, entry("a", X, tags=("t",), expires=NOW + 9, hits=2), entry("b"))
    new = Embedding("new", unit(0, 0, 1), b"new gist")
    assert store.embed(digest("a"), NOW, new)
    assert store.embed(digest("b"), NOW, new)
    assert same(store.get(digest("a"), NOW), entry("a", embedding=new, tags=("t",), expires=NOW + 9, hits=2))
    assert near(store, X) == []
    assert sorted(near(store, new.vector, embedder="new")) == ["a", "b"]
    assert near(store, new.vector, embedder="new", now=NOW + 9) == ["b"]


def test_embed_never_brings_back_or_mislabels(store):
    fill(store, entry("gone"), entry("replaced", created=NOW + 1))
    store.invalidate(Filter(id=digest("gone")))
    for name in ("gone", "replaced", "never"):
        assert not store.embed(digest(name), NOW, Embedding(EMBEDDER, X, b""))
    assert (names(store), near(store, X)) == ({"replaced"}, [])


def test_scan_is_ordered_and_resumable(store):
    ids = sorted(map(digest, range(520)))
    fill(store, *(entry(i) for i in range(520)))
    assert [found.id for found in store.scan()] == ids
    assert [found.id for found in store.scan(ids[299])] == ids[300:]
    assert store.size().entries == 520
    assert store.size().bytes > 0


def test_hits_add_up(store, replica):
    fill(store, entry("a"))
    store.add_hits({digest("a"): 2, digest("missing"): 1})
    replica.add_hits({digest("a"): 3})
    store.add_hits({})
    assert [found.hits for found in store.scan()] == [5]


def test_sweep_takes_the_expired_before_the_living(store):
    fill(store, entry("expired", X, expires=NOW + 1, hits=9), entry("later", expires=NOW + 5), entry("never", Y))
    assert sweep(store, NOW) == 0
    assert sweep(store, NOW + 1, max_entries=2) == 1
    assert (names(store), near(store, X), store.size().entries) == ({"later", "never"}, ["never"], 2)


def test_a_sweep_without_a_cap_takes_only_the_expired(store):
    fill(store, entry("expired", X, expires=NOW), entry("never", Y))
    assert (sweep(store, max_entries=sys.maxsize), names(store)) == (1, {"never"})


def test_one_offs_do_not_push_out_entries_that_earn_hits(store):
    fill(store, *(entry(f"hot {i}", created=NOW + i) for i in range(15)))
    store.add_hits({digest(f"hot {i}"): 1 for i in range(15)})
    for batch in range(0, 60, 10):
        fill(store, *(entry(i, created=NOW + 100 + i) for i in range(batch, batch + 10)))
        sweep(store, max_entries=20)
    assert names(store) == {f"hot {i}" for i in range(15)} | {str(i) for i in range(55, 60)}


def test_a_cache_full_of_hits_still_admits_new_entries(store):
    fill(store, *(entry(i, created=NOW + i, hits=5 if i == 0 else 1) for i in range(20)))
    for i in range(20, 24):
        fill(store, entry(i, created=NOW + i))
        assert sweep(store, max_entries=20) == 1
        assert store.get(digest(i), NOW)
    assert names(store) == {str(i) for i in (0, *range(3, 20), 22, 23)}


def test_a_pinned_entry_is_never_evicted_and_others_go_in_its_place(store):
    fill(store, entry("pinned", X), entry("unpinned", X, pinned=True))
    fill(store, entry("pinned", X, pinned=True), entry("unpinned", X))
    store.add_hits({digest("pinned"): 1})
    assert store.embed(digest("pinned"), NOW, Embedding(EMBEDDER, Y, b""))
    fill(store, *(entry(i, created=NOW + 1 + i, hits=5) for i in range(6)))
    assert (sweep(store, max_entries=4), names(store)) == (4, {"pinned", "3", "4", "5"})
    assert near(store, Y) == ["pinned"]


def test_pinned_entries_beyond_the_cap_leave_room_for_the_newest(store):
    fill(store, *(entry(f"pinned {i}", pinned=True) for i in range(4)))
    fill(store, entry("old", created=NOW + 1), entry("new", created=NOW + 2))
    assert sweep(store, max_entries=2) == 1
    assert names(store) == {"new", *(f"pinned {i}" for i in range(4))}


def test_a_pinned_entry_still_expires_and_is_invalidated(store):
    fill(store, entry("brief", X, pinned=True, expires=NOW + 1), entry("tagged", Y, pinned=True, tags=("a",)))
    assert (sweep(store, NOW + 1), store.invalidate(Filter(tag="a")), tuple(store.size())) == (1, 1, (0, 0))


def test_documents_swap_only_from_their_version(store, replica):
    assert not store.swap("rule", 1, b"early")
    assert store.swap("rule", 0, b"\0\xff")
    assert not replica.swap("rule", 0, b"late")
    assert replica.read("rule") == Document(1, b"\0\xff")
    assert replica.swap("rule", 1, b"")
    assert not store.swap("rule", 1, b"late")
    assert store.swap("a/b:c ü", 0, b"x" * 300_000)
    store.invalidate(Filter())
    sweep(store, NOW * 2, 1)
    assert dict(store.documents()) == {"rule": Document(2, b""), "a/b:c ü": Document(1, b"x" * 300_000)}


def test_concurrent_updates_are_not_lost(store, replica):
    key = CountKey(ALL_TIME, "", "", "hits")

    def work(view):
        for _ in range(5):
            view.add_counts({key: 1})
            while True:
                version, body = view.read("tally") or (0, b"")
                if view.swap("tally", version, body + b"."):
                    break

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [store, replica] * 2))
    assert (store.read("tally"), store.counts()) == (Document(20, b"." * 20), {key: 20})


def test_counters_add_up_and_daily_ones_age_out(store):
    today = int(NOW // 86400)
    kept = {CountKey(day, name, name, "saved") for day in (ALL_TIME, today, today - 80) for name in AWKWARD}
    old = CountKey(today - COUNTER_DAYS - 2, "", "", "saved")
    for _ in range(2):
        store.add_counts(dict.fromkeys([*kept, old], 0.125))
    store.add_counts({})
    assert store.counts() == dict.fromkeys([*kept, old], 0.25)
    sweep(store)
    assert store.counts() == dict.fromkeys(kept, 0.25)


def test_events_come_newest_first(store, replica):
    data = {"question": "größe 🙂", "nested": {"list": [1, 2.5, None, True]}}
    events = [Event("r1", NOW, "hit", "t", "u", data), Event("r2", NOW + 1, "miss"), Event("r1", NOW + 2, "review")]
    store.add_events([events[0], events[2]])
    store.add_events([events[1]])
    store.add_events([])
    assert replica.events(10) == events[::-1]
    assert replica.events(2) == [events[2], events[1]]
    assert replica.events(10, "r1") == [events[2], events[0]]
    assert replica.events(10, "r3") == []


def test_erasing_a_tenant_or_user_erases_their_events(store):
    people = [("t1", "u1"), ("t1", "u2"), ("t2", "u1"), (None, None)]
    store.add_events([Event(str(i), NOW + i, "hit", *who) for i, who in enumerate(people)])
    for filter, left in (
        (Filter(tag="x", tenant="t1"), "3210"),
        (Filter(id=digest("x")), "3210"),
        (Filter(tenant="t1", user="u1"), "321"),
        (Filter(tenant="t2"), "31"),
        (Filter(), ""),
    ):
        store.invalidate(filter)
        assert "".join(event.id for event in store.events(10)) == left


def test_only_the_latest_events_are_kept(store):
    store.add_events([Event(f"r{i}", NOW + i, "hit") for i in range(MAX_EVENTS + 3)])
    sweep(store)
    assert store.events(1, "r2") == []
    assert store.events(1, "r3") == [Event("r3", NOW + 3, "hit")]


def test_optional_fields_are_kept(store, replica):
    written = entry("a", unit(1, 0), wording="Größe?", started=NOW - 1)
    store.put(written, 0)
    assert same(replica.get(written.id, NOW), written)
    assert same(next(replica.scan()), written)


def test_an_answer_never_replaces_one_whose_request_began_later(store, replica):
    newer = entry("a", X, answer='"newer"', started=NOW + 1.000001, created=NOW + 2)
    fill(store, newer)
    assert not replica.put(entry("a", Y, answer='"slow"', started=NOW + 1, created=NOW + 9), 0)
    assert same(store.get(newer.id, NOW + 9), newer)
    assert replica.put(replace(newer, answer='"again"'), 0)


def test_an_entry_from_the_future_is_not_found_and_gives_way(store):
    fill(store, *(entry(name, X, created=NOW + 3600, expires=NOW + 3660) for name in "ab"))
    fill(store, entry("skewed", Y, created=NOW + 5))
    assert (store.get(digest("a"), NOW), near(store, X), store.latest()) == (None, ["skewed"], NOW + 3600)
    fill(store, entry("a", X))
    assert (sweep(store, latest=NOW + 60), names(store), store.latest()) == (1, {"a", "skewed"}, NOW + 5)


def test_a_read_with_further_tags_heeds_their_invalidations(store, replica):
    store.invalidate(Filter(tag="before"))
    fill(store, entry("a", tags=("own",), tenant="acme"))
    for filter in (Filter(tag="b"), Filter(tag="c", tenant="acme"), Filter(tag="d", tenant="globex")):
        assert replica.invalidate(filter) == 0
    found = [tag for tag in ("own", "before", "b", "c", "d") if store.get(digest("a"), NOW, ("own", tag))]
    assert found == ["own", "before", "d"]


def test_a_filter_with_several_tags_needs_them_all(store):
    owners = ("askonce-tenant=x", "askonce-user=y")
    fill(store, entry("both", tags=owners), entry("one", tags=owners[:1]))
    store.add_events([Event("both", NOW, "hit", tags=owners), kept := Event("one", NOW, "hit", tags=owners[:1])])
    assert store.invalidate(Filter(more_tags=owners)) == 1
    assert (names(store), store.events(5)) == ({"one"}, [kept])


def test_history_expires(store):
    store.add_events([Event("old", NOW - 1, "hit"), kept := Event("new", NOW + 1, "hit")])
    sweep(store, NOW + HISTORY_SECONDS)
    assert (store.events(5), store.events(5, "old")) == ([kept], [])


def test_documents_and_counters_can_be_dropped(store):
    gone, kept = CountKey(ALL_TIME, "a", "", "hits"), CountKey(ALL_TIME, "b", "", "hits")
    store.add_counts({gone: 1, kept: 2})
    store.swap("rule", 0, b"1")
    for _ in range(2):
        store.drop("rule")
        store.drop_counts([gone])
    store.drop_counts([])
    assert (store.read("rule"), list(store.documents()), store.counts()) == (None, [], {kept: 2})
    assert store.swap("rule", 0, b"2")
