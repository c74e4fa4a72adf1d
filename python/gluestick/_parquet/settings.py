"""Options that concern the ports alone, and so do not pass through the core."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# In the metadata of a snapshot. That is rewritten at every sync and read whole, so it needs no statistics.
SNAPSHOT_KEY = "gluestick.snapshot"

row_group_size: ContextVar[int | None] = ContextVar("row_group_size", default=None)
pandas_note: ContextVar[str | None] = ContextVar("pandas_note", default=None)


@contextmanager
def row_groups_of(rows: int | None) -> Iterator[None]:
    token = row_group_size.set(rows)
    try:
        yield
    finally:
        row_group_size.reset(token)


@contextmanager
def noting_for_pandas(note: str | None) -> Iterator[None]:
    token = pandas_note.set(note)
    try:
        yield
    finally:
        pandas_note.reset(token)
