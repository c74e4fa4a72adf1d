"""Writing and syncing as many bytes as an export would, with no work behind them: the floor of any job."""

import os
import tempfile
import time
from functools import cache
from pathlib import Path

BLOCK = memoryview(b"x" * (384 << 10))


def _write(path: Path, size: int, streams: int) -> float:
    started = time.perf_counter()
    with path.open("wb", buffering=0) as file:
        for _ in range(streams):
            left = size // streams
            while left > 0:
                left -= file.write(BLOCK[:left])
            os.fsync(file.fileno())
    seconds = time.perf_counter() - started
    path.unlink()
    return seconds


@cache
def seconds_to_write(megabytes: float, place: Path, streams: int = 1) -> float:
    """The fastest of three writes, each synced once for a stream."""
    with tempfile.TemporaryDirectory(dir=place) as folder:
        return min(_write(Path(folder, "bare"), int(megabytes * 1e6), streams) for _ in range(3))
