"""Change detection."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from gluestick import _core
from gluestick._frames import dialect_of, kind_of
from gluestick._jobs import watch_for_failures
from gluestick._snapshots import Columns, Folder, in_memory, names_of, snapshot_rows

if TYPE_CHECKING:
    from gluestick._frames import Frame

_REDUNDANT, _UPDATED = 0, 2  # Of gs_change.


def drop_redundant(
    df: Frame, name: str, output_dir: Folder, pk: Columns = (), updated_flag: bool = False, use_csv: bool = False
) -> Any:
    """Return the rows that are new or changed since earlier calls under this name, the last of each key.

    With `updated_flag` and a key, the column `_updated` says which keys were known. The rows count as sent for later
    runs once this one exits cleanly, calls `commit()` or ends its `job()`.
    """
    kind, frame, keys = kind_of(df), in_memory(df), names_of(pk)
    flag = "_updated" if updated_flag and keys else None
    # Now, because a library may refuse to load while Python shuts down.
    import_module("gluestick._parquet.pyarrow_port")
    watch_for_failures()
    respell = None
    if kind == "pandas":
        from gluestick._frames import pandas_snapshots

        respell = partial(pandas_snapshots.respelled_rows, frame)
    changes = _core.find_changes(snapshot_rows(frame), output_dir, name, dialect_of(frame), keys, respell, use_csv)
    if kind == "pandas":
        return pandas_snapshots.keep_changed(frame, changes, _UPDATED, flag)

    import numpy as np

    codes = np.frombuffer(changes, np.uint8)
    changed, updated = frame.filter(codes != _REDUNDANT), codes[codes != _REDUNDANT] == _UPDATED
    if kind == "arrow":
        return changed.append_column(flag, [updated]) if flag else changed
    changed = changed.with_columns(**{flag: updated}) if flag else changed
    return changed.lazy() if kind == "lazy" else changed


def get_row_hash(row: Any, columns: Iterable[str]) -> str:
    """The MD5 of a row's values that are not null, run together: hotglue's fingerprint, for scripts that store it.

    `drop_redundant` recognises it, but writes one that tells (1, 23) from (12, 3).

    >>> get_row_hash({"id": 1, "name": "Ada", "note": None}, ["id", "name", "note"])
    'ee6d5837a072a4d6974636c29291f51e'
    """
    import hashlib

    from gluestick._frames.pandas_snapshots import hotglue_text

    text = "".join(hotglue_text(row[column]) or "" for column in columns)
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
