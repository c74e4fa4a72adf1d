"""Reading into pandas with options of `pandas.read_csv`, of which the core serves what it can."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from gluestick import _core
from gluestick._frames import from_pandas
from gluestick._frames.to_pandas import Style, to_frame
from gluestick._reading import ALL_TEXT, Source, chunk_rows, codec_name, is_parquet, pandas_text
from gluestick._reading.host_read import HostRead
from gluestick._reading.pandas_core import is_in_catalog, read_in_core, style_of, without_row_labels
from gluestick._reading.pandas_options import Options
from gluestick.errors import DataError

_JSON_TYPES = {"int": "integer", "float": "number", "boolean": "boolean", "timestamp": "date-time"}
_AS_OBJECTS = Style(catalog_types=True)


def _style(source: Source, options: Options) -> Style:
    return Style(True, source.is_parquet) if "dtype_backend" in options.given else style_of(source)


def _schema(fields: dict[Any, dict[str, str]]) -> str:
    return _core.to_json({"properties": {str(name): field for name, field in fields.items()}})


def _core_options(source: Source, options: Options, schema: str) -> _core.ReadOptions:
    chosen: _core.ReadOptions = {
        "schema": schema,
        "columns": options.columns,
        "row_limit": options.given.get("nrows"),
        "separator": None if options.layout else options.separator,
        "encoding": codec_name(options.given.get("encoding")),
    }
    return source.options(options.dialect) | chosen


def _cut(source: Source, options: Options, size: int | None, limit: int | None) -> Iterator[pd.DataFrame]:
    """The text of each file, in frames of any size."""
    layout = options.layout | {"encoding": options.given.get("encoding"), "chunksize": size, "nrows": limit}
    if limit == 0:  # It takes a row to show whether the first cells are an index without a name.
        layout |= {"skipfooter": 0, "nrows": 0 if layout.get("skipfooter") else 1}
    if options.given.get("index_col") is False:
        layout["index_col"] = False
    for path in source.paths:
        if is_parquet(path):
            chosen = source.options("pandas")
            chosen |= {"paths": [path], "schema": ALL_TEXT, "row_limit": limit}
            yield from read_in_core(source, chosen, _AS_OBJECTS, size)
        else:
            yield from pandas_text.cut(path, layout, "index_col" in options.given)


def _names(source: Source, options: Options) -> list[Any]:
    if options.layout and not source.is_parquet:
        return list(dict.fromkeys(name for head in _cut(source, options, None, 0) for name in head.columns))
    chosen = _core_options(source, options, ALL_TEXT)
    chosen["row_limit"] = 0
    return [name for name, *_ in source.folder.read(source.stream, **chosen).take().columns()]


def _read_text(source: Source, options: Options, size: int | None) -> Iterator[pd.DataFrame]:
    if not options.layout:
        return read_in_core(source, _core_options(source, options, ALL_TEXT), _AS_OBJECTS, size)
    names = pd.Index(_names(source, options) if options.columns is None else options.columns)
    limit = options.given.get("nrows")
    frames = (frame.reindex(columns=names).astype(object) for frame in _cut(source, options, size, limit))
    return HostRead(source).batches(pandas_text.regroup(frames, size, limit))


def _cast(source: Source, options: Options, text: pd.DataFrame, fields: dict[Any, dict[str, str]]) -> _core.Table:
    chosen = source.options(options.dialect)
    chosen |= {"schema": _schema(fields), "infer_text": True}
    return source.folder.read(source.stream, from_pandas.to_rows(text), **chosen).take()


def _with_types(text: pd.DataFrame, source: Source, options: Options) -> pd.DataFrame:
    """Rewrites the cells as the options say, and has the core give them their types."""
    fields, notation, has_catalog = options.fields(), options.notation, is_in_catalog(source)
    source = replace(source, catalog_types=has_catalog)
    kinds = [kind for _, kind, *_ in _cast(source, options, text[:0], fields).columns()]
    columns = []
    for (name, read), kind in zip(text.items(), kinds, strict=True):
        json_type = _JSON_TYPES.get(kind, "string") if has_catalog or name in fields else None
        cells = pandas_text.with_nulls(read, notation) if notation and name not in options.converters else read
        if json_type == "date-time":
            cells = pandas_text.with_iso_dates(cells, options.date_hints)
        elif json_type is None and pandas_text.keeps_a_null_word(cells, notation):
            fields[name] = {"type": "string"}
        elif notation:
            cells = pandas_text.to_core_notation(cells, notation, json_type)
        columns.append(cells)
    try:
        table = _cast(source, options, pd.concat(columns, axis=1) if columns else text, fields)
    except DataError as error:
        chunk = f", in the chunk from row {text.index[0]}" if text.index[0] else ""
        raise DataError(f"{', '.join(source.paths)}{chunk}: {error}") from error
    frame = to_frame(table, _style(source, options)._replace(from_parquet=False))
    frame.index, frame.columns = text.index, text.columns
    return frame


def read(source: Source, given: dict[str, Any]) -> pd.DataFrame | Iterator[pd.DataFrame]:
    source = replace(source, dayfirst=given.get("dayfirst", source.dayfirst))
    options = Options(given | {"dayfirst": _core.find_dayfirst(source.dayfirst)})
    size = chunk_rows(options.given["chunksize"]) if "chunksize" in options.given else None
    if options.name_columns:
        options.resolve(_names(source, options), source.paths[0])
    frames: Iterator[pd.DataFrame]
    if not source.is_parquet and (options.layout or options.notation or options.date_hints):
        frames = (_with_types(text, source, options) for text in _read_text(source, options, size))
    else:
        chosen = _core_options(source, options, _schema(options.fields()))
        frames = read_in_core(source, chosen, _style(source, options), size)
        frames = map(without_row_labels, frames) if source.is_parquet else frames
    frames = (options.finish(frame) for frame in frames)
    return frames if size or "iterator" in options.given else [*frames, pd.DataFrame()][0]
