"""Reading every stream of a folder at once."""

from __future__ import annotations

import errno
import os
from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from gluestick import _core
from gluestick._reading import Source, is_parquet
from gluestick.errors import ArgumentError, NotFoundError

if TYPE_CHECKING:
    import pandas as pd


def _sources(path: str | os.PathLike[str], ignore: Collection[str], parquet: bool) -> Iterator[tuple[str, Source]]:
    if not os.path.exists(path):
        raise NotFoundError(errno.ENOENT, f"there is no folder or file {os.fspath(path)}")
    if not os.path.isdir(path) and is_parquet(os.fspath(path)) != parquet:
        raise ArgumentError(f"{os.fspath(path)} is not a {'.parquet' if parquet else 'CSV'} file")
    ignored = {ignore} if isinstance(ignore, str) else ignore
    folder = _core.Folder(path, None, "pandas")
    for stream in folder.streams():
        paths = [file for file in folder.files(stream) if is_parquet(file) == parquet]
        if paths and stream not in ignored:
            yield stream, Source(folder, None, paths)


def _read(source: Source, **options: Any) -> Any:
    from gluestick._reading import with_pandas

    return with_pandas.read(source, options)


def read_csv_folder(
    path: str | os.PathLike[str],
    converters: Mapping[str, Mapping[Any, Any]] | None = None,
    index_cols: Mapping[str, Any] | None = None,
    ignore: Collection[str] = (),
) -> dict[str, pd.DataFrame]:
    """Read all CSV files of a folder, or one file, into a pandas frame for each stream that is not in `ignore`.

    `converters` and `index_cols` map a stream to the `converters` and the `index_col` of `pandas.read_csv`.

    >>> read_csv_folder("sync-output", index_cols={"invoices": "id"})["invoices"]["total"].to_dict()
    {'A-001': 150.5, 'A-002': 80.0}
    """
    converters, index_cols = converters or {}, index_cols or {}
    return {
        stream: _read(source, converters=converters.get(stream), index_col=index_cols.get(stream))
        for stream, source in _sources(path, ignore, parquet=False)
    }


def read_parquet_folder(path: str | os.PathLike[str], ignore: Collection[str] = ()) -> dict[str, pd.DataFrame]:
    """Read all Parquet files of a folder, or one file, into a pandas frame for each stream that is not in `ignore`."""
    return {stream: _read(source) for stream, source in _sources(path, ignore, parquet=True)}
