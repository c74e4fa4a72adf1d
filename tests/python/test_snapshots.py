import datetime as dt
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import gluestick as gs
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

UTC = dt.timezone.utc
STRANDED = ".hg.partial_written.lock"


def save(frame, **options):
    return gs.snapshot_records(frame, "t", "snapshots", **options)


def stored():
    return gs.PolarsReader().read_snapshots("t", "snapshots").to_dict(as_series=False)


def files(folder):
    return [name for name in os.listdir(folder) if not name.endswith(".csv-metadata")]


def as_text(value):
    return str(value).removesuffix(".0").replace("1e+22", str(10**22))  # A decimal has no exponent.


def model_merge(rows, batch, keys, replace_by, deleted, overwrite):
    def key_of(row, names):
        return None if not names or any(row[name] is None for name in names) else [as_text(row[name]) for name in names]

    if overwrite:
        return [row for row in batch if not (deleted and row["gone"])]
    parents = [key_of(row, replace_by) for row in batch]
    merged = [(row, key_of(row, replace_by) is not None and key_of(row, replace_by) in parents) for row in rows]
    merged += [(row, deleted and row["gone"]) for row in batch]
    all_keys = [key_of(row, keys) for row, _ in merged]
    return [
        row
        for at, (row, is_removed) in enumerate(merged)
        if not is_removed and (all_keys[at] is None or all_keys[at] not in all_keys[at + 1 :])
    ]


@st.composite
def batches(draw):
    ids = draw(st.sampled_from([[1, 2, 3, 4], [1.0, 2.0, 2.5], ["1", "2", "02", "x"], [2, 2**53 + 1]]))
    values = draw(st.sampled_from([[7, 2**60 + 1], [0.5, 1e22], ["a", "long enough to leave a view", "é,\n"]]))
    row = {
        "id": st.sampled_from([*ids, None]),
        "parent": st.sampled_from(["p", "q", None]),
        "gone": st.sampled_from([False, False, True, None]),
        draw(st.sampled_from("uv")): st.sampled_from([*values, None]),
    }
    return draw(st.lists(st.fixed_dictionaries(row), min_size=1, max_size=6))


STEPS = st.tuples(
    batches(),
    st.sampled_from([["id"], ["id"], ["id", "parent"]]),
    st.sampled_from([[], [], ["parent"]]),
    st.booleans(),
    st.sampled_from([False] * 5 + [True]),
    st.sampled_from(["pandas", "polars", "lazy"]),
    st.booleans(),
)


@pytest.mark.parametrize("formats", [[False], [False, True]], ids=["parquet", "switching"])
@settings(max_examples=40, phases=[Phase.generate])
@given(steps=st.lists(STEPS, min_size=1, max_size=5))
def test_any_sequence_of_merges_matches_a_plain_model(cells, formats, steps):
    def rows_as_text(rows):
        return [{name: as_text(value) for name, value in row.items() if value is not None} for row in rows]

    def rows_of(frame):
        columns = cells(frame)
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return rows_as_text(rows)

    expected = []
    with tempfile.TemporaryDirectory(dir=".") as folder:
        for at, (batch, keys, replace_by, deleted, overwrite, kind, just_new) in enumerate(steps):
            columns = {name: [row[name] for row in batch] for name in batch[0]}
            frame = pd.DataFrame(columns, dtype=object) if kind == "pandas" else pl.DataFrame(columns)
            merged = gs.snapshot_records(
                frame.lazy() if kind == "lazy" else frame,
                "t",
                folder,
                keys,
                just_new,
                use_csv=formats[at % len(formats)],
                overwrite=overwrite,
                replace_by=replace_by,
                deleted="gone" if deleted else None,
            )
            expected = model_merge(expected, batch, keys, replace_by, deleted, overwrite)
            assert rows_of(gs.PolarsReader().read_snapshots("t", folder)) == rows_as_text(expected)
            assert rows_of(merged) == rows_as_text(batch if just_new else expected)
            assert len(files(folder)) == 1


@pytest.mark.parametrize("just_new", [False, True])
def test_a_large_merge_matches_polars(job, kind, just_new):
    def frame(ids, mark):
        row = pl.col("id")
        return pl.DataFrame({"id": ids}).with_columns(
            text=pl.when(row % 5 > 0).then(pl.format("{} of a row that is long", row + mark)),
            number=pl.when(row % 7 > 0).then(row / 4 + mark),
            flag=row % 3 == mark,
        )

    old, new = frame([*range(90_000), 5, 70_001], 0), frame(range(60_000, 100_000, 3), 1)
    job.snapshots.mkdir()
    old.write_parquet(job.snapshots / "t.snapshot.parquet", row_group_size=25_000)
    save(new.to_pandas() if kind.name == "pandas" else kind.frame(new), just_new=just_new)
    expected = pl.concat([old, new]).unique("id", keep="last", maintain_order=True)
    assert gs.PolarsReader().read_snapshots("t", "snapshots").equals(expected)


MARCH, FAR = dt.datetime(2024, 3, 1), dt.datetime(9999, 1, 1)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (pa.array([1], pa.int8()), [2**40], [1, 2**40]),
        ([1], pa.array([2**64 - 1], pa.uint64()), [1, 2**64 - 1]),
        ([-1], pa.array([2**64 - 1], pa.uint64()), ["-1", str(2**64 - 1)]),
        ([1], [0.5], [1.0, 0.5]),
        ([2**53 + 1], [0.5], ["9007199254740993", "0.5"]),
        ([0.5], [2**53 + 1], ["0.5", "9007199254740993"]),
        ([True], [2], ["true", "2"]),
        ([Decimal("1.50")], [Decimal("-0.125")], [Decimal("1.500"), Decimal("-0.125")]),
        ([Decimal("1.50")], [7], [Decimal("1.50"), Decimal("7.00")]),
        ([Decimal("1.50")], [0.1], [Decimal("1.50"), Decimal("0.10")]),
        ([Decimal("1.50")], [1e300], ["1.50", "1e+300"]),
        ([MARCH.date()], [MARCH], [MARCH, MARCH]),
        ([MARCH], [FAR.replace(tzinfo=UTC)], [MARCH.replace(tzinfo=UTC), FAR.replace(tzinfo=UTC)]),
        (pa.array([MARCH], pa.timestamp("ns")), [FAR], [MARCH, FAR]),
        (pa.array([1], pa.timestamp("ns")), ["soon"], ["1970-01-01T00:00:00.000000001Z", "soon"]),
        (pa.array([None], pa.string()), [3], [None, 3]),
        ([3], pa.array([None], pa.string()), [3, None]),
        ([{"a": 1}], [{"b": "x", "a": 0.5}], [{"a": 1.0, "b": None}, {"a": 0.5, "b": "x"}]),
        ([[]], [["x"]], [[], ["x"]]),
        ([[1]], ["x"], ["[1]", "x"]),
        (pa.array(["x"]).dictionary_encode(), ["y"], ["x", "y"]),
    ],
)
def test_types_widen_and_no_value_changes(old, new, expected):
    save(pa.table({"id": [1], "v": old}))
    values = save(pa.table({"id": [2], "v": new}))["v"].to_pylist()
    assert [(type(value), value) for value in values] == [(type(value), value) for value in expected]


def test_objects_come_back_as_they_were_given():
    columns = {
        "nested": [{"a": 1}, {"b": None, "c": [1, {}]}, None],
        "mixed": [1, "1", 2.5],
        "huge": [10**30, None, 1],
        "money": [None, Decimal("0.10"), Decimal("12.34")],
        "day": [MARCH.date(), None, FAR.date()],
        "time": [dt.time(12, 30), None, None],
        "bytes": [b"\xff", None, b""],
    }
    frame = pd.DataFrame({"id": [1, 2, 3]}).join(pd.DataFrame(columns, dtype=object))
    save(frame[:2])
    for result in save(frame[2:]), gs.read_snapshots("t", "snapshots"):
        assert result.drop(columns="id").to_dict("list") == columns
    assert stored()["nested"][0] == {"a": 1, "b": None, "c": None}


def test_nullable_dtypes_are_kept_also_for_pandas_own_reader(job):
    dtypes = {"id": "int64", "n": "Int32", "x": "Float64", "yes": "boolean", "s": "string"}
    save(pd.DataFrame({name: [1] for name in dtypes}).astype(dtypes))
    merged = save(pd.DataFrame({"id": [2]}))
    for frame in merged, gs.read_snapshots("t", "snapshots"), pd.read_parquet(job.snapshots / "t.snapshot.parquet"):
        assert frame.dtypes.astype(str).to_dict() == dtypes


def test_csv_cells_are_written_back_as_they_were(job, cells):
    job.snapshots.mkdir()
    path = job.snapshots / "t.snapshot.csv"
    path.write_text("id,version,price,at\n1,1.10,1.50,2024-03-01 00:00:00\n")
    merged = save(pd.DataFrame({"id": [2], "version": ["2.0"], "at": [FAR]}), use_csv=True)
    assert cells(merged) == {"id": [1, 2], "version": ["1.10", "2.0"], "price": [1.5, None], "at": [MARCH, FAR]}
    assert path.read_text().splitlines()[1].startswith("1,1.10,1.50,2024-03-01 00:00:00")
    assert cells(gs.read_snapshots("t", "snapshots", dtype=str, usecols=["price"])) == {"price": ["1.50", None]}


def test_keys_match_by_value_in_csv(kind):
    for key in 7, 7.0, "7", "007":
        save(kind.frame({"id": [key]}), use_csv=True)
    assert stored() == {"id": ["7", "007"]}


@pytest.mark.parametrize(
    ("keys", "batch", "expected"),
    [
        (["7.0", "", "-8.0", "9"], ["7", "A"], [None, "-8.0", "9", "7", "A"]),
        (["7.0", "8.0"], ["7", "8.0"], ["7.0", "7", "8.0"]),
        (["7.0", "7.1"], ["7"], ["7.0", "7.1", "7"]),
        (["7.0", "007"], ["7"], ["7.0", "007", "7"]),
    ],
)
def test_integer_keys_that_pandas_wrote_as_floats_match_text(job, kind, cells, keys, batch, expected):
    job.snapshots.mkdir()
    (job.snapshots / "t.snapshot.csv").write_text("id,v\n" + "".join(f"{key},x\n" for key in keys))
    assert cells(save(kind.frame({"id": batch}), use_csv=True))["id"] == expected


def test_remote_ids_are_found_under_keys_that_pandas_wrote_as_floats(job):
    job.snapshots.mkdir()
    (job.snapshots / "t_f.snapshot.csv").write_text("InputId,RemoteId\n7.0,a\n,b\n")
    found = gs.merge_id_from_snapshot(pl.DataFrame({"externalId": ["7"]}), "snapshots", "t", "f", "id")
    assert found["id"].to_list() == ["a"]


def test_replace_by_drops_the_lines_that_a_parent_lost(kind):
    save(kind.frame({"id": [1, 2, 3], "invoice": [10, 10, 11]}))
    save(kind.frame({"id": [2], "invoice": ["10"]}), replace_by="invoice")
    assert stored() == {"id": [3, 2], "invoice": ["11", "10"]}


@pytest.mark.parametrize("flags", [[True, False], [1, 0], ["true", None], ["2024-03-01T00:00:00Z", ""], [MARCH, None]])
def test_flagged_keys_are_removed(kind, flags):
    save(kind.frame({"id": [1, 2, 3]}))
    save(kind.frame({"id": [1, 2], "gone": flags}), deleted="gone")
    assert stored()["id"] == [3, 2]


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"other": [1]}, {}, 't.snapshot.parquet has no column "id", which is a key'),
        ({"id": [1], "k": [1]}, {"pk": "k"}, 't.snapshot.parquet has no column "k"'),
        ({"id": [1]}, {"replace_by": "parent"}, 'no column "parent"'),
        ({"id": [1]}, {"deleted": "gone"}, 'no column "gone"'),
        ({"id": [1], "gone": ["maybe"]}, {"deleted": "gone"}, 'row 0, column "gone": "maybe" is neither'),
        ({"id": [2], "v": [1]}, {"coerce_types": True}, 't.snapshot.parquet: row 0, column "v": "0.5" is not an'),
    ],
)
def test_a_refused_batch_leaves_the_snapshot_alone(job, columns, options, message):
    save(pd.DataFrame({"id": [1], "v": [0.5]}))
    with pytest.raises(gs.GluestickError, match=message):
        save(pd.DataFrame(columns), **options)
    assert stored() == {"id": [1], "v": [0.5]}
    assert os.listdir(job.snapshots) == ["t.snapshot.parquet"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.snapshot.parquet", b"PAR1 cut"),
        ("t.snapshot.parquet", b""),
        ("t.snapshot.parquet" + STRANDED, b"PAR1 cut"),
        ("t.snapshot.csv", b"id,v\n1,a,extra\n2,b\n"),
        ("t.snapshot.csv" + STRANDED, b"id,v\n1,a\n2,hal"),
    ],
)
def test_a_corrupt_snapshot_is_named_and_kept(job, kind, name, content):
    job.snapshots.mkdir()
    (job.snapshots / name).write_bytes(content)
    reader = gs if kind.name == "pandas" else kind.reader()
    with pytest.raises(gs.DataError, match=name):
        reader.read_snapshots("t", "snapshots")
    with pytest.raises(gs.DataError, match=name):
        save(kind.frame({"id": [9]}))
    assert {path.name: path.read_bytes() for path in job.snapshots.iterdir()} == {name: content}


@pytest.mark.parametrize("use_csv", [False, True])
def test_a_full_disk_is_named_and_loses_nothing(job, use_csv):
    save(pl.DataFrame({"id": [-1]}), use_csv=use_csv)
    code = f"""import resource, gluestick as gs, pyarrow as pa
resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
try:
    gs.snapshot_records(pa.table({{"id": range(200_000)}}), "t", "snapshots", use_csv={use_csv})
except gs.FileError as error:
    print(error)"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "t.snapshot." in printed
    assert "too large" in printed
    assert stored() == {"id": [-1]}
    assert len(files(job.snapshots)) == 1


def test_a_stranded_file_counts_only_without_a_normal_one(job):
    job.snapshots.mkdir()
    (job.snapshots / f"t.snapshot.csv{STRANDED}").write_text("id\n1\n")
    save(pl.DataFrame({"id": [2]}))
    assert os.listdir(job.snapshots) == ["t.snapshot.parquet"]
    (job.snapshots / f"t.snapshot.parquet{STRANDED}").write_text("cut")
    assert stored() == {"id": [1, 2]}


def test_row_labels_that_pandas_stored_are_no_column(job):
    job.snapshots.mkdir()
    pd.DataFrame({"id": [1, 2, 3]}, index=[5, 1, 9]).to_parquet(job.snapshots / "t.snapshot.parquet")
    assert save(pd.DataFrame({"id": [4]})).to_dict("list") == {"id": [1, 2, 3, 4]}


@pytest.mark.parametrize("use_csv", [False, True])
def test_an_empty_batch_changes_no_row(kind, use_csv):
    save(kind.frame(), use_csv=use_csv)
    save(kind.frame({"id": [1]}), use_csv=use_csv)
    save(kind.frame(), use_csv=use_csv)
    assert stored() == {"id": [1]}


@pytest.mark.parametrize("use_csv", [False, True])
def test_a_lazy_result_outlives_the_file(job, use_csv):
    reader = gs.PLLazyFrameReader()
    save(pl.LazyFrame({"id": [1]}), use_csv=use_csv)
    merged = reader.snapshot_records(pl.LazyFrame({"id": [2]}), "t", "snapshots", use_csv=use_csv)
    moved = reader.read_snapshots("t", "snapshots").with_columns(pl.col("id") + 10)
    returned = reader.snapshot_records(moved, "t", "snapshots", overwrite=True, row_group_size=1)
    assert [frame.collect()["id"].to_list() for frame in (merged, merged, moved, returned)] == [[1, 2]] * 2 + [
        [11, 12]
    ] * 2
    assert pq.read_metadata(job.snapshots / "t.snapshot.parquet").num_row_groups == 2


@pytest.mark.parametrize("use_csv", [False, True])
def test_threads_take_turns_and_read_whole_files(use_csv):
    def work(number):
        save(pl.DataFrame({"id": [number], f"c{number % 5}": [1]}), use_csv=use_csv)
        return number in stored()["id"]

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(24)))
    assert sorted(stored()["id"]) == list(range(24))


def test_a_manually_written_snapshot_stays_in_place_until_it_is_finished(job):
    save(pl.DataFrame({"id": [1]}), use_csv=True)
    path = "snapshots/t.snapshot.csv"
    draft = gs.prepare_snapshot_write(path)
    with Path(draft).open("a") as file:
        file.write("2\n")
    assert stored() == {"id": [1]}
    gs.finish_snapshot_write(draft, path)
    assert stored() == {"id": [1, 2]}
    assert files(job.snapshots) == ["t.snapshot.csv"]


def test_remote_ids_match_by_value_and_stay_exact(job, kind, cells):
    frame = kind.frame({"externalId": [7, 8, None, 9], "Id": [None, 5, None, None]})
    assert gs.merge_id_from_snapshot(frame, "snapshots", "users", "f", "Id") is frame
    job.snapshots.mkdir()
    (job.snapshots / "users_f.snapshot.csv").write_text("InputId,RemoteId\n7,1\n007,2\n,3\n7,9007199254740993\n")
    assert cells(gs.merge_id_from_snapshot(frame, "snapshots", "users", "f", "New"))["New"] == [2**53 + 1] + [None] * 3
    assert cells(gs.merge_id_from_snapshot(frame, "snapshots", "users", "f", "Id"))["Id"] == [2**53 + 1, 5, None, None]


@pytest.mark.parametrize("option", ["replaceby", "replaceBy", "delete"])
def test_a_misspelt_option_names_itself_and_writes_nothing(job, option):
    with pytest.raises(gs.ArgumentError, match=f"no option '{option}'"):
        gs.snapshot_records(pd.DataFrame({"id": [1]}), "t", job.snapshots, **{option: "id"})
    assert not job.snapshots.exists()
