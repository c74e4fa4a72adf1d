"""Polars reads and writes Parquet in its own layout and on all cores, and a Polars job then need not import pyarrow."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from gluestick._frames.polars_frames import batches, eager_rows

if TYPE_CHECKING:
    from gluestick._core import ArrowStream


# Reading so little takes less time than starting a streaming query.
_SMALL_FILE_BYTES = 128 << 10


def _may_hold_int96(dtypes: list[pl.DataType], path: str) -> bool:
    """Polars reads INT96 as nanoseconds, which wraps far dates around."""
    return repr(pl.Datetime("ns")) in repr(dtypes) and b"ARROW:schema" not in metadata(path)


def scan(path: str) -> pl.LazyFrame | None:
    """The file as Polars reads it, or None if that could change a value."""
    frame = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    return None if _may_hold_int96(frame.collect_schema().dtypes(), path) else frame


@lru_cache(maxsize=1)
def _decode(content: bytes) -> pl.DataFrame:
    """The core opens a file once for its types and again for its rows."""
    return pl.read_parquet(content)


def read(path: str, columns: list[str] | None) -> Iterable[ArrowStream]:
    if os.path.getsize(path) < _SMALL_FILE_BYTES:
        whole = _decode(Path(path).read_bytes())
        if not _may_hold_int96(whole.dtypes, path):
            return [eager_rows(whole)]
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


def write(path: str, rows: ArrowStream, pairs: dict[str, str]) -> None:
    from gluestick._parquet import polars_writer

    polars_writer.write(path, rows, pairs)
