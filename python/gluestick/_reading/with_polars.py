"""Reading into Polars, with the options of `polars.read_csv` and `polars.read_parquet`."""

from __future__ import annotations

import gzip
import inspect
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from gluestick import _core
from gluestick._frames.polars_frames import as_stream_frame, batches_of, to_frame, to_lazy_frame, to_rows
from gluestick._parquet import polars_port
from gluestick._reading import ALL_TEXT, Source, are_names, chunk_rows, codec_name, is_parquet, is_separator
from gluestick._reading.host_read import HostRead
from gluestick.errors import DataError

_CORE_OPTIONS: dict[str, Callable[[Any], bool]] = {
    "columns": are_names,
    "separator": is_separator,
    "encoding": lambda name: not name.endswith("lossy"),
    **dict.fromkeys(("n_rows", "low_memory", "infer_schema_length"), lambda _: True),
}


def _core_options(source: Source, given: dict[str, Any]) -> _core.ReadOptions | None:
    """None if an option needs Polars' own reader."""
    if not all(
        value is None or (name in _CORE_OPTIONS and _CORE_OPTIONS[name](value)) for name, value in given.items()
    ):
        return None
    options: _core.ReadOptions = {
        "schema": ALL_TEXT if given.get("infer_schema_length") == 0 else None,
        "columns": given.get("columns"),
        "row_limit": given.get("n_rows"),
        "separator": given.get("separator"),
        "encoding": codec_name(given.get("encoding")),
    }
    return source.options("polars") | options


def _read_csv(content: bytes, given: dict[str, Any]) -> pl.DataFrame:
    # Left alone, Polars would guess types from the first rows and drop leading zeros.
    options: dict[str, Any] = {"raise_if_empty": False, **given, "infer_schema_length": 0}
    text = pl.read_csv(content, **options)
    if not given.get("try_parse_dates") and not given.get("decimal_comma"):
        return text
    options["infer_schema_length"] = None
    inferred = pl.read_csv(content, **options)
    takes_floats = given.get("decimal_comma")
    return text.with_columns(
        column for column in inferred if column.dtype.is_temporal() or (takes_floats and column.dtype.is_float())
    )


def _read_file(path: str, given: dict[str, Any]) -> pl.DataFrame:
    try:
        with open(path, "rb") as file:
            if is_parquet(path):
                for_csv, for_parquet = (inspect.signature(read).parameters for read in (pl.read_csv, pl.read_parquet))
                kept = {name: value for name, value in given.items() if name in for_parquet or name not in for_csv}
                return pl.read_parquet(file, **kept)
            content = file.read()
        return _read_csv(gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content, given)
    except (pl.exceptions.PolarsError, UnicodeError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise DataError(f"{path}: {error}") from error


def _asked_types(names: list[str], given: dict[str, Any]) -> dict[str, Any]:
    """The columns whose type an option decides, which wins over the catalog."""
    index = given.get("row_index_name")
    asked: dict[str, Any] = {index: pl.get_index_type()} if index else {}
    names = [name for name in names if name != index]
    if not given.get("infer_schema", True) or given.get("infer_schema_length") == 0:
        asked |= dict.fromkeys(names, pl.String)
    for types in given.get("schema") or {}, given.get("schema_overrides") or {}:
        asked |= types.items() if isinstance(types, Mapping) else zip(names, types, strict=False)
    return {name: dtype for name, dtype in asked.items() if name == index or name in names}


def _read_with_polars(source: Source, given: dict[str, Any]) -> pl.DataFrame:
    """Polars cuts the files into text, and the core gives that its types."""
    frame = pl.concat([_read_file(path, given) for path in source.paths], how="diagonal_relaxed")
    frame = frame[: given.get("n_rows")]
    asked = _asked_types(frame.columns, given)
    options = source.options("polars")
    options["infer_text"] = not source.is_parquet
    try:
        parts = [frame.select(frame[name].cast(dtype) for name, dtype in asked.items())]
        if len(asked) < frame.width:
            parts.append(to_frame(source.folder.read(source.stream, to_rows(frame.drop(asked)), **options).take()))
    except (DataError, pl.exceptions.PolarsError) as error:
        raise DataError(f"{', '.join(source.paths)}: {error}") from error
    columns = {column.name: column for part in parts for column in part}
    return pl.DataFrame({name: columns[name] for name in frame.columns})


def _read_whole(source: Source, options: _core.ReadOptions) -> pl.DataFrame:
    reading = HostRead(source)
    rows = source.folder.read_unless_verbatim(source.stream, **options)
    if rows is None and (frame := polars_port.read_whole(source.paths)) is not None:
        reading.check()
        return reading.whole(frame)
    return to_frame((rows or source.folder.read(source.stream, **options)).take())


def _chunks(rows: _core.Rows, size: int) -> Iterator[pl.DataFrame]:
    while len(table := rows.take(size)):
        yield to_frame(table)


def read(source: Source, options: dict[str, Any]) -> pl.DataFrame | Iterator[pl.DataFrame]:
    given = dict(options)
    chunksize = given.pop("chunksize", None)
    core_options = _core_options(source, given)
    if core_options is None:
        frame = HostRead(source).whole(_read_with_polars(source, given))
        return frame if chunksize is None else frame.iter_slices(chunk_rows(chunksize))
    if chunksize is None:
        return _read_whole(source, core_options)
    return _chunks(source.folder.scan(source.stream, **core_options).rows(), chunk_rows(chunksize))


def _checked(native: pl.LazyFrame, reading: HostRead) -> pl.LazyFrame:
    """Polars opens the files by path each time the query runs, so it runs inside a source that checks them."""

    def run(
        columns: list[str] | None, predicate: pl.Expr | None, limit: int | None, _batch_size: int | None
    ) -> Iterator[pl.DataFrame]:
        query = native if limit is None else native.head(limit)
        query = query if predicate is None else query.filter(predicate)
        if columns is not None:
            # By place, since "*" would be a pattern, and at least one, or Polars could not count the rows.
            query = query.select(pl.nth([places[name] for name in columns] or 0))
        return reading.batches(batches_of(query))

    schema = native.collect_schema()
    places = {name: place for place, name in enumerate(schema)}
    return register_io_source(run, schema=schema) if schema else native


def scan(source: Source, options: dict[str, Any]) -> pl.LazyFrame | Iterator[pl.LazyFrame]:
    core_options = _core_options(source, options)
    if core_options is None:
        frames = read(source, options)
        return frames.lazy() if isinstance(frames, pl.DataFrame) else (frame.lazy() for frame in frames)
    reading = HostRead(source)
    planned = source.folder.scan(source.stream, **core_options)
    if not planned.is_verbatim():
        return as_stream_frame(to_lazy_frame(planned))
    # A small file takes less time to read than a query takes to start.
    if polars_port.is_small(source.paths) and (frame := polars_port.read_whole(source.paths)) is not None:
        reading.check()
        return reading.whole(frame).lazy()
    # Where the core would change nothing, Polars' own scan can also skip row groups.
    native = polars_port.scan(source.paths)
    return as_stream_frame(_checked(native, reading) if polars_port.knows_types(native) else to_lazy_frame(planned))
