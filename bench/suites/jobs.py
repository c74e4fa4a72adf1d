"""Whole jobs of each shape, beside hand-written Polars and DuckDB and hotglue's package."""

import zlib
from pathlib import Path
from statistics import geometric_mean

import verify
from bare_write import seconds_to_write
from datasets import Dataset, Form
from features import FEATURES
from harness import OURS, Bench
from race import CommandError, Figures, Track, track_in
from report import digits, draw_chart, print_head, print_row, times

import commands
from commands import FRAMES, MAIN_JOB

Jobs = dict[str, tuple[Dataset, Form]]

FORMS: list[Form] = ["csv", "parquet"]
LARGE = {"flat": 1_000_000, "nested": 200_000, "text": 200_000, "wide": 50_000}
OTHER = {"numbers": 300_000, "foreign": 200_000, "escapes": 200_000, "deep": 200_000, "sparse": 10_000, "streams": 20}
PEERS = {f"peer {engine}": command for engine, command in commands.MAIN_JOB_PEERS.items()}


def in_both_forms(bench: Bench, datasets: dict[str, Dataset]) -> Jobs:
    scale = bench.options.scale
    return {
        f"{name} {form}": (dataset._replace(rows=max(min(dataset.rows, 200), int(dataset.rows * scale))), form)
        for name, dataset in datasets.items()
        for form in FORMS
    }


def large_jobs(bench: Bench) -> Jobs:
    return in_both_forms(bench, {shape: Dataset(shape, rows) for shape, rows in LARGE.items()})


def other_jobs(bench: Bench) -> Jobs:
    split = {"1,000 files": Dataset("flat", 200_000, files=1000)}
    return in_both_forms(bench, {shape: Dataset(shape, rows) for shape, rows in OTHER.items()} | split)


def small_jobs(bench: Bench) -> Jobs:
    return in_both_forms(bench, {"many": Dataset("many", 200)})


def growing_jobs(bench: Bench) -> Jobs:
    return in_both_forms(bench, {f"{rows:,} rows,": Dataset("flat", rows) for rows in (200_000, 1_000_000, 3_000_000)})


def checksum_of(path: Path) -> str:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return f"{path.stat().st_size}-{checksum:08x}"


def succeeds(track: Track, line: str, source: Path) -> bool:
    try:
        track.run_afresh(line, source)
    except CommandError:
        return False
    return True


def race(bench: Bench, job: tuple[Dataset, Form], *interfaces: str, peers: bool = True) -> dict[str, Figures]:
    """Checks our output first. That is slow, so the cache remembers each output that passed."""
    source = bench.cache.job(*job)
    ours = {name: MAIN_JOB[name] for name in interfaces}
    lines = {name: commands.on(OURS, command) for name, command in ((PEERS if peers else {}) | ours).items()}
    with track_in(bench.options.place) as track:
        for name in ours if peers and not bench.options.no_verify else ():
            track.run_afresh(lines[name], source)
            checksum = checksum_of(track.job / "etl-output/data.singer")
            passed = bench.cache.records(job[0]).with_suffix(f".passed-{checksum}")
            if not passed.exists():
                verify.verify(track.job)
                passed.touch()
        try:
            return track.race(source, lines, bench.options.runs)
        except CommandError:  # DuckDB misreads some valid CSV.
            able = {name: line for name, line in lines.items() if name in ours or succeeds(track, line, source)}
            return track.race(source, able, bench.options.runs)


def faster_peer(found: dict[str, Figures], figure: str = "work") -> float:
    return min(found[peer][figure] for peer in PEERS if peer in found)


def main_job(bench: Bench, title: str, jobs: Jobs) -> list[tuple[str, list[float]]]:
    heads = "Polars", "DuckDB", "Ours: pandas", "Polars", "Lazy"
    print_head(title, "Job", *heads, "Against the faster peer", "Against a bare write", "Lazy MB")
    ratios, bars = [], []
    for name, job in jobs.items():
        found = race(bench, job, *FRAMES)
        best = min(found["polars"]["work"], found["lazy"]["work"])
        floor = seconds_to_write(found["lazy"]["out_mb"], bench.options.place)
        ratios.append(faster_peer(found) / best)
        bars.append((name, [best, *(found[peer]["work"] for peer in PEERS if peer in found)]))
        seconds = [digits(found[each]["work"]) if each in found else "fails" for each in (*PEERS, *FRAMES)]
        print_row(name, *seconds, times(ratios[-1]), f"{best / floor:.1f}", f"{found['lazy']['rss_mb']:.0f}")
    print_row("Geometric mean", *[""] * len(heads), f"**{geometric_mean(ratios):.2f}x**", "", "")
    return bars


def large(bench: Bench) -> None:
    bars = main_job(bench, "The large jobs", large_jobs(bench))
    if bench.options.chart:
        draw_chart(bench.options.chart, ["gluestick-c", "Polars", "DuckDB"], bars)


def shapes(bench: Bench) -> None:
    main_job(bench, "Other shapes", other_jobs(bench))


def pandas_script(bench: Bench, title: str, jobs: Jobs) -> None:
    print_head(title, "Job", "hotglue's", "Ours", "Ratio", "hotglue's MB", "Our MB")
    ratios = []
    for name, (dataset, form) in jobs.items():
        steps = FEATURES[f"main_job_{form}"].ours["pandas"]
        with track_in(bench.options.place) as track:
            theirs, own = bench.run(track, steps, dataset, bench.hotglue), bench.measure(track, steps, dataset)
        ratios.append(theirs["work"] / own["work"])
        memory = [f"{figures['rss_mb']:.0f}" for figures in (theirs, own)]
        print_row(name, digits(theirs["work"]), digits(own["work"]), times(ratios[-1]), *memory)
    print_row("Geometric mean", "", "", f"**{times(geometric_mean(ratios))}**", "", "")


def hotglue(bench: Bench) -> None:
    pandas_script(bench, "The pandas script", large_jobs(bench))


def many(bench: Bench) -> None:
    main_job(bench, "40 streams of 200 rows", small_jobs(bench))
    pandas_script(bench, "The pandas script on 40 streams of 200 rows", small_jobs(bench))


def memory(bench: Bench) -> None:
    print_head("The flat job as it grows", "Job", "Lazy", "MB", "Command", "MB")
    for name, job in growing_jobs(bench).items():
        found = race(bench, job, "lazy", "command", peers=False).values()
        print_row(name, *(cell for figures in found for cell in (digits(figures["work"]), f"{figures['rss_mb']:.0f}")))


def against_peers(bench: Bench, title: str, interface: str, figure: str) -> None:
    print_head(title, "Job", "Faster peer", "Ours", "Ratio", "MB")
    ratios = []
    for name, job in large_jobs(bench).items():
        found = race(bench, job, interface)
        peer, own = faster_peer(found, figure), found[interface]
        ratios.append(peer / own[figure])
        print_row(name, digits(peer), digits(own[figure]), times(ratios[-1]), f"{own['rss_mb']:.0f}")
    print_row("Geometric mean", "", "", f"**{geometric_mean(ratios):.2f}x**", "")


def command(bench: Bench) -> None:
    against_peers(bench, "The command line, as whole processes", "command", "wall")


def typescript(bench: Bench) -> None:
    against_peers(bench, "TypeScript", "typescript", "work")


def singer_input(bench: Bench) -> None:
    """Our whole process against the peers' seconds after imports."""
    print_head("Reading Singer", "File", "Faster peer", "check", "Ratio", "load", "Ratio")
    check, load = FEATURES["check_singer"], FEATURES["load_singer"]
    for dataset in (dataset for dataset, form in large_jobs(bench).values() if form == "csv"):
        with track_in(bench.options.place) as track:
            peer = min(bench.measure(track, steps, dataset)["work"] for steps in check.peers)
            own = [bench.measure(track, feature.ours["command"], dataset)["work"] for feature in (check, load)]
        print_row(dataset.shape, digits(peer), *(cell for t in own for cell in (digits(t), times(peer / t))))
