"""Making and simplifying JSON Schemas."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from gluestick import _core
from gluestick._frames import to_rows
from gluestick._values import deep_convert_datetimes

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Schema = dict[str, Any]


def _parse(text: str) -> Schema:
    schema: Schema = json.loads(text)
    return schema


def to_singer_schema(input: object) -> Schema:
    """The schema of values like this one. Every type allows null, and a list's `items` fit all of its items.

    >>> to_singer_schema([1, 2.5])
    {'type': ['array', 'null'], 'items': {'type': ['number', 'null']}}
    """
    return _parse(_core.schema_of_value(_core.to_json(input)))


def unwrap_json_schema(schema: Mapping[str, Any]) -> Schema:
    """A schema with references inlined, alternatives merged and no titles. A recursive reference becomes `{}`.

    >>> unwrap_json_schema({"title": "Id", "anyOf": [{"type": "integer"}, {"type": "null"}]})
    {'type': ['integer', 'null']}
    """
    return _parse(_core.unwrap_schema(_core.to_json(schema)))


def combine_anyof_types(field_types: Iterable[Mapping[str, Any]]) -> list[str]:
    """The types that the branches of an `anyOf` name, sorted.

    >>> combine_anyof_types([{"type": ["string", "null"]}, {"type": "integer"}])
    ['integer', 'null', 'string']
    """
    return _core.combine_types(_core.to_json(list(field_types)))


def _as_exported(value: object) -> object:
    """Nested values, dates, decimals and the like become text."""
    if isinstance(value, str):
        return value
    text = _core.to_json(value)
    return text if text[0] in "[{" else json.loads(text) if text[0] == '"' else value


def _convert_columns(frame: pd.DataFrame, fields: Mapping[str, Schema], allow_objects: bool) -> pd.DataFrame:
    import pandas as pd

    converted = frame.copy(deep=False)
    for name, column in frame.items():
        field = fields[str(name)]
        if field.get("format") in ("date-time", "date"):
            convert = deep_convert_datetimes
        elif not allow_objects and "string" in field["type"] and not pd.api.types.is_string_dtype(column):
            convert = _as_exported
        else:
            continue
        cells = column.astype(object).where(column.notna(), None)
        converted[name] = pd.Series([convert(cell) for cell in cells], frame.index, object)
    return converted


def gen_singer_header(
    df: pd.DataFrame,
    allow_objects: bool,
    schema: Schema | None = None,
    catalog_schema: bool = False,
    recursive_typing: bool = True,
) -> tuple[pd.DataFrame, Schema]:
    """Return a frame that fits the schema which `to_singer` would infer for `df`, and that schema.

    In the frame, dates and date-times are text, as are nested values unless `allow_objects`. A given `schema` is
    returned as it is, with `df`; with `catalog_schema`, its fields override the inferred ones instead.
    """
    if schema and not catalog_schema:
        return df, schema
    header = _parse(
        _core.schema_of_rows(to_rows(df), objects_as_text=not allow_objects, loose_arrays=not recursive_typing)
    )
    converted = _convert_columns(df, header["properties"], allow_objects)
    header["properties"].update((schema or {}).get("properties", {}))
    return converted, header


def gen_singer_header_from_polars_schema(schema: Mapping[str, pl.DataType]) -> Schema:
    """The schema that `to_singer` gives a Polars frame of these types."""
    import polars as pl

    return _parse(_core.schema_of_rows(to_rows(pl.DataFrame(schema=schema))))
