"""Mapping a pandas frame over its objects. Arrow would change those that it has no type for."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sized
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from gluestick import _core
from gluestick._frames import declarations, from_pandas
from gluestick._transform import in_pandas, lookups
from gluestick.errors import GluestickError

_PLAIN_TEXT = {"type": ["string", "null"]}


class Columns:
    """A frame's columns as objects, followed by the mapped fields. The extension goes by number."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self.names = tuple(dict.fromkeys(name for name in frame.columns.tolist() if isinstance(name, str)))
        self.added: dict[str, pd.Series[Any]] = {}
        self._series: list[Any] = [None] * len(self.names)

    def _wrap(self, values: Any) -> pd.Series[Any]:
        return pd.Series(values, index=self.frame.index, dtype=object, copy=False)

    def _with_none(self, number: int) -> Any:
        if self._series[number] is None:
            column = lookups.column_of(self.frame, self.names[number])
            values = lookups.pandas_objects(column.array)
            # pandas copies a column that two frames share, once it is written to, only if it knows that they do.
            is_shared = column.dtype == object and np.may_share_memory(values, column.to_numpy())
            self._series[number] = column if is_shared else self._wrap(values)
        return self._series[number]

    def _add(self, name: str, series: pd.Series[Any]) -> None:
        self._series.append(series)
        self.added[name] = series

    def read(self, number: int) -> object:
        """The extension knows every kind of null."""
        column = self._series[number]
        column = lookups.column_of(self.frame, self.names[number]) if column is None else column
        return from_pandas.to_column(column if column.dtype == object else self._with_none(number))

    def add_copy(self, name: str, number: int) -> None:
        self._add(name, self._with_none(number))

    def add_nulls(self, name: str) -> object:
        """The extension then puts the field's values in the array."""
        values = np.empty(len(self.frame), object)
        self._add(name, self._wrap(values))
        return values


def _field_schemas(columns: Columns, mapping: dict[str, Any], tables: Any) -> dict[str, str]:
    """What the core would declare each field to be, by the declarations or else the types of its sources."""
    sources = [columns.names[i] for i in sorted(set(_core.mapping_columns(mapping, columns.names, dict(tables))))]
    mapped = _core.map_table(from_pandas.to_rows(columns.frame[sources]), _core.to_json(mapping), tables, logs=False)
    no_rows = mapped.take(0)
    inferred = json.loads(_core.schema_of_rows(no_rows))["properties"]
    # As a schema, plain text would hide the format that the catalog gives the output's field.
    schemas = {
        name: declarations.TEXT if field == _PLAIN_TEXT else json.dumps(field) for name, field in inferred.items()
    }
    return {name: declaration or schemas[name] for name, *_, declaration in no_rows.columns()}


def map_frame(frame: Any, mapping: dict[str, Any], tables: dict[str, Any], wanted: Mapping[str, Iterable[str]]) -> Any:
    columns = Columns(frame)
    tables = {name: table for name, table in tables.items() if not isinstance(table, Sized) or len(table)}
    _core.map_objects(columns, columns.names, len(frame), mapping, tables)
    mapped = in_pandas.beside(frame, pd.DataFrame(columns.added, index=frame.index, copy=False))
    if empty := [name for name, column in columns.added.items() if not declarations.has_values(column.to_numpy())]:
        with suppress(GluestickError):  # A source holds objects that no export could write.
            schemas = _field_schemas(columns, mapping, lookups.as_arrow(tables, wanted))
            declarations.declare(mapped, {name: schemas[name] for name in empty})
    declarations.declare_like(mapped, columns.added, columns.added)
    return mapped
