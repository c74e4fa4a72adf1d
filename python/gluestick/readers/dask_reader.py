"""The reader for Dask frames."""

from __future__ import annotations

from typing import Any

from gluestick._reading import Source
from gluestick.reader import Reader

__all__ = ["DaskReader"]


class DaskReader(Reader):
    """A `Reader` of Dask frames, whose partitions the workers read, all with the dtypes that `Reader` would give.

    `get` runs tasks on the current scheduler to split the files and settle the dtypes. It takes `blocksize`, the bytes
    of a partition (by default "64MB"), and of pandas' options `usecols`, `sep` and `encoding`.
    """

    def _read(self, source: Source, options: dict[str, Any]) -> Any:
        from gluestick._dask import reading

        return reading.read(source, **options)
