"""Decides, from their values, which of a log's columns tell the time and the intent."""

from itertools import pairwise

from askonce._errors import InputError
from askonce._files import times
from askonce._files.columns import ColumnChoices, plain_heading
from askonce._files.rows import ParsedTable

TIME_COLUMNS = ("timestamp", "time", "date")
MAX_RATINGS = 5  # thumbs or stars


def choose_time_column(table: ParsedTable, choices: ColumnChoices) -> None:
    """Leaves one column that tells the moment, or a date with a time of day."""
    present = [column for column in TIME_COLUMNS if column in table.use.used and not choices.ignores("time")]
    present.sort(key=lambda column: column not in choices.headings)
    kinds = {column: times.kind_of(table.texts(column)) for column in present}
    kept = [column for column in present if kinds[column] is not times.TimeKind.AMOUNT or column in choices.headings][
        :1
    ]
    if kept and kinds[kept[0]] is times.TimeKind.TIME_OF_DAY and "date" in present:
        kept.append("date")
    if present and not kept:
        kept, amounts = present[:1], [times.number(text) or 0 for text in table.texts(present[0])]
        if any(later < earlier for earlier, later in pairwise(amounts)):  # seconds since the start would only grow
            heading = table.use.used[kept[0]]
            raise InputError(
                f"{heading!r} holds amounts such as {min(amounts):g}, and not dates. If they are latencies, pass "
                f"--ignore {heading!r}; if they are seconds since the start, pass --column time={heading!r}"
            )
    table.drop(*(column for column in TIME_COLUMNS if column not in kept))


def choose_intent_column(table: ParsedTable, choices: ColumnChoices) -> None:
    heading = table.use.used.get("intent", "")
    if plain_heading(heading) == "label" and "intent" not in choices.headings:
        values = sorted({text.casefold() for text in table.texts("intent")})
        if len(values) <= MAX_RATINGS or set(values) <= set(map(str, range(11))):
            raise InputError(
                f"does {heading!r} name what was asked? It holds only {', '.join(each[:20] for each in values)}. "
                f"If so, pass --column intent={heading!r}. If it rates the answer, pass --ignore {heading!r}"
            )
