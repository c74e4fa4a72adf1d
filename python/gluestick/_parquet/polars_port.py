"""Polars reads and writes Parquet in its own layout and on all cores, and a Polars job then need not import pyarrow."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from gluestick._frames.polars_frames import eager_rows, is_arrow, run_in_batches

if TYPE_CHECKING:
    from gluestick._core import ArrowStream


# Polars reads so little faster from memory than from a path, and in one call than in a streaming query.
_SMALL_FILE_BYTES = 128 << 10


def _small_content(path: str) -> bytes | None:
    with open(path, "rb", buffering=0) as file:
        return file.readall() if os.fstat(file.fileno()).st_size < _SMALL_FILE_BYTES else None


def _may_hold_int96(schema: pl.Schema, paths: list[str]) -> bool:
    """Polars reads INT96 as nanoseconds, which wraps far dates around."""
    suspects = [dtype for dtype in schema.values() if type(dtype) is pl.Datetime or dtype.is_nested()]
    return repr(pl.Datetime("ns")) in repr(suspects) and any(b"ARROW:schema" not in metadata(path) for path in paths)


def _scan(paths: list[str]) -> pl.LazyFrame:
    # Polars would take a relative path for a URL or a home folder, if it looks like one.
    return pl.scan_parquet([os.path.abspath(path) for path in paths], glob=False, hive_partitioning=False)


def scan(paths: list[str]) -> pl.LazyFrame | None:
    """Files with the same columns as Polars reads them, or None if that could change a value."""
    frame = _scan(paths)
    return None if _may_hold_int96(frame.collect_schema(), paths) else frame


def read_whole(paths: list[str]) -> pl.DataFrame | None:
    """As `scan`, and also None if a file cannot be read, since Polars does not say which."""
    try:
        content = _small_content(paths[0]) if len(paths) == 1 else None
        frame = pl.read_parquet(content) if content else _scan(paths).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        return None
    return None if _may_hold_int96(frame.schema, paths) else frame


def read(path: str, columns: list[str] | None) -> Iterator[object]:
    content = _small_content(path)
    frame = pl.scan_parquet(content) if content else _scan([path])
    schema = frame.collect_schema()
    if _may_hold_int96(schema, [path]):
        from gluestick._parquet import pyarrow_port

        yield from pyarrow_port.read(path, columns)
        return
    if columns is not None:
        # By place, since Polars would take a name such as "*" for a pattern.
        places = {name: place for place, name in enumerate(schema)}
        frame = frame.select(pl.nth([places[name] for name in columns]))
        schema = frame.collect_schema()
    has_own_types = is_arrow(schema.dtypes())  # If not, the values decide them.
    if has_own_types:
        yield schema
    yield from run_in_batches(frame) if has_own_types and not content else [eager_rows(frame.collect())]


def metadata(path: str) -> dict[bytes, bytes]:
    with open(path, "rb") as file:
        return {key.encode(): value.encode() for key, value in pl.read_parquet_metadata(file).items()}


def write(path: str, rows: ArrowStream, pairs: dict[str, str]) -> None:
    from gluestick._parquet import polars_writer

    polars_writer.write(path, rows, pairs)
