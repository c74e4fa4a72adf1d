"""Writing a stream of rows through Polars' Parquet writer."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any, BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from gluestick import _core
from gluestick._frames.polars_frames import to_frame
from gluestick._parquet.feeding import feed
from gluestick._parquet.settings import SNAPSHOT_KEY, row_group_size

# A smaller table is written in one call, which spares it the threads of a streaming query.
_BYTES_AT_ONCE = 32 << 20
# Polars holds several row groups at once, both as it reads and as it writes, and a merge does both.
_SNAPSHOT_GROUP_ROWS = 50_000


def _sink(file: BinaryIO, schema: pl.Schema, options: dict[str, Any], frames: Iterator[pl.DataFrame]) -> None:
    register_io_source(lambda *_: frames, schema=schema).sink_parquet(file, **options)


def _frames(rows: _core.Rows) -> Iterator[pl.DataFrame]:
    while len(table := rows.take_batch()):
        yield to_frame(table)


def write(path: str, rows: _core.ArrowStream, pairs: dict[str, str]) -> None:
    is_snapshot = SNAPSHOT_KEY in pairs
    options: dict[str, Any] = {
        "compression": "zstd",
        "compression_level": 1,
        "statistics": not is_snapshot,
        "row_group_size": row_group_size.get() or (_SNAPSHOT_GROUP_ROWS if is_snapshot else None),
        "metadata": pairs,
    }
    source = _core.Rows(rows)
    head, rest, size = to_frame(source.take(0)), _frames(source), 0.0
    with open(path, "wb") as file:
        while size < _BYTES_AT_ONCE:
            if (frame := next(rest, None)) is None:
                return head.write_parquet(file, **options)
            size += frame.estimated_size()
            head.vstack(frame, in_place=True)
        sink, frames = partial(_sink, file, head.schema, options), chain(iter([head]), rest)
        del head, frame  # So that they are freed once written.
        return feed(sink, frames, 4)
