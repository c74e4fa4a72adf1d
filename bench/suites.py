"""The suites. Each races its entrants and returns Markdown tables."""

import argparse
import json
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from data import Cache
from race import HERE, BenchError, Entrant, Figures, empty, race, run, script, words
from report import Against, Cell, Rows, table

Race = dict[str, Figures]
Jobs = list[tuple[str, str, int, int]]  # label, shape, rows in each stream, files for each stream

LARGE_ROWS = {"flat": 1_000_000, "nested": 200_000, "text": 200_000, "wide": 50_000}
FOREIGN_ROWS = 300_000
LARGE: Jobs = [(shape, shape, rows, 1) for shape, rows in LARGE_ROWS.items()]
UNTUNED: Jobs = [
    ("foreign", "foreign", FOREIGN_ROWS, 1),
    ("200 streams", "streams", 20, 1),
    ("1,000 files", "flat", 100_000, 1000),
]
FRAMES = {"pandas": "pandas", "Polars": "polars", "Lazy": "lazy"}
GLUESTICK = Path(sys.executable).with_name("gluestick")
OUTPUT = "etl-output/data.singer"


class Bench:
    """What the suites share: the options, the data, and a job folder in the place that runs are timed in."""

    def __init__(self, options: argparse.Namespace, place: Path) -> None:
        self.options, self.place, self.job = options, place, place / "job"
        self.cache = Cache(options.cache.resolve(), options.seed)

    def scaled(self, rows: int) -> int:
        return max(round(rows * float(self.options.scale)), min(rows, 400))  # a sync's batch needs 400

    def wants(self, label: str) -> bool:
        return re.search(self.options.only, label) is not None

    def race(self, label: str, entrants: dict[str, Entrant]) -> Race:
        if self.options.prepare:
            return defaultdict(lambda: Figures(1, 1, 1, ""))
        print(f"Racing {label}", file=sys.stderr)
        return race(entrants, self.job, self.options.runs)

    def hotglue(self) -> Path:
        return Path(self.options.hotglue or self.cache.environment("gluestick==3.0.21") / "bin/python").absolute()


def main_job(node_folder: Path = HERE.parent, prefix: str = "") -> dict[str, str]:
    """The main job through each interface. Node finds the packages from the folder that it starts in."""
    return {name: prefix + script("etl.py", frame) for name, frame in FRAMES.items()} | {
        "Command": prefix + words(GLUESTICK, "export", "--set", "tenant=acme"),
        "TypeScript": f"cd {words(node_folder)} && node --input-type=module < {words(HERE / 'etl.mjs')}",
    }


def race_jobs(bench: Bench, jobs: Jobs, ours: dict[str, str], others: dict[str, str]) -> dict[str, Race]:
    results = {}
    for name, shape, full_rows, files in jobs:
        rows = bench.scaled(full_rows)
        for form in ("csv", "parquet"):
            if bench.wants(label := f"{name}, {form}"):
                shutil.copytree(bench.cache.job(shape, rows, form, files), empty(bench.job), dirs_exist_ok=True)
                check = script("verify.py", "main", bench.cache.records(shape, rows), OUTPUT)
                entrants = {interface: Entrant(command, check=check) for interface, command in ours.items()}
                results[label] = bench.race(label, entrants | {k: Entrant(command) for k, command in others.items()})
    return results


def against_peers(bench: Bench, jobs: Jobs) -> str:
    peers = {f"{engine} peer": script("peer.py", engine.lower(), bench.job) for engine in ("Polars", "DuckDB")}
    peers["Node peer"] = words("node", HERE / "peer.mjs", bench.job)
    frames: Rows = []
    others: Rows = []
    memory: Rows = []
    names = [*main_job(), *peers]
    for label, r in race_jobs(bench, jobs, main_job(), peers).items():
        polars, duckdb, node = (r[peer] for peer in peers)
        work, wall = min(polars.work, duckdb.work), min(polars.wall, duckdb.wall)
        frames.append([label, polars.work, duckdb.work, *(Against(r[name].work, work) for name in FRAMES)])
        others.append(
            [label, wall, Against(r["Command"].wall, wall), node.work, Against(r["TypeScript"].work, node.work)]
        )
        memory.append([label, *(f"{r[name].megabytes:,.0f}" for name in names)])
    frames_caption = "Seconds after the imports, against the faster peer:"
    others_caption = "The command as a whole process, and TypeScript after the imports, in seconds:"
    others_header = ["Job", "Faster peer, whole process", "Command", "Node peer", "TypeScript"]
    tables = [
        table(frames_caption, ["Job", "Polars peer", "DuckDB peer", *FRAMES], frames, summary=True),
        table(others_caption, others_header, others, summary=True),
        table("Peak memory in MB:", ["Job", *names], memory),
    ]
    return "\n".join(tables)


def hotglue_main(bench: Bench) -> str:
    theirs = {"hotglue": script("etl.py", "pandas", python=bench.hotglue())}
    rows: Rows = [
        [label, r["hotglue"].work, Against(r["pandas"].work, r["hotglue"].work), f"{r['hotglue'].megabytes:,.0f}"]
        for label, r in race_jobs(bench, LARGE, {"pandas": main_job()["pandas"]}, theirs).items()
    ]
    return table("Seconds after the imports:", ["Job", "hotglue's", "Ours", "hotglue's MB"], rows, summary=True)


def builds(bench: Bench) -> str:
    python, node = bench.options.other_python, bench.options.other_node
    if not python and not node:
        raise BenchError("name the other build with --other-python or --other-node")
    theirs = main_job(Path(node or ".").resolve(), f"PYTHONPATH={words(Path(python or '.').resolve())} ")
    names = [name for name in theirs if (node if name == "TypeScript" else python)]
    results = race_jobs(bench, LARGE, {n: main_job()[n] for n in names}, {f"other {n}": theirs[n] for n in names})
    rows: Rows = [[label, *(Against(r[n].work, r[f"other {n}"].work) for n in names)] for label, r in results.items()]
    return table("This build's seconds, against the other build:", ["Job", *names], rows, summary=True)


def race_syncs(bench: Bench, shape: str, full_rows: int, copies: int, modes: list[str]) -> Iterator[tuple[str, Race]]:
    rows = bench.scaled(full_rows)
    labels = {mode: label for mode in modes if bench.wants(label := f"{shape}, {rows * copies:,} rows, {mode}")}
    if not labels:
        return
    source, states = bench.cache.history(shape, rows, copies), empty(bench.place / "states")
    engines = ("peer", "polars", "pandas")

    def setup(name: str, engine: str) -> str:
        batch = words("cp", source / f"{name}.parquet", "sync-output/history.parquet")
        return f"rm -rf snapshots && {words('cp', '-R', states / engine, 'snapshots')} && {batch}"

    for engine in () if bench.options.prepare else engines:
        for folder in (states / engine, bench.job, bench.job / "sync-output", bench.job / "etl-output"):
            empty(folder)
        run(f"{setup('history', engine)} && {script('sync.py', 'run', engine)}", bench.job)
        (bench.job / "snapshots").rename(states / engine)
    for mode, label in labels.items():
        updates, *flags = mode.replace(", whole", " --whole").split()
        check = script("sync.py", "check", source, updates)
        entrants = {e: Entrant(script("sync.py", "run", e, *flags), setup(updates, e), check) for e in engines}
        yield label, bench.race(label, entrants)


def sync(bench: Bench) -> str:
    rows: Rows = [
        [label, r["peer"].work, Against(r["polars"].work, r["peer"].work), Against(r["pandas"].work, r["peer"].work)]
        for shape, count in (("flat", LARGE_ROWS["flat"]), ("foreign", FOREIGN_ROWS))
        for label, r in race_syncs(bench, shape, count, 1, ["recent", "recent, whole", "scattered"])
    ]
    return table("Seconds after the imports:", ["History and updates", "Peer", "Polars", "pandas"], rows)


def sync_memory(bench: Bench, sizes: list[int], copies: int = 1) -> str:
    rows: Rows = [
        [label, *(f"{r[engine].megabytes:,.0f}" for engine in ("peer", "polars", "pandas"))]
        for size in sizes
        for label, r in race_syncs(bench, "flat", size, copies, ["recent", "scattered"])
    ]
    return table("Peak memory in MB:", ["History and updates", "Peer", "Polars", "pandas"], rows)


def race_features(bench: Bench, group: str, hotglue: Path | None = None) -> Iterator[tuple[str, dict[str, float]]]:
    """Each engine's milliseconds. hotglue's package, where given, runs in the peer's place."""
    listing = run(script("time_feature.py", group), empty(bench.job)).printed
    for name, shape, engines in json.loads(listing.splitlines()[0]):
        if not bench.wants(name):
            continue
        records = bench.cache.records(shape, bench.scaled(bench.options.rows))
        commands = {e: script("time_feature.py", name, e, records) for e in engines if not (hotglue and e == "peer")}
        if hotglue:
            commands |= {f"hotglue {e}": script("time_feature.py", name, e, records, python=hotglue) for e in commands}
        results = bench.race(name, {k: Entrant(command, "rm -rf ./*") for k, command in commands.items()})
        lengths = {k: found[0] for k, f in results.items() if (found := re.findall(r"^rows (\d+)$", f.printed, re.M))}
        if len(set(lengths.values())) > 1:
            raise BenchError(f"the engines give {name} different numbers of rows: {lengths}")
        yield name, {engine: results[engine].work * 1000 for engine in commands}


def compared(times: dict[str, float], ours: str, theirs: str) -> Cell:
    return Against(times[ours], times[theirs]) if ours in times and theirs in times else times.get(ours, "")


def features(bench: Bench, group: str) -> str:
    rows: Rows = []
    for name, ms in race_features(bench, group):
        ms["better"] = min(ms["pandas"], ms.get("polars", ms["pandas"]))
        better = compared(ms, "better", "peer") if "peer" in ms else ""
        rows.append([name, ms.get("peer", ""), compared(ms, "pandas", "peer"), compared(ms, "polars", "peer"), better])
    caption = f"Milliseconds for {bench.scaled(bench.options.rows):,} rows:"
    return table(caption, ["Feature", "Peer", "pandas", "Polars", "The better of the two"], rows, summary=True)


def hotglue_features(bench: Bench) -> str:
    rows: Rows = []
    for name, ms in race_features(bench, "features", bench.hotglue()):
        rows.append([name])
        for engine in ("pandas", "polars"):
            rows[-1] += [ms.get(f"hotglue {engine}", ""), compared(ms, engine, f"hotglue {engine}")]
    header = ["Feature", "hotglue's, pandas", "Ours, pandas", "hotglue's, Polars", "Ours, Polars"]
    return table(f"Milliseconds for {bench.scaled(bench.options.rows):,} rows:", header, rows, summary=True)


def singer_input(bench: Bench) -> str:
    entrants = {engine: Entrant(script("singer_peer.py", engine, "data.singer")) for engine in ("polars", "duckdb")}
    entrants["check"] = Entrant(words(GLUESTICK, "check", "data.singer"))
    entrants["load"] = Entrant(words(GLUESTICK, "load", "data.singer", "--format", "csv", "--root", "etl-output"))
    rows: Rows = []
    for shape in filter(bench.wants, LARGE_ROWS):
        shutil.copy(bench.cache.singer(shape, bench.scaled(LARGE_ROWS[shape])), empty(bench.job))
        r = bench.race(f"load and check, {shape}", entrants)
        peer = min(r["polars"].wall, r["duckdb"].wall)
        rows.append([shape, peer, Against(r["check"].wall, peer), Against(r["load"].wall, peer)])
    return table("Seconds for the whole process:", ["Records", "Faster peer", "`check`", "`load`"], rows, summary=True)


def duel(caption: str, results: Race, theirs: str, ours: str) -> str:
    rows: Rows = [
        [theirs, results[theirs].wall, f"{results[theirs].megabytes:,.0f}"],
        [ours, Against(results[ours].wall, results[theirs].wall), f"{results[ours].megabytes:,.0f}"],
    ]
    return table(caption, ["Program", "Seconds for the whole process", "Peak MB"], rows)


def map_records(bench: Bench) -> str:
    rows = bench.scaled(300_000)
    meltano = Path(bench.options.meltano or bench.cache.environment("meltano-map-transform==0.12.3")).absolute()
    shutil.copy(bench.cache.singer("flat", rows), empty(bench.job))
    fields = {"phone": None, "email": "sha256(email) if email else None", "tenant": "'acme'"}
    (bench.job / "meltano.json").write_text(json.dumps({"stream_maps": {"contacts": fields}}))
    steps = ["--drop", "contacts.phone", "--hash", "contacts.email", "--set", "tenant=acme"]
    commands = {
        "`meltano-map-transform`": words(meltano / "bin/meltano-map-transform", "--config", "meltano.json"),
        "`gluestick map`": words(GLUESTICK, "map", *steps),
    }
    check = script("verify.py", "map", bench.cache.records("flat", rows), OUTPUT)
    entrants = {name: Entrant(f"{command} < data.singer > {OUTPUT}", check=check) for name, command in commands.items()}
    return duel(f"{rows:,} flat records:", bench.race("map", entrants), *entrants)


def diff(bench: Bench) -> str:
    rows = bench.scaled(LARGE_ROWS["flat"])
    empty(bench.job)
    files = [shutil.copy(bench.cache.singer("flat", rows, f), bench.job / f"{f}.singer") for f in ("singer", "changed")]
    commands = {
        "DuckDB join": script("singer_peer.py", "diff", *files),
        "`gluestick diff`": words(GLUESTICK, "diff", *files),
    }
    changed = -(-rows // 100)
    check = f"grep -Ew '({changed}|{changed:,}) changed' etl-output/report"
    # The status 1 says that the files differ. After any other failure there is no report.
    entrants = {
        k: Entrant(f"{command} > etl-output/report || [ $? = 1 ]", check=check) for k, command in commands.items()
    }
    return duel(f"Two files of {rows:,} flat records:", bench.race("diff", entrants), *entrants)


DEFAULT: dict[str, Callable[[Bench], str]] = {
    "main": partial(against_peers, jobs=LARGE),
    "shapes": partial(against_peers, jobs=UNTUNED),
    "sync": sync,
    "sync-memory": partial(sync_memory, sizes=[100_000, LARGE_ROWS["flat"]]),
    "features": partial(features, group="features"),
    "calls": partial(features, group="calls"),
    "input": singer_input,
    "map": map_records,
    "diff": diff,
}
SLOW: dict[str, Callable[[Bench], str]] = {
    "sync-memory-large": partial(sync_memory, sizes=[LARGE_ROWS["flat"]], copies=10),
    "hotglue-main": hotglue_main,
    "hotglue-features": hotglue_features,
}
SUITES = DEFAULT | SLOW | {"builds": builds}
