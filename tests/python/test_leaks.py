"""No call keeps a reference, memory or a descriptor, whether it succeeds or fails."""

import ctypes
import gc
import os
import sys
from contextlib import nullcontext
from datetime import date, datetime, timezone
from decimal import Decimal
from functools import partial

import gluestick as gs
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

LIBC = ctypes.CDLL(None)
SMALLEST_ALLOCATION = 32
# The heap of a lazy query takes some hundreds of calls to settle.
TRIES = 25
SHORT_NAMES = {"properties": {"name": {"maxLength": 0}}}


class HeapFigures(ctypes.Structure):
    _fields_ = (("before", ctypes.c_size_t * 4), ("mapped", ctypes.c_size_t), ("between", ctypes.c_size_t * 2),
                ("in_use", ctypes.c_size_t), ("after", ctypes.c_size_t * 2))  # fmt: skip


def heap_bytes():
    """What malloc has handed out, where the C library tells."""
    if not hasattr(LIBC, "mallinfo2"):
        return 0
    LIBC.mallinfo2.restype = HeapFigures
    figures = LIBC.mallinfo2()
    return figures.in_use + figures.mapped


def parts(value):
    yield value
    if isinstance(value, dict | list | tuple):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from parts(part)


def holdings(watched):
    gc.collect()
    # The cache of attribute look-ups holds on to thousands of names.
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
    return {
        "objects": sys.getallocatedblocks(),
        "references": sum(map(sys.getrefcount, watched)),
        "allocations": (heap_bytes() + pa.total_allocated_bytes()) // SMALLEST_ALLOCATION,
        "descriptors": len(os.listdir("/dev/fd")),
    }


def leaks(call, count, fails=False):
    """What grows with each call in every one of several loops. Caches stop growing, and a leak does not."""
    watched = list(parts([None, True, False, ROWS, MAPPING, TABLES, SCHEMA, ODD_VALUES]))
    growing = set(holdings(watched))
    for _ in range(TRIES):
        before = holdings(watched)
        for _ in range(count):
            with pytest.raises(gs.GluestickError) if fails else nullcontext():
                call()
        after = holdings(watched)
        growing = {name for name in growing if after[name] - before[name] >= count * 0.75}
        if not growing:
            break
    return growing


@pytest.fixture(autouse=True)
def no_log(caplog):
    """pytest keeps every record, such as the warning that an export has replaced its own file."""
    caplog.set_level("ERROR", "gluestick")


@pytest.fixture(autouse=True, scope="module")
def quick_collections():
    gc.freeze()
    yield
    gc.unfreeze()


MOMENT = datetime(2024, 3, 1, tzinfo=timezone.utc)
ROWS = [
    {"id": 1000 + n, "name": f"Zoë {n}", "at": MOMENT, "cf_a": 1.5, "o": {"k": "x", "v": n}, "L": [{"n": n}, {"n": 7}]}
    for n in range(3)
]
ODD_VALUES = [Decimal("1.10"), 10**30, date(2024, 3, 1), b"bytes", {"a": (1, None)}, object(), float("nan")]
TABLES = {"people": ROWS}
MAPPING = {
    "who": {"n": "name", "list": [{"id": "id"}, {"at": "at"}]},
    "custom": {"pickregex": {"regex_field": "cf_", "return_as_cf": True}},
    "inside": {"k": "o.k", "absent": "o.k.x", "of text": "name.x"},
    "fixed": {"const": {"a": [1000]}},
    "label": {"lookup": {"src": "id", "map": {1000: "first", "1001": None}}},
    "same": {"pick": {"objects": "people", "id_field": "id", "filter_ids": "rec.id", "target_fields": "name"}},
}
SCHEMA = {"type": "object", "properties": {"id": {"anyOf": [{"type": "integer"}]}, "name": {"type": "integer"}}}
LOOP = [ROWS]
LOOP.append(LOOP)

VALUE_CALLS = {
    "parse_objs": lambda: gs.parse_objs("{'a': [1000, 2.5, 'é', None, (True,)], 7: 100000000000000000000000}"),
    "clean_convert": lambda: gs.clean_convert([ROWS, ODD_VALUES]),
    "deep_convert_datetimes": lambda: gs.deep_convert_datetimes([ROWS, ODD_VALUES]),
    "remove_nulls_deep": lambda: gs.remove_nulls_deep([ROWS, ODD_VALUES]),
    "clean_obj_null_values": lambda: gs.clean_obj_null_values('{"a": null}'),
    "process_custom_fields": lambda: gs.process_custom_fields({"a": 1000, "b": None}),
    "map_fields": lambda: gs.map_fields(ROWS[0], dict(MAPPING), TABLES),
    "pluck_fields": lambda: gs.pluck_fields(ROWS, "id", [1000, 1001], ["name", "o"]),
    "pluck_fields_by_regex": lambda: gs.pluck_fields_by_regex(ROWS[0], "cf_"),
    "to_singer_schema": lambda: gs.to_singer_schema(ROWS[0]),
    "unwrap_json_schema": lambda: gs.unwrap_json_schema(SCHEMA),
    "combine_anyof_types": lambda: gs.combine_anyof_types([{"type": "string"}, {"type": "null"}]),
    "format_str_safely": lambda: gs.format_str_safely("{a}", a="b"),
    "build_string_format_variables": lambda: gs.build_string_format_variables({"a": "b"}),
    "get_catalog_schema": lambda: gs.get_catalog_schema("t"),
    "check_singer": lambda: gs.check_singer("tap.singer"),
    "parse_objs fails": lambda: gs.parse_objs("{'a': [1000, 'é'"),
    "clean_convert fails": lambda: gs.clean_convert({"a": MOMENT, "b": [LOOP[1:]]}),
    "map_fields fails": lambda: gs.map_fields(ROWS[0], {**MAPPING, "bad": [True]}, TABLES),
    "get_catalog_schema fails": lambda: gs.get_catalog_schema("absent"),
    "check_singer fails": lambda: gs.check_singer("absent"),
    "load_singer fails": lambda: gs.load_singer("tap.singer", format="absent"),
}


def in_a_job(frame):
    with gs.job():
        gs.drop_redundant(frame, "t", "snapshots", "id", updated_flag=True)


def read(frame, stream, **options):
    reader = gs.Reader() if isinstance(frame, pd.DataFrame) else gs.PLLazyFrameReader()
    result = reader.get(stream, catalog_types=True, parse_nested=True, **options)
    return result.collect() if isinstance(result, pl.LazyFrame) else result


FRAME_CALLS = {
    "read CSV": lambda frame: read(frame, "t"),
    "read Parquet": lambda frame: read(frame, "p"),
    "to_singer": lambda frame: gs.to_singer(frame, "t", "out", keys=["id"], allow_objects=True),
    "to_export": lambda frame: gs.to_export(frame, "t", "out", export_format="parquet"),
    "chunks": lambda frame: gs.to_export([frame, frame], "t", "out", schema=SHORT_NAMES, on_bad_row="skip"),
    "map_fields_df": lambda frame: gs.map_fields_df(frame, MAPPING, {"people": frame}),
    "explode and compress": lambda frame: gs.compress_rows_to_col(gs.explode_json_to_rows(frame, "L"), "L", "id"),
    "explode_json_to_cols": lambda frame: gs.explode_json_to_cols(frame, "o"),
    "snapshot_records": lambda frame: gs.snapshot_records(frame, "t", "snapshots"),
    "drop_redundant": in_a_job,
    "read fails": lambda frame: read(frame, "bad"),
    "to_singer fails": lambda frame: gs.to_singer(frame, "t", "out", schema=SCHEMA),
    "to_export fails": lambda frame: gs.to_export(frame, "t", "catalog.json/out", export_format="csv"),
    "map_fields_df fails": lambda frame: gs.map_fields_df(frame, {**MAPPING, "bad": [True]}, {"people": frame}),
    "explode fails": lambda frame: gs.explode_json_to_rows(frame, "name"),
    "localize_datetime fails": lambda frame: gs.localize_datetime(frame, "name"),
    "snapshot_records fails": lambda frame: gs.snapshot_records(frame, "t", "snapshots", pk="absent"),
}


@pytest.fixture(autouse=True)
def files(job):
    job.catalog("t", ["id"], id="integer", at="date-time", o="object")
    job.catalog("p", id="integer")
    job.catalog("bad", id="integer")
    job.csv("t.csv", "id,name,at,o\n1,Zoë,2024-03-01,{'a': [1000]}\n2,,,\n")
    job.csv("bad.csv", "name,id\nZoë,1\nBo,x\n")
    job.parquet("p.parquet", {"id": [1, None], "o": [{"a": "x"}, None]})
    (job.root / "tap.singer").write_text('{"type":"RECORD","stream":"t","record":{"id":1}}\n')


@pytest.mark.parametrize("name", VALUE_CALLS)
def test_calls_on_values(name):
    assert not leaks(VALUE_CALLS[name], 500, name.endswith("fails"))


@pytest.mark.parametrize("make_frame", [pd.DataFrame, pl.DataFrame], ids=["pandas", "polars"])
@pytest.mark.parametrize("name", FRAME_CALLS)
def test_calls_on_frames(name, make_frame, caplog):
    caplog.set_level("ERROR", "gluestick")  # pytest would keep each warning.
    assert not leaks(lambda: FRAME_CALLS[name](make_frame(ROWS)), 40, name.endswith("fails"))


def test_exports_of_python_objects():
    export = partial(gs.to_singer, stream="t", output_dir="out", allow_objects=True)
    assert not leaks(lambda: export(pd.DataFrame({"v": ODD_VALUES})), 40)
    assert not leaks(lambda: export(pd.DataFrame({"v": [*ODD_VALUES, float("inf")]})), 40, fails=True)


def test_the_measure_sees_leaks():
    kept = []
    assert "objects" in leaks(lambda: kept.append([]), 40)
    assert "references" in leaks(lambda: kept.append(MOMENT), 40)
    assert "allocations" in leaks(lambda: kept.append(pa.allocate_buffer(64)), 40)
