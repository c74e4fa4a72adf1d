"""Whether ten times the rows, columns, files or streams cost at most twelve times the time."""

from collections.abc import Iterator

from datasets import Dataset
from features import INTERFACES, Feature
from harness import Bench, Needs
from race import Track, track_in
from report import Notes, digits, print_head, print_row

ROWS = 20_000
GROWING = ["rows", "columns", "files", "streams"]
LIMIT = 12
TRIES = 3
CAPTION = f"""The larger input's time over the smaller's, whose milliseconds are in brackets. Bold ones stayed above
{LIMIT} with the fastest of {TRIES} tries."""


def pairs(bench: Bench) -> Iterator[tuple[str, Feature, Dataset, Dataset]]:
    """Columns, files and streams start out many, or work that grows with their square would not show."""
    growing = bench.options.growing
    for rows in bench.options.rows or [ROWS]:
        for feature in bench.features:
            base = bench.dataset(feature, rows)
            wide = base._replace(rows=max(rows // 10, 1), times_columns=10)
            split, many = base._replace(files=100), Dataset("many", max(rows // 100, 1))
            if "rows" in growing:
                yield f"{rows:,} and {rows * 10:,} rows", feature, base, base._replace(rows=rows * 10)
            if "columns" in growing and not feature.one_column:
                title = f"10 and 100 times the usual columns, in {wide.rows:,} rows"
                yield title, feature, wide, wide._replace(times_columns=100)
            if "files" in growing and feature.reads_files:
                title = f"100 and 1,000 files of {many.rows:,} rows"
                yield title, feature, split, split._replace(rows=rows * 10, files=1000)
            if "streams" in growing and feature.reads_files:
                yield f"40 and 400 streams of {many.rows:,} rows", feature, many, many._replace(times_streams=10)


def growth(
    bench: Bench, track: Track, feature: Feature, interface: str, small: Dataset, large: Dataset
) -> tuple[float, float] | str:
    """The seconds for `small`, and the ratio. One above the limit is measured again, since noise only adds time."""
    seconds: dict[Dataset, list[float]] = {small: [], large: []}
    for _ in range(TRIES):
        for dataset, found in seconds.items():
            outcome = bench.ours(track, feature, interface, dataset)
            if isinstance(outcome, str):
                return outcome
            found.append(outcome["work"])
        if (ratio := min(seconds[large]) / min(seconds[small])) <= LIMIT:
            break
    return min(seconds[small]), ratio


def needs(bench: Bench) -> Needs:
    return [need for _, feature, *pair in pairs(bench) for dataset in pair for need in bench.needs(feature, dataset)]


def run(bench: Bench) -> None:
    interfaces = [name for name in INTERFACES if bench.wants(name)]
    tables: dict[str, list[tuple[Feature, Dataset, Dataset]]] = {}
    for title, feature, small, large in pairs(bench):
        tables.setdefault(title, []).append((feature, small, large))
    flagged = []
    for title, cases in tables.items():
        print_head(f"Scaling: {title}", "Feature", *(INTERFACES[name] for name in interfaces), caption=CAPTION)
        notes = Notes()
        with track_in(bench.options.place) as track:
            for feature, small, large in cases:
                cells = []
                for name in interfaces:
                    found = growth(bench, track, feature, name, small, large)
                    if isinstance(found, str):
                        cells.append(notes.mark(found))
                        continue
                    seconds, ratio = found
                    if ratio > LIMIT:
                        flagged.append(f"- {feature.name}, {INTERFACES[name]}, {title}: {ratio:.1f}")
                    shown = f"**{ratio:.1f}**" if ratio > LIMIT else f"{ratio:.1f}"
                    cells.append(f"{shown} ({digits(seconds * 1e3)})")
                print_row(feature.name, *cells)
        notes.print()
    print(f"\nRatios above {LIMIT}: {len(flagged)}\n", *flagged, sep="\n")
