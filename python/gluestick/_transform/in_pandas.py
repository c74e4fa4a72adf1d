"""The `Library` for pandas."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gluestick import _core
from gluestick._frames import from_pandas, to_pandas

HABITS: _core.Habits = "pandas"


def names(frame: pd.DataFrame) -> list[Any]:
    return frame.columns.tolist()


def select(frame: pd.DataFrame, names: Sequence[Any], new_names: Sequence[Any]) -> pd.DataFrame:
    return frame[list(dict.fromkeys(names))].rename(columns=dict(zip(names, new_names, strict=True)))


def take(frame: pd.DataFrame, rows: Any) -> pd.DataFrame:
    return frame.take(np.asarray(rows, np.intp))


def assign(frame: pd.DataFrame, new: pd.DataFrame) -> None:
    for name, column in new.items():
        frame[name] = column.set_axis(frame.index)


def beside(frame: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    replaces = new.columns.isin(frame.columns)
    added = new.loc[:, ~replaces] if replaces.any() else new
    joined = pd.concat([frame, added.set_axis(frame.index)], axis=1)
    assign(joined, new.loc[:, replaces])
    return joined


def holds_objects(column: pd.Series[Any]) -> bool:
    return bool(column.dtype == object)


def to_column(column: pd.Series[Any]) -> object:
    return from_pandas.to_column(column)


def to_frame(rows: _core.Rows) -> pd.DataFrame:
    # As from Parquet: gaps among objects are None.
    return to_pandas.to_frame(rows.take(), to_pandas.Style(from_parquet=True))


def from_cells(name: Any, cells: list[Any]) -> pd.DataFrame:
    column = pd.Series(cells, dtype=object)
    # Left to infer any type, pandas would round large integers beside gaps or floats.
    is_uniform = pd.api.types.infer_dtype(column, skipna=True) in ("datetime", "timedelta", "floating")
    return (column.infer_objects() if is_uniform else column).to_frame(name)


def compressed(rows: _core.Rows, name: str) -> tuple[list[int], pd.DataFrame]:
    first_rows, lists = _core.compressed_lists(rows)
    return first_rows, from_cells(name, lists)


def with_booleans(frame: pd.DataFrame, names: Iterable[Any]) -> pd.DataFrame:
    found = [
        name
        for name in names
        if frame[name].dtype in (bool, object) and pd.api.types.infer_dtype(frame[name], skipna=True) == "boolean"
    ]
    return frame[found].astype("boolean")


def _in_utc(column: pd.Series[Any]) -> pd.Series[Any]:
    utc: pd.Series[Any] = column.dt.tz_convert("UTC") if column.dt.tz else column.dt.tz_localize("UTC")
    return utc


def convert(frame: pd.DataFrame, fields: Mapping[Any, Any], coerce: bool = False) -> pd.DataFrame:
    columns = tuple(to_column(frame[name]) for name in fields)
    schema = _core.to_json({"properties": {str(name): field for name, field in fields.items()}})
    rows = _core.cast_columns(_core.rows_from_columns(map(str, fields), columns, len(frame)), schema, HABITS, coerce)
    converted = to_pandas.to_frame(rows.take(), to_pandas.Style(catalog_types=True))
    converted.columns = pd.Index(list(fields), tupleize_cols=False)
    for name, column in converted.items():
        if column.dtype.kind == "M":
            converted[name] = _in_utc(column)
    return converted
