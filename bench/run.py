#!/usr/bin/env python3
"""Race this project against hand-written peers and other packages, and print the tables of docs/performance.md.

suites that run by default:
  main, shapes        the main job through every interface, on the large jobs and on other shapes
  sync, sync-memory   the hourly sync: its time, and its memory as the history grows
  features, calls     single calls: those that hotglue's package has too, and the others
  input, map, diff    the commands `load` and `check`, `map` and `diff`
slow suites, which `all` adds:
  sync-memory-large   the sync's memory with 10,000,000 rows of history
  hotglue-main, hotglue-features
                      the main job and the features, beside hotglue's package
for development:
  builds              the main job, beside another build of this project

It needs Linux.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import report
from race import HERE, BenchError
from suites import DEFAULT, SLOW, SUITES, Bench

PAGE = HERE.parent / "docs/performance.md"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", default=list(DEFAULT))
    add("--write", action="store_true", help="also put the tables into docs/performance.md")
    add("--runs", type=int, default=3, help="of each command, whose median is taken (default: 3)")
    add("--seed", type=int, default=1, help="of the data (default: 1)")
    add("--prepare", action="store_true", help="only generate the data")
    add("--only", default="", metavar="REGEX", help="run only the rows whose label matches")
    add("--rows", type=int, default=100_000, help="of the features and calls (default: 100000)")
    add("--scale", type=float, default=1, help="multiplies all numbers of rows")
    add("--cache", type=Path, default=HERE.parent / "build/bench", help="for data and packages (default: build/bench)")
    add("--place", type=Path, default="/dev/shm", help="the folder to run in (default: /dev/shm)")
    add("--hotglue", metavar="PYTHON", help="an interpreter that has hotglue's package, in place of installing it")
    add("--meltano", metavar="FOLDER", help="an environment that has meltano-map-transform, likewise")
    add("--other-python", metavar="FOLDER", help="for `builds`: the PYTHONPATH of the other build")
    add("--other-node", metavar="FOLDER", help="for `builds`: the other build's Node package")

    options = parser.parse_args()
    if "all" in options.suites:
        options.suites = [*DEFAULT, *SLOW]
    if unknown := [name for name in options.suites if name not in SUITES]:
        parser.error(f"no such suite: {', '.join(unknown)}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    is_partial = options.prepare or options.only or options.scale != 1 or options.rows != parser.get_default("rows")
    if options.write and (is_partial or "builds" in options.suites):
        parser.error("the page holds only whole tables at their full size, and not that of `builds`")
    return options


def run_suite(name: str, options: argparse.Namespace) -> bool:
    started = time.perf_counter()
    try:
        with tempfile.TemporaryDirectory(dir=options.place) as place:
            tables = SUITES[name](Bench(options, Path(place).resolve()))
    except BenchError as error:
        print(f"{name}: {error}", file=sys.stderr)
        return False
    if not options.prepare:
        runs = f"medians of {options.runs} runs" if options.runs > 1 else "single runs"
        tables += f"\nFrom `make bench BENCH={name}`: {runs}, seed {options.seed}.\n"
        print(tables, flush=True)
    if options.write:
        report.write(PAGE, name, tables)
    print(f"{name} took {time.perf_counter() - started:.0f} s", file=sys.stderr)
    return True


if __name__ == "__main__":
    chosen = parse_options()
    passed = [run_suite(name, chosen) for name in chosen.suites]
    sys.exit(not all(passed))
