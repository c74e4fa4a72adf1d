"""Mapping the fields of rows and frames to another layout."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from gluestick import _core, _lookups
from gluestick._core import map_fields, pluck_fields_by_regex
from gluestick._frames import kind_of, to_rows
from gluestick.errors import ArgumentError, DataError

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    AnyFrame = TypeVar("AnyFrame", pd.DataFrame, pl.DataFrame, pl.LazyFrame)

__all__ = ["map_fields", "map_fields_df", "pluck_fields", "pluck_fields_by_regex"]

# A streamed query indexes its lookup tables for each batch, so with larger ones it maps all rows at once.
_MOST_TABLE_ROWS_TO_STREAM = 100_000


def pluck_fields(
    objects: Any,
    id_field: str,
    filter_ids: object,
    target_fields: str | list[str],
    partition_key: str | None = None,
    partition_key_value: object = None,
) -> Any:
    """Look ids up in a frame or a list of dicts, and return the `target_fields` of the rows that have them.

    One name gives values, and a list of names gives dicts. A list of ids, or an id that several rows have, gives a
    list in the table's order. With `partition_key`, only rows that have `partition_key_value` there count.
    Returns None if nothing is found.

    >>> pluck_fields([{"id": 1, "name": "Cash"}, {"id": 2, "name": "Bank"}], "id", 2, "name")
    'Bank'
    """
    if not isinstance(target_fields, str | list):
        raise ArgumentError(f"target_fields must be a name or a list of names, not {type(target_fields).__name__}")
    fields = target_fields if isinstance(target_fields, str) else tuple(target_fields)
    lookup = _lookups.of_table(objects, (id_field, partition_key, fields))
    if lookup is None:
        return None
    return _core.pluck(lookup, filter_ids, partition_key_value) if partition_key else _core.pluck(lookup, filter_ids)


def map_fields_df(df: AnyFrame, mapping: dict[str, Any], other_data: Mapping[str, Any] | None = None) -> AnyFrame:
    """Return the frame with a column for each field of the mapping. The frame itself is left as it is.

    The mapping is one that `map_fields` takes, and `other_data` has the tables that it picks from. A field with no
    source among the columns and tables adds no column.

    >>> map_fields_df(pd.DataFrame({"id": [7]}), {"ref": {"value": "id"}}).to_dict("records")
    [{'id': 7, 'ref': {'value': 7}}]
    """
    kind = kind_of(df)
    if kind == "arrow":
        raise ArgumentError(f"expected a pandas or Polars frame, not {type(df).__name__}")
    _core.mapping_sources(mapping)
    mapped: AnyFrame = (_map_pandas if kind == "pandas" else _map_polars)(df, mapping, other_data or {})
    return mapped


def _columns_read(mapping: dict[str, Any], names: Collection[Any]) -> list[str]:
    fields, matchers, _ = _core.mapping_sources(mapping)
    named = dict.fromkeys(fields)
    if not matchers:
        return [name for name in named if name in names]
    return [name for name in names if name in named or (isinstance(name, str) and any(m(name) for m in matchers))]


def _collected(table: Any) -> Any:
    return table.collect() if hasattr(table, "collect_schema") and kind_of(table) == "lazy" else table


def _map_pandas(frame: Any, mapping: dict[str, Any], other_data: Mapping[str, Any]) -> Any:
    """Over objects and not Arrow, which would change those that it has no type for."""
    import numpy as np
    import pandas as pd

    from gluestick._transform import in_pandas

    tables = {name: _collected(other_data.get(name)) for name, _ in _core.mapping_sources(mapping)[2]}
    # None stands for a column of the frame that has not been read yet.
    sources: dict[Any, Any] = dict.fromkeys(in_pandas.names(frame))
    added: dict[str, Any] = {}

    def read(name: str) -> Any:
        if sources[name] is None:
            sources[name] = _lookups.as_objects(_lookups.column_of(frame, name))
        return sources[name]

    for name, source in sorted(mapping.items(), key=lambda item: not isinstance(item[1], str)):
        if isinstance(source, str):
            if source not in sources:
                continue
            added[name] = read(source)
        else:
            field, values = {name: source}, np.empty(len(frame), object)
            columns = {column: in_pandas.to_column(read(column)) for column in _columns_read(field, sources)}
            if not _core.map_objects(values, field, columns, tables):
                continue
            added[name] = pd.Series(values, index=frame.index, dtype=object, copy=False)
        sources.setdefault(name, added[name])
    return in_pandas.beside(frame, pd.DataFrame(added, index=frame.index, copy=False))


def _lookup_tables(mapping: dict[str, Any], other_data: Mapping[str, Any]) -> tuple[tuple[str, _core.Table], ...]:
    """The columns that the mapping picks from, as they are now."""
    wanted_names: dict[str, dict[str, None]] = {}
    for name, wanted in _core.mapping_sources(mapping)[2]:
        if other_data.get(name) is not None:
            wanted_names.setdefault(name, {}).update(dict.fromkeys(_lookups.names_of(wanted)))
    return tuple((name, _as_table(_collected(other_data[name]), names)) for name, names in wanted_names.items())


def _as_table(table: Any, names: Iterable[str]) -> _core.Table:
    if isinstance(table, list):
        columns = tuple(_lookups.field_of(table, name) for name in names)
        return _core.rows_from_columns(names, columns, len(table)).take()
    kind = kind_of(table)
    if kind != "arrow":
        present = set(table.columns)
        table = table[[name for name in names if name in present] or list(table.columns[:1])]
    return _core.Rows(to_rows(table.copy() if kind == "pandas" else table)).take()


def _map_polars(frame: Any, mapping: dict[str, Any], other_data: Mapping[str, Any]) -> Any:
    import polars as pl

    from gluestick._frames.polars_frames import to_frame

    tables = _lookup_tables(mapping, other_data)
    names = dict.fromkeys(frame.collect_schema().names())
    sources = _columns_read(mapping, names) or list(names)[:1]  # With no column, Polars could not count the rows.
    mapping = _core.parse_objs(_core.to_json(mapping))  # A lazy frame reads it later, whatever the caller does to it.

    copied = {name: source for name, source in mapping.items() if isinstance(source, str) and source in names}

    def map_batch(batch: pl.DataFrame) -> pl.DataFrame:
        mapped = _core.map_table(to_rows(batch[sources]), mapping, tables).take()
        if pl.__version__.startswith("1."):  # It would turn each value into the text of its JSON.
            for name in _core.columns_with_json(mapped):
                if name in mapping and name not in copied:
                    raise DataError(f'mapping, at "{name}": values of different types need Polars 2, or pandas')
        changed = (column for column in to_frame(mapped).get_columns() if column.name in mapping)
        # A plain copy comes from the frame itself, so that it keeps a dtype that Arrow lacks.
        return batch.with_columns(
            batch.get_column(copied[column.name]).alias(column.name) if column.name in copied else column
            for column in changed
        )

    if isinstance(frame, pl.DataFrame):
        return map_batch(frame)
    return frame.map_batches(
        map_batch,
        schema=map_batch(pl.DataFrame(schema=frame.collect_schema())).schema,
        predicate_pushdown=False,
        projection_pushdown=False,
        streamable=sum(len(table) for _, table in tables) <= _MOST_TABLE_ROWS_TO_STREAM,
    )
