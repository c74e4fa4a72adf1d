"""Time one feature or call, and print `seconds X`. Imports and set-up are not timed.

    ROOT_DIR=EMPTY_FOLDER time_feature.py NAME ENGINE RECORDS
    time_feature.py features|calls        lists them, with their shapes and engines

A result's length is printed too, as `rows N`, to check one engine against another.
"""

import gc
import json
import os
import sys
import time
from collections.abc import Sized
from pathlib import Path

from calls import CALLS
from features import FEATURES, Job


def run(name: str, engine: str, records: Path) -> None:
    shape, engines = (FEATURES | CALLS)[name]
    gc.disable()  # only to shorten the set-up
    work = engines[engine](Job(Path(os.environ["ROOT_DIR"]), shape, records))
    gc.enable()
    gc.collect()
    gc.freeze()  # the set-up's objects must not slow the collector down
    started = time.perf_counter()
    result = work()
    gc.collect(0)  # a collection that the work put off is part of it
    print(f"seconds {time.perf_counter() - started:.6f}")
    if isinstance(result, Sized):
        print(f"rows {len(result)}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["features" | "calls" as group]:
            listed = FEATURES if group == "features" else CALLS
            print(json.dumps([[name, shape, list(engines)] for name, (shape, engines) in listed.items()]))
        case [name, engine, records]:
            run(name, engine, Path(records))
        case _:
            sys.exit(__doc__)
