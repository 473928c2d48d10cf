"""One request for a page."""

from dataclasses import dataclass
from urllib.parse import urlencode

from askonce._metrics.labels import OTHER
from askonce._metrics.stats import Reading
from askonce._settings import Settings
from askonce._stores.interface import Store


@dataclass(frozen=True, slots=True)
class PageRequest:
    store: Store
    reading: Reading
    settings: Settings
    now: float
    query: dict[str, str]
    proxy_url: str | None  # None where no proxy serves the page

    @property
    def tenant(self) -> str | None:
        return self.query.get("tenant") or None

    @property
    def model(self) -> str | None:
        return self.query.get("model") or None

    def choices(self, label: str) -> list[str]:
        """The tenants or the models to filter by. Only counters know which of them make up OTHER."""
        names = {getattr(key, label) for key in self.reading.stored}
        if self.query["view"] != "overview":
            names.discard(OTHER)
        return sorted((names | {self.query.get(label, "")}) - {""}, key=str.casefold)

    def link(self, **changes: str | None) -> str:
        """This page's address with some fields changed. Another view keeps only the tenant."""
        kept = {"tenant": None if self.tenant == OTHER else self.tenant} if "view" in changes else self.query
        return "?" + urlencode({name: value for name, value in {**kept, **changes}.items() if value})
