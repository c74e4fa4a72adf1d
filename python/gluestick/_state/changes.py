"""Change detection."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from gluestick import _core
from gluestick._frames import dialect_of, kind_of
from gluestick._state.jobs import prepare_for_fingerprints
from gluestick._state.snapshots import Columns, Folder, in_memory, names_of, snapshot_rows

if TYPE_CHECKING:
    from gluestick._frames import Frame

_REDUNDANT, _NEW, _UPDATED = range(3)  # Of gs_change.


def _legacy_rows(frame: Any) -> Callable[[], _core.ArrowStream] | None:
    if kind_of(frame) != "pandas":
        return None
    from gluestick._frames import pandas_snapshots

    return partial(pandas_snapshots.legacy_rows, frame)


def _changed_rows(frame: Any, changes: bytes, flag: str | None) -> Any:
    kind = kind_of(frame)
    if kind == "pandas":
        from gluestick._frames import pandas_snapshots

        return pandas_snapshots.keep_changed(frame, changes, _UPDATED, flag)
    if kind == "arrow":
        import pyarrow as pa

        flags = pa.py_buffer(changes.translate(None, bytes([_REDUNDANT])).replace(bytes([_NEW]), b"\0"))
        is_changed, is_updated = (
            pa.Array.from_buffers(pa.uint8(), len(codes), [None, codes]).cast(pa.bool_())
            for codes in (pa.py_buffer(changes), flags)
        )
        changed = frame.filter(is_changed)
        return changed.append_column(flag, is_updated) if flag else changed
    import polars as pl

    codes = pl.Series([changes]).cast(pl.List(pl.UInt8))[0]
    changed = frame.filter(codes != _REDUNDANT)
    return changed.with_columns(**{flag: codes.filter(codes != _REDUNDANT) == _UPDATED}) if flag else changed


def drop_redundant(
    df: Frame,
    name: str,
    output_dir: Folder,
    pk: Columns = (),
    updated_flag: bool = False,
    use_csv: bool = False,
    *,
    acknowledged: str | None = None,
) -> Any:
    """Return the rows that are new or changed since earlier calls under this name, the last of each key.

    With `updated_flag` and a key, the column `_updated` says which keys were known. `acknowledged` names a snapshot in
    the same folder, such as "Invoices_<flow>": rows whose key is not an `InputId` there count as new.

    The rows count as sent for later runs once this one exits cleanly, calls `commit()` or ends its `job()`.
    """
    frame, keys = in_memory(df), names_of(pk)
    dialect, rows = dialect_of(frame), snapshot_rows(frame)
    prepare_for_fingerprints(dialect)
    changes = _core.find_changes(rows, output_dir, name, dialect, keys, _legacy_rows(frame), use_csv, acknowledged)
    try:
        changed = _changed_rows(frame, changes, "_updated" if updated_flag and keys else None)
    except BaseException:
        _core.withdraw_fingerprints("drop_redundant failed")
        raise
    return changed.lazy() if kind_of(df) == "lazy" else changed


def forget_rows(frame: Frame, name: str, output_dir: Folder, pk: Columns) -> None:
    """Make rows new again for `drop_redundant` under this name, at once or with the `job()`.

    The frame needs only the key's columns. With an empty `pk`, it holds the whole rows.
    """
    rows = in_memory(frame)
    _core.forget_rows(snapshot_rows(rows), output_dir, name, dialect_of(rows), names_of(pk), _legacy_rows(rows))


def get_row_hash(row: Any, columns: Iterable[str]) -> str:
    """The MD5 of a row's values that are not null, run together: hotglue's fingerprint, for scripts that store it.

    `drop_redundant` keeps it up in files that have it, but goes by one that tells (1, 23) from (12, 3).

    >>> get_row_hash({"id": 1, "name": "Ada", "note": None}, ["id", "name", "note"])
    'ee6d5837a072a4d6974636c29291f51e'
    """
    import hashlib

    from gluestick._frames.pandas_snapshots import hotglue_text

    text = "".join(hotglue_text(row[column]) or "" for column in columns)
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
