"""CSV, JSON, JSON Lines and Parquet output, and the names of output files."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

import gluestick as gs
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

NOON = datetime(2024, 7, 1, 12, 0, 0, 250000)
COLUMNS = {
    "n": [1, 2],
    "x": [0.5, None],
    "ok": [True, False],
    "text": ['a,"b"\n', None],
    "day": [datetime(2024, 7, 1), None],
    "naive": [NOON, datetime(2024, 7, 2)],
    "utc": [NOON.replace(tzinfo=ZoneInfo("UTC")), datetime(2024, 7, 2, tzinfo=ZoneInfo("UTC"))],
    "oslo": [NOON.replace(tzinfo=ZoneInfo("Europe/Oslo")), None],
}


def test_csv_is_spelled_as_the_frames_own_library_would(job, kind):
    gs.to_export(kind.frame(COLUMNS), "t", job.output, export_format="CSV")
    own = pd.DataFrame(COLUMNS).to_csv(index=False) if kind.name == "pandas" else pl.DataFrame(COLUMNS).write_csv()
    assert (job.output / "t.csv").read_text() == own


@given(st.lists(st.none() | st.text(min_size=1), min_size=1))
def test_one_column_of_text_survives_csv(job, kind, values):
    job.catalog("t", v="string")
    gs.to_export(kind.frame({"v": values}), "t", job.input, export_format="csv")
    assert kind.read("t") == {"v": values}


@pytest.mark.parametrize("rows", [0, 1, 30_000])
def test_json_is_one_array(job, kind, rows):
    gs.to_export(kind.frame({"n": list(range(rows))}), "t", job.output, export_format="json")
    assert json.loads((job.output / "t.json").read_text()) == [{"n": n} for n in range(rows)]


def test_parquet_reads_back_with_its_keys(job, kind, cells):
    frame = kind.frame(COLUMNS | {"lines": [[{"n": 1, "tags": ["a"]}], []]})
    gs.to_export(frame, "t", job.input, keys=["n"], export_format="parquet")
    assert kind.read("t") == cells(frame)
    assert kind.reader().get_pk("t") == ["n"]


def test_row_groups_have_the_size_asked_for(job):
    frame = pl.concat([pl.DataFrame({"n": range(7)})] * 3, rechunk=False)
    gs.to_export(frame, "t", job.output, export_format="parquet", row_group_size=10)
    footer = pq.read_metadata(job.output / "t.parquet")
    assert [footer.row_group(n).num_rows for n in range(footer.num_row_groups)] == [10, 10, 1]


@pytest.mark.parametrize("export_format", ["json", "jsonl", "csv", "parquet"])
def test_a_failure_leaves_the_old_file_and_nothing_else(job, export_format):
    job.csv("bad.csv", "n\n1\none\n")
    job.catalog("bad", n="integer")
    gs.to_export(pd.DataFrame({"n": [1]}), "t", job.output, export_format=export_format)
    before = {path: path.read_bytes() for path in job.output.iterdir()}
    with pytest.raises(gs.DataError, match=r"bad\.csv: line 3"):
        gs.to_export(gs.PLLazyFrameReader().get("bad"), "t", job.output, export_format=export_format)
    assert {path: path.read_bytes() for path in job.output.iterdir()} == before


def test_prefix_variables_are_inserted_literally(job, monkeypatch):
    monkeypatch.setenv("TENANT", "acme_{tap}")
    monkeypatch.setenv("TAP", "f")
    prefix = "{sub_tenant_id}-{tap}-{n}-{unknown}-"
    options = {"export_format": "csv", "output_file_prefix": prefix, "reserved_variables": {"n": 7}}
    gs.to_export(pd.DataFrame({"id": [1]}), "sales/orders", job.output, **options)
    assert [path.name for path in job.output.iterdir()] == ["{tap}-f-7-{unknown}-sales_orders.csv"]


@pytest.mark.parametrize("name", ["../t", "/t", "a/../../t", ""])
def test_a_name_that_would_leave_the_folder_is_refused(job, name):
    with pytest.raises(gs.ArgumentError, match="name"):
        gs.to_export(pd.DataFrame({"id": [1]}), name, job.output, export_format="csv")


def test_pandas_reads_nullable_columns_back_from_parquet(job):
    frame = pd.DataFrame({"id": pd.array([2**53 + 1, None]), "ok": pd.array([True, None]), "n": [1, 2]})
    gs.to_export(frame, "t", job.output, export_format="parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(job.output / "t.parquet"), frame)
