"""CSV, JSON, JSON Lines and Parquet output, and the names of output files."""

import csv
import io
import json
from datetime import datetime
from zoneinfo import ZoneInfo

import gluestick as gs
import pandas as pd
import polars as pl
import pyarrow as pa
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


def test_csv_is_written_as_the_frames_own_library_would(job, kind):
    gs.to_export(kind.frame(COLUMNS), "t", job.output, export_format="CSV")
    own = pd.DataFrame(COLUMNS).to_csv(index=False) if kind.name == "pandas" else pl.DataFrame(COLUMNS).write_csv()
    assert (job.output / "t.csv").read_text() == own


@given(st.lists(st.none() | st.text(min_size=1), min_size=1))
def test_one_column_of_text_survives_csv(job, kind, values):
    job.catalog("t", v="string")
    gs.to_export(kind.frame({"v": values}), "t", job.input, export_format="csv")
    assert kind.read("t") == {"v": values}


# Plain text of every size around a vector's, with at most one special character.
TEXTS = st.builds(
    lambda size, place, special: "x" * min(place, size) + special + "y" * (size - place),
    st.integers(1, 70),
    st.integers(0, 70),
    st.sampled_from(["", "", '"', ",", "\\", "\n", "\r", "\x1f", "é"]),
)


@given(texts=st.lists(st.none() | TEXTS, min_size=1, max_size=80), start=st.integers(0, 9), cut=st.integers(0, 80))
@pytest.mark.parametrize("layout", [pa.string(), pa.large_string(), pa.string_view()], ids=str)
def test_sliced_text_is_written_as_python_would(job, layout, texts, start, cut):
    whole = pa.table({"text": pa.array(texts, layout), "n": range(len(texts))})
    table = pa.concat_tables([whole[start:cut], whole[cut:]])
    rows = table.to_pylist()

    gs.to_export(table, "t", job.output, export_format="jsonl")
    lines = [json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows]
    assert (job.output / "t.jsonl").read_bytes().decode() == "".join(lines)

    gs.to_export(table, "t", job.output, export_format="csv")
    lines = []
    for row in [table.column_names, *map(dict.values, rows)]:
        text = io.StringIO()
        csv.writer(text).writerow(row)
        lines.append(text.getvalue()[:-2] + "\n")
    assert (job.output / "t.csv").read_bytes().decode() == "".join(lines)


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


@pytest.mark.parametrize(
    "call",
    [
        lambda frame, name: gs.to_export(frame, name, "out"),
        lambda frame, name: gs.to_export(frame, "t", "out", export_format="csv", output_file_prefix=name),
        lambda frame, name: gs.to_export(frame.set_axis([name], axis=1), "t", "out"),
        lambda frame, name: gs.to_singer(frame, "t", "out", keys=[name]),
        lambda frame, name: gs.to_singer(frame, "t", "out", catalog_stream=name),
        lambda frame, name: gs.snapshot_records(frame, name, "out"),
        lambda frame, name: gs.drop_redundant(frame, name, "out", "id"),
    ],
    ids=["export", "prefix", "column", "key", "catalog stream", "snapshot", "fingerprints"],
)
def test_a_nul_in_a_name_is_refused(job, call):
    with pytest.raises(gs.ArgumentError, match=r'the name "a.+b" has a NUL'):
        call(pd.DataFrame({"id": [1]}), "a\0b")


def test_pandas_reads_nullable_columns_back_from_parquet(job):
    frame = pd.DataFrame({"id": pd.array([2**53 + 1, None]), "ok": pd.array([True, None]), "n": [1, 2]})
    gs.to_export(frame, "t", job.output, export_format="parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(job.output / "t.parquet"), frame)
