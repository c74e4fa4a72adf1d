"""An iterable of frames is exported as one table."""

import csv
import json
import logging
import weakref

import gluestick as gs
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

FORMATS = ["singer", "csv", "json", "jsonl", "parquet"]
DRIFTING = [
    {"id": [1, 2], "note": ['a "b"\nc', None], "qty": [None, None]},
    {"qty": [3, 4], "id": [3, 4]},
    {"id": [5], "qty": [0.5], "late": ["x"]},
]
UNITED = [
    {"id": 1, "note": 'a "b"\nc'},
    {"id": 2},
    {"id": 3, "qty": 3},
    {"id": 4, "qty": 4},
    {"id": 5, "qty": 0.5, "late": "x"},
]


def rows_of(job, export_format):
    path = job.output / f"t.{export_format}"
    if export_format == "csv":
        with path.open(newline="") as file:
            assert len(set(map(len, csv.reader(file)))) == 1
        rows = pl.read_csv(path).to_dicts()
    elif export_format == "parquet":
        rows = pq.read_table(path).to_pylist()
    elif export_format == "json":
        rows = json.loads(path.read_text())
    else:
        rows = job.records() if export_format == "singer" else job.lines(path.name)
    return [{name: value for name, value in row.items() if value is not None} for row in rows]


@pytest.mark.parametrize("export_format", FORMATS)
def test_columns_and_types_may_drift(job, kind, export_format):
    gs.to_export(map(kind.frame, DRIFTING), "t", job.output, keys=["id"], export_format=export_format)
    assert rows_of(job, export_format) == UNITED
    assert [path.name for path in job.output.iterdir()] == [f"t.{export_format}".replace("t.singer", "data.singer")]


def test_chunks_have_one_schema_and_one_state(job, kind):
    gs.to_singer([kind.frame(chunk) for chunk in DRIFTING], "t", job.output)
    schema, *records, state = job.lines()
    assert {record["type"] for record in records} == {"RECORD"} and state["type"] == "STATE"
    types = {name: field["type"][:-1] for name, field in schema["schema"]["properties"].items()}
    assert types == {"id": ["integer"], "note": ["string"], "qty": ["number"], "late": ["string"]}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("blank", [pa.string(), pa.float64(), pa.null()])
def test_a_chunk_without_values_does_not_widen_a_column(job, blank, order):
    chunks = [pa.table({"v": pa.array([None], blank), "w": pa.array([None], pa.int8())}), pa.table({"v": [True]})][
        ::order
    ]
    gs.to_export(chunks, "t", job.output)
    assert job.lines()[0]["schema"]["properties"]["v"] == {"type": ["boolean", "null"]}
    gs.to_export(chunks, "t", job.output, export_format="parquet")
    assert pq.read_schema(job.output / "t.parquet").types == [pa.bool_(), pa.int8()]


def test_parquet_unites_nested_values_and_keeps_what_would_round(job):
    chunks = [{"o": [{"a": 1}], "v": [2**60 + 1]}, {"o": [{"b": ["x"]}], "v": ["n/a"]}]
    gs.to_export(map(pd.DataFrame, chunks), "t", job.output, keys="v", export_format="parquet")
    table = pq.read_table(job.output / "t.parquet")
    assert table.to_pydict() == {"o": [{"a": 1, "b": None}, {"a": None, "b": ["x"]}], "v": [str(2**60 + 1), "n/a"]}
    assert table.schema.metadata[b"key_properties"] == b'["v"]'


@pytest.mark.parametrize("export_format", FORMATS)
def test_no_chunks_are_no_rows(job, export_format):
    gs.to_export(iter(()), "t", job.output, export_format=export_format)
    assert (job.output / "t.csv").read_text() == "" if export_format == "csv" else rows_of(job, export_format) == []


@pytest.mark.parametrize("export_format", FORMATS)
def test_a_failing_iterable_leaves_nothing(job, export_format):
    def chunks():
        yield pd.DataFrame({"id": [1]})
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        gs.to_export(chunks(), "t", job.output, export_format=export_format)
    with pytest.raises(gs.ArgumentError, match="not dict"):
        gs.to_export([pd.DataFrame({"id": [1]}), {"id": 2}], "t", job.output, export_format=export_format)
    assert not list(job.output.iterdir())


@pytest.mark.parametrize("export_format", FORMATS)
def test_chunks_are_let_go_of(job, export_format):
    earlier = []

    def chunks():
        for _ in range(12):
            assert sum(values() is not None for values in earlier) <= 2
            frame = pd.DataFrame({"n": range(100)})
            earlier.append(weakref.ref(frame["n"].to_numpy().base))
            yield frame

    gs.to_export(chunks(), "t", job.output, export_format=export_format)
    assert len(rows_of(job, export_format)) == 1200


def test_rows_are_numbered_through_all_chunks(job):
    with pytest.raises(gs.DataError, match='row 2, column "v"'):
        gs.to_export([pd.DataFrame({"v": [1.0, 2.0]}), pd.DataFrame({"v": [float("inf")]})], "t", job.output)


def test_a_plugin_gets_every_chunk(job):
    (job.root / "plugins").mkdir()
    (job.root / "plugins/t_post_process.py").write_text(
        "def main(c, df, m, k, t):\n    return df.assign(n=1), m, ['id']\n"
    )
    gs.to_export((pd.DataFrame({"id": [n]}) for n in range(2)), "t", job.output)
    assert job.records() == [{"id": 0, "n": 1}, {"id": 1, "n": 1}]
    assert job.lines()[0]["key_properties"] == ["id"]


def test_replacing_an_own_export_is_warned_of(job, caplog):
    job.output.mkdir()
    (job.output / "t.csv").write_text("of an earlier run")
    frame = pd.DataFrame({"id": [1]})
    gs.to_export(frame, "t", job.output, export_format="csv")
    gs.to_export(frame, "t", job.output)
    gs.to_export(frame, "t", job.output)
    assert not caplog.records
    for _ in range(2):
        gs.to_export(frame, "t", "etl-output", export_format="csv")
    assert [record.levelno for record in caplog.records] == [logging.WARNING]
    assert "t.csv" in caplog.text and "iterable" in caplog.text
