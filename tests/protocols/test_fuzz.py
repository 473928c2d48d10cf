"""Whatever arrives, a splitter plans or refuses, and a recorder stores something that replays or nothing."""

import copy
import json
import random
import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askonce._protocols import Bypass, CacheableCall, RequestRejected, read_exchange
from askonce._protocols.jsonvalue import MAX_BODY, load
from askonce._request.scope import prepare
from askonce._settings import Settings
from tests.protocols.samples import CHAT, PATHS, RESPONSES, SPELL, body, planned, recorded, replayed, streamed
from tests.support.providers import Say

every_protocol = pytest.mark.parametrize("path", PATHS)

ODD = [
    None,
    True,
    0,
    -1,
    2**70,
    1.5,
    "",
    " ",
    "\0",
    "\ud800",
    "user",
    "text",
    "a\nb",
    [],
    [[]],
    [None],
    ["x"],
    {},
    {"": {}},
]
FULL = Say("Open Billing.", thinking="Hm.", calls=(("track", {"parcel": "81"}),))
ROUNDS = 120


def mutated(document, chance):
    """With one to three of its values, at any depth, replaced, removed or repeated."""
    document = copy.deepcopy(document)
    for _ in range(chance.randint(1, 3)):
        places, stack = [], [document]
        while stack:
            owner = stack.pop()
            keys = list(owner) if isinstance(owner, dict) else range(len(owner))
            places += [(owner, key) for key in keys]
            stack += [owner[key] for key in keys if isinstance(owner[key], dict | list)]
        if places:
            owner, key = chance.choice(places)
            action = chance.random()
            if action < 0.2:
                del owner[key]
            elif action < 0.3 and isinstance(owner, list):
                owner.insert(key, copy.deepcopy(owner[key]))
            else:
                owner[key] = copy.deepcopy(chance.choice(ODD))
    return document


def replays_alike(call, answer):
    again = [recorded(call, replayed(call, answer, stream), stream=stream).answer() for stream in (False, True)]
    return [each and each.text for each in again] == [answer.text] * 2


@every_protocol
def test_mutated_requests(path):
    chance, outcomes = random.Random(path), set()
    seeds = [body(path, tools=True, marked=True, image=b"x", history=("a", "b")), body(path, result="ok", user="ann")]
    whole, _ = SPELL[path](FULL, {}, 1)
    for _ in range(ROUNDS):
        call = planned(path, mutated(chance.choice(seeds), chance), scope_by_user=True)
        outcomes.add(type(call))
        if isinstance(call, CacheableCall):
            prepare(call.query, Settings(screen=False))
            if answer := recorded(call, whole).answer():
                assert replays_alike(call, answer)
    assert outcomes == {CacheableCall, Bypass}


@every_protocol
def test_mutated_responses(path):
    chance, stored = random.Random(path), 0
    call, (whole, events) = planned(path, body(path)), SPELL[path](FULL, body(path), 1)
    for _ in range(ROUNDS):
        answers = [
            recorded(call, mutated(whole, chance)).answer(),
            read_exchange(body(path), mutated(events, chance), path)[1],
        ]
        for answer in filter(None, answers):
            assert replays_alike(call, answer)
            stored += 1
    assert 0 < stored < 2 * ROUNDS


@every_protocol
def test_damaged_bytes(path):
    chance = random.Random(path)
    call, data = planned(path, body(path)), streamed(path, SPELL[path](FULL, body(path), 1)[1])
    for _ in range(ROUNDS):
        at = chance.randrange(len(data))
        damaged = data[:at] + chance.randbytes(chance.randrange(5)) + data[at + chance.randrange(50) :]
        recorder = recorded(call, damaged, stream=True)
        assert replays_alike(call, answer) if (answer := recorder.answer()) else recorder.skipped


@given(
    st.sampled_from(PATHS),
    st.text().filter(str.strip),
    st.text(),
    st.dictionaries(st.text(), st.text() | st.booleans()),
)
def test_any_text_comes_back_unchanged(path, text, thinking, arguments):
    call = planned(path, body(path))
    whole, events = SPELL[path](Say(text, thinking, (("track", arguments),)), body(path), 1)
    first, second = recorded(call, whole).answer(), recorded(call, streamed(path, events), stream=True).answer()
    assert (first.text, first.aside.count(thinking)) == (text, second.aside.count(thinking))
    assert second.text == text
    assert replays_alike(call, second)


@given(
    st.dictionaries(
        st.sampled_from(["cache-control", "askonce-tags", "askonce-ttl", "askonce-user", "cookie"]), st.text()
    )
)
def test_any_header(headers):
    with suppress(RequestRejected):
        assert prepare(planned(CHAT, body(CHAT), headers, tenant="acme").query, Settings()).query.tenant == "acme"


@every_protocol
def test_awkward_requests_pass_through(path):
    def with_field(value):
        return json.dumps(body(path)).encode()[:-1] + b', "x": ' + value + b"}"

    deep = [b"[" * depth + b"]" * depth for depth in (300, 100_000)]
    for value in (*deep, b'"\\ud800"', b'"\xff"', b"NaN", b"1e999", b"9" * 5000, b'1, "x": 2', b'"\0"'):
        assert planned(path, with_field(value)) == Bypass("malformed")
    assert planned(path, b"") == planned(path, b"[]") == Bypass("malformed")
    assert planned(path, body(path, "a\0b")).query.question == "a\0b"


@every_protocol
def test_megabytes_take_memory_in_proportion(path):
    prompt = json.dumps(body(path, "word " * 400_000) | {"store": False}).encode()
    crowd = b'{"messages": [' + b"{}," * 1_000_000 + b"{}]}"
    call, blank = planned(path, body(path)), b"\n" * 2_000_000
    tracemalloc.start()
    try:
        assert len(planned(path, prompt).query.question) == 2_000_000
        assert planned(path, crowd) == Bypass("too_large")
        assert recorded(call, blank, stream=True).answer() is None
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


def test_an_endless_response_is_let_go():
    recorder = recorded(planned(CHAT, body(CHAT)), *[b"x" * 2**20] * (MAX_BODY // 2**20 + 1))
    assert (recorder.answer(), recorder.skipped) == (None, "too_large")


def test_small_ids_cannot_expand_without_limit():
    call = planned(RESPONSES, body(RESPONSES))
    item = json.loads(replayed(call, call.answer("a" * 500_000)))["output"][0]
    with pytest.raises(RequestRejected) as refused:
        planned(RESPONSES, {"input": [{"type": "item_reference", "id": item["id"]}] * 1000})
    assert b"more than" in refused.value.response.body


@pytest.mark.parametrize(
    "value", ["1", str(2**64), str(-(2**70)), "1e+22", "1e22", "0.1", "-0", "-0.0", '"\\ud800"', '"é"']
)
def test_compact_json_is_read_as_the_standard_parser_reads_it(value):
    compact = f'{{"a":{value}}}'
    assert repr(load(compact.encode())) == repr(json.loads(compact))


@pytest.mark.parametrize("compact", [b'{"a":1,"a":1}', b'{"a":{"b":1,"b":2}}', b'{"a":1e999}', b'{"a":NaN}'])
def test_compact_json_that_parsers_disagree_on_is_refused(compact):
    with pytest.raises(ValueError, match=r"repeated|finite"):
        load(compact)
