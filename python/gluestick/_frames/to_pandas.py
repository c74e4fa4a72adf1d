"""The core's tables as pandas frames."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gluestick import _core
from gluestick._frames import declarations
from gluestick.errors import DataError

try:
    from pandas.api.internals import create_dataframe_from_blocks as _create_from_blocks  # type: ignore[import-not-found]
except ImportError:  # Before pandas 3.
    _create_from_blocks = None

_NANOSECONDS = 10**9
_UNITS = {1: "s", 10**3: "ms", 10**6: "us", _NANOSECONDS: "ns"}
_MASKED = {"b": pd.arrays.BooleanArray, "f": pd.arrays.FloatingArray}
# pandas warns of a fragmented frame when a column is added to more blocks than this.
_MOST_BLOCKS = 90


class Style(NamedTuple):
    """What decides the dtypes where pandas has several for one kind of value."""

    catalog_types: bool = False
    from_parquet: bool = False
    stored: Mapping[str, str] = {}  # The dtypes that pandas noted when it wrote the file.
    index_columns: tuple[str, ...] = ()

    @classmethod
    def of_parquet(cls, metadata: Mapping[str, str]) -> Style:
        noted = json.loads(metadata.get("pandas", "{}"))
        stored = {column["field_name"]: column["numpy_type"] for column in noted.get("columns", [])}
        index = tuple(name for name in noted.get("index_columns", []) if isinstance(name, str))
        return cls(False, True, stored, index)


class _Column(NamedTuple):
    name: str
    kind: str
    width: int
    ticks_per_second: int
    zone: str | None
    has_nulls: bool
    holds_decimals: bool
    declaration: str | None


# Where the core is to copy a column, and what then makes the NumPy or pandas array of that.
_Recipe = tuple[tuple[Any, Any] | None, Callable[[], Any]]


def _objects(rows: int, null: object) -> _Recipe:
    values = np.empty(rows, object)
    return (values, null), lambda: values


def _with_nan(values: Any, nulls: Any) -> Any:
    """As pandas marks gaps by default, unless that would round an integer."""
    if values.dtype.kind != "f":
        values[nulls] = 0
        if values.max() > 2**53 or values.min() < -(2**53):
            return pd.arrays.IntegerArray(values, nulls)
        values = values.astype("f8")
    np.putmask(values, nulls, np.nan)
    return values


def _typed_if_empty(recipe: _Recipe, dtype: str) -> _Recipe:
    """Text with no values is read as integers or booleans only if the catalog says so, which NaN would hide."""
    destination, finish = recipe

    def typed() -> Any:
        values = finish()
        return pd.array(values, dtype) if pd.isna(values[0]) and pd.isna(values).all() else values

    return destination, typed


def _numbers(column: _Column, rows: int, style: Style) -> _Recipe:
    dtype = np.dtype(bool if column.kind == "boolean" else f"{column.kind[0]}{column.width}")
    was_masked = style.stored.get(column.name, "").startswith(("Int", "UInt", "Float", "boolean"))
    is_masked = was_masked or (style.catalog_types and dtype.kind != "f")
    if column.kind == "boolean" and column.has_nulls and not is_masked:
        return _objects(rows, None) if style.from_parquet else _typed_if_empty(_objects(rows, np.nan), "boolean")
    values = np.empty(rows, dtype)
    if not is_masked and not column.has_nulls:
        return (values, None), lambda: values
    nulls = np.empty(rows, bool)
    make = _MASKED.get(dtype.kind, pd.arrays.IntegerArray) if is_masked else _with_nan
    recipe: _Recipe = (values, nulls), lambda: make(values, nulls)
    return recipe if is_masked or style.from_parquet or dtype.kind == "f" else _typed_if_empty(recipe, "Int64")


@cache
def _zoned(unit: Any, zone: str) -> pd.DatetimeTZDtype:
    return pd.DatetimeTZDtype(unit, zone)


def _timestamps(column: _Column, rows: int, style: Style) -> _Recipe:
    ticks, nulls = np.empty(rows, "i8"), np.empty(rows, bool)

    def finish() -> Any:
        unit = column.ticks_per_second
        if style.catalog_types and unit != _NANOSECONDS:
            np.putmask(ticks, nulls, 0)
            reach = max(int(ticks.max(initial=0)), -int(ticks.min(initial=0)))
            unit = next((finer for finer in (_NANOSECONDS, 10**6) if reach * (finer // unit) < 2**63), unit)
            np.multiply(ticks, unit // column.ticks_per_second, out=ticks)
        np.putmask(ticks, nulls, -(2**63))
        if column.zone:  # Not a view of the array below, which pandas 2.1 would take for nanoseconds.
            return pd.array(ticks, _zoned(_UNITS[unit], column.zone), copy=False)
        return pd.array(ticks.view(f"M8[{_UNITS[unit]}]"), copy=False)

    return (ticks, nulls), finish


def _text_dtype(column: _Column, style: Style) -> Any:
    if style.catalog_types and not style.from_parquet:
        return None
    if style.catalog_types or style.stored.get(column.name) == "string":
        return pd.StringDtype()
    return pd.api.types.pandas_dtype("str")  # NumPy's, and so no string dtype, before pandas 3.


def _extension(name: str, chunks: Any) -> Any:
    """pyarrow takes a type that nobody has registered for its storage."""
    extension = getattr(chunks.type, "extension_name", None)
    if extension is None:
        raise DataError(f"column {name!r} has an Arrow extension type that is not registered with pyarrow")
    is_known_to_pandas = extension.startswith("pandas.")
    return chunks.to_pandas().array if is_known_to_pandas else pd.arrays.ArrowExtensionArray(chunks)


def _recipe(column: _Column, rows: int, style: Style, from_arrow: Callable[[str], Any]) -> _Recipe:
    if column.kind in ("boolean", "int", "uint", "float"):
        return _numbers(column, rows, style)
    if column.kind == "timestamp":
        return _timestamps(column, rows, style)
    if column.kind == "extension":
        chunks = from_arrow(column.name)
        return None, lambda: _extension(column.name, chunks)
    if column.kind in ("duration", "dictionary"):
        chunks = from_arrow(column.name)
        return None, lambda: chunks.to_pandas().array
    dtype = _text_dtype(column, style) if column.kind == "text" and (rows or style.from_parquet) else None
    if not isinstance(dtype, pd.StringDtype):
        return _objects(rows, None if style.from_parquet or column.kind == "json" else np.nan)
    if dtype.storage != "python":
        chunks = from_arrow(column.name)
        return None, lambda: dtype.__from_arrow__(chunks)  # type: ignore[attr-defined]
    values = np.empty(rows, object)
    return (values, dtype.na_value), lambda: pd.array(values, dtype, copy=False)


def _declaration(column: _Column, array: Any, style: Style) -> str | None:
    """What an export could not tell from the column, once a filter has left it no values."""
    if column.kind in ("json", "list", "map", "struct"):
        # Under a schema or NESTED, Decimals go out as the long numbers of JSON. Decimals proper are strings.
        if column.holds_decimals and '"number"' not in (column.declaration or ""):
            return "array" if column.kind == "list" else "object"
        return column.declaration or declarations.NESTED
    if column.kind in ("null", "decimal"):  # Nor whether a decimal is a number, or goes out as a string.
        return column.declaration
    could_be_nested = style.from_parquet or any(name in (column.declaration or "") for name in ('"object"', '"array"'))
    return declarations.TEXT if column.kind == "text" and array.dtype == object and could_be_nested else None


def _arrays(table: _core.Table, columns: list[_Column], style: Style) -> dict[str, Any]:
    arrow_table = None

    def from_arrow(name: str) -> Any:
        nonlocal arrow_table
        if arrow_table is None:
            import pyarrow as pa

            import_module("pandas.core.arrays.arrow.extension_types")  # Registers periods, as `read_parquet` does.
            arrow_table = pa.RecordBatchReader.from_stream(table).read_all()
        return arrow_table[name]

    recipes = [_recipe(column, len(table), style, from_arrow) for column in columns]
    arrow_table = None
    table.move_into(tuple(destination for destination, _ in recipes))
    return {column.name: finish() for column, (_, finish) in zip(columns, recipes, strict=True)}


def _assemble(arrays: dict[str, Any], index: pd.Index[Any]) -> pd.DataFrame:
    if not arrays:
        return pd.DataFrame(index=index)
    if _create_from_blocks is None:
        # pandas would infer another dtype for a bare array of objects.
        columns = {
            name: pd.Series(a, index, object, copy=False) if a.dtype == object else a for name, a in arrays.items()
        }
        return pd.DataFrame(columns, index, copy=False)
    blocks = [
        (array[np.newaxis] if isinstance(array, np.ndarray) else array, place)
        for array, place in zip(arrays.values(), np.arange(len(arrays))[:, np.newaxis], strict=True)
    ]
    frame: pd.DataFrame = _create_from_blocks(blocks, index, pd.Index(list(arrays)))
    return frame


def to_frame(table: _core.Table, style: Style, first_row: int = 0) -> pd.DataFrame:
    """Empties the table."""
    index = pd.RangeIndex(first_row, first_row + len(table))
    columns = [_Column(*column) for column in table.columns()]
    arrays = _arrays(table, columns, style)
    declared = {c.name: text for c in columns if (text := _declaration(c, arrays[c.name], style)) is not None}
    is_fragmented = (
        len(arrays) > _MOST_BLOCKS and sum(isinstance(a.dtype, np.dtype) for a in arrays.values()) > _MOST_BLOCKS
    )
    frame = _assemble(arrays, index)
    del arrays
    if is_fragmented:
        frame = frame.copy()
    declarations.declare(frame, declared)
    if style.from_parquet:
        declarations.set_parquet_times(frame, (c.name for c in columns if c.kind == "timestamp" and c.declaration))
    return with_stored_index(frame, style)


def to_array(table: _core.Table, style: Style) -> Any:
    """Empties a table of one column."""
    [array] = _arrays(table, [_Column(*column) for column in table.columns()], style).values()
    return array


def with_stored_index(frame: pd.DataFrame, style: Style) -> pd.DataFrame:
    """Restore the index that pandas noted when it wrote the file, if it did."""
    if index := [name for name in style.index_columns if name in frame.columns]:
        frame = frame.set_index(index)
        frame.index.names = [None if name.startswith("__index_level_") else name for name in index]
    return frame
