"""Rows that cannot be written: the error, the rejects file, and the log."""

import json
import logging
import random
from math import inf

import gluestick as gs
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

SHORT = {"properties": {"code": {"type": ["string", "null"], "maxLength": 3}}}


def rejects(job, name="t"):
    def refuse(word):
        raise AssertionError(f"{word} is not JSON")

    lines = (job.root / f"etl-rejects/{name}.jsonl").read_text().splitlines()
    return [json.loads(line, parse_constant=refuse) for line in lines]


def test_the_error_names_the_stream_and_the_key(job, kind):
    frame = kind.frame({"a": ["x", "y"], "b": [1, 2], "code": ["ok", "long"]})
    with pytest.raises(gs.DataError, match='stream "t": key "a" = "y": key "b" = "2": row 1, column "code"'):
        gs.to_export(frame, "t", job.output, keys=["a", "b"], schema=SHORT)
    assert not (job.root / "etl-rejects").exists()


@pytest.mark.parametrize("threads", ["1", "3"])
def test_bad_rows_are_set_aside_whole_and_leave_no_trace(job, kind, monkeypatch, threads):
    monkeypatch.setenv("GLUESTICK_THREADS", threads)
    bad = {0, 1, 2999, *random.Random(1).sample(range(3000), 200)}
    columns = {
        "id": list(range(3000)),
        "only_bad": ["x" if n in bad else None for n in range(3000)],
        "o": ['{"odd": null}' if n in bad else '{"n": 1}' for n in range(3000)],
        "code": ["long" if n in bad else "ok" for n in range(3000)],
    }
    schema = {"properties": {**SHORT["properties"], "o": {"type": "object", "properties": {}, "required": ["n"]}}}
    frame = kind.frame(columns)
    gs.to_singer(frame, "t", job.output, schema=schema, on_bad_row="skip")
    good = kind.frame({name: [v for n, v in enumerate(values) if n not in bad] for name, values in columns.items()})
    gs.to_singer(good, "t", job.output, schema=schema, filename="good")
    assert job.lines() == job.lines("good")
    lines = rejects(job)
    assert [line["row"] for line in lines] == sorted(bad)
    assert lines[0]["record"] == {"id": 0, "only_bad": "x", "o": '{"odd": null}', "code": "long"}
    assert 'column "code"' in lines[0]["problem"] and "maxLength" in lines[0]["problem"]


@pytest.mark.parametrize("export_format", ["singer", "csv", "json", "jsonl", "parquet"])
@pytest.mark.parametrize("chunked", [False, True])
def test_every_format_skips(job, monkeypatch, export_format, chunked):
    monkeypatch.setenv("GLUESTICK_ON_BAD_ROW", "skip")
    table = pa.table({"id": range(5), "v": [[inf], [1.5], [2.0, -inf], [inf], []]})
    data = table.to_batches(2) if chunked else table
    gs.to_export(data, "t", job.output, export_format=export_format, stringify_objects=True)
    path = job.output / f"t.{export_format}"
    read = {
        "singer": lambda: pd.DataFrame(job.records()),
        "csv": lambda: pd.read_csv(path),
        "json": lambda: pd.read_json(path),
        "jsonl": lambda: pd.read_json(path, lines=True),
        "parquet": lambda: pq.read_table(path).to_pandas(),
    }
    assert read[export_format]()["id"].tolist() == [1, 4]
    assert [(line["row"], line["record"]["v"]) for line in rejects(job)] == [
        (0, ["inf"]),
        (2, [2.0, "-inf"]),
        (3, ["inf"]),
    ]
    with pytest.raises(gs.DataError, match=r'key "id" = "0".*infinity'):
        gs.to_export(
            data, "t", job.output, "id", export_format=export_format, stringify_objects=True, on_bad_row="error"
        )


def test_a_table_of_only_bad_rows_is_an_empty_one(job):
    frame = pd.DataFrame({"at": pd.Series([2**60], dtype="M8[s]"), "o": [{"a": inf}]})
    gs.to_export(frame, "t", job.output, export_format="json", on_bad_row="skip")
    assert (job.output / "t.json").read_text() == "[]"
    assert rejects(job)[0]["record"] == {"at": 2**60, "o": '{"a":Infinity}'}


def test_a_skipped_row_comes_again(job, kind, cells):
    frame = kind.frame({"id": [1, 2], "code": ["ok", "long"]})
    with gs.job():
        changed = gs.drop_redundant(frame, "t", job.snapshots, pk="id")
        gs.to_export(changed, "t", job.output, schema=SHORT, on_bad_row="skip")
    with gs.job():
        assert cells(gs.drop_redundant(frame, "t", job.snapshots, pk="id"))["id"] == [2]


@pytest.mark.parametrize(
    ("name", "columns", "again"),
    [
        ("t", {"id": ["1", "2"]}, [2]),
        ("t", {"id": [1.0, 2.0]}, [2]),
        ("t", {"id": [1, None]}, [1, 2]),
        ("t", {"externalId": [1, 2]}, [1, 2]),
        ("t", {"externalId": [1, 2], "id": [7, 1]}, [1, 2]),
        ("lines", {"id": [5, 1]}, [1, 2]),
    ],
)
def test_a_skipped_row_is_found_by_its_key_or_all_come_again(job, kind, cells, name, columns, again):
    def changed():
        return cells(gs.drop_redundant(kind.frame({"id": [1, 2]}), "t", job.snapshots, pk="id"))["id"]

    with gs.job():
        changed()
        for export_format in "singer", "jsonl":
            frame = kind.frame({**columns, "total": [1.0, float("inf")]})
            gs.to_export(frame, name, job.output, export_format=export_format, on_bad_row="skip")
    with gs.job():
        assert changed() == again


def test_an_ambiguous_date_is_never_skipped(job):
    schema = {"properties": {"due": {"type": "string", "format": "date"}}}
    with pytest.raises(gs.DataError, match="dayfirst"):
        gs.to_export(pd.DataFrame({"due": ["03/04/2026"]}), "t", job.output, schema=schema, on_bad_row="skip")


def test_an_unknown_choice_names_itself_and_writes_nothing(job, monkeypatch):
    with pytest.raises(gs.ArgumentError, match=r'on_bad_row.*"drop"'):
        gs.to_export(pd.DataFrame({"id": [1]}), "t", job.output, on_bad_row="drop")
    monkeypatch.setenv("GLUESTICK_ON_BAD_ROW", "drop")
    with pytest.raises(gs.ArgumentError, match=r'GLUESTICK_ON_BAD_ROW.*"drop"'):
        gs.to_export(pd.DataFrame({"id": [1]}), "t", job.output)
    assert not job.output.exists()


def test_the_log_has_counts_and_no_values(job, caplog):
    caplog.set_level(logging.INFO, "gluestick")
    chunks = [pd.DataFrame({"code": ["ok", "secret"]}), pd.DataFrame({"code": ["ok"]})]
    gs.to_export(chunks, "t", job.output, schema=SHORT, on_bad_row="skip")
    warning, info = caplog.records
    assert warning.levelno == logging.WARNING and "1 of 3 rows" in warning.message
    assert info.message.startswith("t: 3 rows in, 2 exported to data.singer, 1 rejected")
    assert "secret" not in caplog.text


@pytest.mark.parametrize(("export_format", "is_left_out"), [("singer", True), ("csv", True), ("parquet", False)])
def test_a_named_index_that_is_left_out_is_logged(job, caplog, export_format, is_left_out):
    frame = pd.DataFrame({"region": ["n"], "total": [1]})
    gs.to_export(frame.set_index("region", drop=False), "a", job.output, export_format=export_format)
    assert not caplog.records
    gs.to_export(frame.set_index("region"), "b", job.output, export_format=export_format)
    assert ("region" in caplog.text) == is_left_out
