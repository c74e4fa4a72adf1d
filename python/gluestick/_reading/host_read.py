"""What the core does around a read, for the reads that pandas or Polars does itself."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

from gluestick._reading import Source
from gluestick.errors import DataError

Frame = TypeVar("Frame", bound=Sized)


def _version(path: str) -> tuple[int, int, int] | None:
    try:
        file = os.stat(path)
    except OSError:
        return None
    return file.st_ino, file.st_size, file.st_mtime_ns


class HostRead:
    """Ties a read to its files as they are now, and logs it."""

    def __init__(self, source: Source) -> None:
        self._stream = source.stream
        self._versions = {path: _version(path) for path in source.paths}
        self._started = time.perf_counter()

    def check(self) -> None:
        for path, version in self._versions.items():
            if _version(path) != version:
                raise DataError(f"{path} was replaced or changed after the read began")

    def whole(self, frame: Frame) -> Frame:
        self._log(len(frame), self._started)
        return frame

    def batches(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """The files are checked after each batch is read, and a change comes before any error that it caused."""
        started, count = time.perf_counter(), 0
        self.check()
        try:
            for frame in frames:
                self.check()
                count += len(frame)
                yield frame
        except Exception:
            self.check()
            raise
        self.check()
        self._log(count, started)

    def _log(self, rows: int, started: float) -> None:
        if self._stream is not None:
            files, milliseconds = len(self._versions), (time.perf_counter() - started) * 1000
            counts = rows, "s" * (rows != 1), files, "s" * (files != 1)
            logging.getLogger("gluestick").info(
                "%s: %d row%s read from %d file%s (%d ms)", self._stream, *counts, milliseconds
            )
