"""Format 1, as servers hold it. If this fails, what users have stored no longer opens: migrate it."""

from askonce._stores import keys
from askonce._stores.remote import packing
from askonce._types.records import CountKey, Event, Filter
from tests.support.entries import EMBEDDER, NOW, SCOPE, entry, same, unit

BODY = (
    b'{"id":"7239ea2b5dc943f61f3c0a0276c20974","scope":"31a1fd140be4bef2d11e121ec9a18a58","question":"tea","ans'
    b'wer":"\\"answer to tea\\"","created":1800000000.0,"expires":1800000001.0,"text":null,"tenant":"acme","user"'
    b':null,"source_version":null,"tags":["t"],"model":null,"input_tokens":0,"output_tokens":0,"exact_only":fal'
    b"se}"
)
SKETCH = (
    b'["7239ea2b5dc943f61f3c0a0276c20974","tea",1800000000.0,"test/embedder@1",2]\n\x00\x00\x80'
    b"?\x00\x00\x00\x00gist tea"
)


def test_stored_records_are_read():
    tea = entry("tea", unit(1, 0), tenant="acme", tags=("t",), expires=NOW + 1, hits=3)
    assert same(packing.to_entry(BODY, SKETCH, 3), tea)
    assert packing.to_event(b'["r",1.5,"hit","acme",null,{"a":1}]') == Event("r", 1.5, "hit", "acme", None, {"a": 1})
    assert packing.to_count_key(b'[-1,"acme","m","hits"]') == CountKey(-1, "acme", "m", "hits")


def test_stored_entries_are_still_found_and_invalidated():
    assert keys.partition("default", SCOPE, EMBEDDER, 2) == "6d8ac1f55b9f39ecfcc6944b9498952b"
    assert keys.filter_labels(Filter(tag="t", tenant="acme")) == [
        "c1039167d0454d5c5528fc503172c006",
        "c0c11eed50a598f4b9da04dfa4eabca5",
    ]
