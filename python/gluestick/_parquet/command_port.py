"""pyarrow's port as the command uses it: batches are decoded while those before them are being encoded."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import lru_cache
from queue import SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from gluestick._parquet.pyarrow_port import open_file, read_file, write

if TYPE_CHECKING:
    from gluestick._core import ArrowStream

__all__ = ["metadata", "read", "write"]

# Smaller than a frame wants, since the rows only pass through.
BATCH_BYTES = 4 << 20
BATCHES_AHEAD = 2
# A file this small is not worth a thread.
SMALL_FILE_BYTES = 256 << 10
# Decoding is under half of the work, so one thread of it keeps this many cores busy, and pyarrow's pool only costs.
CORES_FOR_ONE_DECODER = 2


def _ahead(batches: Iterator[Any], failures: list[Exception]) -> Iterator[Any]:
    """The same batches, drawn on another thread. A failure ends them, and is added to the list."""
    is_wanted: SimpleQueue[bool] = SimpleQueue()
    ready: SimpleQueue[Any] = SimpleQueue()

    def decode() -> None:
        try:
            while is_wanted.get():
                ready.put(next(batches, None))
        except Exception as failure:
            failures.append(failure)
            ready.put(None)

    for _ in range(BATCHES_AHEAD):
        is_wanted.put(True)
    Thread(target=decode).start()
    try:
        while (batch := ready.get()) is not None:
            is_wanted.put(True)
            yield batch
    finally:
        is_wanted.put(False)


@lru_cache(maxsize=1)
def _open_version(path: str, *version: int) -> Any:
    return open_file(path)


def _open(path: str) -> Any:
    """A file is asked for its keys, its types and its rows in turn, and opening a small one costs as much as those."""
    status = os.stat(path)
    return _open_version(path, status.st_ino, status.st_size, status.st_ctime_ns)


def metadata(path: str) -> dict[bytes, bytes]:
    return dict(_open(path).metadata.metadata or {})


def read(path: str, columns: list[str] | None) -> Iterator[ArrowStream]:
    use_threads = pa.cpu_count() > CORES_FOR_ONE_DECODER
    tables: Iterator[Any] = read_file(_open(path), columns, BATCH_BYTES, use_threads=use_threads)
    if os.path.getsize(path) <= SMALL_FILE_BYTES:
        yield from tables
        return
    # As one stream, the columns are described once. An exception would cross it as a traceback, so it goes around.
    failures: list[Exception] = []
    yield pa.RecordBatchReader.from_batches(next(tables).schema, _ahead(tables, failures))
    if failures:
        raise failures[0]
