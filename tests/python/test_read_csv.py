"""The CSV reader: structure, headers and broken files."""

import csv
import io

import gluestick as gs
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

CELLS = st.text(st.sampled_from('ab ,;"\r\n\té東🙂\\'), max_size=70)


@given(
    rows=st.integers(1, 4).flatmap(
        lambda n: st.lists(st.lists(CELLS, min_size=n, max_size=n), min_size=1, max_size=25)
    ),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    chunk=st.integers(1, 200),
    threads=st.integers(1, 4),
)
def test_cells_come_back_as_python_wrote_them(job, cells, monkeypatch, rows, line_end, quoting, chunk, threads):
    monkeypatch.setenv("GLUESTICK_CHUNK_BYTES", str(chunk))
    monkeypatch.setenv("GLUESTICK_THREADS", str(threads))
    names = [f"c{n}" for n in range(len(rows[0]))]
    lines = []
    for row in [names, *rows]:
        text = io.StringIO()
        csv.writer(text, quoting=quoting).writerow(row)
        lines.append(text.getvalue()[:-2] + line_end)
    job.csv("t.csv", "".join(lines))
    job.catalog("t", **dict.fromkeys(names, "string"))
    expected = {name: [row[n] or None for row in rows] for n, name in enumerate(names)}
    assert cells(gs.PolarsReader().get("t")) == expected


@given(
    before=st.lists(st.sampled_from(["1,a\n", "1,a\r\n", '1,"a\nb"\r', "\r\n", '1,"\r\n\r\n"\n'])),
    chunk=st.integers(1, 90),
)
@pytest.mark.parametrize("broken", ["x,a\n", "1\n", "1,a,b\n", '1,"a\n', '1,"a"b\n', "1,\udcff\n"])
def test_a_fault_is_reported_with_its_line(job, monkeypatch, broken, before, chunk):
    monkeypatch.setenv("GLUESTICK_CHUNK_BYTES", str(chunk))
    head = "id,name\n" + "".join(before)
    job.csv("t.csv", (head + broken + "2,z\n").encode(errors="surrogateescape"))
    job.catalog("t", id="integer", name="string")
    with pytest.raises(gs.DataError, match=rf"t\.csv: line {len(head.splitlines()) + 1}, column "):
        gs.Reader().get("t", catalog_types=True)


def test_a_quote_inside_a_bare_cell_is_text(job, kind):
    job.csv("t.csv", 'size,note\n12" pipe,"a, b"\n3,say ""hi""\n')
    assert kind.read("t") == {"size": ['12" pipe', "3"], "note": ["a, b", 'say ""hi""']}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffid,name\r\n1,a\r\n2,b",
        "id;name\n1;a\n\n  \n2;b\n",
        '"id";"name"\n"1";"a"\n"2";"b"\n',
        "id,name,\n1,a,\n2,b,\n",
        "sep=;\nid;name\n1;a\n2;b\n",
        "id\tname\r1\ta\r2\tb\r",
        "\n\nid|name\n1|a\n2|b\n",
        "Customers\nid,name\n1,a\n2,b\n",
        "Customer list,\n,\nid,name\n1,a\n2,b\n",
        "Customers, March; all\nExported today\n\nid\tname\n1\ta\n2\tb\n",
    ],
)
@pytest.mark.parametrize("has_catalog", [True, False])
def test_files_as_people_save_them(job, cells, text, has_catalog):
    job.csv("t.csv", text)
    if has_catalog:
        job.catalog("t", id="integer", name="string")
    assert cells(gs.Reader().get("t", catalog_types=True)) == {"id": [1, 2], "name": ["a", "b"]}


@pytest.mark.parametrize(
    "text, expected",
    [
        ("tags\na;b\nc;d\n", {"tags": ["a;b", "c;d"]}),
        ("tags\na|b|c\n1|2|3\n", {"tags": ["a|b|c", "1|2|3"]}),
        ("mailing list\nA;B;C\nD;E;F\n", {"mailing list": ["A;B;C", "D;E;F"]}),
        ("id,path\n1,a|b|c\n2,d|e|f\n", {"id": [1, 2], "path": ["a|b|c", "d|e|f"]}),
        (",name\nx,a\n", {"Unnamed: 0": ["x"], "name": ["a"]}),
        ("a,a,a.1\n1,2,3\n", {"a": [1], "a.2": [2], "a.1": [3]}),
        ("a,b\n\nx,y\nz,w\n", {"a": ["x", "z"], "b": ["y", "w"]}),
    ],
)
def test_a_plain_header_is_not_second_guessed(job, cells, text, expected):
    job.csv("t.csv", text)
    assert cells(gs.Reader().get("t")) == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Customers, March\nid,name\n1,a\n", {"id": [1], "name": ["a"]}),
        ("Customers, March, all\n\nID,name\n1,a\n", {"id": [1], "name": ["a"]}),
        ("Customers\n\nid\n1\n", {"id": [1]}),
        ('# Exported today\n""\n# By us\nid\n1\n', {"id": [1]}),
        ('"Customers",""\n"",""\n"id","name"\n"1","a"\n', {"id": [1], "name": ["a"]}),
        ("Place,,,Sums,\na,b,c,d,e\nx,x,x,1,2\n", {"a": ["x"], "b": ["x"], "c": ["x"], "d": ["1"], "e": ["2"]}),
        ("\xa0id \xa0,name\n1,a\n", {"id": [1], "name": ["a"]}),
        ("Sales\n\nregion,2024\nNorth,1\n", {"region": ["North"], "2024": ["1"]}),
    ],
)
def test_headers_that_are_hard_to_tell(job, kind, text, expected):
    job.csv("t.csv", text)
    job.catalog("t", id="integer", name="string")
    assert kind.read("t") == expected


def test_one_column_with_unquoted_commas_is_refused(job):
    job.csv("t.csv", "Full name\nSmith, J\nDoe, J\n")
    with pytest.raises(gs.DataError, match="line 2"):
        gs.Reader().get("t")


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1", "utf-16", "utf-16-be", "utf-8-sig", "mac-roman"])
def test_a_named_encoding(job, kind, monkeypatch, encoding):
    monkeypatch.setenv("GLUESTICK_CHUNK_BYTES", "7")
    job.csv("t.csv", ("né,n\n" + "Åse,1\n" * 50).encode(encoding))
    assert kind.read("t", encoding=encoding) == {"né": ["Åse"] * 50, "n": [1] * 50}


def test_a_row_limit_does_not_reach_a_later_fault(job, cells):
    job.csv("t.csv", "a,b\n1,2\n3,4\nbroken\n")
    assert cells(gs.Reader().get("t", nrows=2)) == {"a": [1, 3], "b": [2, 4]}


def test_a_cell_past_the_limit_is_refused(job):
    with open(job.input / "t.csv", "wb") as file:
        file.write(b'a,b\n1,"')
        file.truncate(600 << 20)
    with pytest.raises(gs.LimitError, match=r'line 2, column "b".*256 MiB'):
        gs.Reader().get("t")


def test_a_late_value_in_a_nameless_last_column_is_not_dropped(job):
    job.csv("t.csv", "a,\n" + "1,\n" * 5000 + "2,x\n")
    with pytest.raises(gs.DataError, match='line 5002, column 2: "x"'):
        gs.Reader().get("t")


@pytest.mark.parametrize("mark", ["|", ";", "\t"])
@pytest.mark.parametrize("header", ["id,tags", "tags", "Key,Labels"])
def test_a_value_that_lists_the_catalogs_names_is_no_header(job, kind, mark, header):
    listed = mark.join(["a", "id", "tags", "id", "name", "z"])
    key = "1," if "," in header else ""
    job.csv("t.csv", f"{header}\n{key}x\n{key}{listed}\n")
    job.catalog("t", id="integer", tags="string", name="string")
    assert kind.read("t")[header.split(",")[-1]] == ["x", listed]


NAMES = ["id", "", " ", "Full name", "Sales", "a|b", "a;b", "x\ty", "sep=;", "2024", "\ufeffb", 'say "a"', "a,b"]
TEXTS = [None, "a", "a|b", "c|1", "x;y", "1;2", "id", "Ann Lee", "Smith, J", "p\tq", " ", "a\nb", '"', "|"]


def tables(names):
    return st.lists(st.sampled_from(names), min_size=1, max_size=3, unique=True).flatmap(
        lambda header: st.tuples(
            st.just(header), st.lists(st.tuples(*[st.sampled_from(TEXTS)] * len(header)), max_size=5)
        )
    )


@settings(max_examples=400)
@given(table=tables(NAMES), make=st.sampled_from([pd.DataFrame, pl.DataFrame, pa.table]))
def test_what_we_export_reads_back(job, cells, table, make):
    names, rows = table
    expected = {name: [row[place] for row in rows] for place, name in enumerate(names)}
    gs.to_export(make(expected), "t", job.input, export_format="csv")
    named = {name or f"Unnamed: {place}": values for place, (name, values) in enumerate(expected.items())}
    assert cells(gs.Reader().get("t")) == named


@settings(max_examples=600)
@given(table=tables(["id", "name", "Full name", "Sales", "2024", "a,b"]), line_end=st.sampled_from(["\n", "\r\n"]))
def test_a_valid_comma_table_is_read_as_one(job, cells, table, line_end):
    names, rows = table
    text = io.StringIO()
    csv.writer(text, lineterminator=line_end).writerows([names, *rows])
    job.csv("t.csv", text.getvalue())
    expected = {name: [row[place] for row in rows] for place, name in enumerate(names)}
    assert cells(gs.PolarsReader().get("t")) == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ("user_id\n\nauth0|ab\ngoogle|cd\n", {"user_id": ["auth0|ab", "google|cd"]}),
        ("Customers\nid;name\n1;a\n", {"Customers": ["id;name", "1;a"]}),
        ("id,\n,\nx,y\n", {"id": [None, "x"], "Unnamed: 1": [None, "y"]}),
        ("a|b,c,d\n1|2,3,4\n", {"a|b": ["1|2"], "c": [3], "d": [4]}),
        ("a;b\nx\ny\n", {"a;b": ["x", "y"]}),
    ],
)
def test_the_plain_reading_wins(job, cells, text, expected):
    job.csv("t.csv", text)
    assert cells(gs.Reader().get("t")) == expected


@pytest.mark.parametrize("text", ["a;b,c\nx;y,z\n", "a;b|c\nx;y|z\n"])
def test_a_tie_names_the_option_that_chooses(job, cells, text):
    job.csv("t.csv", text)
    with pytest.raises(gs.DataError, match=r"t\.csv: both .* sep="):
        gs.Reader().get("t")
    assert cells(gs.Reader().get("t", sep=";"))["a"] == ["x"]
    job.catalog("t", a="string")
    assert cells(gs.Reader().get("t", catalog_types=True))["a"] == ["x"]


@pytest.mark.parametrize("header_end, row_end", [("{}", ""), ("", "{}"), ("{}", "{}")])
@pytest.mark.parametrize("mark", ",;")
def test_a_separator_may_end_the_header_the_rows_or_both(job, kind, mark, header_end, row_end):
    job.csv("t.csv", f"id{{}}name{header_end}\n1{{}}a{row_end}\n2{{}}{row_end}\n".replace("{}", mark))
    assert kind.read("t") == {"id": [1, 2], "name": ["a", None]}


@pytest.mark.parametrize(
    "text, line",
    [
        ("id,name,note\n1,Smith, J,\n2,Bo,\n", 2),
        ("id,name\n1,a\n2,b,\n", 3),
        ("id,name\n1,a\n\nx,y,z\np,q,r\n", 4),
        ("name,city\nann,rome,x\nbob,oslo,5\n", 2),
    ],
)
def test_odd_rows_are_an_error_and_no_reason_to_guess(job, text, line):
    job.csv("t.csv", text)
    with pytest.raises(gs.DataError, match=f"line {line}"):
        gs.Reader().get("t")


def test_a_skipped_title_is_logged(job, caplog):
    job.csv("t.csv", "Payments for March\n\nid,name\n1,a\n")
    gs.Reader().get("t")
    assert "t.csv: the header is on line 3" in caplog.text
