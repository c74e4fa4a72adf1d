"""Polars reads Parquet straight into its own layout, and a Polars job then need not import pyarrow."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any

import polars as pl

from gluestick._frames.polars_frames import batches

if TYPE_CHECKING:
    from gluestick._core import ArrowStream


def _pyarrow_port() -> Any:
    return import_module("gluestick._parquet.pyarrow_port")


def scan(path: str) -> pl.LazyFrame | None:
    """The file as Polars reads it, or None if it may hold INT96, whose far dates Polars would wrap around."""
    frame = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    may_be_int96 = repr(pl.Datetime("ns")) in repr(frame.collect_schema().dtypes())
    return None if may_be_int96 and b"ARROW:schema" not in metadata(path) else frame


def read(path: str, columns: list[str] | None) -> Iterator[ArrowStream]:
    frame = scan(path)
    if frame is None:
        tables: Iterator[ArrowStream] = _pyarrow_port().read(path, columns)
        return tables
    if columns is not None:
        # By place, since Polars would take a name such as "*" for a pattern.
        places = {name: place for place, name in enumerate(frame.collect_schema().names())}
        frame = frame.select(pl.nth([places[name] for name in columns]))
    return batches(frame)


def metadata(path: str) -> dict[bytes, bytes]:
    with open(path, "rb") as file:
        return {key.encode(): value.encode() for key, value in pl.read_parquet_metadata(file).items()}


def write(path: str, rows: ArrowStream, pairs: dict[str, str]) -> None:
    _pyarrow_port().write(path, rows, pairs)
