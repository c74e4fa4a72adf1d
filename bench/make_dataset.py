"""Write one form of a data set, for datasets.py. Generating records is the slow part, so all forms share one file."""

import gc
import json
import shutil
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import make_job
import orjson
import pyarrow as pa
from datasets import Dataset
from shapes import SHAPES, Column, kind, repeated

Row = dict[str, Any]
TYPES = {"integer": pa.int64(), "number": pa.float64(), "boolean": pa.bool_(), "date-time": pa.timestamp("us", "UTC")}


def arrow_type(schema: Row) -> Any:
    if kind(schema) == "object":
        return pa.struct({name: arrow_type(field) for name, field in schema["properties"].items()})
    if kind(schema) == "array":
        return pa.large_list(arrow_type(schema["items"]))
    return TYPES.get(kind(schema), pa.large_string())


def change_of(columns: dict[str, Column]) -> Row:
    """What a later sync says of every tenth row."""
    return {"stage": "renewed"} if "stage" in columns else {list(columns)[-1]: None}


def changed(rows: Iterator[Row], change: Row) -> Iterator[Row]:
    return (row | change if n % 10 == 0 else row for n, row in enumerate(rows))


def variants(rows: list[Row], columns: dict[str, Column]) -> Iterator[tuple[str, Any]]:
    """Each column with its type, and as `name:variant` in the other spellings that calls start from."""
    for name, (schema, _, _) in columns.items():
        values = [row[name] for row in rows]
        if kind(schema) == "date-time":
            yield f"{name}:iso", (text := pa.array(values, pa.large_string()))
            yield name, text.cast(arrow_type(schema))
        else:
            yield name, pa.array(values, arrow_type(schema))
        if kind(schema) in ("object", "array"):
            for variant, spell in ("literal", repr), ("json", json.dumps):
                yield f"{name}:{variant}", pa.array([v if v is None else spell(v) for v in values], pa.large_string())


def write_table(path: Path, rows: Iterator[Row], columns: dict[str, Column]) -> None:
    """Uncompressed and in one piece, so that loading it is one read."""
    change, parts = change_of(columns), []
    while batch := list(islice(rows, 10_000)):
        later = variants(list(changed(iter(batch), change)), {name: columns[name] for name in change})
        parts.append(pa.table(dict(variants(batch, columns)) | {f"{name}:changed": cells for name, cells in later}))
    table = pa.concat_tables(parts).combine_chunks()
    with pa.ipc.new_file(path, table.schema) as file:
        file.write_table(table)


def write_records(path: Path, messages: Iterator[Row]) -> None:
    with path.with_suffix(".part").open("wb") as file:
        file.writelines(orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE) for message in messages)
    path.with_suffix(".part").replace(path)


def main(dataset: Dataset, form: str, seed: int, records: Path, job: Path) -> None:
    shape = repeated(SHAPES[dataset.shape], dataset.times_streams)
    streams = {stream: repeated(columns, dataset.times_columns) for stream, columns in shape.items()}
    columns = next(iter(streams.values()))
    if not records.exists():
        write_records(records, make_job.messages(streams, dataset.rows, seed))
    shutil.rmtree(job, ignore_errors=True)
    with records.open("rb") as lines:
        rows: Iterator[Row] = (orjson.loads(line)["record"] for line in lines)
        if form == "frames":
            make_job.write_catalog(job, streams)
            write_table(job / "table.arrow", rows, columns)
        elif form in ("changed", "updates"):
            later = islice(changed(rows, change_of(columns)), 0, None, 10 if form == "updates" else 1)
            make_job.write_job(job, streams, later, dataset.rows, "csv", dataset.files)
        else:
            make_job.write_job(job, streams, rows, dataset.rows, form, dataset.files)
            (job / "truth.jsonl").symlink_to(Path("..", records.name))


if __name__ == "__main__":
    gc.disable()  # Records have no cycles.
    main(Dataset(*json.loads(sys.argv[1])), sys.argv[2], int(sys.argv[3]), Path(sys.argv[4]), Path(sys.argv[5]))
