"""Streams, chunks, scans and the frame libraries' own reading options."""

import subprocess
import sys
import warnings

import duckdb
import gluestick as gs
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

TEXT = "id,zip,day,note\n1,00501,2024-03-01,NA\n2,10001,2024-03-02,\n3,02134,2024-03-03,-\n"


@pytest.fixture(autouse=True)
def stream(job):
    job.csv("t.csv", TEXT)


@pytest.mark.parametrize(
    "options",
    [
        {"usecols": ["note", "id"], "nrows": 2},
        {"usecols": [0, 2]},
        {"usecols": ["id", "day"], "index_col": "id"},
        {"usecols": ["id", "day"], "skiprows": [1], "index_col": 0},
        {"usecols": ["id", "zip"], "dtype": {"id": "float32", "zip": str}},
        {"usecols": ["id", "zip", "note"], "converters": {"zip": len, "note": repr}},
        {"usecols": ["id", "day"], "dtype": str},
        {"usecols": [0], "header": None},
    ],
)
def test_pandas_options_mean_what_they_do_in_pandas(job, options):
    expected = pd.read_csv(job.input / "t.csv", keep_default_na=False, na_values=[""], **options)
    pd.testing.assert_frame_equal(gs.Reader().get("t", **options), expected)


def test_parsed_dates_are_in_utc(job, cells):
    job.csv("u.csv", "alike,mixed,bad\n01/03/2024,2024-03-01,2024-03-01\n,2024-03-01T02:00+02:00,soon\n")
    day = pd.Timestamp("2024-03-01", tz="UTC")
    frame = gs.Reader().get("u", parse_dates=["alike"], dayfirst=True)
    assert cells(frame)["alike"] == [day, None]
    frame = gs.Reader().get("u", parse_dates=["mixed", "bad"], on_bad_cell="null")
    assert (cells(frame)["mixed"], cells(frame)["bad"]) == ([day, day], [day, None])
    with pytest.raises(gs.DataError, match=r"u\.csv.*bad.*soon"):
        gs.Reader().get("u", parse_dates=["bad"])


@pytest.mark.parametrize("has_catalog", [True, False])
def test_an_option_that_only_the_library_has_still_changes_no_value(job, cells, has_catalog):
    if has_catalog:
        job.catalog("t", id="integer", zip="string", day="string", note="string")
    expected = {"id": [1, 2, 3], "zip": ["00501", "10001", "02134"], "note": ["NA", None, None]}
    in_pandas = gs.Reader().get("t", catalog_types=True, na_values=["-"], usecols=list(expected))
    in_polars = gs.PolarsReader().get("t", null_values=["-"], columns=list(expected))
    assert cells(in_pandas) == cells(in_polars) == expected


@pytest.mark.parametrize(
    "options",
    [
        {"keep_default_na": False},
        {"keep_default_na": False, "dtype": str},
        {"keep_default_na": True, "na_values": {"ok": ["N"]}},
        {"na_filter": False},
        {"thousands": ".", "decimal": ",", "true_values": ["Y"], "false_values": ["N"], "keep_default_na": True},
        {"usecols": lambda name: name != "note", "index_col": [0, 1], "engine": "pyarrow"},
        {"header": 0, "names": ["first"], "usecols": [0]},
        {"usecols": ["id", "gaps"], "dtype_backend": "numpy_nullable"},
    ],
)
def test_options_that_rewrite_or_select_cells_agree_with_pandas(job, options):
    job.csv("u.csv", 'id,gaps,total,ok,note\n1,,"1.234,5",Y,NA\n2,7,"0,25",N,\n3,NULL,3,Y,a.b\n')
    expected = pd.read_csv(job.input / "u.csv", **options | {"engine": "c"})
    pd.testing.assert_frame_equal(gs.Reader().get("u", **options), expected)


@pytest.mark.parametrize("options", [{"na_values": "-"}, {"usecols": [0, 1]}, {"parse_dates": ["at"]}, {"header": 0}])
def test_options_keep_the_handling_of_titles_and_short_rows(job, cells, options):
    job.catalog("u", id="integer", at="date-time")
    job.csv("u.csv", "Our orders\n\nID;at\n1;\n")
    assert cells(gs.Reader().get("u", catalog_types=True, **options)) == {"id": [1], "at": [None]}
    job.csv("u.csv", "id,at\n1,\n2\n")
    with pytest.raises(gs.DataError, match="line 3"):
        gs.Reader().get("u", catalog_types=True, **options)


def test_files_that_pandas_cuts_are_still_one_stream(job, cells):
    job.csv("u-1.csv", "code\n1\n# note\n2\n3\n")
    job.csv("u-2.csv", "code,n\n007,1\n8,2\n")
    expected = {"code": ["1", "2", "3", "007", "8"], "n": [None, None, None, 1, 2]}
    assert cells(gs.Reader().get("u", comment="#", usecols=["code", "n"])) == expected
    chunks = gs.Reader().get("u", comment="#", chunksize=2, nrows=4)
    assert [(list(chunk), list(chunk.index)) for chunk in chunks] == [(["code", "n"], [0, 1]), (["code", "n"], [2, 3])]
    job.csv("v.csv", "a,b\n1,2,3\n")
    with pytest.raises(gs.DataError, match="more cells"):
        gs.Reader().get("v", comment="#")


@pytest.mark.parametrize("cell, dtype", [("1.5", int), ("300", "int8"), ("-1", "uint8"), ("", bool), ("maybe", bool)])
def test_a_dtype_that_would_change_a_value_is_refused(job, cell, dtype):
    job.csv("u.csv", f"id,v\n1,{cell}\n")
    with pytest.raises(gs.DataError, match=r"column .v."):
        gs.Reader().get("u", dtype={"v": dtype})


@pytest.mark.parametrize("hint", [{"dayfirst": True}, {"date_format": "%d/%m/%Y"}])
def test_a_hint_settles_ambiguous_dates(job, hint):
    job.csv("u.csv", "at\n01/03/2024\n2024-03-01\n")
    job.catalog("u", at="date-time")
    with pytest.raises(gs.DataError, match="ambiguous"):
        gs.Reader().get("u", parse_dates=["at"])
    assert set(gs.Reader().get("u", catalog_types=True, **hint)["at"]) == {pd.Timestamp("2024-03-01", tz="UTC")}


def test_types_that_polars_is_given_win_over_the_catalog(job):
    job.catalog("t", id="integer", zip="integer")
    frame = gs.PolarsReader().get("t", schema_overrides={"id": pl.Int8, "zip": pl.String}, row_index_name="row")
    assert frame.dtypes[:3] == [pl.get_index_type(), pl.Int8, pl.String]
    assert frame.row(0)[:3] == (0, 1, "00501")


def test_finding_dates_and_decimal_commas_changes_no_other_column(job):
    job.csv("u.csv", "zip;day;total\n007;2024-03-01;1,5\n")
    frame = gs.PolarsReader().get("u", separator=";", try_parse_dates=True, decimal_comma=True)
    assert (frame.dtypes, frame["zip"][0]) == ([pl.String, pl.Date, pl.Float64], "007")


def test_a_parquet_file_without_bytes_has_no_rows(job, kind):
    job.csv("u-1.parquet", b"")
    assert (kind.read("u"), kind.reader().get_pk("u")) == ({}, [])
    job.parquet("u-2.parquet", {"id": [1]})
    assert kind.read("u") == {"id": [1]}


def test_row_labels_stored_by_pandas_are_no_column(job, cells):
    pd.DataFrame({"id": [1, 2, 3]}, index=[5, 6, 9]).to_parquet(job.input / "u.parquet")
    job.catalog("u", id="integer")
    assert cells(gs.Reader().get("u", catalog_types=True)) == {"id": [1, 2, 3]}


def test_chunks_span_files_and_count_on(job, kind, cells):
    job.csv("t-2.csv", "id\n4\n5\n")
    chunks = list(kind.reader().get("t", chunksize=2))
    assert [cells(chunk)["id"] for chunk in chunks] == [[1, 2], [3, 4], [5]]
    if kind.name == "pandas":
        assert list(chunks[1].index) == [2, 3]


def test_a_scan_serves_any_arrow_library_many_times(job):
    rows = gs.Reader().scan("t", columns=["id", "zip"])
    assert pa.table(rows).to_pydict() == pl.DataFrame(rows).to_dict(as_series=False)
    gs.to_export(duckdb.sql("select sum(id)::int as total, min(zip) as zip from rows"), "t", job.output)
    assert job.records() == [{"total": 6, "zip": "00501"}]


def test_csv_to_singer_imports_no_frame_library(job):
    code = """import sys, gluestick as gs
gs.to_export(gs.Reader().scan("t"), "t", "etl-output")
print(sorted({"pandas", "polars", "pyarrow", "numpy", "pydantic"} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
    assert len(job.records()) == 3


def test_a_slash_in_the_catalog_matches_an_underscore(job, cells):
    job.csv("sales_orders-20240301T000000-latest.csv", "id\n7\n")
    job.catalog("sales/orders", ["id"], id="string")
    reader = gs.Reader()
    for name in "sales_orders", "sales/orders":
        assert (cells(reader.get(name, catalog_types=True)), reader.get_pk(name)) == ({"id": ["7"]}, ["id"])


def test_a_rewritten_catalog_is_seen_at_once(job, cells):
    reader = gs.Reader()
    for declared, value in [("string", "1"), ("number", 1.0)] * 3:
        job.catalog("t", id=declared)
        assert cells(reader.get("t", catalog_types=True))["id"][0] == value


def test_a_wide_frame_takes_another_column_without_a_warning(job):
    job.csv("wide.csv", ",".join(f"c{n}" for n in range(300)) + "\n" + ",".join(["1.5"] * 300) + "\n")
    frame = gs.Reader().get("wide")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        frame["tenant"] = "acme"
    assert frame.shape == (1, 301)
