"""What snapshots and change detection need to know of pandas."""

from __future__ import annotations

import datetime as dt
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from gluestick import _core
from gluestick._frames import declarations, from_pandas, to_pandas

_PLAIN_OBJECTS = "string", "empty"


def _typed_column(series: pd.Series[Any]) -> object:
    """Exports take these objects as their text. A snapshot is to give them back."""
    values = series.to_numpy() if series.dtype == object else ()
    first = next((value for value in values if value is not None and not isinstance(value, float)), None)
    if isinstance(first, Decimal | dt.time | dt.timedelta) and getattr(first, "tzinfo", None) is None:
        import pyarrow as pa

        try:
            return pa.chunked_array([pa.array(values, from_pandas=True)])
        except (pa.ArrowException, TypeError):
            pass  # Other kinds of value follow, so the column is one of JSON.
    return from_pandas.to_column(series)


def to_rows(frame: pd.DataFrame) -> _core.Rows:
    return from_pandas.to_rows(frame, _typed_column)


def nullable_columns(frame: pd.DataFrame, coerce_types: bool) -> list[str]:
    return [
        str(name)
        for name, series in frame.items()
        if isinstance(series.array, from_pandas.MASKED_ARRAYS)
        or (isinstance(series.dtype, pd.StringDtype) and series.dtype.na_value is pd.NA)
        or (coerce_types and series.dtype.kind in "bi")
    ]


def to_frame(snapshot: _core.Snapshot) -> pd.DataFrame:
    rows, is_csv, _, noted = snapshot
    style = to_pandas.Style.of_parquet({"pandas": noted or "{}"})
    return to_pandas.to_frame(rows.take(), style._replace(from_parquet=not is_csv))


def hotglue_text(value: Any) -> str | None:
    """What a value adds to one of hotglue's fingerprints."""
    return None if pd.api.types.is_scalar(value) and pd.isna(value) else str(value)


def _legacy_column(series: pd.Series[Any]) -> object:
    dtype = series.dtype
    is_plain = str(dtype.tz) == "UTC" if isinstance(dtype, pd.DatetimeTZDtype) else dtype.kind in "biuf"
    if (
        is_plain
        or (isinstance(dtype, np.dtype) and dtype.kind == "M")
        or pd.api.types.infer_dtype(series) in _PLAIN_OBJECTS
    ):
        return from_pandas.to_column(series)
    return [hotglue_text(value) for value in series.array]


def _without_parquet_zones(frame: pd.DataFrame) -> pd.DataFrame:
    names = set(declarations.parquet_times(frame))
    were_renamed = not names <= set(frame.columns)
    frame = frame.copy(deep=False)
    for name, series in frame.items():
        if isinstance(series.dtype, pd.DatetimeTZDtype) and (were_renamed or name in names):
            frame[name] = series.dt.tz_convert(None)
    return frame


def legacy_rows(frame: pd.DataFrame) -> _core.Rows:
    frame = _without_parquet_zones(frame)
    # hotglue's package takes a row as one Series, of the columns' common type. The core sees to that for plain numbers.
    common = frame.iloc[0].dtype if len(frame) else np.dtype(object)
    has_categories = any(isinstance(dtype, pd.CategoricalDtype) for dtype in frame.dtypes)
    if common.kind == "f" and (common.name.lower() != "float64" or has_categories):
        return from_pandas.to_rows(frame.astype(common), lambda series: [hotglue_text(value) for value in series.array])
    return from_pandas.to_rows(frame, _legacy_column)


def keep_changed(frame: pd.DataFrame, changes: bytes, updated: int, flag: str | None) -> pd.DataFrame:
    codes = np.frombuffer(changes, np.uint8)
    rows = np.flatnonzero(codes)
    changed = frame.take(rows)
    emptied = [name for name, s in changed.items() if s.dtype == object and not declarations.has_values(s.to_numpy())]
    declarations.declare_like(changed, frame, emptied)
    if flag:
        changed[flag] = codes[rows] == updated
    return changed


def with_ids(frame: pd.DataFrame, name: str, found: _core.Snapshot) -> pd.DataFrame:
    ids: pd.Series[Any] = to_frame(found).iloc[:, 0]
    frame = frame.reset_index(drop=True)
    if name in frame.columns:
        ids = ids.astype(object).where(ids.notna(), frame[name].astype(object))
    if ids.dtype.kind == "O":
        ids = ids.astype(object).where(ids.notna(), None)
    frame[name] = ids
    return frame
