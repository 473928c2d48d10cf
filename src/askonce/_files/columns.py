"""Which of a file's headings holds which column."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from askonce._errors import InputError

TENANT_NAMES = ("tenant_id", "tenant_name", "org", "org_id", "organization_id", "organisation_id", "workspace_id")
# Each may name an audience with answers of its own, or only say who asked.
_MAYBE_TENANT = ("customer", "account", "company", "client", "organization", "organisation", "workspace")


@dataclass(frozen=True, slots=True)
class ColumnChoices:
    """What the user has said about the columns."""

    headings: Mapping[str, str] = field(default_factory=dict)  # by column
    ignored: Sequence[str] = ()  # columns or headings

    def ignores(self, name: str) -> bool:
        return plain_heading(name) in map(plain_heading, self.ignored)


@dataclass(frozen=True, slots=True, eq=False)
class Layout:
    """One kind of file."""

    columns: Mapping[str, Sequence[str]]
    """Each column, with the other names that it goes by."""
    required: Sequence[Sequence[str]]
    """A header has all the columns of one of these."""
    name: str = ""
    quoted: bool = True
    """Whether its tab-separated form follows CSV's rules for quotes."""

    def match(self, headings: Sequence[str], choices: ColumnChoices) -> dict[str, int]:
        """The position of each known column. The user chooses first, then each column by the first of its names."""
        plain = ["" if choices.ignores(heading) else plain_heading(heading) for heading in headings]
        wanted = {column: [heading] for column, heading in choices.headings.items() if column in self.columns}
        wanted |= {column: [column, *others] for column, others in self.columns.items() if column not in wanted}
        found: dict[str, int] = {}
        for column, names in wanted.items():
            free = (name for name in map(plain_heading, names) if name and name in plain)
            name = next((name for name in free if plain.index(name) not in found.values()), None)
            if name is not None and not choices.ignores(column):
                if plain.count(name) > 1:
                    raise InputError(f"there are two columns named {headings[plain.index(name)].strip()!r}")
                found[column] = plain.index(name)
        return found

    def fits(self, found: Mapping[str, int]) -> bool:
        return any(found.keys() >= set(names) for names in self.required)


@dataclass(slots=True)
class ColumnUse:
    """What became of each heading that has a value under it."""

    format: str = ""
    used: dict[str, str] = field(default_factory=dict)  # the heading, by column
    ignored: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        used = [
            heading if plain_heading(heading) == plain_heading(column) else f"{heading} (as {column})"
            for column, heading in self.used.items()
        ]
        ignored = ", ".join(self.ignored) or "none"
        return f"{self.format and f'Read as {self.format}. '}Columns used: {', '.join(used)}. Ignored: {ignored}."


def check_choices(layout: Layout, choices: ColumnChoices, use: ColumnUse) -> None:
    """Refuses a choice that had no effect, and asks for one where ignoring a column could merge customers."""
    for column, heading in choices.headings.items():
        if column not in layout.columns:
            raise InputError(f"--column: there is no {column!r} here; the columns are {', '.join(layout.columns)}")
        if column not in use.used:
            raise InputError(f"--column: the file has no values under {heading!r}")
    known = set(map(plain_heading, (*layout.columns, *use.used.values(), *use.ignored)))
    if unknown := next((name for name in choices.ignored if plain_heading(name) not in known), None):
        raise InputError(f"--ignore: the file has no values under {unknown!r}")
    if "tenant" in layout.columns and "tenant" not in use.used and not choices.ignores("tenant"):
        for heading in use.ignored:
            if re.sub("(id|name)$", "", plain_heading(heading)) in _MAYBE_TENANT and not choices.ignores(heading):
                raise InputError(
                    f"must answers stay within each {heading!r}? If so, pass --column tenant={heading!r}. "
                    f"If everyone may share them, pass --ignore {heading!r}"
                )


@lru_cache(maxsize=1024)
def plain_heading(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).lower())
