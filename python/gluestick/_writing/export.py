"""Exporting any kind of frame."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal

from gluestick import _core
from gluestick._frames import dialect_of, is_chunked, is_dask, to_rows
from gluestick._state.jobs import reporting_failure
from gluestick._writing.plugins import execute_custom_plugins, has_plugin
from gluestick.errors import ArgumentError

if TYPE_CHECKING:
    import dask.dataframe as dd
    from pydantic import BaseModel

    from gluestick._frames import Frame

X_HOTGLUE_KEY = "x-hotglue"

_log = logging.getLogger("gluestick")
_NO_CHUNK = object()


def get_catalog_schema(stream: str) -> dict[str, Any]:
    """The `type` and `properties` of a stream's schema in `catalog.json`, with references inlined."""
    schema: dict[str, Any] = json.loads(_core.catalog_schema(None, stream))
    return schema


def build_x_hotglue(
    target_state_fields: list[str] | str | None = None, target_state_include_hash: bool = False
) -> dict[str, Any] | None:
    """What a SCHEMA message carries under `x-hotglue`, or None if there is nothing to carry.

    >>> build_x_hotglue("email")
    {'target_state_fields': ['email']}
    """
    fields = [target_state_fields] if isinstance(target_state_fields, str) else target_state_fields
    if fields is not None and not (isinstance(fields, list) and all(isinstance(name, str) for name in fields)):
        raise ArgumentError(f"target_state_fields is a name or a list of names, not {target_state_fields!r}")
    members = {"target_state_fields": fields, "target_state_include_hash": bool(target_state_include_hash)}
    return {name: value for name, value in members.items() if value} or None


def _singer_options(
    keys: Iterable[str] | str | None,
    schema: Mapping[str, Any] | None,
    model: type[BaseModel] | None,
    keep_null_fields: bool | None,
    x_hotglue: dict[str, Any] | None,
) -> _core.ExportOptions:
    schema = model.model_json_schema() if model else schema
    return {
        "keys": [keys] if isinstance(keys, str) else None if keys is None else [str(key) for key in keys],
        "schema": _core.to_json(schema) if schema else None,
        "schema_is_model": model is not None,
        "keep_nulls": None if keep_null_fields is None else bool(keep_null_fields),
        "x_hotglue": _core.to_json(x_hotglue) if x_hotglue else None,
    }


def _named_levels(frame: Any) -> list[Any]:
    """The levels of a pandas frame's index that hold data which no column has."""
    return [name for name in frame.index.names if name is not None and name not in frame.columns]


def _warn_of_index(frame: Any, name: str, options: _core.ExportOptions) -> None:
    has_index = is_dask(frame) or dialect_of(frame) == "pandas"
    levels = _named_levels(frame._meta if is_dask(frame) else frame) if has_index else []
    if levels and (options.get("format") or "").lower() != "parquet":
        _log.warning("%s: the index %s is left out; call reset_index() to export it", name, levels)


def _export(
    data: Any,
    rows_of: Callable[[Any], _core.ArrowStream],
    folder: str | os.PathLike[str],
    name: str,
    options: _core.ExportOptions,
) -> None:
    if is_chunked(data):
        chunks = iter(data)
        data = next(chunks, _NO_CHUNK)
        data = _core.rows_from_columns((), (), 0) if data is _NO_CHUNK else data
        options["chunks"] = map(rows_of, chunks)
    _warn_of_index(data, name, options)
    if is_dask(data) and "chunks" not in options:
        from gluestick._dask import exporting

        exporting.export(data, rows_of, folder, name, options)
    else:
        _core.export(rows_of(data), folder, name, dialect=dialect_of(data), **options)


@reporting_failure("stream")
def to_singer(
    df: Frame | Iterable[Frame] | dd.DataFrame,
    stream: str,
    output_dir: str | os.PathLike[str],
    keys: Iterable[str] | str | None = None,
    filename: str = "data.singer",
    allow_objects: bool = False,
    schema: Mapping[str, Any] | None = None,
    unified_model: type[BaseModel] | None = None,
    keep_null_fields: bool | None = None,
    catalog_stream: str | None = None,
    trim_nested_nulls: bool = False,
    recursive_typing: bool = True,
    target_state_fields: list[str] | str | None = None,
    target_state_include_hash: bool = False,
    coerce_boolean_nulls: bool = False,
    *,
    on_bad_row: Literal["error", "skip"] | None = None,
    dayfirst: bool | None = None,
) -> None:
    """Append one SCHEMA, a RECORD for each row and one STATE to a Singer file. A call that fails adds nothing.

    Values are converted to the schema of `catalog_stream`, of `unified_model` or in `schema`, the first that is given;
    otherwise the schema is inferred from all rows. Without `allow_objects`, nested values that no schema describes
    become JSON text, except in Polars frames. Top-level nulls are kept for Polars and omitted for other frames, unless
    `keep_null_fields` says which.

    An iterable of frames is exported as one table, a frame at a time. With `on_bad_row="skip"`, or
    GLUESTICK_ON_BAD_ROW, a row that cannot be written goes to `etl-rejects/` instead of ending the call.
    """
    x_hotglue = build_x_hotglue(target_state_fields, target_state_include_hash)
    options: _core.ExportOptions = {
        "filename": filename,
        "catalog_stream": catalog_stream or None,
        "objects_as_text": not allow_objects,
        "trim_nested_nulls": trim_nested_nulls,
        "null_booleans_as_false": coerce_boolean_nulls,
        "loose_arrays": not recursive_typing,
        "on_bad_row": on_bad_row,
        "dayfirst": dayfirst,
    }
    options |= _singer_options(keys, schema, unified_model, keep_null_fields, x_hotglue)
    _export(df, to_rows, output_dir, stream, options)


def rows_for_format(frame: Any, export_format: str) -> _core.ArrowStream:
    """The frame's rows, after what only its own library can do for the format."""
    dialect = dialect_of(frame)
    if export_format == "csv" and dialect == "pandas":
        from gluestick._frames.from_pandas import to_csv_rows

        return to_csv_rows(frame)
    if export_format == "csv" and dialect == "polars":
        from gluestick._frames.polars_frames import zones_as_text

        return to_rows(zones_as_text(frame))
    if export_format == "parquet" and dialect == "pandas":
        # pandas stores a named index, which is data.
        levels = _named_levels(frame)
        return to_rows(frame.reset_index(levels) if levels else frame)
    return to_rows(frame)


def _nullable_columns(frame: Any, export_format: str) -> list[str] | None:
    if export_format.lower() != "parquet" or is_dask(frame) or is_chunked(frame) or dialect_of(frame) != "pandas":
        return None
    from gluestick._frames.from_pandas import masked_columns

    return masked_columns(frame)


def _after_plugins(name: str, data: Any, model: Any, keys: Any, folder: str | os.PathLike[str]) -> tuple[Any, Any, Any]:
    """A plugin gets each chunk in turn. The model and the keys are those that it gives for the first."""
    if not is_chunked(data) or not has_plugin(name):
        return execute_custom_plugins(name, data, model, keys, folder)
    results = (execute_custom_plugins(name, chunk, model, keys, folder) for chunk in data)
    first = next(results, None)
    return ((), model, keys) if first is None else (chain(first[:1], (result[0] for result in results)), *first[1:])


@reporting_failure("name")
def to_export(
    data: Frame | Iterable[Frame] | dd.DataFrame,
    name: str,
    output_dir: str | os.PathLike[str],
    keys: Iterable[str] | str | None = None,
    unified_model: type[BaseModel] | None = None,
    export_format: str | None = None,
    output_file_prefix: str | None = None,
    schema: Mapping[str, Any] | None = None,
    stringify_objects: bool = False,
    reserved_variables: Mapping[str, Any] | None = None,
    trim_nested_nulls: bool = False,
    target_state_fields: list[str] | str | None = None,
    target_state_include_hash: bool = False,
    keep_null_fields: bool | None = None,
    coerce_boolean_nulls: bool = False,
    *,
    row_group_size: int | None = None,
    escape_formulas: bool = False,
    on_bad_row: Literal["error", "skip"] | None = None,
    dayfirst: bool | None = None,
) -> None:
    """Export a frame as `singer` (the default, or DEFAULT_EXPORT_FORMAT), `csv`, `json`, `jsonl` or `parquet`.

    Singer is appended to `data.singer`, as `to_singer` does with objects allowed. The others replace
    `{prefix}{name}.{format}` in one step. `keys` default to those of the input stream of the same name.
    A Dask frame gives one such file for each partition, with its number after the name.
    """
    data, unified_model, keys = _after_plugins(name, data, unified_model, keys, output_dir)
    x_hotglue = build_x_hotglue(target_state_fields, target_state_include_hash)
    export_format = export_format or os.environ.get("DEFAULT_EXPORT_FORMAT") or "singer"
    options: _core.ExportOptions = {
        "format": export_format,
        "prefix": output_file_prefix,
        "variables": _core.to_json(reserved_variables) if reserved_variables else None,
        "stringify_objects": stringify_objects,
        "escape_formulas": escape_formulas,
        "on_bad_row": on_bad_row,
        "dayfirst": dayfirst,
        "row_group_size": row_group_size or 0,
        "nullable": _nullable_columns(data, export_format),
        "trim_nested_nulls": trim_nested_nulls,
        "null_booleans_as_false": coerce_boolean_nulls,
    }
    options |= _singer_options(keys, schema, unified_model, keep_null_fields, x_hotglue)
    _export(data, partial(rows_for_format, export_format=export_format.lower()), output_dir, name, options)
