"""Snapshots: the rows that a job keeps from one sync to the next."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

from gluestick import _core
from gluestick._frames import Kind, dialect_of, kind_of, to_rows
from gluestick._reading import Source, codec_name, is_parquet
from gluestick.errors import ArgumentError

if TYPE_CHECKING:
    import pandas as pd

    from gluestick._frames import Frame

__all__ = [
    "finish_snapshot_write",
    "merge_id_from_snapshot",
    "prepare_snapshot_write",
    "read_snapshots",
    "snapshot_records",
]

Folder: TypeAlias = str | os.PathLike[str]
Columns: TypeAlias = str | Iterable[str] | None

LOCK_SUFFIX = ".hg.partial_written.lock"


def names_of(columns: Columns) -> list[str]:
    if columns is None or columns == "":
        return []
    return (
        [str(name) for name in columns]
        if isinstance(columns, Iterable) and not isinstance(columns, str)
        else [str(columns)]
    )


def snapshot_rows(frame: Any) -> _core.ArrowStream:
    if kind_of(frame) != "pandas":
        return to_rows(frame)
    from gluestick._frames import pandas_snapshots

    return pandas_snapshots.to_rows(frame)


def in_memory(frame: Any) -> Any:
    """A frame that can be read more than once, with the same rows each time."""
    kind = kind_of(frame)
    if kind == "arrow":
        import pyarrow as pa

        return pa.table(frame)
    return frame.collect() if kind == "lazy" else frame


def _dialect(kind: Kind) -> _core.Dialect:
    return "polars" if kind == "lazy" else kind


def _to_frame(snapshot: _core.Snapshot, kind: Kind) -> Any:
    if kind == "pandas":
        from gluestick._frames import pandas_snapshots

        return pandas_snapshots.to_frame(snapshot)
    if kind == "arrow":
        return in_memory(snapshot[0])
    from gluestick._frames import polars_frames

    frame = polars_frames.to_frame(snapshot[0].take())
    return frame.lazy() if kind == "lazy" else frame


def read(
    stream: str, folder: Folder, kind: Kind, options: dict[str, Any], *, logs: bool = True, as_merged: bool = False
) -> Any:
    dialect = _dialect(kind)
    if "encoding" in options and not _core.snapshot_encoding(folder, stream, options["encoding"]):
        options = {name: value for name, value in options.items() if name != "encoding"}
    path = _core.snapshot_path(folder, stream, dialect) if options or kind == "lazy" else None
    if path and options and not (kind == "pandas" and is_parquet(path)):
        reading = import_module(f"gluestick._reading.with_{dialect}")
        frame = reading.read(Source(_core.Folder(path, None, dialect), None, [path]), options)
        return frame.lazy() if kind == "lazy" else frame
    if path and kind == "lazy" and is_parquet(path):
        import polars as pl

        from gluestick._parquet.polars_port import knows_types

        # Polars keeps the open file, so the frame outlives the snapshot's next write.
        with open(path, "rb") as file:
            frame = pl.scan_parquet(file)
        if knows_types(frame):
            if logs:
                logging.getLogger("gluestick").info("%s: snapshot opened as a lazy frame", stream)
            return frame
    snapshot = _core.read_snapshot(folder, stream, dialect, as_merged)
    if snapshot is None:
        return None
    frame = _to_frame(snapshot, kind)
    if kind != "pandas" and options:
        raise ArgumentError(f"the snapshot {stream!r} cannot be read with Polars' options; select from the whole frame")
    return frame


def read_snapshots(stream: str, snapshot_dir: Folder, **kwargs: Any) -> pd.DataFrame | None:
    """Return a stream's snapshot, or None if it has none. A CSV snapshot takes the options of `pandas.read_csv`."""
    frame: pd.DataFrame | None = read(stream, snapshot_dir, "pandas", kwargs)
    return frame


def _refuse_misspelt(options: Iterable[str]) -> None:
    """Other names are options for reading CSV, which hotglue's scripts may pass to no effect."""
    for name in options:
        from difflib import get_close_matches

        if meant := get_close_matches(name, ("replace_by", "deleted"), cutoff=0.8):
            raise ArgumentError(f"snapshot_records has no option {name!r}; did you mean {meant[0]!r}?")


def snapshot_records(
    stream_data: Frame | None,
    stream: str,
    snapshot_dir: Folder,
    pk: Columns = "id",
    just_new: bool = False,
    use_csv: bool = False,
    coerce_types: bool = False,
    localize_datetime_types: bool = False,
    overwrite: bool = False,
    *,
    replace_by: Columns = None,
    deleted: str | None = None,
    row_group_size: int | None = None,
    dayfirst: bool | None = None,
    **kwargs: Any,
) -> Any:
    """Merge a frame into a stream's snapshot, keeping the last row of each key, and return the whole snapshot.

    With `just_new`, the frame itself is returned, and the snapshot is never held in memory. `overwrite` stores the
    frame alone. `replace_by` names the parent whose stored rows the frame's rows replace, and `deleted` a column that
    flags keys to remove. Columns whose types differ widen, unless `coerce_types` converts the stored ones,
    reading `03/04/2024` as `dayfirst` says.
    """
    _refuse_misspelt(kwargs)
    if stream_data is None:
        return None if just_new or overwrite else read(stream, snapshot_dir, "pandas", kwargs, as_merged=True)
    kind = kind_of(stream_data)
    batch: Any = in_memory(stream_data)
    nullable = None
    if kind == "pandas":
        from gluestick._frames import pandas_snapshots

        nullable = pandas_snapshots.nullable_columns(batch, coerce_types)
    encoding = codec_name(kwargs.pop("encoding", None))
    returns_batch = just_new or (overwrite and not deleted)
    # Reading the result back keeps a lazy one out of memory, and gives CSV options their say.
    reads_back = (kind == "lazy" and not use_csv) or bool(kwargs and use_csv)
    merged = _core.merge_snapshot(
        snapshot_rows(batch),
        snapshot_dir,
        stream,
        dialect=dialect_of(batch),
        keys=names_of(pk),
        replace_by=names_of(replace_by),
        deleted=deleted,
        use_csv=use_csv,
        overwrite=overwrite,
        coerce_types=coerce_types,
        localize=localize_datetime_types,
        nullable=nullable,
        encoding=encoding,
        wants_rows=not returns_batch and not reads_back,
        row_group_size=row_group_size or 0,
        dayfirst=dayfirst,
    )
    if returns_batch or (merged and merged[2]):
        return batch.lazy() if kind == "lazy" else batch
    result = (
        _to_frame(merged, kind) if merged else read(stream, snapshot_dir, kind, kwargs if use_csv else {}, logs=False)
    )
    if kind == "pandas" and result is not None:
        from gluestick._frames import declarations

        declarations.inherit(result, batch)
    return result


def merge_id_from_snapshot(
    df: Frame,
    snapshot_dir: Folder,
    stream: str,
    flow_id: str,
    pk: str,
    *,
    on: str = "externalId",
    reverse: bool = False,
) -> Any:
    """Add the ids that a target reported in the snapshot `{stream}_{flow_id}`, as the column `pk`.

    A row gets the last `RemoteId` whose `InputId` is its value of `on`, or with `reverse` the `InputId` of that
    `RemoteId`; otherwise it keeps its own id, or has null. Without that snapshot the frame is returned as it is.
    """
    if not pk:
        raise ArgumentError(f"the ids of {stream!r} need the name of a column to go in")
    kind, frame = kind_of(df), in_memory(df)
    if on not in (frame.column_names if kind == "arrow" else frame.columns):
        raise ArgumentError(f'the frame of {stream!r} has no column "{on}" to match ids by')
    # Not Polars' select, which takes a name such as "*" for a pattern.
    wanted = frame[[on]] if kind == "pandas" else frame.select([on]) if kind == "arrow" else frame[on].to_frame()
    key, value = ("RemoteId", "InputId") if reverse else ("InputId", "RemoteId")
    found = _core.look_up_in_snapshot(
        snapshot_rows(wanted), snapshot_dir, f"{stream}_{flow_id}", key, value, _dialect(kind)
    )
    if found is None:
        return frame if kind == "arrow" else df
    if kind == "pandas":
        from gluestick._frames import pandas_snapshots

        return pandas_snapshots.with_ids(frame, pk, found)
    import polars as pl

    ids, merged = _to_frame(found, "polars").to_series(), pl.DataFrame(frame)
    merged = merged.with_columns((pl.coalesce(ids, merged[pk]) if pk in merged.columns else ids).alias(pk))
    return merged.to_arrow() if kind == "arrow" else merged.lazy() if kind == "lazy" else merged


def prepare_snapshot_write(canonical_path: Folder) -> str:
    """Return the path of a hidden copy of a snapshot's file, to change or replace. The snapshot stays in place."""
    return _core.prepare_snapshot_write(canonical_path)


def finish_snapshot_write(lock_path: Folder, canonical_path: Folder) -> None:
    """Put the file from `prepare_snapshot_write` in the snapshot's place, in one step."""
    _core.finish_snapshot_write(lock_path, canonical_path)
