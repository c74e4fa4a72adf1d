"""A stream as a Dask frame."""

from __future__ import annotations

import logging
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import dask
import dask.dataframe as dd
import pandas as pd
from dask.dataframe.utils import clear_known_categories
from dask.utils import parse_bytes

from gluestick import _core
from gluestick._dask import run_tasks
from gluestick._frames import from_pandas
from gluestick._frames.to_pandas import Style, to_frame, with_stored_index
from gluestick._reading import Source, are_names, codec_name, is_separator, with_pandas
from gluestick.errors import ArgumentError

# What the core takes without a look at the files, and for which values.
_OPTIONS: dict[str, Callable[[Any], bool]] = {
    "usecols": are_names,
    "columns": are_names,
    "sep": is_separator,
    "delimiter": is_separator,
    "encoding": lambda _: True,
}
_NANOSECONDS = 10**9


@dataclass(frozen=True)
class _Stream:
    """What a worker needs to open the stream, whatever its own environment and working directory."""

    root: str = field(compare=False)
    first_path: str = field(compare=False)
    name: str | None = field(compare=False)
    options: _core.ReadOptions = field(compare=False)
    stats: str | None = None
    # The files may have changed since a stream with the same options was opened.
    token: str = field(default_factory=lambda: uuid.uuid4().hex)


@lru_cache(maxsize=16)
def _open(stream: _Stream) -> _core.PartitionedStream:
    """Opening reads every file's header, so a process does it once and not for each task."""
    folder = _core.Folder(stream.first_path, stream.root, "pandas")
    return _core.PartitionedStream(folder, stream.stats, stream=stream.name, **stream.options)


def _split(file: int, stream: _Stream, size: int) -> list[_core.Partition]:
    return _open(stream).split(file, size)


def _infer(partition: _core.Partition, stream: _Stream) -> str:
    return _open(stream).infer(partition)


def _table(stream: _Stream, partition: _core.Partition | None, columns: list[str] | None = None) -> _core.Table:
    return _open(stream).scan(partition).rows(columns).take()


def _telling_values(column: pd.Series[Any]) -> Any:
    """The least, the greatest, and a null if there is one."""
    nulls = column.isna()
    places = [0, 0, 0] if nulls.all() else [int(column.argmin()), int(column.argmax()), int(nulls.argmax())]
    return column.array.take(places if len(column) else [])


def _extremes(partition: _core.Partition, stream: _Stream, columns: list[str]) -> pd.DataFrame:
    """A few rows that need the same dtypes as the whole partition. Masks keep their integers exact."""
    frame = to_frame(_table(stream, partition, columns), Style(stored=dict.fromkeys(columns, "Int64")))
    return pd.DataFrame({name: _telling_values(column) for name, column in frame.items()})


def _find_meta(stream: _Stream, partitions: list[_core.Partition], style: Style) -> pd.DataFrame:
    """No rows, with the dtypes that `Reader` gives the whole stream. Some of those depend on the values."""
    table = _table(stream, None)
    columns = table.columns()
    if style.catalog_types:
        varying = [name for name, kind, _, ticks, *_ in columns if kind == "timestamp" and ticks != _NANOSECONDS]
    else:
        varying = [name for name, kind, *_ in columns if kind in ("boolean", "int", "uint")]
    flat = style._replace(index_columns=())
    meta = to_frame(table, flat)
    samples = []
    # Inferred text has another dtype in a frame without rows.
    if not style.catalog_types and any(_open(stream).scan(each).rows([]).take(1) for each in partitions):
        samples.append(pd.DataFrame({name: ["text"] for name, kind, *_ in columns if kind == "text"}, dtype=object))
    if varying:
        found = run_tasks(_extremes, partitions, stream=stream, columns=varying)
        samples.append(pd.concat([rows for rows in found if len(rows)] or found))
    for sample in samples:
        meta = meta.astype(to_frame(from_pandas.to_rows(sample).take(), flat).dtypes.to_dict())
    return meta


class _PartitionReader:
    """Dask passes `columns` when the rest of the graph uses only those."""

    def __init__(self, stream: _Stream, style: Style, meta: pd.DataFrame) -> None:
        self.stream, self.style, self.dtypes = stream, style, meta.dtypes.to_dict()
        self.index = [name for name in style.index_columns if name in self.dtypes]

    def __dask_tokenize__(self) -> str:
        return self.stream.token

    def __call__(self, partition: _core.Partition | None, columns: list[str] | None = None) -> pd.DataFrame:
        wanted = None if columns is None else [*columns, *self.index]
        frame = to_frame(_table(self.stream, partition, wanted), self.style._replace(index_columns=()))
        for name, dtype in frame.dtypes.items():
            if dtype != self.dtypes[name] and not isinstance(dtype, pd.CategoricalDtype):
                # A column of only nulls has a nullable dtype here, and its NA is NaN among other values.
                values = frame[name].astype(float) if frame[name].isna().all() and dtype.kind in "bi" else frame[name]
                frame[name] = values.astype(self.dtypes[name])
        return with_stored_index(frame, self.style)


def _partition_bytes(blocksize: Any) -> int:
    try:
        size = parse_bytes(blocksize) if isinstance(blocksize, str) else blocksize.__index__()
    except (ValueError, AttributeError):
        size = 0
    if size < 1:
        raise ArgumentError(f'blocksize is a positive number of bytes, or text such as "64MB", not {blocksize!r}')
    return int(size)


def _describe(source: Source, options: dict[str, Any]) -> _Stream:
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        if name not in _OPTIONS or not _OPTIONS[name](value):
            raise ArgumentError(f"DaskReader cannot read with {name}={value!r}; it takes {', '.join(_OPTIONS)}")
    absolute = replace(source, paths=[str(Path(path).absolute()) for path in source.paths])
    root = str(Path(source.folder.root()).absolute())
    chosen: _core.ReadOptions = {
        "columns": given.get("usecols", given.get("columns")),
        "separator": given.get("sep", given.get("delimiter")),
        "encoding": codec_name(given.get("encoding")),
    }
    return _Stream(root, absolute.paths[0], source.stream, absolute.options("pandas") | chosen)


def read(source: Source, blocksize: int | str = "64MB", **options: Any) -> dd.DataFrame:
    started = time.perf_counter()
    size, stream = _partition_bytes(blocksize), _describe(source, options)
    _open(stream)  # A bad header or option is reported before any task runs.
    by_file = run_tasks(_split, range(len(source.paths)), stream=stream, size=size)
    partitions = [partition for own in by_file for partition in own]
    if not _open(stream).is_settled():
        parts = run_tasks(_infer, partitions, stream=stream)
        stream = replace(stream, stats=_open(stream).merge(parts))

    style = with_pandas.style_of(source)
    reader = _PartitionReader(stream, style, _find_meta(stream, partitions, style))
    meta = clear_known_categories(reader(None))
    # Dask would turn every object into text, parsed objects and long integers too.
    with dask.config.set({"dataframe.convert-string": False}):
        frame: dd.DataFrame = dd.from_map(reader, partitions, meta=meta, label="gluestick", enforce_metadata=False)
    counts = len(source.paths), len(partitions), (time.perf_counter() - started) * 1000
    logging.getLogger("gluestick").info("%s: %d file(s) split into %d partition(s) (%d ms)", source.stream, *counts)
    return frame
