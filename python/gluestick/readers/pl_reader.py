from __future__ import annotations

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

    def _read(self, source: Source, options: dict[str, Any]) -> Any:
        from gluestick._reading import with_polars

        return with_polars.read(source, options)
