"""Make up a shape's records, and write them in the forms that the benchmarks read.

    make_job.py records SHAPE ROWS SEED FOLDER
    make_job.py csv|parquet SHAPE RECORDS ROWS_IN_A_FILE FOLDER
    make_job.py singer|changed SHAPE RECORDS FOLDER

Drawing the records is the slow part, so it is done once and the other forms are copied from its folder, RECORDS.
`csv` and `parquet` are job folders as hotglue's loaders write them: CSV holds Python spellings (True, "{'a': None}"),
and Parquet holds nested values as JSON text, naive millisecond timestamps and row groups of 10,000.
`singer` is a tap's output, and `changed` the same with a new stage in every hundredth record.
"""

import csv
import json
import pickle
import random
import sys
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

from shapes import SHAPES, Column, Row, kind, record_schema, records


def write_records(shape: str, count: int, seed: str, folder: Path) -> None:
    with (folder / "records.pickle").open("wb") as out:
        for stream, columns in SHAPES[shape].items():
            rows = records(columns, count, random.Random(f"{seed}/{stream}"))
            while batch := list(islice(rows, 1000)):
                pickle.dump((stream, batch), out)


def read_records(folder: Path) -> Iterator[tuple[str, Row]]:
    """Objects are made row by row, so they lie in memory as a script's would."""
    with (folder / "records.pickle").open("rb") as file:
        while file.peek(1):
            stream, batch = pickle.load(file)
            yield from ((stream, row) for row in batch)


def write_csv(path: Path, columns: dict[str, Column], rows: Iterator[Row]) -> None:
    with path.open("w", newline="", encoding="utf-8") as out:
        csv.writer(out).writerows(chain([columns.keys()], (row.values() for row in rows)))


def write_parquet(path: Path, columns: dict[str, Column], rows: Iterator[Row]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {"integer": pa.int64(), "number": pa.float64(), "boolean": pa.bool_(), "date-time": pa.timestamp("ms")}
    casts: dict[str, Callable[[Any], object]] = {"object": json.dumps, "array": json.dumps}
    casts["date-time"] = lambda text: datetime.fromisoformat(text[:-1])
    kinds = {name: kind(column[0]) for name, column in columns.items()}
    fields = [(name, types.get(k, pa.string())) for name, k in kinds.items()]
    layout = pa.schema(fields, metadata={"key_properties": '["id"]'})

    def cells(name: str, batch: list[Row]) -> list[object]:
        values, cast = [row[name] for row in batch], casts.get(kinds[name])
        return [None if value is None else cast(value) for value in values] if cast else values

    with pq.ParquetWriter(path, layout) as writer:
        while batch := list(islice(rows, 10_000)):
            writer.write_table(pa.table({name: cells(name, batch) for name in kinds}, schema=layout))


def write_file(job: Path, stream: str, columns: dict[str, Column], rows: Iterator[Row], form: str, n: int = 0) -> Path:
    path = job / "sync-output" / f"{stream}-{datetime(2026, 1, 1) + timedelta(seconds=n):%Y%m%dT%H%M%S}.{form}"
    (write_csv if form == "csv" else write_parquet)(path, columns, rows)
    return path


def start_job(job: Path, shape: str) -> None:
    for folder in ("sync-output", "etl-output", "snapshots"):
        (job / folder).mkdir(exist_ok=True)
    metadata = [{"breadcrumb": [], "metadata": {"table-key-properties": ["id"], "selected": True}}]
    streams = [
        {"stream": stream, "tap_stream_id": stream, "schema": record_schema(columns), "metadata": metadata}
        for stream, columns in SHAPES[shape].items()
    ]
    (job / "catalog.json").write_text(json.dumps({"streams": streams}))


def write_job(form: str, shape: str, source: Path, file_rows: int, job: Path) -> None:
    start_job(job, shape)
    for stream, pairs in groupby(read_records(source), key=lambda pair: pair[0]):
        rows = (row for _, row in pairs)
        for n, first in enumerate(rows):
            write_file(job, stream, SHAPES[shape][stream], chain([first], islice(rows, file_rows - 1)), form, n)


def write_singer(shape: str, source: Path, folder: Path, changed: bool) -> None:
    import orjson

    with (folder / "data.singer").open("wb") as out:
        for stream, columns in SHAPES[shape].items():
            schema = {"type": "SCHEMA", "stream": stream, "schema": record_schema(columns), "key_properties": ["id"]}
            out.write(orjson.dumps(schema) + b"\n")
        for n, (stream, row) in enumerate(read_records(source)):
            record = row | {"stage": "renewed"} if changed and n % 100 == 0 else row
            out.write(orjson.dumps({"type": "RECORD", "stream": stream, "record": record}) + b"\n")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["records", shape, count, seed, folder]:
            write_records(shape, int(count), seed, Path(folder))
        case ["csv" | "parquet" as form, shape, source, count, folder]:
            write_job(form, shape, Path(source), int(count), Path(folder))
        case ["singer" | "changed" as form, shape, source, folder]:
            write_singer(shape, Path(source), Path(folder), form == "changed")
        case _:
            sys.exit(__doc__)
