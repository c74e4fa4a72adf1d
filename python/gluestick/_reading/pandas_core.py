"""pandas frames from the core's reader."""

from __future__ import annotations

import json
from collections.abc import Iterator

import pandas as pd

from gluestick import _core
from gluestick._frames.to_pandas import Style, to_frame
from gluestick._reading import Source


def is_in_catalog(source: Source) -> bool:
    return source.catalog_types and source.stream is not None and source.folder.has_schema(source.stream)


def style_of(source: Source) -> Style:
    if is_in_catalog(source):
        return Style(True, source.is_parquet)
    return Style.of_parquet(json.loads(source.folder.metadata(source.paths[0]))) if source.is_parquet else Style()


def read_in_core(source: Source, chosen: _core.ReadOptions, style: Style, size: int | None) -> Iterator[pd.DataFrame]:
    if size is None:
        return iter([to_frame(source.folder.read(source.stream, **chosen).take(), style)])
    return _chunks(source.folder.scan(source.stream, **chosen).rows(), size, style)


def _chunks(rows: _core.Rows, size: int, style: Style) -> Iterator[pd.DataFrame]:
    done = 0
    while count := len(table := rows.take(size)):
        yield to_frame(table, style, done)
        done += count


def without_row_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """pandas stores the labels of a filtered frame as a column, which is no field of the stream."""
    labels = [name for name in frame.columns.tolist() if name.startswith("__index_level_")]
    return frame.drop(columns=labels) if labels else frame
