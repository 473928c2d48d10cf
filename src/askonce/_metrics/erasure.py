"""An invalidation in full: the entries, and for a tenant or user all else that the store holds of them."""

from contextlib import suppress

from askonce._errors import StoreError
from askonce._metrics import labels, reports, review, tombstones
from askonce._request.inner import readings
from askonce._stores import keys
from askonce._stores.interface import Store
from askonce._types.records import Filter


def invalidate(store: Store, filter: Filter, now: float, *, confined: bool) -> int:
    """Returns how many entries went."""
    filters = list(readings(filter, confined=confined))
    with suppress(StoreError):  # a full store can still delete
        tombstones.add(store, filters, now)  # first, for an import or a replica that is writing meanwhile
    deleted = sum(map(store.invalidate, filters))
    if not filter.erases:
        return deleted
    wanted = [set(keys.filter_labels(each)) for each in filters]

    def covered(owners: list[str]) -> bool:
        return any(each.issubset(owners) for each in wanted)

    review.erase(store, covered)
    if filter != Filter():
        reports.erase(store, covered)
    if filter.tenant is not None and filter == Filter(tenant=filter.tenant):
        labels.erase(store, filter.tenant)
    tombstones.add(store, filters, now)  # writes only if the first try failed
    try:
        store.scrub()
    except StoreError as error:
        raise StoreError(f"{error}. The entries are deleted, but traces may be left on disk: try again") from error
    return deleted
