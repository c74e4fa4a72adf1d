"""Polars reads and writes Parquet in its own layout and on all cores, and a Polars job then need not import pyarrow."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Full, Queue
from typing import TYPE_CHECKING, Any

import polars as pl
from polars.io.plugins import register_io_source

from gluestick import _core
from gluestick._frames.polars_frames import batches, to_frame
from gluestick._parquet.settings import row_group_size

if TYPE_CHECKING:
    from gluestick._core import ArrowStream


def scan(path: str) -> pl.LazyFrame | None:
    """The file as Polars reads it, or None if it may hold INT96, whose far dates Polars would wrap around."""
    frame = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    may_be_int96 = repr(pl.Datetime("ns")) in repr(frame.collect_schema().dtypes())
    return None if may_be_int96 and b"ARROW:schema" not in metadata(path) else frame


def read(path: str, columns: list[str] | None) -> Iterator[ArrowStream]:
    frame = scan(path)
    if frame is None:
        from gluestick._parquet import pyarrow_port

        return pyarrow_port.read(path, columns)
    if columns is not None:
        # By place, since Polars would take a name such as "*" for a pattern.
        places = {name: place for place, name in enumerate(frame.collect_schema().names())}
        frame = frame.select(pl.nth([places[name] for name in columns]))
    return batches(frame)


def metadata(path: str) -> dict[bytes, bytes]:
    with open(path, "rb") as file:
        return {key.encode(): value.encode() for key, value in pl.read_parquet_metadata(file).items()}


def _put(queue: Queue[pl.DataFrame | None], frame: pl.DataFrame | None, sink: Future[Any]) -> None:
    """Wait for room, unless the sink has failed and will make none."""
    while not sink.done():
        with suppress(Full):
            return queue.put(frame, timeout=0.05)


def _drain(queue: Queue[pl.DataFrame | None]) -> Iterator[pl.DataFrame]:
    while (frame := queue.get()) is not None:
        yield frame


def write(path: str, rows: ArrowStream, pairs: dict[str, str]) -> None:
    """The rows must be read on this thread, and Polars pulls on its own, so a queue lies between."""
    source = _core.Rows(rows)
    empty = to_frame(source.take(0))
    queue: Queue[pl.DataFrame | None] = Queue(4)
    frame = register_io_source(lambda *_: _drain(queue), schema=empty.schema)
    options: dict[str, Any] = {"compression_level": 1, "row_group_size": row_group_size.get(), "metadata": pairs}
    with open(path, "wb") as file, ThreadPoolExecutor(1) as pool:
        sink = pool.submit(frame.sink_parquet, file, compression="zstd", **options)
        try:
            while not sink.done() and len(table := source.take_batch()):
                _put(queue, to_frame(table), sink)
        finally:
            _put(queue, None, sink)
        sink.result()
