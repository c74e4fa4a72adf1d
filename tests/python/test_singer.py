"""Singer output. `job.records()` also checks each record against its SCHEMA."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Literal

import gluestick as gs
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=2), inner), max_leaves=8
)


def fields(**types):
    return {"properties": {name: {"type": [t, "null"]} if isinstance(t, str) else t for name, t in types.items()}}


@given(st.lists(VALUES, min_size=1))
def test_any_values_come_back_and_fit_their_schema(job, values):
    (job.output / "data.singer").unlink(missing_ok=True)
    gs.to_export(pd.DataFrame({"v": pd.Series(values, dtype=object)}), "t", job.output, keep_null_fields=True)
    assert json.dumps([record["v"] for record in job.records()]) == json.dumps(values)


@given(st.integers(1, 140), st.integers(0, 150), st.integers(0, 9), st.booleans(), st.randoms())
def test_nulls_in_any_pattern_of_a_sliced_table(job, width, height, skipped, keep, random):
    (job.output / "data.singer").unlink(missing_ok=True)
    share = random.random()
    seeded = np.random.default_rng(random.getrandbits(32))
    table = pa.table({f"c{n}": pa.array(np.arange(height), mask=seeded.random(height) < share) for n in range(width)})
    gs.to_export(table[skipped:], "t", job.output, keep_null_fields=keep)
    expected = [{k: v for k, v in row.items() if keep or v is not None} for row in table[skipped:].to_pylist()]
    assert [line["record"] for line in job.lines()[1:-1]] == expected


@pytest.mark.parametrize("last", [{"n": 1, "late": [0.5]}, {"n": 2.5}], ids=["longer", "shorter"])
def test_the_last_row_can_change_a_schema_that_is_already_written(job, monkeypatch, last):
    frame = pd.DataFrame({"o": [{"n": n} for n in range(60_000)] + [last]})
    gs.to_export(frame.head(1), "before", job.output)
    for threads in "1", "5":
        monkeypatch.setenv("GLUESTICK_THREADS", threads)
        gs.to_singer(frame, "t", job.output, allow_objects=True, filename=threads)
    gs.to_export(frame, "t", job.output)
    lines = job.lines()[3:]
    assert list(lines[0]["schema"]["properties"]["o"]["properties"]) == list(last)
    assert [line["record"]["o"] for line in lines[1:-1]] == list(frame["o"])
    assert lines == job.lines("1")
    assert (job.output / "1").read_bytes() == (job.output / "5").read_bytes()


def test_every_kind_of_pandas_column(job):
    frame = pd.DataFrame(
        {
            "u": np.array([2**64 - 1, 0], "u8"),
            "small": pd.array([-1, None], "Int8"),
            "f4": np.array([0.1, np.nan], "f4"),
            "category": pd.Categorical(["a", None]),
            "arrow": pd.array([[1, None], None], pd.ArrowDtype(pa.list_(pa.int64()))),
            "zoned": pd.to_datetime(["2024-03-01T12:00:00-03:30", None]),
            "span": pd.to_timedelta(["90.25s", None]),
            "day": [date(2024, 3, 1), pd.NaT],
            "price": [Decimal("1E+3"), Decimal("NaN")],
            "period": pd.PeriodIndex(["2024-03", None], freq="M"),
            7: [{"at": np.datetime64("2024-03-01T00:00:00.000000001"), 1: {2}}, pd.NA],
        }
    )
    gs.to_export(frame[::-1], "t", job.output)
    assert job.records() == [
        {"u": 0},
        {
            "u": 2**64 - 1,
            "small": -1,
            "f4": 0.1,
            "category": "a",
            "arrow": [1, None],
            "zoned": "2024-03-01T15:30:00.000000Z",
            "span": "PT90.25S",
            "day": "2024-03-01",
            "price": "1000",
            "period": "2024-03",
            "7": {"at": "2024-03-01T00:00:00.000000Z", "1": [2]},
        },
    ]


@pytest.mark.parametrize("lazy", [False, True])
def test_every_kind_of_polars_column(job, lazy):
    frame = pl.DataFrame(
        [
            pl.Series("enum", ["a"], pl.Enum(["z", "a"])),
            pl.Series("pair", [[1, 2]], pl.Array(pl.Int16, 2)),
            pl.Series("clock", [datetime(2024, 3, 1, 12, 30).time()]),
            pl.Series("span", [timedelta(seconds=-1)]),
            pl.Series("nothing", [None]),
            pl.Series("object", [{"a": 1}], pl.Object),
            pl.Series("long", [2**100], pl.Int128),
        ]
    )
    frame = frame.lazy() if lazy else frame
    gs.to_export(frame.drop("object", "long"), "t", job.output)
    gs.to_export(frame.select("object", "long"), "t", job.output)
    assert job.records() == [
        {"enum": "a", "pair": [1, 2], "clock": "12:30:00", "span": "-PT1S", "nothing": None},
        {"object": {"a": 1}, "long": 2**100},
    ]


def test_a_given_schema_is_widened_until_the_records_fit(job, kind):
    address = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city", "zip"]}
    schema = fields(id={"type": "integer", "exclusiveMinimum": True}, address=address | {"additionalProperties": False})
    frame = kind.frame({"id": [1, None], "address": ["{'city': None, 'floor': 2}", '{"city": 7}']})
    gs.to_export(frame, "t", job.output, schema=schema | {"required": ["id"]})
    assert [record["address"] for record in job.records()] == [{"city": None, "floor": 2}, {"city": "7"}]
    assert job.lines()[0]["schema"]["properties"]["address"]["required"] == ["city"]


@pytest.mark.parametrize(
    "declared, value, expected",
    [
        ({"type": "string", "format": "date-time"}, "2024-03-01 12:00+02:00", "2024-03-01T10:00:00.000000Z"),
        ({"type": "string", "format": "date-time"}, "", None),
        ({"type": "string", "format": "date"}, datetime(2024, 3, 1), "2024-03-01"),
        ("number", Decimal("1.10"), 1.1),
        ("integer", "007", 7),
        ("boolean", 1, True),
        ({"type": ["integer", "string"]}, "7", "7"),
        ({"type": ["object", "string"]}, "{not nested", "{not nested"),
        ("string", [1], "[1]"),
        ({}, 7, 7),
    ],
)
def test_conversions(job, kind, declared, value, expected):
    gs.to_export(kind.frame({"v": [value]}), "t", job.output, schema=fields(v=declared))
    assert job.records()[0].get("v") == expected


@pytest.mark.parametrize(
    "declared, value",
    [
        ({"type": "string", "format": "date-time"}, "soon"),
        ({"type": "string", "maxLength": 2}, "abc"),
        ({"type": "integer", "minimum": 5}, "4"),
        ({"type": "array", "items": fields(n="integer")}, '[{"n": "x"}]'),
        ("object", "[1]"),
    ],
)
def test_what_cannot_be_converted_names_its_place(job, kind, declared, value):
    with pytest.raises(gs.DataError, match='row 1, column "v"'):
        gs.to_export(kind.frame({"v": [None, value]}), "t", job.output, schema=fields(v=declared))


def test_a_model_with_references(job):
    class Node(pydantic.BaseModel):
        status: Literal["open", "shut"] | None = None
        flag: bool | None = None
        children: list["Node"] = []

    frame = pd.DataFrame({"status": ["open", None], "flag": None, "children": [[{"status": "shut"}], []]})
    gs.to_export(frame, "t", job.output, unified_model=Node, keep_null_fields=True, coerce_boolean_nulls=True)
    assert job.records() == [
        {"status": "open", "flag": False, "children": [{"status": "shut"}]},
        {"status": None, "flag": False, "children": []},
    ]


def test_target_state_options(job, kind):
    gs.to_export(kind.frame({"id": [1]}), "t", job.output, target_state_fields="id", target_state_include_hash=True)
    gs.to_singer(kind.frame({"id": [1]}), "t", job.output, target_state_fields=[])
    assert [line.get("x-hotglue") for line in job.lines()[::3]] == [
        {"target_state_fields": ["id"], "target_state_include_hash": True},
        None,
    ]
    with pytest.raises(ValueError, match="target_state_fields"):
        gs.to_singer(kind.frame({"id": [1]}), "t", job.output, target_state_fields=[1])


def test_a_value_that_contains_itself_is_refused(job):
    loop = []
    loop.append(loop)
    values = np.empty(1, object)
    values[0] = loop
    with pytest.raises(gs.LimitError, match='row 0, column "v": a value contains itself'):
        gs.to_export(pd.DataFrame({"v": values}), "t", job.output)


def test_null_keys_are_counted_in_a_warning(job, caplog):
    gs.to_singer(pd.DataFrame({"id": [None, 1, None]}), "t", job.output, keys="id")
    assert "null in 2 of 3 rows" in caplog.text


def test_a_named_pipe_gets_whole_calls(job):
    job.output.mkdir()
    os.mkfifo(job.output / "data.singer")
    received = []
    listener = threading.Thread(target=lambda: received.extend(job.records()))
    listener.start()
    gs.to_export(pd.DataFrame({"id": [1, 2]}), "t", job.output)
    listener.join()
    assert received == [{"id": 1}, {"id": 2}]


def test_ctrl_c_stops_an_export_and_takes_it_back(job):
    gs.to_export(pd.DataFrame({"id": [1]}), "before", job.output)
    before = (job.output / "data.singer").read_bytes()
    code = """import itertools, signal, gluestick as gs, pyarrow as pa
signal.signal(signal.SIGINT, signal.default_int_handler)
gs.to_export(pa.Table.from_batches([pa.record_batch({"x": [1 / 3] * 100_000})] * 1000), "t", "etl-output")"""
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True) as child:
        while (job.output / "data.singer").stat().st_size == len(before) and child.poll() is None:
            time.sleep(0.001)
        child.send_signal(signal.SIGINT)
        assert child.stderr.read().rstrip().endswith("KeyboardInterrupt")
    assert (job.output / "data.singer").read_bytes() == before


def test_flaws_of_a_given_schema_do_not_reach_the_target(job):
    field = {"type": "string", "enum": ["a", "b", "a"], "title": 5, "examples": "a", "readOnly": "yes", "$comment": "x"}
    schema = {"properties": {"v": field}, "required": ["v", "v"]}
    gs.to_singer(pd.DataFrame({"v": ["a"]}), "t", job.output, schema=schema)
    assert job.records() == [{"v": "a"}]
    assert job.lines()[0]["schema"]["properties"]["v"] == {"type": "string", "enum": ["a", "b"], "$comment": "x"}


def test_default_keys_follow_the_input_folder_as_it_changes(job):
    frame = pd.DataFrame({"a": [1], "b": [2]})
    job.parquet("t-20260102T000000.parquet", {"a": [1]}, key_properties='["a"]')
    time.sleep(0.05)  # Only the listing of a folder that has stood still is kept.
    gs.to_export(frame, "t", job.output)
    gs.to_export(frame, "t", job.output)
    job.parquet("t-20260101T000000.parquet", {"b": [1]}, key_properties='["b"]')
    time.sleep(0.05)
    gs.to_export(frame, "t", job.output)
    assert [line["key_properties"] for line in job.lines() if line["type"] == "SCHEMA"] == [["a"], ["a"], ["b"]]
