"""Questions that were served a wrong answer. Each gets no semantic hit again: its neighbours hold that answer too.

A report is a document of its own, so that a lookup reads little. A table of them bounds their number, and says whose
each is.
"""

from collections.abc import Callable

from askonce._metrics.documents import Table
from askonce._request.inner import is_asker_tag, owner_tags
from askonce._stores import keys
from askonce._stores.interface import Store
from askonce._types.labels import split_reply_id

OWNERS = Table("reports", pages=32)  # a question's id: the time, and the labels of its scope's owners


def document_name(asked_id: str) -> str:
    return f"reported/{asked_id}"


def reported_entry(store: Store, asked_id: str) -> str | None:
    """The entry that was reported wrong for this question."""
    report = store.read(document_name(asked_id))
    return None if report is None else report.body.decode()


def bar(store: Store, reply_id: str, now: float) -> None:
    """Give this reply's question no more semantic hits."""
    entry_id, asked_id = split_reply_id(reply_id)
    served = next((event for event in store.events(100, reply_id) if event.kind == "hit"), store.get(entry_id, now))
    # A report on a shared answer says nothing of who asked, and must outlast them.
    tags = [tag for tag in owner_tags(served.tags) if not is_asker_tag(tag)] if served else []
    owners = keys.labels(tags, tenant=served.tenant, user=served.user) if served else []
    for oldest in OWNERS.put(store, {asked_id: [now, *owners]}):
        store.drop(document_name(oldest))
    store.swap(document_name(asked_id), 0, entry_id.encode())


def withdraw(store: Store, reply_id: str) -> None:
    """Lift the bar, if it was this reply that set it."""
    entry_id, asked_id = split_reply_id(reply_id)
    report = store.read(document_name(asked_id))
    if report is not None and report.body == entry_id.encode():
        store.drop(document_name(asked_id))
        OWNERS.remove(store, [asked_id])


def erase(store: Store, covered: Callable[[list[str]], bool]) -> None:
    """Delete the reports whose owners' labels are covered."""
    gone = [asked_id for asked_id, (_, *owners) in OWNERS.rows(store).items() if covered(owners)]
    for asked_id in gone:
        store.drop(document_name(asked_id))
    OWNERS.remove(store, gone)
