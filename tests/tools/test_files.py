"""Files as people and spreadsheets save them."""

import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askonce import InputError
from askonce._files.faq import read_faq
from askonce._files.log import read_log
from askonce._files.pairs import read_pairs
from askonce._files.rows import InputFile

LOG = [
    ["time", "question", "answer", "input_tokens"],
    ["2026-03-13 09:00", "Is the café open, or not?", 'Yes; ask for "Zoë".\nIt opens at 9.', "1200"],
    ["2026-03-14 10:30", "How do I pay?", "By card.", "7"],
]
PAIRS = [["a", "b", "same"], ["Is it 1,5 kg?", "Is it 15 kg?", "false"], ["Pay; how?", "How do I pay?", "true"]]
FAQ = [["question", "answer", "wordings"], ["How do I pay?", "By card, or cash.", "Ways to pay|Can I pay?"]]


def table(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


SAVED = {
    "semicolons": lambda rows: table(rows, ";"),
    "tabs": lambda rows: table(rows, "\t"),
    "byte-order mark": lambda rows: "\ufeff" + table(rows),
    "header case": lambda rows: table([[f" {name.upper().replace('_', ' ')} " for name in rows[0]], *rows[1:]]),
    "empty rows": lambda rows: table([[], rows[0], [""] * len(rows[0]), *rows[1:], []]),
    "title rows": lambda rows: table([["Support, March"], ["question and answer export"], [], *rows], ";"),
    "windows line ends": lambda rows: table(rows).replace("\n", "\r\n"),
    "fenced": lambda rows: f"```csv\n{table(rows)}```\n",
    "all quoted": lambda rows: table(rows, quoting=csv.QUOTE_ALL),
    "other columns": lambda rows: table([["note", *reversed(row), ""] for row in rows]),
}


def log_of(source, **options):
    return [(each.time, each.query, each.answer) for each in read_log(source, **options).exchanges]


READERS = {
    "log": (LOG, log_of),
    "pairs": (PAIRS, lambda source: [(pair.stored, pair.asked, pair.same) for pair in read_pairs(source)]),
    "faq": (FAQ, lambda source: [(t.answer, [each.question for each in t.wordings]) for t in read_faq(source)]),
}


@pytest.fixture
def saved(folder):
    def save(text, name="file.csv", encoding="utf-8", **options):
        (folder / name).write_bytes(text.encode(encoding))
        return InputFile(folder / name, **options)

    return save


@pytest.mark.parametrize("kind", READERS)
@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved, kind, way):
    rows, read = READERS[kind]
    clean = read(saved(table(rows)))
    assert len(clean) == len(rows) - 1
    assert read(saved(SAVED[way](rows))) == clean


@given(
    st.lists(st.tuples(*[st.text('ab ,;|"\n\té', min_size=1).map(lambda text: f"x{text}x")] * 2), min_size=1),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_separator(saved, pairs, separator):
    source = saved(table([PAIRS[0], *([*pair, "yes"] for pair in pairs)], separator))
    assert [(pair.stored, pair.asked) for pair in read_pairs(source)] == pairs


@pytest.mark.parametrize(
    "stamps",
    [
        ("13/03/2026 09:00", "14/03/2026 10:30"),
        ("3/13/26 9:00 AM", "3/14/26 10:30 AM"),
        ("13.03.2026 09:00:00", "14.03.2026 10:30:00"),
        ("13 March 2026 09:00", "Mar 14, 2026 10:30"),
        ("2026-03-13T10:00:00+01:00", "2026-03-14T10:30:00Z"),
        ("1773392400", "1773484200000"),
        ("46094.375", "46095,4375"),
    ],
)
def test_times_in_any_spelling(saved, stamps):
    rows = [LOG[0], *([stamp, *row[1:]] for stamp, row in zip(stamps, LOG[1:], strict=True))]
    assert log_of(saved(table(rows))) == log_of(saved(table(LOG), "clean.csv"))


def test_an_ambiguous_date_is_never_guessed(saved):
    source = saved("date,question,answer\n01/02/2026,q,a\n01/03/2026,q,a\n")
    with pytest.raises(InputError, match=r"line 3: 01/03/2026 .* --day-first"):
        read_log(source)
    gaps = [[row[0] for row in log_of(source, day_first=order)] for order in (True, False)]
    assert [(second - first) / 86400 for first, second in gaps] == [28, 1]


def test_a_date_and_a_time_in_two_columns(saved):
    assert log_of(saved("Date;Time;Question;Answer\n13.03.2026;09:00;q;a\n"))[0][0] == 1773392400


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('question,answer\n"two\nlines",a\nq,\n', "line 4: answer is missing"),
        ("question,answer\nq,a\nwell, then,a\n", "line 3: there are more cells"),
        ('question,answer\nq,a\n"open,a\nq,a\n', "line 3: a quote is out of place"),
        ("question,answer,time\nq,a,2026-01-01\nq,a,soon\n", "line 3: 'soon' is not a time"),
        ("question,answer,time\nq,a,2026-01-01\nq,a,\n", "line 3: the time is missing"),
        ("question,answer,ttl\nq,a,-5\n", "line 2: ttl must be a whole number"),
        ("question,Question,answer\nq,q,a\n", "two columns named"),
        ("frage,antwort\nwie,so\n", "'question' and 'answer'"),
        ("question,answer\n", "there are no rows"),
        ("", "found neither"),
        ('{"question": "q", "answer": "a"}\n\n{"question": "q",\n', "line 3: this is not JSON"),
        ('{"messages": [{"role": "usr", "content": "q"}]}', "line 1: a message's role must be .* not 'usr'"),
        ('{"question": ["q"], "answer": "a"}\n', "line 1: question must be text"),
        ('{"question": ' + "[" * 100_000, "line 1: .*nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_names_the_line_and_the_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_log(saved(text))


def test_bad_rows_can_be_skipped_and_each_is_reported(saved):
    told = []
    source = saved("question,answer,time\nq,,2026-01-01\nkept,a,2026-01-01\nq,a,soon\n", skip=told.append)
    assert [each.query.question for each in read_log(source).exchanges] == ["kept"]
    assert ["line 2" in told[0], "line 4" in told[1]] == [True, True]


def test_another_encoding_must_be_named(saved, folder):
    source = saved(table(LOG), encoding="cp1252")
    with pytest.raises(InputError, match="--encoding cp1252"):
        read_log(source)
    assert log_of(InputFile(source.path, "cp1252")) == log_of(saved(table(LOG), "clean.csv"))


def test_a_json_list_and_a_gzipped_file(saved, folder):
    lines = '{"Question": "q", "Answer": "a"}\n{"question": "r", "answer": "b"}\n'
    (folder / "log.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    listed = saved("[\n" + lines.replace("}\n{", "},\n{") + "]")
    assert (
        log_of(listed) == log_of(InputFile(folder / "log.jsonl.gz")) == log_of(saved("question,answer\nq,a\nr,b", "c"))
    )


def test_names_that_differ_only_in_case_stay_apart_with_a_warning(saved, caplog):
    log = read_log(saved("question,answer,tenant\nq,a,acme\nq,a,globex\nq,a,ACME\n"))
    assert [each.query.tenant for each in log.exchanges] == ["acme", "globex", "ACME"]
    assert "tenant is 'acme' on line 2 and 'ACME' on line 4" in caplog.text
