#!/usr/bin/env python3
"""The main job hand-written on the fastest general engines: the speed to beat.

    peer.py polars|duckdb JOB

Both do less than this project must: they write RECORD lines only, keep nulls and sync nothing to disk.
Prints the seconds spent after the imports.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

engine, job = sys.argv[1], Path(sys.argv[2])
if engine == "polars":
    import polars as pl
else:
    import duckdb


def kind(schema: dict[str, Any]) -> str:
    return str(schema.get("format") or schema["type"][1])


def with_polars(stream: str, kinds: dict[str, str], sources: list[str], target: Path) -> None:
    types: dict[str, Any] = {"integer": pl.Int64, "number": pl.Float64, "boolean": pl.Boolean}
    types["date-time"] = pl.Datetime("us", "UTC")
    if sources[0].endswith(".csv"):
        frame = pl.scan_csv(sources, schema={name: types.get(k, pl.String) for name, k in kinds.items()})
    else:
        frame = pl.scan_parquet(sources)
    record = pl.struct(pl.all(), tenant=pl.lit("acme"))
    frame.select(type=pl.lit("RECORD"), stream=pl.lit(stream), record=record).sink_ndjson(target)


def with_duckdb(stream: str, kinds: dict[str, str], sources: list[str], target: Path) -> None:
    types = {"integer": "BIGINT", "number": "DOUBLE", "boolean": "BOOLEAN", "date-time": "TIMESTAMP"}
    columns = {name: types.get(k, "VARCHAR") for name, k in kinds.items()}
    scan = f"read_parquet({sources})"
    if sources[0].endswith(".csv"):
        scan = f"read_csv({sources}, header=true, auto_detect=false, strict_mode=false, columns={columns})"
    rows = f"SELECT 'RECORD' AS type, '{stream}' AS stream, t AS record FROM (SELECT *, 'acme' AS tenant FROM {scan}) t"
    duckdb.sql(f"COPY ({rows}) TO '{target}' (FORMAT json)")


started = time.perf_counter()
for entry in json.loads((job / "catalog.json").read_text())["streams"]:
    name = entry["stream"]
    column_kinds = {column: kind(schema) for column, schema in entry["schema"]["properties"].items()}
    run = with_polars if engine == "polars" else with_duckdb
    files = sorted(map(str, (job / "sync-output").glob(f"{name}-*")))
    run(name, column_kinds, files, job / "etl-output" / f"{name}.singer")
print(f"seconds {time.perf_counter() - started:.6f}")
