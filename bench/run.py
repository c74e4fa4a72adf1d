#!/usr/bin/env python3
"""Race this project against hand-written peers and hotglue's package, and print Markdown tables. Needs Linux.

suites:
  features    every feature through each interface, at three sizes (the default)
  scaling     ten times the rows, columns, files and streams
  disk        the main job, an export and a snapshot merge on a real disk
  large       the main job on four large shapes
  shapes      the main job on numbers, non-ASCII text, escapes, nesting, 2,000 columns, 500 streams, 1,000 files
  many        the main job on 40 small streams, also beside hotglue's package
  hotglue     the pandas script on the large shapes, beside hotglue's package
  memory      a lazy frame and the command line as the input grows
  command, typescript, input
              the large shapes through the command line, TypeScript, and `check` and `load`
  all         all of these

Where the main job races the peers, its output is first checked against its source records.
"""

import argparse
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from datasets import Cache
from features import FEATURES, INTERFACES
from harness import Bench, Needs
from race import IN_MEMORY, CommandError
from shapes import SHAPES
from suites import disk, every_feature, jobs, scaling


class Suite(NamedTuple):
    run: Callable[[Bench], None]
    needs: Callable[[Bench], Needs]


def on_jobs(run: Callable[[Bench], None], chosen: Callable[[Bench], jobs.Jobs] = jobs.large_jobs) -> Suite:
    return Suite(run, lambda bench: chosen(bench).values())


SUITES = {
    "features": Suite(every_feature.run, every_feature.needs),
    "scaling": Suite(scaling.run, scaling.needs),
    "disk": Suite(disk.run, disk.needs),
    "large": on_jobs(jobs.large),
    "shapes": on_jobs(jobs.shapes, jobs.other_jobs),
    "many": on_jobs(jobs.many, jobs.small_jobs),
    "hotglue": on_jobs(jobs.hotglue),
    "memory": on_jobs(jobs.memory, jobs.growing_jobs),
    "command": on_jobs(jobs.command),
    "typescript": on_jobs(jobs.typescript),
    "input": on_jobs(jobs.singer_input),
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", default=["features"])
    add("--runs", type=int, default=1, help="of each command but hotglue's; the median is taken (default: 1)")
    add("--seed", type=int, help="its data is kept for later runs; by default a fresh seed, whose data is not")
    add("--cache", type=Path, default=Path(__file__).parents[1] / "build/bench", help="for data and hotglue's package")
    add("--prepare", action="store_true", help="only generate the data")
    add("--place", type=Path, default=IN_MEMORY, help=f"the folder to run in (default: {IN_MEMORY})")

    add = parser.add_argument_group("features, scaling and disk").add_argument
    timed, shapes = [*INTERFACES, "peer", "hotglue"], [name for name, streams in SHAPES.items() if len(streams) == 1]
    add("--features", nargs="+", choices=FEATURES, default=list(FEATURES), metavar="NAME", help="of %(choices)s")
    add("--interfaces", nargs="+", choices=timed, default=timed, metavar="NAME", help="of %(choices)s")
    add("--rows", nargs="+", type=int, metavar="N", help="the sizes; for scaling, the smaller ones")
    add("--shape", choices=shapes, help="run the features that take any shape on this one")
    add("--patience", type=float, default=5, help="the seconds that hotglue's may need above 100,000 rows (default: 5)")
    add("--growing", nargs="+", choices=scaling.GROWING, default=scaling.GROWING, help="what scaling multiplies")
    add("--disk", type=Path, help="the folder for the disk suite (default: the cache)")

    add = parser.add_argument_group("the other suites").add_argument
    add("--scale", type=float, default=1, help="multiplies the rows of each job")
    add("--chart", type=Path, help="draw the large jobs to this SVG file")
    add("--no-verify", action="store_true", help="do not check the output")

    options = parser.parse_args()
    if unknown := set(options.suites) - {*SUITES, "all"}:
        parser.error(f"no such suite: {', '.join(sorted(unknown))}")
    if options.prepare and options.seed is None:
        parser.error("--prepare needs --seed")
    options.cache = options.cache.resolve()
    return options


def run(bench: Bench) -> None:
    suites = [SUITES[name] for name in (SUITES if "all" in bench.options.suites else bench.options.suites)]
    print(f"Seed {bench.cache.seed}.", flush=True)
    for suite in suites:
        for dataset, form in suite.needs(bench):
            bench.cache.job(dataset, form)
    try:
        for suite in () if bench.options.prepare else suites:
            suite.run(bench)
    except CommandError as error:
        bench.failures.append(error)
    if bench.failures:
        sys.exit("\n\n".join(map(str, bench.failures)))


def main() -> None:
    options = parse_options()
    options.cache.mkdir(parents=True, exist_ok=True)
    if options.seed is not None:
        run(Bench(options, Cache(options.cache, options.seed)))
        return
    with tempfile.TemporaryDirectory(dir=options.cache) as folder:
        run(Bench(options, Cache(Path(folder), random.randrange(1_000, 1_000_000))))


if __name__ == "__main__":
    main()
