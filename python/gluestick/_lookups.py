"""What the extension asks of Python while it maps rows: lookup tables, patterns, and rows that are no dicts."""

from __future__ import annotations

import re
import weakref
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from gluestick import _core
from gluestick._frames import kind_of
from gluestick.errors import ArgumentError

# A table's column of ids, its column of partitions, and the column or columns to take.
Wanted: TypeAlias = tuple[str, str | None, str | tuple[str, ...]]

_MOST_REMEMBERED = 64


class Lookup(NamedTuple):
    """The extension reads these by position."""

    rows: object  # The core's index of them.
    names: str | tuple[str, ...]
    columns: tuple[Any, ...]


class _Same:
    """Equal to another only if they hold one object, which it keeps from being freed."""

    __slots__ = ("held",)

    def __init__(self, held: object) -> None:
        self.held = held

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and self.held is other.held


class _Field:
    """One field of a list of dicts, read as it is asked for."""

    def __init__(self, objects: list[Any], name: str) -> None:
        self.objects, self.name = objects, name

    def __getitem__(self, row: int) -> Any:
        return field_of(self.objects[row : row + 1], self.name)[0]


class _Remembered(NamedTuple):
    contents: list[Any]  # Of the columns, when the lookup was made.
    lookup: Lookup
    held: list[object]  # What must last as long as this.


_remembered: dict[tuple[int, Wanted], _Remembered] = {}


def matcher(pattern: str | re.Pattern[str]) -> Callable[[str], object]:
    try:
        return re.compile(pattern).match
    except re.error as error:
        raise ArgumentError(f"pattern {pattern!r}: {error}") from error


def row_as_dict(row: Any) -> dict[Any, Any]:
    if hasattr(row, "index") and hasattr(row, "tolist"):
        return dict(zip(row.index.tolist(), row.tolist(), strict=True))
    if hasattr(row, "keys"):
        return dict(row)
    raise ArgumentError(f"a row must be a dict or a pandas Series, not {type(row).__name__}")


def field_of(objects: list[Any], name: str) -> list[Any]:
    try:
        return [item[name] for item in objects]
    except (KeyError, TypeError) as error:
        raise ArgumentError(f"one of the objects has no field {name!r}") from error


def as_objects(series: Any) -> Any:
    """A pandas column with the dtype object and None for each null. It may be the column itself."""
    import numpy as np
    import pandas as pd

    if series.dtype == object:
        given = np.ascontiguousarray(series.to_numpy())
        if (values := _core.with_nulls_as_none(given)) is given:
            return series
    else:
        values = series.to_numpy(object, copy=True)
        values[series.array.isna()] = None
    return pd.Series(values, index=series.index, dtype=object, copy=False)


def column_of(frame: Any, name: str) -> Any:
    if name not in frame.columns:
        raise ArgumentError(f"the table has no column {name!r}")
    column = frame[name]
    if len(column.shape) > 1:
        raise ArgumentError(f"two columns are named {name!r}")
    return column


def _pandas_contents(series: Any) -> object:
    """What compares equal just as long as the column is unchanged, at the cost of copying its memory."""
    from gluestick._frames.from_pandas import to_column

    if series.dtype.name == "category":
        return _Same(series.array.categories), series.array.codes.tobytes()
    column: Any = to_column(series)
    if isinstance(column, tuple):
        return column[0], bytes(column[1]), column[2] and bytes(column[2])
    if not hasattr(column, "tobytes"):
        return _Same(column)  # Arrow's arrays never change.
    # The bytes of an array of objects are their addresses. Other dtypes make new objects each time.
    return column.tobytes() if series.dtype == object or series.dtype.name in ("str", "string") else object()


class _PolarsContents:
    def __init__(self, series: Any) -> None:
        self.series = series.clone()

    def __eq__(self, other: Any) -> bool:
        return self.series.dtype == other.series.dtype and bool(self.series.equals(other.series))


def names_of(wanted: Wanted) -> list[str]:
    """The columns of the key, and then those to take."""
    id_field, partition_key, fields = wanted
    return [id_field, *([partition_key] if partition_key else []), *([fields] if isinstance(fields, str) else fields)]


def of_table(table: Any, wanted: Wanted) -> Lookup | None:
    """None if the table is. It is indexed again only if the columns in use have changed since the last call."""
    if table is None:
        return None
    kind = "list" if isinstance(table, list) else kind_of(table)
    if kind in ("lazy", "arrow"):
        raise ArgumentError("to look up single rows, a table must be a list of dicts or a DataFrame")
    if len(table) == 0:
        return None
    names, key_size = names_of(wanted), 2 if wanted[1] else 1
    contents: list[Any]
    if kind == "list":
        columns = contents = [field_of(table, name) for name in names[:key_size]]
    else:
        columns = [column_of(table, name) for name in names]
        contents = [(_pandas_contents if kind == "pandas" else _PolarsContents)(column) for column in columns]

    key = id(table), wanted
    known = _remembered.get(key)
    with suppress(TypeError):  # Raised where pandas' NA and another value have taken each other's place.
        if known is not None and known.contents == contents:
            return known.lookup

    values: list[Any]
    held: list[object] = []
    if kind == "list":
        values = [*columns, *(_Field(table, name) for name in names[key_size:])]
    else:
        values = [as_objects(column).tolist() if kind == "pandas" else column.to_list() for column in columns]
        held.append(weakref.ref(table, lambda _: _remembered.pop(key, None)))
    if kind == "pandas":  # So that no address among the contents is given to a new object.
        held += values, [column.tolist() for column in columns if column.dtype == object]
    index = _core.index_table(values[0], values[1] if wanted[1] else None)
    lookup = Lookup(index, wanted[2], tuple(values[key_size:]))
    for old in list(_remembered)[: -_MOST_REMEMBERED + 1]:
        _remembered.pop(old, None)
    _remembered[key] = _Remembered(contents, lookup, held)
    return lookup


def of_named_table(tables: Mapping[str, Any] | None, name: str, wanted: Wanted) -> Lookup | None:
    return None if tables is None else of_table(tables.get(name), wanted)
