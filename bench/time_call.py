#!/usr/bin/env python3
"""Time a feature's first call in this process. Imports and set-up are not timed.

    ROOT_DIR=JOB time_call.py FEATURE pandas|polars|lazy|peer

Prints the seconds, and the megabytes by which the call raised the process's memory at its peak.
"""

import gc
import os
import re
import sys
import time
from pathlib import Path

import pyarrow as pa
from calls.inputs import Inputs, Work


def set_up(feature: str, interface: str, root: Path) -> Work:
    if interface == "peer":
        from calls import peers

        return peers.CALLS[feature](Inputs(root))
    from calls import library

    return library.CALLS[feature](library.Script(root, interface))


def peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main(feature: str, interface: str) -> None:
    gc.disable()
    work = set_up(feature, interface, Path(os.environ["ROOT_DIR"]))
    gc.collect()
    gc.freeze()  # The set-up's objects must not slow the collector down.
    gc.enable()
    pa.default_memory_pool().release_unused()
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak to the present size.
    before = peak_megabytes()
    started = time.perf_counter()
    _result = work()  # Kept, since freeing it is no part of the call.
    seconds = time.perf_counter() - started
    print(f"seconds {seconds:.6f}\nmegabytes {max(peak_megabytes() - before, 0):.1f}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
