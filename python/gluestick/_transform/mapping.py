"""Mapping the fields of rows and frames to another layout."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from gluestick import _core
from gluestick._core import map_fields, pluck_fields_by_regex
from gluestick._frames import kind_of, to_rows
from gluestick._transform import lookups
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
    table = lookups.table_of(objects, (id_field, partition_key, fields))
    if table is None:
        return None
    return _core.pluck(table, filter_ids, partition_key_value) if partition_key else _core.pluck(table, filter_ids)


def map_fields_df(df: AnyFrame, mapping: dict[str, Any], other_data: Mapping[str, Any] | None = None) -> AnyFrame:
    """Return the frame with a column for each field of the mapping. The frame itself is left as it is.

    The mapping is one that `map_fields` takes, and `other_data` has the tables that it picks from. A field with no
    source among the columns and tables adds no column, and is logged.

    >>> map_fields_df(pd.DataFrame({"id": [7]}), {"ref": {"value": "id"}}).to_dict("records")
    [{'id': 7, 'ref': {'value': 7}}]
    """
    kind = kind_of(df)
    if kind == "arrow":
        raise ArgumentError(f"expected a pandas or Polars frame, not {type(df).__name__}")
    wanted: dict[str, dict[str, None]] = {}
    for name, columns in _core.mapping_picks(mapping):
        wanted.setdefault(name, {}).update(dict.fromkeys(lookups.names_of(columns)))
    given = {name: _collected((other_data or {}).get(name)) for name in wanted}
    tables = {name: table for name, table in given.items() if table is not None}
    if kind == "pandas":
        from gluestick._transform.map_pandas import map_frame

        mapped: AnyFrame = map_frame(df, mapping, tables, wanted)
    else:
        mapped = _map_polars(df, mapping, lookups.as_arrow(tables, wanted))
    return mapped


def _collected(table: Any) -> Any:
    return table.collect() if hasattr(type(table), "collect_schema") and kind_of(table) == "lazy" else table


def _map_polars(frame: Any, mapping: dict[str, Any], tables: tuple[tuple[str, _core.Table], ...]) -> Any:
    import polars as pl

    from gluestick._frames.polars_frames import to_frame

    names = frame.collect_schema().names()
    # With no column, Polars could not count the rows.
    sources = [names[i] for i in sorted(set(_core.mapping_columns(mapping, names, dict(tables))))] or names[:1]
    # A lazy frame reads these later, whatever the caller does to the mapping.
    text, fields = _core.to_json(mapping), set(mapping)
    copied = {name: source for name, source in mapping.items() if isinstance(source, str) and source in sources}

    def map_batch(batch: pl.DataFrame, **options: bool) -> pl.DataFrame:
        mapped = _core.map_table(to_rows(batch[sources]), text, tables, **options).take()
        changed = (column for column in to_frame(mapped).get_columns() if column.name in fields)
        # A plain copy comes from the frame itself, so that it keeps a dtype that Arrow lacks.
        return batch.with_columns(
            batch.get_column(copied[column.name]).alias(column.name) if column.name in copied else column
            for column in changed
        )

    map_whole = partial(map_batch, infer_types=True)
    if isinstance(frame, pl.DataFrame):
        return map_whole(frame)
    no_rows = pl.DataFrame(schema=frame.collect_schema())
    try:
        map_batch(no_rows, logs=False, refuse_json=True)
    except DataError:  # Only the values can tell a field's type.
        return map_whole(frame.collect()).lazy()
    return frame.map_batches(
        partial(map_batch, logs=False),
        schema=map_batch(no_rows).schema,
        predicate_pushdown=False,
        projection_pushdown=False,
        streamable=sum(len(table) for _, table in tables) <= _MOST_TABLE_ROWS_TO_STREAM,
    )
