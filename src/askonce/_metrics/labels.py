"""Bounds the tenants and models that counters name, since callers choose them. The first to appear are kept."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from askonce._metrics import documents
from askonce._metrics.counters import paid_model
from askonce._stores.interface import Store
from askonce._types.records import CountKey

OTHER = "(other)"
MAX_TENANTS = 100
MAX_MODELS = 50
MAX_PAIRS = 300  # of a tenant and a model; past it, a tenant's further models count as OTHER

DOCUMENT = "counter_labels"


def erase(store: Store, tenant: str) -> None:
    """Count all of a tenant's traffic under OTHER, so that the totals stay and the name goes."""
    named = {key: amount for key, amount in store.counts().items() if tenant and key.tenant == tenant}
    unnamed = defaultdict[CountKey, float](float)
    for key, amount in named.items():
        unnamed[key._replace(tenant=OTHER)] += amount
    store.drop_counts(list(named))
    documents.edit(store, DOCUMENT, Labels()._lists(), lambda lists: without(lists, tenant.__eq__))
    store.add_counts(unnamed)


def without(lists: list[list[Any]], erased: Callable[[str], bool]) -> list[list[Any]]:
    tenants, models, pairs = lists
    return [[name for name in tenants if not erased(name)], models, [pair for pair in pairs if not erased(pair[0])]]


class Labels:
    """The list is in the store, so that every process counts a name in the same place."""

    def __init__(self, tenants: Iterable[str] = (), models: Iterable[str] = (), pairs: Iterable[Any] = ()) -> None:
        self._tenants, self._models = set(tenants), set(models)
        self._pairs = {(tenant, model) for tenant, model in pairs}

    def bound(self, key: CountKey) -> CountKey:
        tenant, model = self._pair(key)
        if model and (tenant, model) not in self._pairs:
            model = OTHER
        paid = paid_model(key.name)
        name = key.name if not paid or paid in self._models else key.name.removesuffix(paid) + OTHER
        return CountKey(key.day, tenant, model, name)

    def admitting(self, store: Store, keys: Iterable[CountKey]) -> "Labels":
        """With the names in these keys, as far as there is room."""
        if self._grown(keys) == self._lists():
            return self
        return Labels(*documents.edit(store, DOCUMENT, Labels()._lists(), lambda lists: Labels(*lists)._grown(keys)))

    def _grown(self, keys: Iterable[CountKey]) -> list[list[Any]]:
        grown = Labels(self._tenants, self._models, self._pairs)
        for key in keys:
            if key.tenant and len(grown._tenants) < MAX_TENANTS:
                grown._tenants.add(key.tenant)
            for model in (key.model, paid_model(key.name)):
                if model and len(grown._models) < MAX_MODELS:
                    grown._models.add(model)
            if key.model and len(grown._pairs) < MAX_PAIRS:
                grown._pairs.add(grown._pair(key))
        return grown._lists()

    def _pair(self, key: CountKey) -> tuple[str, str]:
        return (
            key.tenant if not key.tenant or key.tenant in self._tenants else OTHER,
            key.model if not key.model or key.model in self._models else OTHER,
        )

    def _lists(self) -> list[list[Any]]:
        return [sorted(self._tenants), sorted(self._models), sorted(self._pairs)]
