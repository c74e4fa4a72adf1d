"""Whether ten times the rows, columns, files or streams cost at most twelve times the time."""

from collections.abc import Iterator

from datasets import Dataset
from features import INTERFACES, Feature
from harness import Bench, Needs
from race import track_in
from report import Notes, digits, print_head, print_row

ROWS = 20_000
LIMIT = 12
CAPTION = f"The larger input's time over the smaller's, whose milliseconds are in brackets. Bold is above {LIMIT}."


def pairs(bench: Bench) -> Iterator[tuple[str, Feature, Dataset, Dataset]]:
    """Columns, files and streams start out many, or work that grows with their square would not show."""
    for rows in bench.options.rows or [ROWS]:
        for feature in bench.features:
            base = bench.dataset(feature, rows)
            yield f"{rows:,} and {rows * 10:,} rows", feature, base, base._replace(rows=rows * 10)
            if not feature.one_column:
                wide = base._replace(rows=max(rows // 10, 1), times_columns=10)
                title = f"10 and 100 times the usual columns, in {wide.rows:,} rows"
                yield title, feature, wide, wide._replace(times_columns=100)
            if feature.reads_files:
                split, many = base._replace(files=100), Dataset("many", max(rows // 100, 1))
                title = f"100 and 1,000 files of {many.rows:,} rows"
                yield title, feature, split, split._replace(rows=rows * 10, files=1000)
                yield f"40 and 400 streams of {many.rows:,} rows", feature, many, many._replace(times_streams=10)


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
                    before, after = (bench.ours(track, feature, name, dataset) for dataset in (small, large))
                    if isinstance(before, str) or isinstance(after, str):
                        cells.append(notes.mark(before if isinstance(before, str) else str(after)))
                        continue
                    ratio = after["work"] / before["work"]
                    if ratio > LIMIT:
                        flagged.append(f"- {feature.name}, {INTERFACES[name]}, {title}: {ratio:.1f}")
                    shown = f"**{ratio:.1f}**" if ratio > LIMIT else f"{ratio:.1f}"
                    cells.append(f"{shown} ({digits(before['work'] * 1e3)})")
                print_row(feature.name, *cells)
        notes.print()
    print(f"\nRatios above {LIMIT}: {len(flagged)}\n", *flagged, sep="\n")
