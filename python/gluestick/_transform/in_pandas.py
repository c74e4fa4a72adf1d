"""The `Library` for pandas."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gluestick import _core
from gluestick._frames import DATE_TIME, declarations, from_pandas, to_pandas

DIALECT: _core.Dialect = "pandas"

# Setting a column takes longer the more there are, and pandas warns once a hundred have been added.
_MOST_SET_ONE_BY_ONE = 32
_TYPED = to_pandas.Style(catalog_types=True)


def names(frame: pd.DataFrame) -> list[Any]:
    return frame.columns.tolist()


def select(frame: pd.DataFrame, names: Sequence[Any], new_names: Sequence[Any]) -> pd.DataFrame:
    renames = dict(zip(names, new_names, strict=True))
    selected = frame[list(renames)].rename(columns=renames)
    declared = declarations.declarations_of(frame)
    declarations.declare(selected, {str(new): declared[old] for old, new in renames.items() if old in declared})
    declarations.set_parquet_times(selected, (renames[n] for n in declarations.parquet_times(frame) if n in renames))
    return selected


def take(frame: pd.DataFrame, rows: Any) -> pd.DataFrame:
    return frame.take(np.asarray(rows, np.intp))


def _joined(frame: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """All columns of both, with the first one's index and attributes."""
    joined: Any = pd.concat([frame, new.set_axis(frame.index)], axis=1)
    joined.columns.name = frame.columns.name
    finalized: pd.DataFrame = joined.__finalize__(frame)
    return finalized


def assign(frame: pd.DataFrame, new: pd.DataFrame) -> None:
    if len(new.columns) <= _MOST_SET_ONE_BY_ONE:
        for name, column in new.items():
            frame[name] = column.set_axis(frame.index)
        return
    places = {name: place for place, name in enumerate(names(new), len(frame.columns))}
    order = [places.get(name, place) for place, name in enumerate(names(frame))]
    order += sorted(set(places.values()).difference(order))
    # Unpickling is the one public way to give an existing frame all of its columns at once.
    frame.__setstate__(_joined(frame, new).iloc[:, order].__getstate__())  # type: ignore[operator]


def beside(frame: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    taken = set(names(frame))
    replaces = np.array([name in taken for name in names(new)], bool)
    if not replaces.any():
        return _joined(frame, new)
    joined = _joined(frame, new.loc[:, ~replaces])
    assign(joined, new.loc[:, replaces])
    return joined


def holds_objects(column: pd.Series[Any]) -> bool:
    return bool(column.dtype == object)


def to_column(column: pd.Series[Any]) -> object:
    return from_pandas.to_column(column)


def without_float_gaps(column: pd.Series[Any]) -> pd.Series[Any]:
    if column.dtype != np.float64 or not column.hasnans:
        return column
    values = np.nan_to_num(column.to_numpy())
    return column.astype("Int64") if ((values == np.rint(values)) & (np.abs(values) <= 2**53)).all() else column


def to_frame(rows: _core.Rows) -> pd.DataFrame:
    # As from Parquet: gaps among objects are None.
    frame = to_pandas.to_frame(rows.take(), to_pandas.Style(from_parquet=True))
    # Scripts can calculate with NaN as objects too, and an export does not declare those as numbers.
    empty = [name for name, s in frame.items() if s.dtype == np.float64 and not declarations.has_values(s.to_numpy())]
    return frame.astype(dict.fromkeys(empty, object)) if empty else frame


def _series_of(cells: list[Any]) -> pd.Series[Any]:
    column = pd.Series(cells, dtype=object)
    # Left to infer any type, pandas would round large integers beside gaps or floats.
    is_uniform = pd.api.types.infer_dtype(column, skipna=True) in ("datetime", "timedelta", "floating")
    return column.infer_objects() if is_uniform else column


def from_cells(columns: Mapping[Any, list[Any]]) -> pd.DataFrame:
    return pd.DataFrame({name: _series_of(cells) for name, cells in columns.items()}, copy=False)


def _holds_booleans(column: pd.Series[Any]) -> bool:
    if not holds_objects(column):
        return bool(column.dtype == bool)
    values = column.to_numpy()
    may_hold_them = pd.api.types.infer_dtype(values[:100], skipna=True) in ("boolean", "empty")  # Spares most the walk.
    return may_hold_them and pd.api.types.infer_dtype(values, skipna=True) == "boolean"


def with_booleans(frame: pd.DataFrame, names: Iterable[Any]) -> pd.DataFrame:
    return frame[[name for name in names if _holds_booleans(frame[name])]].astype("boolean")


def _cast(frame: pd.DataFrame, fields: Mapping[Any, Any], coerce: bool, dayfirst: bool | None) -> _core.Table:
    rows = _core.rows_from_columns(map(str, fields), tuple(to_column(frame[name]) for name in fields), len(frame))
    schema = _core.to_json({"properties": {str(name): field for name, field in fields.items()}})
    return _core.cast_columns(rows, schema, DIALECT, coerce, dayfirst).take()


def convert(
    frame: pd.DataFrame, fields: Mapping[Any, Any], coerce: bool = False, dayfirst: bool | None = None
) -> pd.DataFrame:
    converted = to_pandas.to_frame(_cast(frame, fields, coerce, dayfirst), _TYPED)
    if not all(isinstance(name, str) for name in fields):
        converted.columns = pd.Index(list(fields), tupleize_cols=False)
    return converted


def localize(frame: pd.DataFrame, name: Any, coerce: bool, dayfirst: bool | None) -> pd.Series[Any]:
    """One column, in place. A frame between would take as long as parsing tens of thousands of date-times."""
    frame[name] = to_pandas.to_array(_cast(frame, {name: DATE_TIME}, coerce, dayfirst), _TYPED)
    column: pd.Series[Any] = frame[name]
    return column
