"""Options that concern the ports alone, and so do not pass through the core."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

T = TypeVar("T")

# In the metadata of a snapshot. That is rewritten at every sync and read whole, so it needs no statistics.
SNAPSHOT_KEY = "gluestick.snapshot"

row_group_size: ContextVar[int | None] = ContextVar("row_group_size", default=None)
pandas_note: ContextVar[str | None] = ContextVar("pandas_note", default=None)
# Small batches on one thread, for rows that the core works on meanwhile. Each of pyarrow's threads takes fresh memory.
frugal_reading: ContextVar[bool] = ContextVar("frugal_reading", default=False)


@contextmanager
def _using(setting: ContextVar[T], value: T) -> Iterator[None]:
    token = setting.set(value)
    try:
        yield
    finally:
        setting.reset(token)


row_groups_of = partial(_using, row_group_size)
noting_for_pandas = partial(_using, pandas_note)
reading_frugally = partial(_using, frugal_reading, True)
