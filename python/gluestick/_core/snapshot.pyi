from collections.abc import Iterable
from os import PathLike
from typing import TypeAlias

from gluestick._core.tables import ArrowStream, Dialect, Rows

_Path: TypeAlias = str | PathLike[str]
# The fields of gs_snapshot: rows, is_csv, is_batch and pandas.
Snapshot: TypeAlias = tuple[Rows, bool, bool, str | None]

def read_snapshot(folder: _Path, name: str, dialect: Dialect, as_merged: bool = False, /) -> Snapshot | None: ...
def snapshot_path(folder: _Path, name: str, dialect: Dialect, /) -> str | None: ...
def snapshot_encoding(folder: _Path, name: str, encoding: str | None, /) -> str | None: ...
def merge_snapshot(
    table: ArrowStream,
    folder: _Path,
    name: str,
    *,
    dialect: Dialect = "arrow",
    keys: Iterable[str] | None = None,
    replace_by: Iterable[str] | None = None,
    deleted: str | None = None,
    use_csv: bool = False,
    overwrite: bool = False,
    coerce_types: bool = False,
    localize: bool = False,
    nullable: Iterable[str] | None = None,
    encoding: str | None = None,
    wants_rows: bool = False,
    row_group_size: int = 0,
    dayfirst: bool | None = None,
) -> Snapshot | None: ...
def look_up_in_snapshot(
    table: ArrowStream, folder: _Path, name: str, key: str, value: str, dialect: Dialect, /
) -> Snapshot | None: ...
def prepare_snapshot_write(path: _Path, /) -> str: ...
def finish_snapshot_write(draft: _Path, path: _Path, /) -> None: ...
