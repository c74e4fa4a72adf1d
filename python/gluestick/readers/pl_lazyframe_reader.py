from __future__ import annotations

from typing import Any

from gluestick._reading import Source
from gluestick.readers.pl_reader import PolarsReader

__all__ = ["PLLazyFrameReader"]


class PLLazyFrameReader(PolarsReader):
    """A `Reader` of lazy Polars frames, which stream their files in flat memory and report bad rows when they run."""

    _kind = "lazy"

    def _read(self, source: Source, options: dict[str, Any]) -> Any:
        from gluestick._reading import with_polars

        return with_polars.scan(source, options)
