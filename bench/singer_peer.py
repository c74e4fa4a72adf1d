"""Read the records of a Singer file with a general engine: the speed for loading and checking to beat.

    singer_peer.py polars|duckdb FILE

Both do less than `load` and `check`. They are told the fields' types beforehand, leave date-times as text, check
nothing and write nothing. Prints the seconds spent after the imports and the search for the types.
"""

import json
import mmap
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Schema = dict[str, Any]


def record_schema(path: Path) -> Schema:
    """The fields of all streams together."""
    fields: Schema = {}
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        while (found := text.find(b'"SCHEMA"')) >= 0:
            text.seek(text.rfind(b"\n", 0, found) + 1)
            fields |= json.loads(text.readline()).get("schema", {}).get("properties", {})
    return {"type": "object", "properties": fields}


def kind(schema: Schema) -> str:
    names = schema.get("type", [])
    return next((name for name in ([names] if isinstance(names, str) else names) if name != "null"), "string")


def with_polars(path: Path, record: Schema) -> Callable[[], object]:
    import polars as pl

    def dtype(schema: Schema) -> Any:
        if kind(schema) == "object":
            return pl.Struct({name: dtype(field) for name, field in schema["properties"].items()})
        if kind(schema) == "array":
            return pl.List(dtype(schema["items"]))
        return {"integer": pl.Int64, "number": pl.Float64, "boolean": pl.Boolean}.get(kind(schema), pl.String)

    columns = {"type": pl.String, "stream": pl.String, "record": dtype(record)}
    return lambda: pl.scan_ndjson(path, schema=columns).collect(engine="streaming")


def with_duckdb(path: Path, record: Schema) -> Callable[[], object]:
    import duckdb

    def dtype(schema: Schema) -> str:
        if kind(schema) == "object":
            return str(duckdb.struct_type({name: dtype(field) for name, field in schema["properties"].items()}))
        if kind(schema) == "array":
            return dtype(schema["items"]) + "[]"
        return {"integer": "BIGINT", "number": "DOUBLE", "boolean": "BOOLEAN"}.get(kind(schema), "VARCHAR")

    columns = {"type": "VARCHAR", "stream": "VARCHAR", "record": dtype(record)}
    # The hash is the cheapest use of every value, so that none is skipped and none is kept.
    query = "SELECT bit_xor(hash(type, stream, record)) FROM read_ndjson(?, columns = ?)"
    return lambda: duckdb.execute(query, [str(path), columns]).fetchall()


def main() -> None:
    engines = {"polars": with_polars, "duckdb": with_duckdb}
    if len(sys.argv) != 3 or sys.argv[1] not in engines:
        sys.exit(__doc__)
    path = Path(sys.argv[2])
    read = engines[sys.argv[1]](path, record_schema(path))
    started = time.perf_counter()
    read()
    print(f"seconds {time.perf_counter() - started:.6f}")


if __name__ == "__main__":
    main()
