"""Features that write, on a real disk, where syncing costs."""

from collections.abc import Iterator

from bare_write import seconds_to_write
from datasets import Dataset
from features import FEATURES, INTERFACES, Feature
from harness import Bench, Needs
from race import track_in
from report import Notes, digits, print_head, print_row, times
from shapes import SHAPES

SIZES = [1_000_000]
CAPTION = """Milliseconds, and in brackets that time over a bare write of the same bytes, synced once for each
stream. The last column is that write for the first interface. The peer syncs nothing."""


def cases(bench: Bench) -> Iterator[tuple[str, Feature, Dataset]]:
    yield "main_job_csv, 40 streams of 200 rows", FEATURES["main_job_csv"], Dataset("many", 200)
    for rows in bench.options.rows or SIZES:
        for name in "main_job_csv", "export_singer", "snapshot_merge":
            yield f"{name}, {rows:,} rows", FEATURES[name], bench.dataset(FEATURES[name], rows)


def needs(bench: Bench) -> Needs:
    return [need for _, feature, dataset in cases(bench) for need in bench.needs(feature, dataset)]


def run(bench: Bench) -> None:
    disk = bench.options.disk or bench.options.cache
    interfaces = [name for name in INTERFACES if bench.wants(name)]
    print_head(
        "On a disk", "Feature", *(INTERFACES[name] for name in interfaces), "Peer", "Bare write", caption=CAPTION
    )
    notes = Notes()
    with track_in(disk) as track:
        for title, feature, dataset in cases(bench):
            cells, floors = [], []
            for name in interfaces:
                found = bench.ours(track, feature, name, dataset)
                if isinstance(found, str):
                    cells.append(notes.mark(found))
                    continue
                floors.append(seconds_to_write(float(f"{found['out_mb']:.2g}"), disk, len(SHAPES[dataset.shape])))
                cells.append(f"{digits(found['work'] * 1e3)} ({times(found['work'] / floors[-1])})")
            peer = bench.fastest_peer(track, feature, dataset) if bench.wants("peer") else "not chosen"
            cells.append(notes.mark(peer) if isinstance(peer, str) else digits(peer["work"] * 1e3))
            print_row(title, *cells, digits(floors[0] * 1e3) if floors else "")
    notes.print()
