"""Read the records of a Singer file with a general engine: the speed for `load` and `check` to beat.

    singer_peer.py polars|duckdb FILE
    singer_peer.py diff OLD NEW

A file holds one stream, whose SCHEMA is its first line. The readers do less than `load` and `check`: they leave
date-times as text, check nothing and write nothing. `diff` is a DuckDB join by id, which counts what differs.
"""

import json
import sys
from pathlib import Path
from typing import Any

Schema = dict[str, Any]


def record_schema(path: Path) -> Schema:
    with path.open("rb") as file:
        return dict(json.loads(file.readline())["schema"])


def kind(schema: Schema) -> str:
    return "object" if "properties" in schema else str(schema["type"][1])


def with_polars(path: Path) -> None:
    import polars as pl

    def dtype(schema: Schema) -> Any:
        if kind(schema) == "object":
            return pl.Struct({name: dtype(field) for name, field in schema["properties"].items()})
        if kind(schema) == "array":
            return pl.List(dtype(schema["items"]))
        return {"integer": pl.Int64, "number": pl.Float64, "boolean": pl.Boolean}.get(kind(schema), pl.String)

    columns = {"type": pl.String, "stream": pl.String, "record": dtype(record_schema(path))}
    pl.scan_ndjson(path, schema=columns).collect(engine="streaming")


def duckdb_type(schema: Schema) -> str:
    if kind(schema) == "object":
        return "STRUCT(" + ", ".join(f'"{name}" {duckdb_type(f)}' for name, f in schema["properties"].items()) + ")"
    if kind(schema) == "array":
        return duckdb_type(schema["items"]) + "[]"
    return {"integer": "BIGINT", "number": "DOUBLE", "boolean": "BOOLEAN"}.get(kind(schema), "VARCHAR")


def duckdb_scan(path: Path) -> str:
    columns = {"type": "VARCHAR", "stream": "VARCHAR", "record": duckdb_type(record_schema(path))}
    return f"read_ndjson('{path}', columns = {columns})"


def with_duckdb(path: Path) -> None:
    import duckdb

    # The hash is the cheapest use of every value, so that none is skipped and none is kept.
    duckdb.execute(f"SELECT bit_xor(hash(type, stream, record)) FROM {duckdb_scan(path)}").fetchall()


def diff(old: Path, new: Path) -> None:
    import duckdb

    a, b = (f"(SELECT record.* FROM {duckdb_scan(path)} WHERE type = 'RECORD')" for path in (old, new))
    differs = [f'a."{name}" IS DISTINCT FROM b."{name}"' for name in record_schema(old)["properties"]]
    counts = ", ".join(f"count_if({test})" for test in [" OR ".join(differs), "a.id IS NULL", "b.id IS NULL", *differs])
    ((changed, *others),) = duckdb.execute(f"SELECT {counts} FROM {a} a FULL JOIN {b} b ON a.id = b.id").fetchall()
    print(f"{changed} changed; added, removed and by field: {others}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["polars", file]:
            with_polars(Path(file))
        case ["duckdb", file]:
            with_duckdb(Path(file))
        case ["diff", old, new]:
            diff(Path(old), Path(new))
        case _:
            sys.exit(__doc__)
