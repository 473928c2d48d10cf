"""A cache keeps everything on its way through any store."""

from pathlib import Path

from askonce._files.rows import InputFile
from askonce._stores import make_store
from askonce._tools import export_format, transfer
from askonce._types.records import ALL_TIME, CountKey, Event
from tests.support.entries import NOW, entry, near, same, scatter


def lines(store):
    records = transfer.export(store, NOW, transfer.Moved(), lambda: None)
    return [line.decode().rstrip() for line in export_format.encode(records)]


def test_everything_goes_into_every_store_and_comes_out_again(store):
    origin, back, vectors = make_store("memory://", "a"), make_store("memory://", "b"), scatter(30)
    for i, vector in enumerate(vectors):
        origin.put(entry(i, vector if i % 5 else None, tags=("t", f"ü{i}"), tenant="acme", text="\u2028", hits=i), 0)
    origin.put(entry("worded", wording="Worded?", started=NOW - 1), 0)
    origin.swap("rule/x", 0, bytes(range(256)))
    origin.add_counts({CountKey(ALL_TIME, "acme", "m", "hit.exact"): 2.5})
    origin.add_events([Event(str(i), NOW + i, "miss", data={"risk": None}) for i in range(3)])
    for source, target in ((origin, store), (store, back), (store, back)):
        records = export_format.decode(lines(source), InputFile(Path("x")))
        transfer.import_(target, records, NOW, lambda: None, replace_learning=False)
    assert all(same(found, expected) for found, expected in zip(back.scan(), origin.scan(), strict=True))
    assert [line for line in lines(back) if '"entry"' not in line] == [
        line for line in lines(origin) if '"entry"' not in line
    ]
    assert near(store, vectors[7], 1) == ["7"]
