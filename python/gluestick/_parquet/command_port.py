"""pyarrow's port as the command uses it: each batch is decoded while the one before it is being encoded."""

from __future__ import annotations

from collections.abc import Iterator
from threading import Thread
from typing import TYPE_CHECKING

from gluestick._parquet import pyarrow_port
from gluestick._parquet.pyarrow_port import metadata, write

if TYPE_CHECKING:
    from gluestick._core import ArrowStream

__all__ = ["metadata", "read", "write"]

# Smaller than a frame wants, since the rows only pass through.
BATCH_BYTES = 4 << 20


class _NextTable(Thread):
    def __init__(self, tables: Iterator[ArrowStream]) -> None:
        super().__init__()
        self.tables = tables
        self.outcome: ArrowStream | Exception | None = None
        self.start()

    def run(self) -> None:
        try:
            self.outcome = next(self.tables, None)
        except Exception as error:
            self.outcome = error

    def result(self) -> ArrowStream | None:
        self.join()
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return self.outcome


def read(path: str, columns: list[str] | None) -> Iterator[ArrowStream]:
    tables = pyarrow_port.read(path, columns, BATCH_BYTES)
    # The first gives the types, which are often all that is wanted.
    yield next(tables)
    table = next(tables, None)
    while table is not None:
        following = _NextTable(tables)
        yield table
        table = following.result()
