"""Polars frames to and from the core's tables."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, TypeVar

import polars as pl
from polars.io.plugins import register_io_source

from gluestick import _core, errors

AnyFrame = TypeVar("AnyFrame", pl.DataFrame, pl.LazyFrame)

_NOT_IN_ARROW = {pl.Object, pl.Int128, pl.UInt128}
_NESTED = {pl.Struct, pl.List, pl.Array}
_FEW_CELLS = 100_000
_WRAPPED_ERROR = rf"Python source, exception: ({'|'.join(errors.__all__)}): (.*)"


def _parquet_files(frame: pl.LazyFrame) -> str:
    return " or ".join(re.findall(r"Parquet SCAN \[(.*)]", frame.explain()))


@contextmanager
def _own_errors(frame: pl.LazyFrame) -> Iterator[None]:
    """Polars 1 keeps only the text of a source's exception, and no version names a corrupt Parquet file."""
    try:
        yield
    except pl.exceptions.ComputeError as error:
        if wrapped := re.search(_WRAPPED_ERROR, str(error)):
            raise getattr(errors, wrapped[1])(wrapped[2]) from None
        if "parquet" in str(error).lower() and (files := _parquet_files(frame)):
            raise errors.DataError(f"{files}: {error}") from error
        raise
    except pl.exceptions.PanicException as panic:
        if files := _parquet_files(frame):
            raise errors.DataError(f"{files}: Polars panicked, as it does on some corrupt files: {panic}") from panic
        raise


class _StreamFrame(pl.LazyFrame):
    """Polars' methods keep this class, so a query that starts from a stream raises the library's errors."""

    def collect(self, *args: Any, **kwargs: Any) -> Any:
        with _own_errors(self):
            return super().collect(*args, **kwargs)


def as_stream_frame(frame: pl.LazyFrame) -> pl.LazyFrame:
    frame.__class__ = _StreamFrame
    return frame


def _parts(dtype: Any) -> list[Any]:
    return [field.dtype for field in dtype.fields] if type(dtype) is pl.Struct else [dtype.inner]


def is_arrow(dtypes: list[pl.DataType]) -> bool:
    kinds = set(map(type, dtypes))
    if not kinds.isdisjoint(_NOT_IN_ARROW):
        return False
    return kinds.isdisjoint(_NESTED) or all(is_arrow(_parts(dtype)) for dtype in dtypes if type(dtype) in _NESTED)


def eager_rows(frame: pl.DataFrame) -> _core.ArrowStream:
    """Column by column if need be, because Polars first copies a whole frame into one chunk."""
    is_cheap = frame.height * frame.width < _FEW_CELLS or max(frame.n_chunks("all")) == 1
    if is_cheap and is_arrow(frame.dtypes):
        return frame.clone()
    columns = tuple(series if is_arrow([series.dtype]) else series.to_list() for series in frame.get_columns())
    return _core.rows_from_columns(frame.columns, columns, frame.height)


def batches_of(frame: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    with _own_errors(frame):
        yield from frame.collect_batches()


def run_in_batches(frame: pl.LazyFrame) -> Iterator[_core.ArrowStream]:
    return map(eager_rows, batches_of(frame))


def to_rows(frame: pl.DataFrame | pl.LazyFrame) -> _core.ArrowStream:
    if isinstance(frame, pl.DataFrame):
        return eager_rows(frame)
    schema = frame.collect_schema()
    if not is_arrow(schema.dtypes()):
        return eager_rows(frame.collect())
    return _core.rows_from_tables(chain([schema], run_in_batches(frame)))


def zones_as_text(frame: AnyFrame) -> AnyFrame:
    """For CSV, where Polars writes date-times in their own zone."""
    digits = {"ms": 3, "us": 6, "ns": 9}
    return frame.with_columns(
        pl.nth(index).dt.to_string(f"%Y-%m-%dT%H:%M:%S%.{digits[dtype.time_unit]}f%z")
        for index, dtype in enumerate(frame.collect_schema().dtypes())
        if isinstance(dtype, pl.Datetime) and dtype.time_zone not in (None, "UTC")
    )


def to_frame(table: _core.Table) -> pl.DataFrame:
    # Polars 1 takes a type that nobody has registered for its storage, such as 648 for a month.
    for name in table.extension_names() if pl.__version__.startswith("1.") else ():
        if pl.get_extension_type(name) is None:
            pl.register_extension_type(name, pl.Extension)
    return pl.DataFrame(table.for_polars()) if len(table) or table.columns() else pl.DataFrame()


def to_lazy_frame(scan: _core.Scan) -> pl.LazyFrame:
    schema = to_frame(scan.rows().take(0)).schema

    def source(
        columns: list[str] | None, predicate: pl.Expr | None, limit: int | None, _batch_size: int | None
    ) -> Iterator[pl.DataFrame]:
        # With no column, Polars could not count the rows.
        rows = scan.rows(columns or (None if columns is None else schema.names()[:1]))
        while limit != 0 and len(table := rows.take_batch()):
            frame = to_frame(table)
            if limit is not None:
                frame = frame.head(limit)
                limit -= frame.height
            yield frame if predicate is None else frame.filter(predicate)

    return register_io_source(source, schema=schema) if schema else pl.LazyFrame()
