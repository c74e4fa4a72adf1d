"""Polars reads and writes Parquet in its own layout and on all cores, and a Polars job then need not import pyarrow."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from itertools import chain
from threading import main_thread
from typing import TYPE_CHECKING, Any, BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from gluestick import _core
from gluestick._frames.polars_frames import eager_rows, is_arrow, run_in_batches, to_frame
from gluestick._parquet.feeding import feed

if TYPE_CHECKING:
    from gluestick._parquet import RowGroup

# Polars reads so little faster from memory than from a path.
_SMALL_FILE_BYTES = 128 << 10
# A smaller table is written in one call, which spares it the threads of a streaming query.
_BYTES_AT_ONCE = 32 << 20


def scan(source: list[str] | bytes) -> pl.LazyFrame:
    """Files with the same columns, or the content of one, as Polars reads them."""
    # Polars would take a relative path for a URL or a home folder, if it looks like one.
    source = source if isinstance(source, bytes) else [os.path.abspath(path) for path in source]
    return pl.scan_parquet(source, glob=False, hive_partitioning=False, credential_provider=None)


def is_small(paths: list[str]) -> bool:
    return len(paths) == 1 and os.path.getsize(paths[0]) < _SMALL_FILE_BYTES


def _scan_for_now(paths: list[str]) -> pl.LazyFrame:
    if not is_small(paths):
        return scan(paths)
    with open(paths[0], "rb", buffering=0) as file:
        return scan(file.readall())


def read_whole(paths: list[str]) -> pl.DataFrame | None:
    """None if a file cannot be read, since Polars does not say which."""
    try:
        return _scan_for_now(paths).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        return None


def _runs(groups: list[RowGroup]) -> Iterator[tuple[int, int, int]]:
    """The first row, the count of rows and the size of each run of neighbours."""
    start = count = size = 0
    for _, first_row, row_count, group_size in groups:
        if count and first_row != start + count:
            yield start, count, size
            count = size = 0
        start, count, size = first_row - count, count + row_count, size + group_size
    yield start, count, size


def knows_types(frame: pl.LazyFrame) -> bool:
    """Polars panics at list views and at zones such as +05:30, which only Arrow's own schema in the footer shows."""
    try:
        frame.collect_schema()
    except pl.exceptions.PanicException:
        return False
    return True


def read(
    path: str, columns: list[str] | None, groups: list[RowGroup], batch_rows: int, batch_bytes: int, rare_types: int
) -> Iterator[object]:
    # Polars wraps the far dates of INT96 around, fails on some other types, and takes the rest for their storage.
    if rare_types or not knows_types(frame := _scan_for_now([path])):
        from gluestick._parquet import pyarrow_port

        yield from pyarrow_port.read(path, columns, groups, batch_rows, batch_bytes, rare_types)
        return
    schema = frame.collect_schema()
    if columns is not None:
        # By place, since Polars would take a name such as "*" for a pattern.
        places = {name: place for place, name in enumerate(schema)}
        frame = frame.select(pl.nth([places[name] for name in columns]))
        schema = frame.collect_schema()
    if not is_arrow(schema.dtypes()):  # The values then decide the types.
        yield eager_rows(pl.concat(frame.slice(start, count) for start, count, _ in _runs(groups)).collect())
        return
    yield schema
    for start, count, size in _runs(groups):
        run = frame.slice(start, count)
        yield from [eager_rows(run.collect())] if size <= batch_bytes else run_in_batches(run)


def _sink(file: BinaryIO, schema: pl.Schema, options: dict[str, Any], frames: Iterator[pl.DataFrame]) -> None:
    register_io_source(lambda *_: frames, schema=schema).sink_parquet(file, **options)


def _frames(rows: _core.Rows) -> Iterator[pl.DataFrame]:
    while len(table := rows.take_batch()):
        yield to_frame(table)


def write(
    path: str, rows: _core.Rows, metadata: dict[str, str], group_rows: int, group_bytes: int, omit_statistics: bool
) -> None:
    head, rest, size = to_frame(rows.take(0)), _frames(rows), 0.0
    # A streaming query asks for its rows on another thread, and while Python shuts down there is none to feed it.
    can_stream = main_thread().is_alive()
    while (frame := next(rest, None)) is not None:
        size += frame.estimated_size()
        head.vstack(frame, in_place=True)
        if size >= _BYTES_AT_ONCE and can_stream:
            break
    fitting_rows = int(group_bytes * head.height / size) + 1 if group_bytes and size else None
    options: dict[str, Any] = {
        "compression": "zstd",
        "compression_level": 1,
        "statistics": not omit_statistics,
        "row_group_size": group_rows or fitting_rows,
        "metadata": metadata,
    }
    with open(path, "wb") as file:
        if frame is None:
            return head.write_parquet(file, **options)
        sink, frames = partial(_sink, file, head.schema, options), chain(iter([head]), rest)
        del head, frame  # So that they are freed once written.
        return feed(sink, frames, 4)
