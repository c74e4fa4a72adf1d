from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from gluestick._reading import OnBadCell, Source
from gluestick.reader import Reader

__all__ = ["PolarsReader"]


class PolarsReader(Reader):
    """A `Reader` of Polars frames."""

    _habits = "polars"

    def get(
        self,
        stream: str,
        default: Any = None,
        catalog_types: bool = True,
        *,
        parse_nested: bool = False,
        on_bad_cell: OnBadCell = "error",
        **kwargs: Any,
    ) -> Any:
        """As `Reader.get`, but with catalog types by default, and with the reading options of Polars."""
        return super().get(stream, default, catalog_types, parse_nested=parse_nested, on_bad_cell=on_bad_cell, **kwargs)

    def get_csv(self, stream: str, filepath: str | os.PathLike[str], catalog_types: bool = True) -> Any:
        """Read one file as if it were the only one of `stream`."""
        return self._read(Source(self._folder, stream, [os.fspath(filepath)], catalog_types), {})

    get_parquet = get_csv

    def get_types_from_catalog(
        self, catalog: dict[str, Any], stream: str, headers: Iterable[str] | None = None
    ) -> dict[str, Any]:
        """The Polars type that a catalog gives each column, date-times left out."""
        import polars as pl

        types = {"int": pl.Int64, "float": pl.Float64, "boolean": pl.Boolean}
        kinds = self._column_kinds(catalog, stream, headers) or {}
        return {name: types.get(kind, pl.String) for name, kind in kinds.items() if kind != "timestamp"}

    def _read(self, source: Source, options: dict[str, Any]) -> Any:
        from gluestick._reading import with_polars

        return with_polars.read(source, options)
