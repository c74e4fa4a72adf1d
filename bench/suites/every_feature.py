"""Every feature through each interface, beside hotglue's package and the fastest peer."""

from dataclasses import dataclass
from statistics import geometric_mean

from bare_write import seconds_to_write
from datasets import Dataset
from features import INTERFACES, Feature
from harness import Bench, Needs, Outcome
from race import Track, megabytes_in, track_in
from report import Notes, digits, print_head, print_row, times

from commands import FRAMES

SIZES = [200, 100_000, 1_000_000]
TRIAL_ROWS = 100_000  # hotglue's package runs on more rows only if its time for these predicts a short wait.

TIMES = """Milliseconds, and in brackets the megabytes that the call adds at its peak. The command line, the
main job and Singer input show the memory of the whole process. The command line's time also has Python's start,
reading CSV and an export."""
RATIOS = """Our time over that of a bare write of the files that the call leaves or, if it leaves none, of the
rows as CSV. Then how many times as fast we are: as hotglue's package, and, by our best interface, as the peer."""


@dataclass
class Result:
    feature: Feature
    ours: dict[str, Outcome]
    peer: Outcome | None
    theirs: dict[str, Outcome]
    against_write: dict[str, float]

    def against_theirs(self, interface: str) -> float | None:
        return speed_up([self.ours[interface]], self.theirs[interface])

    def against_peer(self, *interfaces: str) -> float | None:
        return speed_up([self.ours[name] for name in interfaces if name in self.ours], self.peer)


def speed_up(ours: list[Outcome], other: Outcome | None) -> float | None:
    seconds = [outcome["work"] for outcome in ours if isinstance(outcome, dict)]
    return other["work"] / min(seconds) if seconds and isinstance(other, dict) else None


class Sweep:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.interfaces = [name for name in INTERFACES if bench.wants(name)]
        self.their_interfaces = [name for name in FRAMES if bench.wants(name) and bench.wants("hotglue")]
        self.their_outcomes: dict[tuple[str, str, Dataset], Outcome] = {}

    def theirs(self, track: Track, feature: Feature, interface: str, dataset: Dataset) -> Outcome:
        if dataset.rows > TRIAL_ROWS:
            trial = self.theirs(track, feature, interface, dataset._replace(rows=TRIAL_ROWS))
            if isinstance(trial, str):
                return trial
            if trial["work"] * dataset.rows / TRIAL_ROWS > (patience := self.bench.options.patience):
                return f"skipped: its time for {TRIAL_ROWS:,} rows predicts more than {patience:g} s (--patience)"
        if (key := (feature.name, interface, dataset)) not in self.their_outcomes:
            self.their_outcomes[key] = self.bench.theirs(track, feature, interface, dataset)
        return self.their_outcomes[key]

    def measure(self, track: Track, feature: Feature, rows: int) -> Result:
        bench, dataset = self.bench, self.bench.dataset(feature, rows)
        ours = {name: bench.ours(track, feature, name, dataset) for name in self.interfaces}
        peer = bench.fastest_peer(track, feature, dataset) if bench.wants("peer") else None
        theirs = {name: self.theirs(track, feature, name, dataset) for name in self.their_interfaces}
        against_write = {}
        for name, outcome in ours.items():
            if isinstance(outcome, dict):
                megabytes = outcome["out_mb"] or megabytes_in(bench.cache.job(dataset, "csv") / "sync-output")
                # Rounded, so that outputs of about one size share a measurement.
                against_write[name] = outcome["work"] / seconds_to_write(float(f"{megabytes:.2g}"), bench.options.place)
        return Result(feature, ours, peer, theirs, against_write)

    def print_times(self, rows: int, results: list[Result]) -> None:
        heads = [INTERFACES[name] for name in self.interfaces] + ["Peer"] * self.bench.wants("peer")
        heads += [f"hotglue's {INTERFACES[name]}" for name in self.their_interfaces]
        print_head(f"Features at {rows:,} rows", "Feature", *heads, caption=TIMES)
        notes = Notes()
        for result in results:
            outcomes = [*result.ours.values(), *filter(None, [result.peer]), *result.theirs.values()]
            cells = [
                notes.mark(found)
                if isinstance(found, str)
                else f"{digits(found['work'] * 1e3)} ({found['rss_mb']:.0f})"
                for found in outcomes
            ]
            print_row(result.feature.name, *cells)
        notes.print()

    def print_ratios(self, rows: int, results: list[Result]) -> None:
        heads = [INTERFACES[name] for name in self.interfaces]
        heads += [f"Against hotglue's {INTERFACES[name]}" for name in self.their_interfaces]
        print_head(f"Ratios at {rows:,} rows, worst first", "Feature", *heads, "Against the peer", caption=RATIOS)
        for result in results:
            writes = [digits(ratio) if (ratio := result.against_write.get(name)) else "" for name in self.interfaces]
            gains = [*map(result.against_theirs, self.their_interfaces), result.against_peer(*self.interfaces)]
            print_row(result.feature.name, *writes, *(times(gain) if gain else "" for gain in gains))

    def print_means(self, results: list[Result]) -> None:
        """Of single calls, so without the main job and Singer input."""
        calls = [result for result in results if result.feature.is_call]
        means = {
            f"{INTERFACES[name]} against hotglue's": [result.against_theirs(name) for result in calls]
            for name in self.their_interfaces
        }
        means["The better of pandas and Polars against the peer"] = [r.against_peer("pandas", "polars") for r in calls]
        print()
        for title, ratios in means.items():
            if found := [ratio for ratio in ratios if ratio]:
                mean = f"**{times(geometric_mean(found))}** as the geometric mean of {len(found)} calls"
                print(f"- {title}: {mean}, and at least {times(min(found))}")


def needs(bench: Bench) -> Needs:
    for rows in bench.options.rows or SIZES:
        for feature in bench.features:
            yield bench.dataset(feature, rows), "csv"
            yield from bench.needs(feature, bench.dataset(feature, rows))


def run(bench: Bench) -> None:
    sweep = Sweep(bench)
    for rows in bench.options.rows or SIZES:
        with track_in(bench.options.place) as track:
            results = [sweep.measure(track, feature, rows) for feature in bench.features]
        results.sort(key=lambda result: max(result.against_write.values(), default=0), reverse=True)
        sweep.print_times(rows, results)
        sweep.print_ratios(rows, results)
        sweep.print_means(results)
