"""What the extension asks of Python while it maps rows: lookup tables, patterns, and rows that are no dicts."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from gluestick import _core
from gluestick._frames import kind_of, to_rows
from gluestick.errors import ArgumentError

# A table's column of ids, its column of partitions, and the column or columns to take.
Wanted: TypeAlias = tuple[str, str | None, str | tuple[str, ...]]


class Table(NamedTuple):
    """The extension reads these by position."""

    keys: _core.Rows | tuple[Any, ...]  # The ids, and the partitions if there are any: in Arrow, or as objects.
    names: str | tuple[str, ...]
    columns: tuple[Any, ...]


class _Cells:
    """A column whose values are made only for the rows that are asked for."""

    def __init__(self, column: Any, to_objects: Callable[[Any], Sequence[Any]]) -> None:
        self._column, self._to_objects = column, to_objects

    def __getitem__(self, row: int) -> Any:
        return self._to_objects(self._column[row : row + 1])[0]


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


def pandas_objects(array: Any) -> Any:
    """The array of a pandas column as one of objects, with None for each null. It may be the column's own."""
    import numpy as np

    if array.dtype.name == "object":
        return _core.with_nulls_as_none(np.ascontiguousarray(array))
    if array.dtype.name == "boolean":  # Twice as fast as pandas' own way.
        return np.array([False, True, None]).take(array.to_numpy(np.int8, na_value=2))
    values = array.to_numpy(object, copy=True)
    values[array.isna()] = None
    return values


def column_of(frame: Any, name: str) -> Any:
    if name not in frame.columns:
        raise ArgumentError(f"the table has no column {name!r}")
    column = frame[name]
    if len(column.shape) > 1:
        raise ArgumentError(f"two columns are named {name!r}")
    return column


def names_of(wanted: Wanted) -> list[str]:
    """The columns of the key, and then those to take."""
    id_field, partition_key, fields = wanted
    return [id_field, *([partition_key] if partition_key else []), *([fields] if isinstance(fields, str) else fields)]


def _keys(columns: list[Any], kind: str) -> _core.Rows | tuple[Any, ...]:
    """Without a copy where the columns allow it, since a single row reads them on each call."""
    if kind == "pandas":
        from gluestick._frames.from_pandas import to_column

        given = tuple(map(to_column, columns))
        if any(hasattr(column, "tobytes") for column in given):
            return tuple(
                own if hasattr(own, "tobytes") else pandas_objects(column.array)
                for own, column in zip(given, columns, strict=True)
            )
    else:
        from gluestick._frames.polars_frames import is_arrow

        given = tuple(columns)
        if not is_arrow([column.dtype for column in columns]):
            return tuple(column.to_list() for column in columns)
    return _core.rows_from_columns(("id", "partition")[: len(given)], given, len(columns[0]))


def table_of(table: Any, wanted: Wanted, for_frame: bool = False) -> Table | None:
    """None if the table is absent or empty."""
    if table is None:
        return None
    kind = "list" if isinstance(table, list) else kind_of(table)
    if kind in ("lazy", "arrow"):
        raise ArgumentError("to look up single rows, a table must be a list of dicts or a DataFrame")
    if len(table) == 0:
        return None
    names, key_size = names_of(wanted), 2 if wanted[1] else 1
    keys: Any
    taken: list[tuple[Any, Callable[[Any], Sequence[Any]]]]
    if kind == "list":
        keys = tuple(field_of(table, name) for name in names[:key_size])
        taken = [(table, partial(field_of, name=name)) for name in names[key_size:]]
    else:
        columns = [column_of(table, name) for name in names]
        keys = _keys(columns[:key_size], kind)
        taken = [
            (column.array, pandas_objects) if kind == "pandas" else (column, type(column).to_list)
            for column in columns[key_size:]
        ]
    cells = (list(to_objects(column)) if for_frame else _Cells(column, to_objects) for column, to_objects in taken)
    return Table(keys, wanted[2], tuple(cells))


def named_table(tables: Mapping[str, Any] | None, name: str, wanted: Wanted, for_frame: bool) -> Table | None:
    return None if tables is None else table_of(tables.get(name), wanted, for_frame)


def _as_table(table: Any, names: Iterable[str]) -> _core.Table:
    if isinstance(table, list):
        columns = tuple(field_of(table, name) for name in names)
        return _core.rows_from_columns(names, columns, len(table)).take()
    kind = kind_of(table)
    if kind != "arrow":
        present = set(table.columns)
        table = table[[name for name in names if name in present] or list(table.columns[:1])]
    return _core.Rows(to_rows(table.copy() if kind == "pandas" else table)).take()


def as_arrow(tables: Mapping[str, Any], wanted: Mapping[str, Iterable[str]]) -> tuple[tuple[str, _core.Table], ...]:
    """The wanted columns of each table, as they are now."""
    return tuple((name, _as_table(table, wanted[name])) for name, table in tables.items())
