"""pyarrow's port as the command uses it: batches are decoded while those before them are being encoded."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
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
# Decoding is mostly under half of the work, so one thread keeps this many cores busy, and pyarrow's pool only costs.
CORES_FOR_ONE_DECODER = 2
# Values of this mean size take longer to decompress than to encode, so two threads take turns at the row groups.
LONG_VALUE_BYTES = 32


class _Decoder(Thread):
    """Reads runs of row groups in order, a few batches ahead of whoever takes them."""

    def __init__(self, file: Any, columns: list[str] | None, runs: list[range]) -> None:
        super().__init__()
        self._file, self._columns, self._runs = file, columns, runs
        self._is_wanted: SimpleQueue[bool] = SimpleQueue()
        self._ready: SimpleQueue[Any] = SimpleQueue()
        for _ in range(BATCHES_AHEAD - 1):
            self._is_wanted.put(True)
        self.start()

    def run(self) -> None:
        use_threads = pa.cpu_count() > CORES_FOR_ONE_DECODER
        try:
            for groups in self._runs:
                for batch in islice(read_file(self._file, self._columns, BATCH_BYTES, groups, use_threads), 1, None):
                    self._ready.put(batch)
                    if not self._is_wanted.get():
                        return
                self._ready.put(None)
        except Exception as failure:
            self._ready.put(failure)

    def next_run(self) -> Iterator[Any]:
        while (batch := self._ready.get()) is not None:
            if isinstance(batch, Exception):
                raise batch
            self._is_wanted.put(True)
            yield batch

    def stop(self) -> None:
        self._is_wanted.put(False)


def _runs_of_groups(footer: Any) -> list[range]:
    count = footer.num_row_groups
    size = sum(footer.row_group(n).total_byte_size for n in range(count))
    if size <= LONG_VALUE_BYTES * footer.num_rows * footer.num_columns:
        return [range(count)]
    step = BATCH_BYTES * count // size or 1
    return [range(start, min(start + step, count)) for start in range(0, count, step)]


def _decode(path: str, file: Any, columns: list[str] | None, failures: list[Exception]) -> Iterator[Any]:
    """The file's batches. A failure ends them, and is added to the list."""
    decoders: list[_Decoder] = []
    try:
        runs = _runs_of_groups(file.metadata)
        decoders.append(_Decoder(file, columns, runs[::2]))
        if len(runs) > 1:
            decoders.append(_Decoder(open_file(path), columns, runs[1::2]))
        for turn in range(len(runs)):
            yield from decoders[turn % 2].next_run()
    except Exception as failure:
        failures.append(failure)
    finally:
        for decoder in decoders:
            decoder.stop()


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
    file = _open(path)
    tables: Iterator[Any] = read_file(file, columns, BATCH_BYTES, use_threads=False)
    if os.path.getsize(path) <= SMALL_FILE_BYTES:
        yield from tables
        return
    # As one stream, the columns are described once. An exception would cross it as a traceback, so it goes around.
    failures: list[Exception] = []
    yield pa.RecordBatchReader.from_batches(next(tables).schema, _decode(path, file, columns, failures))
    if failures:
        raise failures[0]
