"""The reader for Polars, and the helpers that scripts import with it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from gluestick._frames import Kind
from gluestick._reading import OnBadCell, Source
from gluestick._state import snapshots
from gluestick._state.snapshots import finish_snapshot_write, prepare_snapshot_write
from gluestick._transform import cast_df_from_schema, map_pd_type_to_polars
from gluestick.errors import ArgumentError
from gluestick.reader import Reader

__all__ = [
    "PolarsReader",
    "Reader",
    "cast_df_from_schema",
    "finish_snapshot_write",
    "map_pd_type_to_polars",
    "prepare_snapshot_write",
]


class PolarsReader(Reader):
    """A `Reader` of Polars frames."""

    _dialect = "polars"
    _kind: Kind = "polars"

    def get(
        self,
        stream: str,
        default: Any = None,
        catalog_types: bool = True,
        *,
        parse_nested: bool = False,
        on_bad_cell: OnBadCell | None = None,
        dayfirst: bool | None = None,
        **kwargs: Any,
    ) -> Any:
        """As `Reader.get`, but with catalog types by default, and with the reading options of Polars."""
        for path in self._paths(stream):
            if not path.lower().endswith((".csv", ".csv.gz", ".parquet")):
                raise ArgumentError(f"Unsupported file type: {path}; get_csv reads a file of any name as CSV")
        return super().get(
            stream,
            default,
            catalog_types,
            parse_nested=parse_nested,
            on_bad_cell=on_bad_cell,
            dayfirst=dayfirst,
            **kwargs,
        )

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

    def read_snapshots(self, stream: str, snapshot_dir: snapshots.Folder, **kwargs: Any) -> Any:
        """Return a stream's snapshot, or None if it has none. Takes the reading options of Polars."""
        return snapshots.read(stream, snapshot_dir, self._kind, kwargs)

    def snapshot_records(
        self,
        stream_data: Any,
        stream: str,
        snapshot_dir: snapshots.Folder,
        pk: snapshots.Columns = "id",
        just_new: bool = False,
        use_csv: bool = False,
        overwrite: bool = False,
        row_group_size: int | None = None,
        *,
        replace_by: snapshots.Columns = None,
        deleted: str | None = None,
    ) -> Any:
        """As `gluestick.snapshot_records`, but without a frame it always returns the snapshot."""
        if stream_data is None:
            return snapshots.read(stream, snapshot_dir, self._kind, {}, as_merged=True)
        return snapshots.snapshot_records(
            stream_data,
            stream,
            snapshot_dir,
            pk,
            just_new,
            use_csv,
            overwrite=overwrite,
            replace_by=replace_by,
            deleted=deleted,
            row_group_size=row_group_size,
        )

    def _read(self, source: Source, options: dict[str, Any]) -> Any:
        from gluestick._reading import with_polars

        return with_polars.read(source, options)
