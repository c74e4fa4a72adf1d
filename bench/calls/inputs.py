"""A job folder's rows, in the forms that calls start from."""

import json
import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import orjson
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet  # Imported for every call, so that none is charged for it.
from shapes import kind

Row = dict[str, Any]
Work = Callable[[], object]

ROW_MAPPING = json.loads(Path(__file__).with_name("row_mapping.json").read_text())["contacts"]
FRAME_MAPPING = json.loads(Path(__file__).with_name("frame_mapping.json").read_text())
NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def each(function: Callable[[Any], object], values: list[Any]) -> Work:
    return lambda: [function(value) for value in values]


class Inputs:
    """A `variant` is `iso` for date-times as text, `literal` or `json` for nested values as text, or `changed`.

    Columns that have no such variant come as they are. `every` takes each nth row.
    """

    def __init__(self, root: Path) -> None:
        self.root, self.out, self.snapshots = root, str(root / "etl-output"), str(root / "snapshots")
        entries = json.loads((root / "catalog.json").read_text())["streams"]
        self.streams: list[str] = [entry["stream"] for entry in entries]
        self.stream = self.streams[0]
        # Interned, like the names in a script.
        self.kinds = {sys.intern(name): kind(schema) for name, schema in entries[0]["schema"]["properties"].items()}

    def file(self) -> Path:
        (path,) = (self.root / "sync-output").iterdir()
        return path

    def arrow(self, *variants: str, every: int = 1, names: list[str] | None = None) -> Any:
        names, path = names or list(self.kinds), self.root / "table.arrow"
        places = {name: place for place, name in enumerate(pa.ipc.open_file(path).schema.names)}
        stored = names
        for variant in variants:
            stored = [f"{name}:{variant}" if f"{name}:{variant}" in places else name for name in stored]
        options = pa.ipc.IpcReadOptions(included_fields=[places[name] for name in stored])
        table = pa.ipc.open_file(path, options=options).read_all().select(stored).rename_columns(names)
        return table if every == 1 else table.take(list(range(0, len(table), every)))

    def polars(self, *variants: str, every: int = 1) -> pl.DataFrame:
        return pl.DataFrame(self.arrow(*variants, every=every))

    def pandas(self, *variants: str, every: int = 1) -> pd.DataFrame:
        """Text and nested values are in `object` columns, made one column after another as a reader makes them."""
        is_text = "literal" in variants
        table, columns = self.arrow("literal" if is_text else "json", *variants, every=every), {}
        for name, cells in zip(self.kinds, table.columns, strict=True):
            if not pa.types.is_large_string(cells.type):
                columns[name] = cells.to_pandas(types_mapper=NULLABLE.get, coerce_temporal_nanoseconds=True)
            elif is_text or self.kinds[name] == "string":
                columns[name] = pd.Series(cells.to_numpy(), dtype=object)
            else:
                columns[name] = pd.Series(self._values(name, cells), dtype=object)
        return pd.DataFrame(columns)

    def cells(self, name: str, variant: str) -> list[Any]:
        return list(self.arrow(variant, names=[name])[name].to_numpy())

    def columns(self, *variants: str) -> dict[str, list[Any]]:
        table = self.arrow("json", "iso", *variants)
        columns = {name: self._values(name, table[name]) for name in self.kinds}
        for name, cells in columns.items():
            if self.kinds[name] == "date-time" and "iso" not in variants:
                columns[name] = [text and datetime.fromisoformat(text.replace("Z", "+00:00")) for text in cells]
        return columns

    def rows(self, *variants: str) -> list[Row]:
        columns = self.columns(*variants)
        return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]

    def _values(self, name: str, cells: Any) -> list[Any]:
        if self.kinds[name] in ("object", "array"):
            return [text and orjson.loads(text) for text in cells.to_numpy()]
        return list(cells.to_numpy() if pa.types.is_large_string(cells.type) else cells.to_pylist())
