"""pandas frames as tables for the core."""

from __future__ import annotations

from collections.abc import Callable
from datetime import tzinfo
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from gluestick import _core
from gluestick._frames.declarations import as_declared, declarations_of

_NUMBER_FORMATS = {"i": "_cs_i___l", "u": "_CS_I___L", "f": "__e_f___g"}  # Indexed by the width in bytes.
MASKED_ARRAYS = pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray


def _bits(flags: Any) -> memoryview:
    return np.packbits(flags, bitorder="little").data


def _fixed(arrow_format: str, values: Any, nulls: Any) -> tuple[str, memoryview, memoryview | None]:
    data = _bits(values) if arrow_format == "b" else np.require(values, values.dtype.newbyteorder("="), ["C", "A"]).data
    return arrow_format, data, _bits(~nulls) if nulls is not None and nulls.any() else None


def _numbers(values: Any, nulls: Any) -> object:
    kind = values.dtype.kind
    return _fixed("b" if kind == "b" else _NUMBER_FORMATS[kind][values.itemsize], values, nulls)


def _zone_name(zone: tzinfo | None) -> str:
    if zone is None:
        return ""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    offset = None if name else zone.utcoffset(None)
    if not offset:
        return name or "UTC"
    hours, minutes = divmod(int(abs(offset).total_seconds()) // 60, 60)
    return f"{'-' if offset.days < 0 else '+'}{hours:02}:{minutes:02}"


def _times(values: Any, zone: tzinfo | None) -> object:
    unit = np.datetime_data(values.dtype)[0][0]
    arrow_format = f"tD{unit}" if values.dtype.kind == "m" else f"ts{unit}:{_zone_name(zone)}"
    return _fixed(arrow_format, values.view("i8"), np.isnat(values))


def to_column(series: pd.Series[Any]) -> object:
    """A column as `_core.rows_from_columns` takes it."""
    dtype: Any = series.dtype
    array: Any = series.array
    if isinstance(dtype, np.dtype):
        values: Any = series.to_numpy()
        if dtype.kind in "biuf" and dtype.itemsize <= 8:
            return _numbers(values, np.isnan(values) if dtype.kind == "f" else None)
        return _times(values, None) if dtype.kind in "Mm" else np.ascontiguousarray(values, object)
    if isinstance(dtype, pd.DatetimeTZDtype):
        return _times(array.to_numpy(f"M8[{dtype.unit}]"), dtype.tz)
    if isinstance(array, MASKED_ARRAYS):
        return _numbers(array.to_numpy(dtype.numpy_dtype, na_value=0), array.isna())
    if isinstance(array, pd.arrays.ArrowExtensionArray):
        return array.__arrow_array__()
    if isinstance(dtype, pd.PeriodDtype):
        import pyarrow as pa

        return pa.chunked_array([pa.array(array)])
    return np.ascontiguousarray(array.astype(object, copy=False), object)


def to_rows(frame: pd.DataFrame, convert: Callable[[pd.Series[Any]], object] = to_column) -> _core.Rows:
    declared = declarations_of(frame)
    columns = tuple(as_declared(convert(series), declared.get(str(name))) for name, series in frame.items())
    return _core.rows_from_columns(map(str, frame.columns.tolist()), columns, len(frame))


def masked_columns(frame: pd.DataFrame) -> list[str]:
    """The numbers and booleans that have one of pandas' nullable dtypes."""
    return [str(name) for name, series in frame.items() if isinstance(series.array, MASKED_ARRAYS)]


@cache
def _formats_zoned_values_alike() -> bool:
    """Whether this pandas gives a zoned column one number of digits, as it always has a column without a zone."""
    values = pd.Series(pd.to_datetime([0, 1], unit="ms", utc=True)).to_csv(index=False, header=False).splitlines()
    return len(values[0]) == len(values[1])


def _column_for_csv(series: pd.Series[Any]) -> object:
    """pandas writes date-times in their zone, with the fewest digits that suit the column. The core goes by unit."""
    if series.dtype.kind != "M" or isinstance(series.dtype, pd.ArrowDtype):
        return to_column(series)
    zone = series.dt.tz
    if zone is not None and str(zone) != "UTC":
        return to_column(series.astype(str).where(series.notna()))
    values = series.to_numpy(f"M8[{series.dt.unit}]")
    nulls = np.isnat(values)
    if zone is not None and not _formats_zoned_values_alike():
        nanoseconds = values.astype("M8[ns]")
        return _times(nanoseconds if ((nanoseconds.astype(values.dtype) == values) | nulls).all() else values, zone)
    ticks = np.where(nulls, 0, values.view("i8"))
    for unit in ("s", "ms", "us") if zone else ("D", "s", "ms", "us"):
        step = int(np.timedelta64(1, unit) / np.timedelta64(1, series.dt.unit))
        # The first rows rule most units out.
        if step > 1 and not (ticks[:64] % step).any() and np.array_equal((exact := ticks // step) * step, ticks):
            if unit == "D":
                return _fixed("tdD", exact.astype("i4"), nulls)
            return _fixed(f"ts{unit[0]}:{_zone_name(zone)}", exact, nulls)
    return _times(values, zone)


def to_csv_rows(frame: pd.DataFrame) -> _core.Rows:
    columns = tuple(_column_for_csv(series) for _, series in frame.items())
    return _core.rows_from_columns(map(str, frame.columns.tolist()), columns, len(frame))
