"""Writing a stream of rows through Polars' Parquet writer."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from queue import Full, Queue
from typing import Any, BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from gluestick import _core
from gluestick._frames.polars_frames import to_frame
from gluestick._parquet.settings import SNAPSHOT_KEY, row_group_size

# A table of no more cells is written in one call, which spares it the threads of a streaming query.
_CELLS_AT_ONCE = 2_000_000


def _put(queue: Queue[pl.DataFrame | None], frame: pl.DataFrame | None, sink: Future[Any]) -> None:
    """Wait for room, unless the sink has failed and will make none."""
    while not sink.done():
        with suppress(Full):
            return queue.put(frame, timeout=0.05)


def _drain(queue: Queue[pl.DataFrame | None]) -> Iterator[pl.DataFrame]:
    while (frame := queue.get()) is not None:
        yield frame


def _sink(file: BinaryIO, frames: Iterator[pl.DataFrame], schema: pl.Schema, options: dict[str, Any]) -> None:
    """The rows must be read on this thread, and Polars pulls on its own, so a queue lies between."""
    queue: Queue[pl.DataFrame | None] = Queue(4)
    source = register_io_source(lambda *_: _drain(queue), schema=schema)
    with ThreadPoolExecutor(1) as pool:
        sink = pool.submit(lambda: source.sink_parquet(file, **options))
        try:
            while not sink.done() and (frame := next(frames, None)) is not None:
                _put(queue, frame, sink)
        finally:
            _put(queue, None, sink)
        sink.result()


def _frames(rows: _core.Rows) -> Iterator[pl.DataFrame]:
    while len(table := rows.take_batch()):
        yield to_frame(table)


def write(path: str, rows: _core.ArrowStream, pairs: dict[str, str]) -> None:
    options: dict[str, Any] = {
        "compression": "zstd",
        "compression_level": 1,
        "statistics": SNAPSHOT_KEY not in pairs,
        "row_group_size": row_group_size.get(),
        "metadata": pairs,
    }
    source = _core.Rows(rows)
    head, rest = to_frame(source.take(0)), _frames(source)
    with open(path, "wb") as file:
        while head.height * head.width < _CELLS_AT_ONCE:
            if (frame := next(rest, None)) is None:
                return head.write_parquet(file, **options)
            head.vstack(frame, in_place=True)
        return _sink(file, chain([head], rest), head.schema, options)
