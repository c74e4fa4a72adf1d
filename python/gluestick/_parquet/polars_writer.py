"""Writing a stream of rows through Polars' Parquet sink."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Full, Queue
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from gluestick import _core
from gluestick._frames.polars_frames import to_frame
from gluestick._parquet.settings import row_group_size


def _put(queue: Queue[pl.DataFrame | None], frame: pl.DataFrame | None, sink: Future[Any]) -> None:
    """Wait for room, unless the sink has failed and will make none."""
    while not sink.done():
        with suppress(Full):
            return queue.put(frame, timeout=0.05)


def _drain(queue: Queue[pl.DataFrame | None]) -> Iterator[pl.DataFrame]:
    while (frame := queue.get()) is not None:
        yield frame


def write(path: str, rows: _core.ArrowStream, pairs: dict[str, str]) -> None:
    """The rows must be read on this thread, and Polars pulls on its own, so a queue lies between."""
    source = _core.Rows(rows)
    empty = to_frame(source.take(0))
    queue: Queue[pl.DataFrame | None] = Queue(4)
    frame = register_io_source(lambda *_: _drain(queue), schema=empty.schema)
    options: dict[str, Any] = {"compression_level": 1, "row_group_size": row_group_size.get(), "metadata": pairs}
    with open(path, "wb") as file, ThreadPoolExecutor(1) as pool:
        sink = pool.submit(lambda: frame.sink_parquet(file, compression="zstd", **options))
        try:
            while not sink.done() and len(table := source.take_batch()):
                _put(queue, to_frame(table), sink)
        finally:
            _put(queue, None, sink)
        sink.result()
