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
