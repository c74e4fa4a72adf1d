"""The same work hand-written on Polars, DuckDB, pyarrow or orjson: the speed to beat.

Peers do less than this project must. They write RECORD lines only, keep nulls, spell date-times their own way, sync
nothing, take and return their own kind of frame, and get nested text as JSON of a known shape where the library gets
Python literals.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import orjson
import polars as pl
import pyarrow as pa

from calls.inputs import FRAME_MAPPING, Inputs, Work, each


def read_csv_typed(job: Inputs) -> Work:
    types = {"integer": pa.int64(), "number": pa.float64(), "boolean": pa.bool_()}
    types["date-time"] = pa.timestamp("us", "UTC")
    columns = {name: types.get(kind, pa.large_string()) for name, kind in job.kinds.items()}
    options = pa.csv.ConvertOptions(column_types=columns, null_values=[""], strings_can_be_null=True)
    return partial(pa.csv.read_csv, job.file(), convert_options=options)


def write(method: str, **options: Any) -> Callable[[Inputs], Work]:
    return lambda job: partial(getattr(job.polars(), method), f"{job.out}/peer", **options)


def singer(job: Inputs, frame: pl.LazyFrame) -> Work:
    messages = frame.select(type=pl.lit("RECORD"), stream=pl.lit(job.stream), record=pl.struct(pl.all()))
    return partial(messages.sink_ndjson, f"{job.out}/data.singer")


def decoded(job: Inputs, *names: str) -> pl.LazyFrame:
    schema = pl.DataFrame(job.arrow(names=list(names))[:0]).schema
    return job.polars("json").lazy().with_columns(pl.col(name).str.json_decode(schema[name]) for name in names)


def singer_objects(job: Inputs) -> Work:
    columns = job.columns()

    def work() -> None:
        with open(f"{job.out}/data.singer", "wb") as out:
            # A keyword argument would slow down the inner zip.
            for values in zip(*columns.values(), strict=True):
                message = {"type": "RECORD", "stream": job.stream, "record": dict(zip(columns, values))}  # noqa: B905
                out.write(orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z))

    return work


def snapshot_merge(job: Inputs) -> Work:
    path = Path(job.snapshots, f"{job.stream}.parquet")

    def merge(new: pl.DataFrame) -> pl.DataFrame:
        new = new.unique("id", keep="last", maintain_order=True)
        old = pl.read_parquet(path) if path.exists() else new.clear()
        merged = pl.concat([old.join(new, on="id", how="anti", maintain_order="left"), new])
        merged.write_parquet(path.with_suffix(".new"), compression="zstd", compression_level=3)
        path.with_suffix(".new").replace(path)
        return merged

    merge(job.polars())
    return partial(merge, job.polars("changed", every=10))


def drop_redundant(job: Inputs) -> Work:
    path = Path(job.snapshots, "hash.parquet")

    def drop(frame: pl.DataFrame) -> pl.DataFrame:
        frame = frame.with_columns(hash=frame.hash_rows()).unique("id", keep="last", maintain_order=True)
        old = pl.read_parquet(path) if path.exists() else frame.select("id", "hash").clear()
        new = frame.join(old, on=["id", "hash"], how="anti", maintain_order="left")
        hashes = pl.concat([old.join(new, on="id", how="anti"), new.select("id", "hash")])
        hashes.write_parquet(path.with_suffix(".new"))
        path.with_suffix(".new").replace(path)
        return new.drop("hash")

    drop(job.polars())
    return partial(drop, job.polars("changed"))


def explode_json_to_rows(job: Inputs) -> Work:
    db = duckdb.connect()
    db.register("source", job.arrow("json"))
    shape = db.execute("SELECT json_group_structure(Line::JSON) FROM (FROM source LIMIT 10000)").fetchall()[0][0]
    query = f"SELECT * EXCLUDE (Line), unnest(from_json(Line, '{shape}'), max_depth := 3) FROM source"
    return lambda: pa.table(db.sql(query))


def map_fields_df(job: Inputs) -> Work:
    stages = FRAME_MAPPING["stages"]
    label = pl.col("stage").replace_strict(stages["code"], stages["label"], default=None)
    return partial(job.polars().with_columns, **FRAME_MAPPING["renames"], stageName=label)


CALLS: dict[str, Callable[[Inputs], Work]] = {
    "read_csv_typed": read_csv_typed,
    "read_csv_untyped": lambda job: partial(pa.csv.read_csv, job.file()),
    "read_parquet_typed": lambda job: partial(pl.read_parquet, job.file()),
    "export_singer": lambda job: singer(job, job.polars().lazy()),
    "export_csv": write("write_csv"),
    "export_json": write("write_json"),
    "export_jsonl": write("write_ndjson"),
    "export_parquet": write("write_parquet", compression="zstd", compression_level=3),
    "singer_nested_text": lambda job: singer(job, decoded(job, "CustomerRef", "Line")),
    "singer_objects": singer_objects,
    "snapshot_merge": snapshot_merge,
    "drop_redundant": drop_redundant,
    "explode_json_to_rows": explode_json_to_rows,
    "explode_json_to_cols": lambda job: decoded(job, "CustomerRef").unnest("CustomerRef").collect,
    "map_fields_df": map_fields_df,
    "localize_datetime": lambda job: partial(pa.array(job.cells("created_at", "iso")).cast, pa.timestamp("ns", "UTC")),
    "parse_objs": lambda job: each(orjson.loads, job.cells("Line", "json")),
}
