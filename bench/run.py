#!/usr/bin/env python3
"""Race this project against hand-written Polars and DuckDB and hotglue's package, and print Markdown tables.

Every job's output is first checked against its source records. Jobs, and an environment with hotglue's package, are
made under --cache at first use.
"""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from statistics import geometric_mean, median

import race
import report
import verify

HERE = Path(__file__).resolve().parent
LARGE = {"flat": 1_000_000, "nested": 200_000, "text": 200_000, "wide": 50_000}
OTHER = {"numbers": 300_000, "foreign": 200_000, "escapes": 200_000, "deep": 200_000, "sparse": 10_000}
SMALL = {"many": 200, "streams": 20}
FORMATS = "csv", "parquet"
FRAMES = "polars", "lazy", "pandas"
PEERS = "peer polars", "peer duckdb"


def command(python: object, script: str, *arguments: object) -> str:
    return shlex.join(map(str, [python, HERE / script, *arguments]))


def ours(script: str, *arguments: object) -> str:
    return command(sys.executable, script, *arguments)


def checksum_of(path: Path) -> int:
    """In blocks, since the commands inherit this process's peak memory."""
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


JOB_COMMANDS = {peer: ours("peer.py", peer.split()[1], "{job}") for peer in PEERS}
JOB_COMMANDS |= {frame: ours("etl.py", frame) for frame in FRAMES}
GLUESTICK = shlex.join([sys.executable, "-m", "gluestick"])
EXPORT = f"{GLUESTICK} export --set tenant=acme --keep-nulls --no-parse-nested"


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options

    @cached_property
    def hotglue(self) -> Path:
        folder: Path = self.options.cache / "hotglue"
        if not (folder / "ready").exists():
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            packages = ["gluestick==3.0.21", "duckdb", "orjson"]
            subprocess.run([folder / "bin/python", "-m", "pip", "install", "--quiet", *packages], check=True)
            (folder / "ready").touch()
        return folder / "bin/python"

    def job(self, shape: str, rows: int, form: str, files: int = 1) -> Path:
        rows = max(min(rows, 200), int(rows * self.options.scale))
        folder: Path = self.options.cache / f"{shape}-{rows}-{files}-{form}-{self.options.seed}"
        if not (folder / "ready").exists():
            flags = ["--format", form, "--seed", self.options.seed, "--files", files, "--truth"]
            subprocess.run(ours("make_job.py", shape, rows, folder, *flags), shell=True, check=True)
            (folder / "ready").touch()
        return folder

    def race(self, job: Path, commands: dict[str, str], checked: tuple[str, ...] = ()) -> dict[str, race.Figures]:
        verified = set()
        for name in () if self.options.no_verify else checked:
            race.run_once(commands[name], job)
            output = job / "etl-output/data.singer"
            if (checksum := checksum_of(output)) not in verified:
                verify.verify(job)
                verified.add(checksum)
            output.unlink()
        return race.race(job, commands, self.options.runs, self.options.place)

    def main_job(self, title: str, jobs: dict[str, Path]) -> list[tuple[str, list[float]]]:
        """Seconds after the imports."""
        times = "Polars", "DuckDB", "Ours: Polars", "Lazy", "pandas"
        report.print_head(title, "Job", *times, "Against the faster peer", "Against a bare write", "Lazy MB")
        ratios, bars = [], []
        for name, job in jobs.items():
            found = self.race(job, JOB_COMMANDS, FRAMES)
            bare = ours("bare_write.py", "{job}/etl-output/bare", found["lazy"]["out_mb"])
            floor = max(self.race(job, {"bare": bare})["bare"]["work"], 0.001)
            peers = [found[peer]["work"] for peer in PEERS]
            best = min(found["polars"]["work"], found["lazy"]["work"])
            ratios.append(min(peers) / best)
            bars.append((name, [best, *peers]))
            seconds = [f"{figures['work']:.3f}" for figures in found.values()]
            report.print_row(
                name, *seconds, f"{ratios[-1]:.1f}x", f"{best / floor:.1f}", f"{found['lazy']['rss_mb']:.0f}"
            )
        report.print_row("Geometric mean", *[""] * len(times), f"**{geometric_mean(ratios):.2f}x**", "", "")
        return bars

    def jobs(self, shapes: dict[str, int]) -> dict[str, Path]:
        return {f"{shape} {form}": self.job(shape, rows, form) for shape, rows in shapes.items() for form in FORMATS}

    def suite_large(self) -> None:
        bars = self.main_job("The large jobs", self.jobs(LARGE))
        if self.options.chart:
            report.draw_chart(self.options.chart, ["gluestick-c", "Polars", "DuckDB"], bars)

    def suite_shapes(self) -> None:
        split = {f"1,000 files {form}": self.job("flat", 200_000, form, files=1000) for form in FORMATS}
        self.main_job("Other shapes", self.jobs(OTHER | SMALL) | split)

    def suite_hotglue(self) -> None:
        report.print_head("The pandas script", "Job", "hotglue's", "Ours", "Ratio", "hotglue's MB", "Our MB")
        commands = {"hotglue": command(self.hotglue, "etl.py", "pandas"), "pandas": JOB_COMMANDS["pandas"]}
        ratios = []
        for name, job in self.jobs(LARGE).items():
            theirs = race.race(job, {"hotglue": commands["hotglue"]}, 1, self.options.place)["hotglue"]
            own = self.race(job, {"pandas": commands["pandas"]})["pandas"]
            ratios.append(theirs["work"] / own["work"])
            memory = [f"{figures['rss_mb']:.0f}" for figures in (theirs, own)]
            report.print_row(name, f"{theirs['work']:.2f}", f"{own['work']:.3f}", f"{ratios[-1]:.0f}x", *memory)
        report.print_row("Geometric mean", "", "", f"**{geometric_mean(ratios):.1f}x**", "", "")

    def suite_memory(self) -> None:
        report.print_head("The lazy job as it grows", "Job", "Seconds", "MB")
        for form in FORMATS:
            for rows in 300_000, 1_000_000, 3_000_000:
                found = self.race(self.job("flat", rows, form), {"lazy": JOB_COMMANDS["lazy"]})["lazy"]
                report.print_row(f"flat {form}, {rows:,} rows", f"{found['work']:.3f}", f"{found['rss_mb']:.0f}")

    def suite_command(self) -> None:
        """Whole processes."""
        report.print_head("The command line", "Job", "Faster peer", "gluestick export", "Ratio", "MB")
        commands = {peer: JOB_COMMANDS[peer] for peer in PEERS} | {"export": EXPORT}
        ratios = []
        for name, job in self.jobs(LARGE).items():
            found = self.race(job, commands, ("export",))
            peer, own = min(found[peer]["wall"] for peer in PEERS), found["export"]
            ratios.append(peer / own["wall"])
            report.print_row(name, f"{peer:.3f}", f"{own['wall']:.3f}", f"{ratios[-1]:.1f}x", f"{own['rss_mb']:.0f}")
        report.print_row("Geometric mean", "", "", f"**{geometric_mean(ratios):.2f}x**", "")

    def suite_input(self) -> None:
        """Our whole process against the peers' seconds after imports."""
        report.print_head("Reading Singer", "File", "Faster peer", "check", "Ratio", "load", "Ratio")
        commands = {peer: ours("singer_peer.py", peer.split()[1], "{job}/data.singer") for peer in PEERS}
        commands["check"] = f"{GLUESTICK} check {{job}}/data.singer"
        commands["load"] = f"{GLUESTICK} load {{job}}/data.singer --format csv --root {{job}}/etl-output"
        for shape, rows in LARGE.items():
            with tempfile.TemporaryDirectory(dir=self.options.place) as folder:
                export = f"{GLUESTICK} export --root {shlex.quote(str(self.job(shape, rows, 'csv')))} --output {folder}"
                subprocess.run(export, shell=True, check=True, capture_output=True)
                found = self.race(Path(folder), commands)
            peer = min(found[peer]["work"] for peer in PEERS)
            times = [found[name]["wall"] for name in ("check", "load")]
            report.print_row(shape, f"{peer:.3f}", *(c for own in times for c in (f"{own:.3f}", f"{peer / own:.1f}x")))

    def suite_typescript(self) -> None:
        report.print_head("TypeScript", "Job", "DuckDB", "etl.mjs", "Time against DuckDB's", "MB")
        commands = {"duckdb": JOB_COMMANDS["peer duckdb"], "node": command("node", "etl.mjs")}
        for name, job in self.jobs({"flat": LARGE["flat"]}).items():
            peer, own = self.race(job, commands, ("node",)).values()
            ratio = own["work"] / peer["work"]
            report.print_row(name, f"{peer['work']:.3f}", f"{own['work']:.3f}", f"{ratio:.2f}", f"{own['rss_mb']:.0f}")

    def feature_seconds(self, python: object, feature: str, engine: str, runs: int) -> float | None:
        """None if the engine fails at the feature, as hotglue's package does at some."""
        line = command(python, "features.py", feature, engine, self.options.rows, "--seed", self.options.seed)
        times = []
        with tempfile.TemporaryDirectory(dir=self.options.place) as scratch:
            for _ in range(runs):
                is_ours = python == sys.executable
                done = subprocess.run(
                    f"TMPDIR={shlex.quote(scratch)} {line}", shell=True, capture_output=True, text=True, check=is_ours
                )
                if not (printed := re.search(r"^seconds (.*)$", done.stdout, re.MULTILINE)):
                    return None
                times.append(max(float(printed[1]), 0.0001))
        return median(times)

    def suite_features(self) -> None:
        columns = "pandas", "Against hotglue's", "Polars", "Against hotglue's", "Peer", "Against the peer"
        report.print_head(f"Features at {self.options.rows:,} rows", "Feature", *columns)
        ratios: dict[str, list[float]] = {"pandas": [], "polars": [], "peer": []}
        for line in subprocess.check_output(ours("features.py", "--list"), shell=True, text=True).splitlines():
            feature, *engines = line.split()
            own = {
                engine: self.feature_seconds(sys.executable, feature, engine, self.options.runs) for engine in engines
            }
            best = min(seconds for engine, seconds in own.items() if seconds and engine != "peer")
            cells = []
            for engine, found in ratios.items():
                seconds = own.get(engine)
                other = (
                    seconds
                    if engine == "peer" or not seconds
                    else self.feature_seconds(self.hotglue, feature, engine, 1)
                )
                if seconds and other:
                    found.append(other / (best if engine == "peer" else seconds))
                cells += [f"{seconds:.4f}" if seconds else "", f"{found[-1]:.1f}x" if seconds and other else ""]
            report.print_row(feature, *cells)
        report.print_row("Geometric mean", *(c for r in ratios.values() for c in ("", f"**{geometric_mean(r):.1f}x**")))


def main() -> None:
    suites: dict[str, Callable[[Bench], None]] = {
        name.removeprefix("suite_"): suite for name, suite in vars(Bench).items() if name.startswith("suite_")
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(suites)}; all by default")
    parser.add_argument("--runs", type=int, default=5, help="of each command, whose median is taken")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows of each job")
    parser.add_argument("--rows", type=int, default=100_000, help="for the features")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--place", default=race.IN_MEMORY, help="the folder to run in; name one on a disk to time syncs"
    )
    parser.add_argument("--cache", type=lambda path: Path(path).resolve(), default=HERE.parent / "build/bench")
    parser.add_argument("--chart", type=Path, help="draw the large jobs to this SVG file")
    parser.add_argument("--no-verify", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(suites):
        parser.error(f"no such suite: {', '.join(unknown)}")
    bench = Bench(options)
    for name in options.suites or suites:
        suites[name](bench)


if __name__ == "__main__":
    main()
