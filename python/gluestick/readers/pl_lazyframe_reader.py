"""The reader for lazy Polars frames, and the helpers that scripts import with it."""

from __future__ import annotations

from typing import Any

from gluestick._reading import Source
from gluestick._state.snapshots import finish_snapshot_write, prepare_snapshot_write
from gluestick._transform import cast_lf_from_schema, map_pd_type_to_polars
from gluestick.reader import Reader
from gluestick.readers.pl_reader import PolarsReader

__all__ = [
    "PLLazyFrameReader",
    "Reader",
    "cast_lf_from_schema",
    "finish_snapshot_write",
    "map_pd_type_to_polars",
    "prepare_snapshot_write",
]


class PLLazyFrameReader(PolarsReader):
    """A `Reader` of lazy Polars frames, which stream their files in flat memory and report bad rows when they run."""

    _kind = "lazy"

    def _read(self, source: Source, options: dict[str, Any]) -> Any:
        from gluestick._reading import with_polars

        return with_polars.scan(source, options)
