#!/usr/bin/env python3
"""Write a job folder (sync-output/ and catalog.json) the way hotglue's CSV and Parquet loaders do.

    make_job.py SHAPE ROWS DIR [--format csv|parquet] [--seed N] [--files N] [--truth]

CSV holds Python spellings (True, "{'a': None}"); Parquet holds nested values as JSON text, naive
millisecond timestamps and row groups of 10,000. --truth also writes truth.jsonl, the source records.
All data is made up. Parquet needs pyarrow.
"""

import argparse
import csv
import json
import random
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from shapes import SHAPES, Column, kind, records

STAMP = "20260101T000000"
Streams = dict[str, dict[str, Column]]


def write_csv(path: Path, columns: dict[str, Column], rows: Iterator[dict[str, Any]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as out:
        writer = csv.DictWriter(out, list(columns))
        writer.writeheader()
        writer.writerows(rows)


def write_parquet(path: Path, columns: dict[str, Column], rows: Iterator[dict[str, Any]]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def storage(schema: dict[str, Any]) -> tuple[Any, Callable[[Any], Any]]:
        if kind(schema) == "date-time":
            return pa.timestamp("ms"), lambda v: datetime.fromisoformat(v[:-1])
        if kind(schema) in ("object", "array"):
            return pa.string(), json.dumps
        types = {"integer": pa.int64(), "number": pa.float64(), "boolean": pa.bool_()}
        return types.get(kind(schema), pa.string()), lambda v: v

    stored = {name: storage(schema) for name, (schema, _, _) in columns.items()}
    layout = pa.schema([(name, held) for name, (held, _) in stored.items()], metadata={"key_properties": '["id"]'})
    with pq.ParquetWriter(path, layout) as writer:
        while batch := list(islice(rows, 10_000)):
            cells = {n: [None if r[n] is None else cast(r[n]) for r in batch] for n, (_, cast) in stored.items()}
            writer.write_table(pa.table(cells, schema=layout))


def catalog_entry(stream: str, columns: dict[str, Column]) -> dict[str, Any]:
    return {
        "stream": stream,
        "tap_stream_id": stream,
        "schema": {"type": "object", "properties": {name: column[0] for name, column in columns.items()}},
        "metadata": [{"breadcrumb": [], "metadata": {"table-key-properties": ["id"], "selected": True}}],
    }


def write_catalog(folder: Path, streams: Streams) -> None:
    """Starts a job folder that has no input yet."""
    for name in "sync-output", "etl-output", "snapshots":
        (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / "catalog.json").write_text(json.dumps({"streams": [catalog_entry(*s) for s in streams.items()]}))


def write_job(
    folder: Path, streams: Streams, source: Iterator[dict[str, Any]], rows: int, form: str, files: int
) -> None:
    """`source` has `rows` records of each stream in turn."""
    write_catalog(folder, streams)
    write = write_csv if form == "csv" else write_parquet
    for stream, columns in streams.items():
        own = islice(source, rows)
        for part in range(files):
            name = f"{stream}-{STAMP}{f'-{part}' if files > 1 else ''}.{form}"
            write(folder / "sync-output" / name, columns, islice(own, -(-rows // files)))


def messages(streams: Streams, rows: int, seed: int) -> Iterator[dict[str, Any]]:
    """The lines of truth.jsonl."""
    for stream, columns in streams.items():
        for record in records(columns, rows, random.Random(f"{seed}/{stream}")):
            yield {"stream": stream, "record": record}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("rows", type=int, help="rows in each stream")
    parser.add_argument("dir", type=Path)
    parser.add_argument("--format", choices=["csv", "parquet"], default="csv")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--files", type=int, default=1, help="files for each stream")
    parser.add_argument("--truth", action="store_true")
    args = parser.parse_args()

    streams = SHAPES[args.shape]
    source = (message["record"] for message in messages(streams, args.rows, args.seed))
    write_job(args.dir, streams, source, args.rows, args.format, args.files)
    if args.truth:
        with (args.dir / "truth.jsonl").open("w", encoding="utf-8") as out:
            out.writelines(json.dumps(message) + "\n" for message in messages(streams, args.rows, args.seed))


if __name__ == "__main__":
    main()
