"""The features that hotglue's package has too, each with the set-up of its work on every engine.

`pandas` and `polars` go through `import gluestick`, so they run unchanged on this project and on hotglue's package.
`peer` is the same work hand-written on Polars, DuckDB, pyarrow or orjson. Peers do less than this project must: they
write RECORD lines only, keep nulls, spell date-times their own way, sync nothing to disk, take and return their own
kind of frame, and get nested text as JSON of a known shape where the others get Python literals.
"""

import importlib
import json
import pickle
import subprocess
import sys
from collections.abc import Callable
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import make_job
import pandas as pd
import polars as pl
import pyarrow.csv
import pyarrow.parquet
from shapes import SHAPES, Row, kind

Work = Callable[[], object]

PANDAS_TYPES = {"integer": "Int64", "number": "float64", "boolean": "boolean", "date-time": "datetime64[ns, UTC]"}
POLARS_TYPES = {"integer": pl.Int64, "number": pl.Float64, "boolean": pl.Boolean, "date-time": pl.Datetime("us", "UTC")}
NESTED = ("CustomerRef", "Line")
RENAMES = {"externalId": "id", "firstName": "first_name", "mail": "email", "value": "revenue", "active": "is_active"}
ROW_MAPPING = RENAMES | {"employer": {"name": "company", "zip": "postal_code"}, "phones": [{"number": "phone"}]}
PICK = {"objects": "stages", "id_field": "code", "filter_ids": "rec.stage", "target_fields": "label"}
STAGES = {"code": ["lead", "customer", "churned"], "label": ["Lead", "Customer", "Former customer"]}


def polars_type(schema: Row) -> Any:
    if kind(schema) == "object":
        return pl.Struct({name: polars_type(field) for name, field in schema["properties"].items()})
    if kind(schema) == "array":
        return pl.List(polars_type(schema["items"]))
    return POLARS_TYPES.get(kind(schema), pl.String)


class Job:
    """A job folder with one stream, and that stream's rows in the forms that features start from."""

    def __init__(self, root: Path, shape: str, records: Path) -> None:
        ((self.stream, self.columns),) = SHAPES[shape].items()
        self.root, self.out, self.snapshots = root, str(root / "etl-output"), str(root / "snapshots")
        self.rows = [row for _, row in make_job.read_records(records)]
        self.kinds = {name: kind(column[0]) for name, column in self.columns.items()}
        self.schema = {name: polars_type(column[0]) for name, column in self.columns.items()}
        make_job.start_job(root, shape)

    @cached_property
    def gs(self) -> Any:
        return importlib.import_module("gluestick")

    def file(self, extension: str) -> Path:
        return make_job.write_file(self.root, self.stream, self.columns, iter(self.rows), extension)

    def cells(self, name: str, spell: Callable[[Any], Any] | None = None, rows: list[Row] | None = None) -> list[Any]:
        """One column. Date-times become objects; `spell` turns nested values into text."""
        values = [row[name] for row in (self.rows if rows is None else rows)]
        if self.kinds[name] == "date-time":
            return [v and datetime.fromisoformat(v[:-1] + "+00:00") for v in values]
        return [None if v is None else spell(v) for v in values] if spell and name in NESTED else values

    def pandas(self, spell: Callable[[Any], str] | None = None, rows: list[Row] | None = None) -> pd.DataFrame:
        types = {name: PANDAS_TYPES.get(k, "object") for name, k in self.kinds.items()}
        return pd.DataFrame({name: pd.Series(self.cells(name, spell, rows), dtype=t) for name, t in types.items()})

    def polars(self, spell: Callable[[Any], str] | None = None, rows: list[Row] | None = None) -> pl.DataFrame:
        schema: Any = {name: pl.String if spell and name in NESTED else t for name, t in self.schema.items()}
        return pl.DataFrame(pyarrow.table({name: self.cells(name, spell, rows) for name in schema})).cast(schema)

    def objects(self) -> list[Row]:
        return [dict(zip(self.kinds, row, strict=True)) for row in zip(*map(self.cells, self.kinds), strict=True)]

    def changed(self) -> list[Row]:
        """All rows, every tenth with a new value."""
        return [row | {"stage": "renewed"} if n % 10 == 0 else row for n, row in enumerate(self.rows)]

    def decoded(self, *names: str) -> pl.LazyFrame:
        return self.polars(json.dumps).lazy().with_columns(pl.col(n).str.json_decode(self.schema[n]) for n in names)


Setup = Callable[[Job], Work]
Feature = tuple[str, dict[str, Setup]]  # the shape, and each engine's set-up


def each(function: Callable[[Any], object], values: list[Any]) -> Work:
    return lambda: [function(value) for value in values]


def read(extension: str, typed: bool, peer: Setup) -> dict[str, Setup]:
    def setup(reader: str, job: Job) -> Work:
        job.file(extension)
        make = getattr(job.gs, reader)
        return lambda: make().get(job.stream, catalog_types=typed)

    return {"pandas": partial(setup, "Reader"), "polars": partial(setup, "PolarsReader"), "peer": peer}


def export(form: str, peer: Setup) -> dict[str, Setup]:
    def setup(frame: Callable[[Job], object], job: Job) -> Work:
        return partial(job.gs.to_export, frame(job), job.stream, job.out, keys=["id"], export_format=form)

    return {"pandas": partial(setup, Job.pandas), "polars": partial(setup, Job.polars), "peer": peer}


def peer_read_csv(job: Job) -> Work:
    types = pl.DataFrame(schema=job.schema).to_arrow().schema
    options = pyarrow.csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True)
    return partial(pyarrow.csv.read_csv, job.file("csv"), convert_options=options)


def peer_write(method: str, **options: Any) -> Setup:
    return lambda job: partial(getattr(job.polars(), method), f"{job.out}/peer", **options)


def peer_singer(job: Job, frame: pl.LazyFrame) -> Work:
    messages = frame.select(type=pl.lit("RECORD"), stream=pl.lit(job.stream), record=pl.struct(pl.all()))
    return partial(messages.sink_ndjson, f"{job.out}/data.singer")


def peer_singer_objects(job: Job) -> Work:
    import orjson

    columns = {name: job.cells(name) for name in job.kinds}

    def work() -> None:
        with open(f"{job.out}/data.singer", "wb") as out:
            for values in zip(*columns.values()):  # noqa: B905
                message = {"type": "RECORD", "stream": job.stream, "record": dict(zip(columns, values))}  # noqa: B905
                out.write(orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z))

    return work


def snapshot(merge: Any, frame: Callable[..., object], job: Job) -> Work:
    merge(frame(), job.stream, job.snapshots, pk="id")
    return partial(merge, frame(rows=job.changed()[::10]), job.stream, job.snapshots, pk="id")


def peer_merge(new: pl.DataFrame, stream: str, folder: str, pk: str) -> pl.DataFrame:
    path = Path(folder, f"{stream}.parquet")
    new = new.unique(pk, keep="last", maintain_order=True)
    old = pl.read_parquet(path) if path.exists() else new.clear()
    merged = pl.concat([old.join(new, on=pk, how="anti", maintain_order="left"), new])
    merged.write_parquet(path.with_suffix(".new"), compression="zstd", compression_level=3)
    path.with_suffix(".new").replace(path)
    return merged


def send_once(job: Job, frame: object) -> None:
    """The first run gets its own process, since fingerprints only count once a process has ended well."""
    (job.root / "first").write_bytes(pickle.dumps(frame))
    call = f"gs.drop_redundant(pickle.load(sys.stdin.buffer), {job.stream!r}, {job.snapshots!r}, ['id'])"
    with (job.root / "first").open("rb") as first:
        subprocess.run([sys.executable, "-c", f"import gluestick as gs, pickle, sys; {call}"], stdin=first, check=True)


def drop_redundant(job: Job) -> Work:
    send_once(job, job.pandas())
    frame, commit = job.pandas(rows=job.changed()), getattr(job.gs, "commit", lambda: None)

    def work() -> object:
        changed = job.gs.drop_redundant(frame, job.stream, job.snapshots, ["id"])
        commit()  # the others write their fingerprints inside the call
        return changed

    return work


def replace_hashes(job: Job, hashes: pl.DataFrame) -> None:
    path = Path(job.snapshots, "hash.parquet")
    hashes.write_parquet(path.with_suffix(".new"))
    path.with_suffix(".new").replace(path)


def peer_changes(job: Job, frame: pl.DataFrame, acknowledged: Path | None = None) -> pl.DataFrame:
    path = Path(job.snapshots, "hash.parquet")
    frame = frame.with_columns(hash=frame.hash_rows()).unique("id", keep="last", maintain_order=True)
    sent = old = pl.read_parquet(path) if path.exists() else frame.select("id", "hash").clear()
    if acknowledged:
        sent = old.join(
            pl.read_parquet(acknowledged, columns=["InputId"]), left_on="id", right_on="InputId", how="semi"
        )
    new = frame.join(sent, on=["id", "hash"], how="anti", maintain_order="left")
    replace_hashes(job, pl.concat([old.join(new, on="id", how="anti"), new.select("id", "hash")]))
    return new.drop("hash")


def peer_drop_redundant(job: Job) -> Work:
    peer_changes(job, job.polars())
    return partial(peer_changes, job, job.polars(rows=job.changed()))


def peer_explode(job: Job) -> Work:
    import duckdb

    db = duckdb.connect()
    db.register("source", job.polars(json.dumps).to_arrow())
    shape = db.execute("SELECT json_group_structure(Line::JSON) FROM source").fetchall()[0][0]
    query = f"SELECT * EXCLUDE (Line), unnest(from_json(Line, '{shape}'), max_depth := 3) FROM source"
    return lambda: pyarrow.table(db.sql(query))


def peer_map_fields_df(job: Job) -> Work:
    label = pl.col("stage").replace_strict(STAGES["code"], STAGES["label"], default=None)
    return partial(job.polars().with_columns, **RENAMES, stageName=label)


def peer_parse_objs(job: Job) -> Work:
    import orjson

    return each(orjson.loads, job.cells("Line", json.dumps))


def moments(job: Job) -> dict[str, list[str | None]]:
    return {"at": [row["created_at"] for row in job.rows]}


FEATURES: dict[str, Feature] = {
    "read_csv_typed": ("flat", read("csv", True, peer_read_csv)),
    "read_csv_untyped": ("flat", read("csv", False, lambda j: partial(pyarrow.csv.read_csv, j.file("csv")))),
    "read_parquet_typed": ("flat", read("parquet", True, lambda j: partial(pl.read_parquet, j.file("parquet")))),
    "export_singer": ("flat", export("singer", lambda j: peer_singer(j, j.polars().lazy()))),
    "export_csv": ("flat", export("csv", peer_write("write_csv"))),
    "export_json": ("flat", export("json", peer_write("write_json"))),
    "export_jsonl": ("flat", export("jsonl", peer_write("write_ndjson"))),
    "export_parquet": ("flat", export("parquet", peer_write("write_parquet", compression="zstd", compression_level=3))),
    "singer_nested_text": ("nested", {
        "pandas": lambda j: partial(j.gs.to_singer, j.pandas(repr), j.stream, j.out, ["id"], catalog_stream=j.stream),
        "peer": lambda j: peer_singer(j, j.decoded(*NESTED)),
    }),
    "singer_objects": ("nested", export("singer", peer_singer_objects)),
    "snapshot_merge": ("flat", {
        "pandas": lambda j: snapshot(j.gs.snapshot_records, j.pandas, j),
        "polars": lambda j: snapshot(j.gs.PolarsReader().snapshot_records, j.polars, j),
        "peer": lambda j: snapshot(peer_merge, j.polars, j),
    }),
    "drop_redundant": ("flat", {"pandas": drop_redundant, "peer": peer_drop_redundant}),
    "explode_json_to_rows": ("nested", {
        "pandas": lambda j: partial(j.gs.explode_json_to_rows, j.pandas(repr), "Line"),
        "peer": peer_explode,
    }),
    "explode_json_to_cols": ("nested", {
        "pandas": lambda j: partial(j.gs.explode_json_to_cols, j.pandas(repr), "CustomerRef"),
        "peer": lambda j: j.decoded("CustomerRef").unnest("CustomerRef").collect,
    }),
    "map_fields": ("flat", {"pandas": lambda j: each(partial(j.gs.map_fields, mapping=ROW_MAPPING), j.rows)}),
    "map_fields_df": ("flat", {
        "pandas": lambda j: partial(
            j.gs.map_fields_df, j.pandas(), RENAMES | {"stageName": {"pick": PICK}}, {"stages": pd.DataFrame(STAGES)}
        ),
        "peer": peer_map_fields_df,
    }),
    "clean_convert": ("nested", {"pandas": lambda j: each(j.gs.clean_convert, j.objects())}),
    "deep_convert_datetimes": ("nested", {"pandas": lambda j: each(j.gs.deep_convert_datetimes, j.objects())}),
    "localize_datetime": ("flat", {
        "pandas": lambda j: partial(j.gs.localize_datetime, pd.DataFrame(moments(j)), "at"),
        "peer": lambda j: partial(pyarrow.array(moments(j)["at"]).cast, pyarrow.timestamp("ns", "UTC")),
    }),
    "parse_objs": ("nested", {
        "pandas": lambda j: each(j.gs.parse_objs, j.cells("Line", repr)),
        "peer": peer_parse_objs,
    }),
}  # fmt: skip
