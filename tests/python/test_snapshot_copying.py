"""A merge rewrites the row groups that it touches, and copies the others as bytes."""

import os
import random
import time
from pathlib import Path

import duckdb
import gluestick as gs
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

PATH = Path("snapshots/t.snapshot.parquet")
SCHEMA = {
    "id": pl.String,
    "parent": pl.Int64,
    "gone": pl.Boolean,
    "total": pl.Float64,
    "lines": pl.List(pl.Struct({"sku": pl.String})),
}


def merge(frame, folder="snapshots", **options):
    return gs.snapshot_records(frame, "t", folder, **options)


def group_rows(path=PATH):
    footer = pq.read_metadata(path)
    return [footer.row_group(at).num_rows for at in range(footer.num_row_groups)]


def group_bytes():
    footer, content = pq.read_metadata(PATH), PATH.read_bytes()
    chunks = [footer.row_group(at).column(1) for at in range(footer.num_row_groups)]
    return [content[(c.dictionary_page_offset or c.data_page_offset) :][: c.total_compressed_size] for c in chunks]


def random_batch(rng, size, next_id):
    def row():
        at = rng.choice([rng.randrange(next_id + 1), next_id - rng.randrange(12), next_id + rng.randrange(size + 1)])
        return {
            "id": None if rng.random() < 0.02 else f"row {at}",
            "parent": at // 9,
            "gone": rng.random() < 0.2,
            "total": rng.choice([None, rng.random()]),
            "lines": rng.choice([None, [], [{"sku": f"long enough to leave a view {at}"}, {"sku": None}]]),
        }

    return pl.DataFrame([row() for _ in range(size)], schema=SCHEMA)


@pytest.mark.parametrize("seed", range(6))
def test_the_copying_merge_equals_a_whole_rewrite(seed):
    rng = random.Random(seed)
    as_frame = [lambda frame: frame, pl.DataFrame.to_arrow][seed % 2]
    next_id, joined = 0, 0
    for sync in range(25):
        size = rng.choice([0, 1, 2, 5, 40]) if sync else 600
        batch = random_batch(rng, size, next_id)
        next_id += size
        if sync and rng.random() < 0.06:
            batch = batch.with_columns(pl.lit(sync).alias(rng.choice(["extra", "total"])))
        options = {
            "replace_by": rng.choice([None, None, "parent"]),
            "deleted": rng.choice([None, "gone"]),
            "just_new": rng.random() < 0.5,
        }
        # The other library's file cannot be joined, and one that another program wrote is never.
        frame = (pl.DataFrame.to_arrow if rng.random() < 0.05 else as_frame)(batch)
        merged = merge(frame, row_group_size=rng.choice([16, 16, 16, 40]), **options)
        merge(frame, "whole", **options)
        expected = pq.read_table("whole/t.snapshot.parquet")
        pq.write_table(expected.replace_schema_metadata(None), "whole/t.snapshot.parquet")

        rows = expected.to_pylist()
        assert pq.read_table(PATH).to_pylist() == rows
        assert pl.read_parquet(PATH).to_dicts() == rows
        found = duckdb.sql(f"select * from '{PATH}'")
        assert [dict(zip(found.columns, row, strict=True)) for row in found.fetchall()] == rows
        assert options["just_new"] or not sync or pl.DataFrame(merged).to_dicts() == rows
        assert os.listdir("snapshots") == [PATH.name]
        joined += len(set(group_rows()[:-1])) > 1
    assert joined > 5


@pytest.mark.parametrize("library", [pl, pd])
def test_only_touched_groups_are_written_again(library, monkeypatch):
    port = pytest.importorskip(f"gluestick._parquet.{'polars' if library is pl else 'pyarrow'}_port")
    merge(library.DataFrame({"id": range(1000), "v": [f"old {at}" for at in range(1000)]}), row_group_size=100)
    before, written, write = group_bytes(), [], port.write

    def counting_write(path, *arguments):
        write(path, *arguments)
        written.append(pq.read_metadata(path).num_rows)

    monkeypatch.setattr(port, "write", counting_write)
    merge(library.DataFrame({"id": [250, 1000], "v": ["new", "new"]}), row_group_size=100, just_new=True)
    assert written == [99, 2]
    after = group_bytes()
    assert after[:2] + after[3:10] == before[:2] + before[3:]
    assert pd.read_parquet(PATH)["id"].tolist() == [*range(250), *range(251, 1000), 250, 1000]


def test_small_groups_are_joined():
    rng = random.Random(1)
    merge(pl.DataFrame({"id": range(640)}), row_group_size=64)
    for sync in range(300):
        merge(pl.DataFrame({"id": [rng.randrange(640 + sync), 640 + sync]}), row_group_size=64, just_new=True)
    assert sum(group_rows()) == 940
    assert len(group_rows()) <= 2 * 940 / 64


def test_groups_follow_the_size_of_the_rows():
    gs.snapshot_records(pl.DataFrame({"id": range(150_000)}), "t", "snapshots")
    assert group_rows() == [50_000] * 3
    gs.snapshot_records(pl.DataFrame({"id": range(9000), "v": "x" * 2000}), "t", "snapshots", overwrite=True)
    assert group_rows() == [3000] * 3


def test_a_quiet_sync_leaves_the_file_alone():
    frame = pl.DataFrame({"id": [1], "v": ["a"]})
    merge(frame)
    before = PATH.stat()
    assert merge(frame.clear()).equals(frame)
    assert PATH.stat().st_ino == before.st_ino


def test_repeats_are_found_in_a_file_that_kept_our_metadata():
    merge(pa.table({"id": [1, 2], "v": ["a", "b"]}))
    table = pq.read_table(PATH)
    pq.write_table(pa.concat_tables([table, pa.table({"id": [1], "v": ["c"]})]), PATH)
    assert merge(pa.table({"id": [3], "v": ["d"]}))["v"].to_pylist() == ["b", "c", "d"]


def test_nullable_dtypes_outlast_a_join():
    frame = pd.DataFrame({"id": range(100), "n": pd.array([2**53 + 1, None] * 50, "Int64")})
    merge(frame, row_group_size=10)
    merge(frame[-1:], row_group_size=10)
    pd.testing.assert_frame_equal(pd.read_parquet(PATH), frame)


@pytest.mark.parametrize(
    ("chunks", "is_reordered"),
    [([[199_999]], False), ([[200_000]], False), ([[199_999], [70_000], [200_000]], False), ([[199_999]], True)],
)
def test_fingerprints_are_replaced_in_whichever_group_they_lie(chunks, is_reordered):
    path, stored = Path("snapshots/t.hash.snapshot.parquet"), pl.select(id=pl.int_range(200_000), total=0)
    gs.drop_redundant(stored, "t", "snapshots", "id")
    gs.commit()
    time.sleep(0.05)  # What is known of a file is kept only once its time can no longer repeat.
    assert len(group_rows(path)) > 2
    changed = [pl.DataFrame({"id": ids, "total": 1}) for ids in chunks]
    assert [len(gs.drop_redundant(chunk, "t", "snapshots", "id")) for chunk in changed] == [1] * len(chunks)
    if is_reordered:
        pq.write_table(pq.read_table(path).sort_by([("id", "descending")]), path, row_group_size=50_000)
    gs.commit()
    expected = sorted({*range(200_000), *(key for ids in chunks for key in ids)})
    assert pl.read_parquet(path)["id"].sort().to_list() == expected
    assert gs.drop_redundant(pl.concat(changed), "t", "snapshots", "id").is_empty()


def test_fingerprints_of_a_long_history_follow_random_syncs():
    rng, count, changed = random.Random(1), 270_000, {}
    path = "snapshots/t.hash.snapshot.parquet"
    gs.drop_redundant(pl.DataFrame({"id": pl.int_range(count, eager=True), "v": 0}), "t", "snapshots", "id")
    gs.commit()
    for _ in range(8):
        time.sleep(0.03)  # What a search found is reused only for a file that has settled.
        for _ in range(rng.randint(1, 3)):
            start = rng.choice([0, count // 2, count - 20, count])
            rows = [(id, rng.randrange(2)) for id in rng.sample(range(start, start + 40), 8)]
            sent = gs.drop_redundant(pl.DataFrame(rows, ["id", "v"], orient="row"), "t", "snapshots", "id")
            assert sent.rows() == [(id, v) for id, v in rows if changed.get(id, 0 if id < count else None) != v]
            changed.update(rows)
        gs.commit()
        ids = pl.read_parquet(path, columns=["id"])["id"]
        assert len(ids) == ids.n_unique() == count + sum(id >= count for id in changed)
    assert len(group_rows(path)) > 3
