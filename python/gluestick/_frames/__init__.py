"""Frames to and from the core's tables. A frame library is imported only once one of its frames is met."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from gluestick.errors import ArgumentError

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from gluestick._core import ArrowStream, Dialect

    Frame: TypeAlias = pd.DataFrame | pl.DataFrame | pl.LazyFrame | ArrowStream

Kind: TypeAlias = Literal["pandas", "polars", "lazy", "arrow"]

DATE_TIME = {"type": "string", "format": "date-time"}


def _is_a(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_dask(frame: object) -> bool:
    """Only the exports take such a frame."""
    return _is_a(frame, "dask.dataframe", "DataFrame")


def kind_of(frame: object) -> Kind:
    if _is_a(frame, "pandas", "DataFrame"):
        return "pandas"
    if _is_a(frame, "polars", "DataFrame"):
        return "polars"
    if _is_a(frame, "polars", "LazyFrame"):
        return "lazy"
    if hasattr(frame, "__arrow_c_stream__"):
        return "arrow"
    given = "a Dask frame" if is_dask(frame) else type(frame).__name__
    raise ArgumentError(f"expected a pandas or Polars frame or an Arrow stream, not {given}")


def is_chunked(data: object) -> bool:
    """Whether an export's data is an iterable of frames. Frames, columns and text iterate over other things."""
    is_single = any(hasattr(type(data), name) for name in ("__arrow_c_stream__", "dtypes"))
    return not is_single and isinstance(data, Iterable) and not isinstance(data, str | bytes | Mapping)


def dialect_of(frame: object) -> Dialect:
    kind = kind_of(frame)
    return "polars" if kind == "lazy" else kind


def to_rows(frame: Any) -> ArrowStream:
    """Any kind of frame as a table for the core. A pandas index is left out."""
    dialect = dialect_of(frame)
    if dialect == "pandas":
        from gluestick._frames import from_pandas

        return from_pandas.to_rows(frame)
    if dialect == "polars":
        from gluestick._frames import polars_frames

        return polars_frames.to_rows(frame)
    stream: ArrowStream = frame
    return stream
