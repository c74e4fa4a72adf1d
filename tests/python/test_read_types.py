"""Catalog types, inference and bad cells."""

import json
from datetime import datetime, timezone
from decimal import Decimal

import gluestick as gs
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st


def column(job, declared, *values, separator=","):
    job.csv("t.csv", f"id{separator}v\n" + "".join(f"1{separator}{value}\n" for value in values))
    if declared:
        job.catalog("t", id="integer", v=declared)


def utc(*parts):
    return datetime(*parts, tzinfo=timezone.utc)


@given(
    st.lists(
        st.tuples(
            st.none() | st.integers(-(2**63), 2**63 - 1),
            st.none() | st.floats(allow_nan=False, allow_infinity=False),
            st.none() | st.booleans(),
            st.none() | st.datetimes(timezones=st.just(timezone.utc)),
        ),
        min_size=1,
    )
)
def test_values_round_trip(job, kind, rows):
    lines = [",".join("" if value is None else str(value) for value in row) for row in rows]
    job.csv("t.csv", "\n".join(["i,x,b,at", *lines]))
    job.catalog("t", i="integer", x="number", b="boolean", at="date-time")
    assert list(zip(*kind.read("t").values(), strict=True)) == rows


@pytest.mark.parametrize("declared", ["integer", "number"])
def test_a_long_integer_late_in_the_file_keeps_its_digits(job, kind, monkeypatch, declared):
    monkeypatch.setenv("GLUESTICK_CHUNK_BYTES", "64")
    column(job, declared, *["+07"] * 100, "", "123456789012345678901234567891")
    gs.to_export(kind.reader().get("t", catalog_types=True), "t", job.output)
    assert [str(r.get("v")) for r in job.records()[-3:]] == ["7", "None", "123456789012345678901234567891"]


def test_ids_in_a_number_column_are_not_rounded(job, kind):
    column(job, "number", "1", "9007199254740993")
    assert kind.read("t")["v"] == [1, 9007199254740993]


@pytest.mark.parametrize("reader", [gs.PolarsReader, gs.PLLazyFrameReader])
@pytest.mark.parametrize("text, unit", [("00:00:00.123456Z", "us"), ("00:00:00.1234567+00:00", "ns")])
def test_polars_takes_nanoseconds_only_where_needed(job, reader, text, unit):
    column(job, "date-time", "2024-01-01", f"2024-03-01T{text}")
    values = reader().get("t").lazy().collect()["v"]
    assert values.dtype == pl.Datetime(unit, "UTC")
    assert values.dt.nanosecond()[1] == (123456700 if unit == "ns" else 123456000)


def test_the_order_of_day_and_month_comes_from_the_whole_column(job, kind, monkeypatch):
    monkeypatch.setenv("GLUESTICK_CHUNK_BYTES", "32")
    column(job, "date-time", *["03/04/2024"] * 40, "04/25/2024")
    assert kind.read("t")["v"][0] == utc(2024, 3, 4)
    column(job, "date-time", "25/04/2024", "04/25/2024")
    with pytest.raises(gs.DataError, match="both days and months first"):
        kind.read("t")


@pytest.mark.parametrize("declared", ["number", None])
def test_decimal_commas(job, kind, declared):
    column(job, declared, "1,5", "1.234,50", "-2", separator=";")
    assert kind.read("t")["v"] == [1.5, 1234.5, -2.0]


def test_thousands_that_can_be_nothing_else(job, kind):
    column(job, "number", '"1,234.5"', '"-1,234,567"', "1\u00a0234", "\u22123.75", "1'000")
    assert kind.read("t")["v"] == [1234.5, -1234567, 1234, -3.75, 1000]


@pytest.mark.parametrize("value", ['"1,234"', '"12,34.5"', "1234 567", "0.123 456"])
def test_other_marks_within_a_number_are_refused(job, value):
    column(job, "number", value)
    with pytest.raises(gs.DataError, match=r"is not a number|could be a decimal one"):
        gs.Reader().get("t", catalog_types=True)


@pytest.mark.parametrize("declared, values", [("number", ["2,5", "1.234"]), ("integer", ["1", "1.000"])])
def test_what_may_be_thousands_is_refused(job, kind, declared, values):
    column(job, declared, *values, separator=";")
    with pytest.raises(gs.DataError, match=r"line 3.*ambiguous"):
        kind.read("t")


@pytest.mark.parametrize(
    "values, expected",
    [
        (["1", "NA", "2.5"], [1.0, None, 2.5]),
        (["NA", "null"], ["NA", "null"]),
        (["True", "", "false"], [True, None, False]),
        (["1", "true"], ["1", "true"]),
        (["0.5", "01.5"], ["0.5", "01.5"]),
        (["0.5", "9007199254740993"], [Decimal("0.5"), Decimal("9007199254740993")]),
        (["12345678901234567890.12"], [Decimal("12345678901234567890.12")]),
        (["1e5", "12E345"], ["1e5", "12E345"]),
    ],
)
def test_inference_changes_no_value(job, kind, values, expected):
    column(job, None, *values)
    assert kind.read("t")["v"] == expected


NUMERALS = st.from_regex(r"-?[01]{0,2}[05]{0,17}(\.0{0,3}[07]{0,17})?(e-07)?", fullmatch=True)
ODD_CELLS = st.sampled_from(
    ["", "NA", "inf", "True", "false", "x", " 7", "+7", "9007199254740993", "1 000", "0000-00-00"]
)


@pytest.mark.parametrize("reader", [gs.Reader, gs.PolarsReader])
@given(usual=NUMERALS | ODD_CELLS, later=st.lists(NUMERALS | ODD_CELLS, max_size=3))
def test_types_do_not_depend_on_where_a_cell_is_or_on_the_separator(job, monkeypatch, cells, reader, usual, later):
    """Types are guessed from the first chunk, and common cells judged at a glance, but neither with semicolons."""
    monkeypatch.setenv("GLUESTICK_CHUNK_BYTES", "32")
    frames = []
    for separator in ",;":
        column(job, None, *[usual] * 20, *later, separator=separator)
        frames.append(reader().get("t", catalog_types=False))
    assert frames[0]["v"].dtype == frames[1]["v"].dtype
    assert cells(frames[0]) == cells(frames[1])


def test_nested_cells_become_structs_in_polars(job, kind):
    column(job, "array", "\"[{'n': 1}]\"", "", '"[{""n"": 2.5}]"')
    assert kind.read("t", parse_nested=True)["v"] == [[{"n": 1}], None, [{"n": 2.5}]]


def test_bad_cells_are_recorded_once_however_often_they_are_read(job, kind, caplog):
    column(job, "integer", "1", "one", "7.5")
    for _ in range(2):
        assert kind.read("t", on_bad_cell="null")["v"] == [1, None, None]
    rejects = map(json.loads, (job.root / "etl-rejects" / "t.jsonl").read_text().splitlines())
    assert [(r["file"], r["line"], r["column"], r["value"]) for r in rejects] == [
        ("t.csv", 3, "v", "one"),
        ("t.csv", 4, "v", "7.5"),
    ]
    assert "2 bad cells" in caplog.text


def test_a_lazy_frame_raises_when_it_runs(job):
    column(job, "integer", "one")
    frame = gs.PLLazyFrameReader().get("t").with_columns(n=pl.lit(1))
    with pytest.raises(gs.DataError, match="line 2"):
        gs.to_export(frame, "t", job.output)
    assert list(job.output.iterdir()) == []


def test_a_lazy_frame_answers_queries(job, monkeypatch):
    monkeypatch.setenv("GLUESTICK_CHUNK_BYTES", "50")
    column(job, "integer", *range(200))
    frame = gs.PLLazyFrameReader().get("t")
    assert frame.select(pl.len()).collect().item() == 200
    assert frame.filter(pl.col("v") > 100).head(2).select("v").collect()["v"].to_list() == [101, 102]
    assert frame.head(60).filter(pl.col("v") > 57).collect()["v"].to_list() == [58, 59]
    assert frame.join(frame, on="v").select(pl.col("v").sum()).collect().item() == sum(range(200))


def test_parquet_is_cast_to_the_catalog(job, kind):
    columns = {"i": ["7", ""], "x": pa.array([1.1, None], "f4"), "s": [7, None], "at": ["2024-03-01", None]}
    job.parquet("t.parquet", columns)
    job.catalog("t", i="integer", x="number", s="string", at="date-time")
    assert kind.read("t") == {"i": [7, None], "x": [1.1, None], "s": ["7", None], "at": [utc(2024, 3, 1), None]}
    job.parquet("t.parquet", {"i": [1.0, 2.5]})
    with pytest.raises(gs.DataError, match=r't\.parquet: row 1, column "i": "2\.5"'):
        kind.read("t")


def test_files_that_store_a_column_differently_are_united(job, kind):
    job.parquet("t-1.parquet", {"n": [1], "code": [1], "tags": [["a"]], "gap": [None]})
    job.parquet("t-2.parquet", {"n": [2.5], "code": ["007"], "gap": [True]})
    job.csv("t-3.csv", "n,code\n3,9\n")
    expected = {"n": [1, 2.5, 3], "code": ["1", "007", "9"], "tags": [["a"], None, None], "gap": [None, True, None]}
    assert kind.read("t") == expected


@pytest.mark.parametrize("store_schema", [True, False])
def test_far_int96_dates(job, kind, store_schema):
    table = pa.table({"at": [datetime(9999, 12, 31)]})
    pq.write_table(table, job.input / "t.parquet", use_deprecated_int96_timestamps=True, store_schema=store_schema)
    assert kind.read("t") == {"at": [datetime(9999, 12, 31)]}


@pytest.mark.parametrize("damage", [slice(-12, None), slice(4, 60)], ids=["footer", "page"])
def test_a_corrupt_parquet_file_is_named(job, kind, damage):
    job.parquet("t.parquet", {"name": [f"value {n}" for n in range(500)]})
    content = bytearray((job.input / "t.parquet").read_bytes())
    content[damage] = b"\xff" * len(content[damage])
    (job.input / "t.parquet").write_bytes(content)
    with pytest.raises(gs.DataError, match=r"t\.parquet"):
        gs.to_export(kind.reader().get("t"), "out", job.output)
    assert not (job.output / "data.singer").exists()


@pytest.mark.parametrize("reader", [gs.PolarsReader, gs.PLLazyFrameReader])
def test_a_file_that_makes_polars_panic_is_named(job, monkeypatch, reader):
    def panic(*args, **kwargs):
        raise pl.exceptions.PanicException("index out of bounds")

    job.parquet("t.parquet", {"n": [1]})
    monkeypatch.setattr("gluestick._parquet.polars_port._SMALL_FILE_BYTES", 0)
    monkeypatch.setattr(pl.LazyFrame, "collect_batches" if reader is gs.PLLazyFrameReader else "collect", panic)
    with pytest.raises(gs.DataError, match=r"t\.parquet.*out of bounds"):
        reader().get("t").lazy().collect()


@pytest.mark.parametrize("rows", [2, 20_000])
@pytest.mark.parametrize("reader", [gs.PolarsReader, gs.PLLazyFrameReader])
def test_polars_reads_its_own_128_bit_integers(job, reader, rows):
    frame = pl.DataFrame({"n": pl.Series([2**100 + n for n in range(rows)], dtype=pl.Int128)})
    frame.write_parquet(job.input / "t.parquet", compression="uncompressed")
    assert reader().get("t").lazy().collect().equals(frame)


def test_a_corrupt_catalog_is_named(job, kind):
    column(job, None, "1")
    (job.root / "catalog.json").write_text('{"streams": [\n{"stream": "t" "schema": {}}]}')
    with pytest.raises(gs.DataError, match=r"catalog\.json.*line 2, column \d+"):
        kind.read("t")


def test_pandas_gets_back_the_frame_that_it_stored(job):
    frame = pd.DataFrame(
        {"n": pd.array([1, None], "Int64"), "kind": pd.Categorical(["a", "b"]), "x": [0.5, None]},
        index=pd.Index([10, 20], name="id"),
    )
    frame.to_parquet(job.input / "t.parquet")
    pd.testing.assert_frame_equal(gs.Reader().get("t"), frame)
