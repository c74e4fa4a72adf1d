"""Calls through `import gluestick`, which run unchanged on this project and on hotglue's package."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gluestick as gs
import pandas as pd
import polars as pl

from calls.inputs import FRAME_MAPPING, ROW_MAPPING, Inputs, Work, each

READERS = {"pandas": gs.Reader, "polars": gs.PolarsReader, "lazy": gs.PLLazyFrameReader}


class Script(Inputs):
    """The inputs as a script that uses one interface has them."""

    def __init__(self, root: Path, interface: str) -> None:
        super().__init__(root)
        self.interface, self.reader = interface, READERS[interface]

    def frame(self, *variants: str, every: int = 1) -> Any:
        if self.interface == "pandas":
            return self.pandas(*variants, every=every)
        frame = self.polars(*variants, every=every)
        return frame.lazy() if self.interface == "lazy" else frame

    def call(self, function: Callable[..., Any], *arguments: object, **options: object) -> Work:
        """Includes running a lazy result."""
        return lambda: finished(function(*arguments, **options))


def finished(result: Any) -> Any:
    return result.collect() if isinstance(result, pl.LazyFrame) else result


def read(script: Script, typed: bool) -> Work:
    def work() -> object:
        reader = script.reader()
        return [finished(reader.get(stream, catalog_types=typed)) for stream in script.streams]

    return work


def export(script: Script, form: Any) -> Work:
    return script.call(gs.to_export, script.frame(), script.stream, script.out, keys=["id"], export_format=form)


def singer_nested_text(script: Script) -> Work:
    frame = script.frame("literal")
    return script.call(gs.to_singer, frame, script.stream, script.out, ["id"], catalog_stream=script.stream)


def snapshot_merge(script: Script) -> Work:
    merge: Any = gs if script.interface == "pandas" else script.reader()
    merge.snapshot_records(script.frame(), script.stream, script.snapshots, pk="id")
    updates = script.frame("changed", every=10)
    return script.call(merge.snapshot_records, updates, script.stream, script.snapshots, pk="id")


def drop_redundant(script: Script, *variants: str) -> Work:
    return script.call(gs.drop_redundant, script.frame(*variants), script.stream, script.snapshots, ["id"])


def map_fields_df(script: Script) -> Work:
    mapping = FRAME_MAPPING["renames"] | {"stageName": {"pick": FRAME_MAPPING["pick"]}}
    stages = (pd.DataFrame if script.interface == "pandas" else pl.DataFrame)(FRAME_MAPPING["stages"])
    return script.call(gs.map_fields_df, script.frame(), mapping, {"stages": stages})


def localize_datetime(script: Script) -> Work:
    kinds: dict[str, Any] = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "lazy": pl.LazyFrame}
    frame = kinds[script.interface]({"at": script.cells("created_at", "iso")})
    return script.call(gs.localize_datetime, frame, "at")


CALLS: dict[str, Callable[[Script], Work]] = {
    "read_csv_typed": partial(read, typed=True),
    "read_csv_untyped": partial(read, typed=False),
    "read_parquet_typed": partial(read, typed=True),
    **{f"export_{form}": partial(export, form=form) for form in ("singer", "csv", "json", "jsonl", "parquet")},
    "singer_nested_text": singer_nested_text,
    "singer_objects": partial(export, form="singer"),
    "snapshot_merge": snapshot_merge,
    "first_fingerprints": drop_redundant,
    "drop_redundant": lambda s: drop_redundant(s, "changed"),
    "explode_json_to_rows": lambda s: s.call(gs.explode_json_to_rows, s.frame("literal"), "Line"),
    "explode_json_to_cols": lambda s: s.call(gs.explode_json_to_cols, s.frame("literal"), "CustomerRef"),
    "map_fields": lambda s: each(partial(gs.map_fields, mapping=ROW_MAPPING), s.rows("iso")),
    "map_fields_df": map_fields_df,
    "clean_convert": lambda s: each(gs.clean_convert, s.rows()),
    "deep_convert_datetimes": lambda s: each(gs.deep_convert_datetimes, s.rows()),
    "localize_datetime": localize_datetime,
    "parse_objs": lambda s: each(gs.parse_objs, s.cells("Line", "literal")),
}
