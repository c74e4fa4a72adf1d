import datetime as dt
import logging
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from decimal import Decimal
from pathlib import Path

import gluestick as gs
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

STORED = Path(__file__).parents[1] / "stored"
MARCH = dt.datetime(2024, 3, 1, 12, 0, 0, 250000, tzinfo=dt.timezone.utc)
# The rows behind the files in stored/1, which every later version must read as these.
KEPT = {
    "id": [1, 2**53 + 1],
    "name": ['Åse "A"', None],
    "amount": [1.5e-11, 20.0],
    "active": [True, None],
    "seen": [MARCH, None],
    "money": [Decimal("1.50"), None],
    "extra": [{"b": [1.0, None], "a": None}, "text"],
}


def send(frame, pk="id", **options):
    return gs.drop_redundant(frame, "t", "snapshots", pk, **options)


def ids(*values):
    return pl.DataFrame({"id": values})


def run(code):
    prelude = "import os, sys, gluestick as gs, pyarrow as pa\n"
    prelude += "send = lambda *ids: gs.drop_redundant(pa.table({'id': ids}), 't', 'snapshots', 'id')\n"
    return subprocess.run([sys.executable, "-c", prelude + code], capture_output=True, text=True, timeout=60)


@pytest.fixture(autouse=True)
def _leave_nothing_pending():
    yield
    gs.commit()


ROWS = st.lists(st.tuples(st.sampled_from([1, 2, 3, None]), st.sampled_from(["a", "b", "", None])), max_size=5)


@given(steps=st.lists(st.tuples(ROWS, st.booleans(), st.booleans()), max_size=6))
def test_any_sequence_of_calls_matches_a_plain_model(steps):
    known, keyless = {}, set()
    with tempfile.TemporaryDirectory(dir=".") as folder:
        for rows, commits, use_csv in steps:
            last = [(k, v) for at, (k, v) in enumerate(rows) if k is None or k not in dict(rows[at + 1 :])]
            expected = [
                (k, v, k in known) for k, v in last if (v not in keyless if k is None else known.get(k, 0) != v)
            ]
            known |= {k: v for k, v in last if k is not None}
            keyless |= {v for k, v in last if k is None}
            frame = pl.DataFrame(rows, {"id": pl.Int64, "v": pl.String}, orient="row")
            assert gs.drop_redundant(frame, "t", folder, "id", True, use_csv).rows() == expected
            if commits:
                gs.commit()


def test_a_fingerprint_does_not_depend_on_the_kind_of_frame(kind, cells):
    columns = {"id": [1], "n": [2], "at": [MARCH], "tags": [["a"]], "place": [{"x": 1.5, "y": "é"}]}
    send(pa.table(dict(reversed(columns.items())) | {"n": [Decimal("2.00")], "gap": [None]}))
    unchanged = send(kind.frame(columns), updated_flag=True)
    assert isinstance(unchanged, kind.frame)
    assert cells(unchanged) == {name: [] for name in [*columns, "_updated"]}


def test_typed_columns_have_the_fingerprints_of_the_same_values_in_json():
    values = {
        "text": ["", 'é"\n', "\x01" * 256, "\x01" * 257, None],
        "number": [-0.0, 0.1, -(2.0**63), 2.0**63, 2.0**64, 1e300, None],
        "flag": [True, False, None],
        "a name that is longer than one vector": [-(2**63), 7],
        "at": [MARCH, None],
    }
    columns = {"id": list(range(71))} | {name: (some * 71)[:71] for name, some in values.items()}
    send(pa.table(columns))
    mixed = pd.DataFrame({name: [*column, 71 if name == "id" else {}] for name, column in columns.items()})
    assert send(mixed)["id"].tolist() == [71]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (1, "1"),
        (2**53 + 1, float(2**53)),
        ({"a": None}, {}),
        ([1, 2], [2, 1]),
        (["a,b"], ["a", "b"]),
        (float("inf"), None),
        (pd.Timestamp(1), pd.Timestamp(2)),
    ],
)
def test_these_are_changes(before, after):
    assert [len(send(pd.DataFrame({"id": [1], "v": [v]}))) for v in (before, after, after)] == [1, 1, 0]


def test_changed_rows_keep_their_labels_and_dtypes():
    frame = pd.DataFrame({"id": [1, 2], "v": pd.Categorical(["a", "b"])}, index=["x", "y"])
    send(frame[:1])
    pd.testing.assert_frame_equal(send(frame), frame[1:])


@pytest.mark.parametrize("pk", [["id"], []])
@pytest.mark.parametrize(
    "values",
    [
        [0.1, 1e22],
        pd.array([1.5, None], "Float32"),
        pd.Series([0.1, 0.2], dtype="float32"),
        [("a", 1), {"it's": [None, MARCH]}],
        pd.to_datetime(["2024-03-01 12:00:00.000000001", None], utc=True).tz_convert("Europe/Oslo"),
        pd.to_timedelta([1, 2], "D"),
        [Decimal("1E+2"), True],
    ],
)
def test_hotglues_fingerprints_are_honoured_and_kept(job, values, pk):
    frame = pd.DataFrame({"id": pd.Series([1, 2], dtype="int8"), "V": values})
    prints = frame.assign(hash=frame.apply(gs.get_row_hash, axis=1, columns=["V", "id"]))[[*pk, "hash"]]
    gs.snapshot_records(prints, "t.hash", "snapshots", overwrite=True)
    assert send(frame, pk).empty
    stored = gs.read_snapshots("t.hash", "snapshots")[-2:]
    assert stored["hash"].tolist() == prints["hash"].tolist()
    assert stored["gluestick_hash"].str.isupper().all()
    assert send(frame.assign(V=[7, 8]), pk)["V"].tolist() == [7, 8]


def test_the_core_formats_plain_values_as_hotglues_package_did():
    frame = pd.DataFrame({"at": [MARCH], "day": [MARCH.date()], "id": [1], "ok": [True], "x": [1e-5]})
    prints = pd.DataFrame({"id": [1], "hash": [gs.get_row_hash(frame.iloc[0], frame.columns)]})
    gs.snapshot_records(prints, "t.hash", "snapshots")
    assert send(pl.from_pandas(frame)).is_empty()


@pytest.mark.parametrize("name", ["parquet", "csv"])
def test_files_of_the_first_format_still_open(job, cells, name):
    shutil.copytree(STORED / "1", job.snapshots)
    frame = pd.DataFrame(KEPT, dtype=object)
    assert gs.drop_redundant(frame, name, "snapshots", "id").empty
    as_csv = {"seen": ["2024-03-01 12:00:00.250000+00:00", None], "money": [1.5, None]}
    as_csv["extra"] = ['{"b":[1.0,null],"a":null}', "text"]
    assert cells(gs.read_snapshots(name, "snapshots")) == KEPT | (as_csv if name == "csv" else {})


@pytest.mark.parametrize("name", ["shared-parquet", "shared-csv"])
def test_files_of_the_second_format_still_open(job, name):
    """hotglue's package took the first two rows, and this one then changed the second and added the third."""
    shutil.copytree(STORED / "2", job.snapshots)
    frame = pd.DataFrame({"id": [1, 2, 3], "name": ["Åse", "Bo", None], "amount": [1.5, 20.0, 3.0]})
    stored = gs.read_snapshots(f"{name}.hash", "snapshots")
    assert stored["hash"].tolist() == [gs.get_row_hash(row, sorted(frame)) for _, row in frame.iterrows()]
    assert stored["gluestick_hash"].isna().tolist() == [True, False, False]
    assert gs.drop_redundant(frame, name, "snapshots", "id").empty
    assert len(gs.drop_redundant(frame.assign(amount=7), name, "snapshots", "id")) == 3


def test_a_script_can_prune_pending_fingerprints(job):
    send(ids(1, 2))
    gs.commit()
    send(ids(3, 4))
    prints = gs.read_snapshots("t.hash", "snapshots")
    gs.snapshot_records(prints[prints["id"] % 2 == 0], "t.hash", "snapshots", overwrite=True)
    assert pl.read_parquet(job.snapshots / "t.hash.snapshot.parquet")["id"].to_list() == [2]
    gs.commit()
    assert os.listdir(job.snapshots) == ["t.hash.snapshot.parquet"]
    assert send(ids(1, 2, 3, 4)).equals(ids(1, 3))


@pytest.mark.parametrize(
    ("ending", "is_final"),
    [
        ("sys.exit(0)", True),
        ("gs.commit(); os._exit(1)", True),
        ("raise KeyError", False),
        ("os.kill(os.getpid(), 9)", False),
        ("os.fork() or sys.exit(0); os.wait(); os._exit(1)", False),
        ("sys.exit(3)", platform.libc_ver()[0] != "glibc"),
    ],
)
def test_fingerprints_are_final_only_after_a_good_end(caplog, ending, is_final):
    assert "Error in atexit" not in run(f"send(1)\n{ending}").stderr
    with caplog.at_level(logging.WARNING, "gluestick"):
        assert send(ids(1)).is_empty() == is_final
    assert ("did not finish" not in caplog.text) == is_final


def test_an_exit_handler_may_remove_a_folder_with_pending_fingerprints():
    code = """import atexit, shutil
atexit.register(shutil.rmtree, "scratch")
import gluestick as gs, pyarrow as pa
for folder in "scratch", "snapshots":
    gs.drop_redundant(pa.table({"id": [1]}), "t", folder, "id")"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stderr == ""
    assert not os.path.exists("scratch")
    assert send(ids(1)).is_empty()


def test_runs_that_overlap_keep_each_others_fingerprints():
    send(ids(1))
    assert run("print(len(send(1, 2)))").stdout == "2\n"
    send(ids(3))
    gs.commit()
    assert sorted(gs.read_snapshots("t.hash", "snapshots")["id"]) == [1, 2, 3]


def test_rows_that_the_target_has_not_acknowledged_come_again(job, kind, cells, caplog):
    def again(totals):
        frame = kind.frame({"id": [1, 2, 3], "total": totals})
        return cells(send(frame, updated_flag=True, acknowledged="Bills_flow"))

    caplog.set_level(logging.INFO, "gluestick")
    assert again([5, 6, 7])["id"] == again([5, 6, 7])["id"] == [1, 2, 3]
    assert "3 not acknowledged in Bills_flow, which was not found" in caplog.text
    gs.commit()
    (job.snapshots / "Bills_flow.snapshot.csv").write_text("InputId,RemoteId\n1,a\n3.0,c\n")
    assert again([5, 6, 8]) == {"id": [2, 3], "total": [6, 8], "_updated": [False, True]}
    assert "t: 3 rows in, 2 out: 0 new, 1 changed, 1 unchanged, 1 not acknowledged in Bills_flow (" in caplog.text


@pytest.mark.parametrize("pk", [[], ["id", "line"]])
def test_acknowledgements_need_one_key_column(job, pk):
    with pytest.raises(gs.ArgumentError, match="acknowledged needs a key of one column"):
        send(pl.DataFrame({"id": [1], "line": [1]}), pk, acknowledged="Bills_flow")
    assert not job.snapshots.exists()


@pytest.mark.parametrize("use_csv", [False, True])
def test_forgotten_rows_are_new_again(job, kind, use_csv):
    send(ids(1, 2), use_csv=use_csv)
    gs.commit()
    send(ids(3, 4), use_csv=use_csv)
    gs.forget_rows(kind.frame({"id": ["2", "3", "9"]}), "t", "snapshots", "id")
    assert run("print(send(1, 2)['id'].to_pylist(), flush=True); os._exit(0)").stdout == "[2]\n"
    assert send(ids(1, 2, 3, 4), updated_flag=True, use_csv=use_csv).rows() == [(2, False), (3, False)]
    gs.commit()
    assert send(ids(1, 2, 3, 4)).is_empty()
    assert [path.suffix for path in job.snapshots.glob("t.*")] == [".csv" if use_csv else ".parquet"]


@pytest.mark.parametrize("from_hotglue", [False, True])
@pytest.mark.parametrize("commits", [False, True])
def test_rows_without_a_key_are_forgotten_by_their_values(from_hotglue, commits):
    frame = pd.DataFrame({"v": ["a", "b", "c"]})
    if from_hotglue:
        gs.snapshot_records(pd.DataFrame({"hash": [gs.get_row_hash({"v": "a"}, "v")]}), "t.hash", "snapshots", [])
    send(frame, [])
    if commits:
        gs.commit()
    gs.forget_rows(frame[:2], "t", "snapshots", [])
    assert send(frame, [])["v"].tolist() == ["a", "b"]


def test_a_part_of_the_key_forgets_all_its_rows():
    lines = pl.DataFrame({"order": ["A", "A", "B"], "line": [1, 2, 1]})
    send(lines[:1], ["order", "line"])
    gs.commit()
    send(lines, ["order", "line"])
    gs.forget_rows(pl.DataFrame({"order": ["A"]}), "t", "snapshots", "order")
    assert send(lines, ["order", "line"]).equals(lines[:2])


def test_forgetting_creates_nothing_and_names_a_missing_key(job):
    gs.forget_rows(ids(1), "t", "snapshots", "id")
    assert not list(job.snapshots.glob("*"))
    with pytest.raises(gs.ArgumentError, match='no column "code"'):
        gs.forget_rows(ids(1), "t", "snapshots", "code")


def test_a_loop_over_chunks_sees_what_another_run_has_stored_meanwhile():
    send(ids(1, 2))
    gs.commit()
    time.sleep(0.05)  # A file that has only just changed is not indexed.
    assert [len(send(ids(1, 2))) for _ in range(3)] == [0, 0, 0]
    run("gs.forget_rows(pa.table({'id': [2]}), 't', 'snapshots', 'id')")
    assert send(ids(1, 2)).equals(ids(2))


def test_a_file_of_the_first_format_with_some_of_hotglues_fingerprints_gets_them_all_back():
    frame = pd.DataFrame({"id": [1, 2], "v": ["a", "b"]})
    theirs = [gs.get_row_hash(row, frame.columns) for _, row in frame.iterrows()]
    send(frame[:1])
    gs.commit()
    gs.snapshot_records(pd.DataFrame({"id": [2], "hash": theirs[1:]}), "t.hash", "snapshots")
    assert send(frame).empty
    gs.commit()
    assert gs.read_snapshots("t.hash", "snapshots")["hash"].tolist() == theirs
    assert send(frame).empty


@pytest.mark.parametrize("pk", [["id"], []])
def test_a_change_that_hotglues_fingerprint_misses_is_sent(pk):
    before, after = (pd.DataFrame({"id": ["k"], "a": [a], "b": [b]}) for a, b in [(1, 23), (12, 3)])
    gs.snapshot_records(pd.DataFrame({"id": ["other"], "hash": ["a" * 32]})[[*pk, "hash"]], "t.hash", "snapshots", pk)
    for frame, count in (before, 1), (after, 1), (after, 0):
        assert len(send(frame, pk)) == count
        gs.commit()


@pytest.mark.parametrize("from_hotglue", [False, True])
@pytest.mark.parametrize("use_csv", [False, True])
def test_fingerprints_that_were_kept_without_a_key_can_get_one(from_hotglue, use_csv):
    def sync(*values, pk="id"):
        changed = send(pd.DataFrame({"id": [1, 2], "v": values}), pk, use_csv=use_csv)
        gs.commit()
        return changed["id"].tolist()

    if from_hotglue:
        theirs = [gs.get_row_hash({"id": id, "v": v}, ["id", "v"]) for id, v in [(1, "a"), (2, "b")]]
        gs.snapshot_records(pd.DataFrame({"hash": theirs}), "t.hash", "snapshots", [], use_csv=use_csv)
    else:
        sync("a", "b", pk=[])
    assert [sync("a", "B"), sync("a", "B"), sync("A", "b"), sync("a", "b")] == [[2], [], [1, 2], [1]]
    with pytest.raises(gs.ArgumentError, match='no column "v", which is a key'):
        sync("a", "b", pk="v")


def test_a_small_batch_finds_its_rows_in_any_row_group_of_a_long_history(job):
    history = pl.DataFrame({"id": pl.int_range(400_000, eager=True), "v": "a"})
    send(pl.concat([history[:200_000], pl.DataFrame({"id": [None], "v": ["keyless"]}), history[200_000:]]))
    gs.commit()
    footer = pq.read_metadata(job.snapshots / "t.hash.snapshot.parquet")
    assert footer.num_row_groups > 5
    edge = footer.row_group(0).num_rows
    for known in [0], [edge - 1], [edge], [2 * edge, 399_999]:
        rows = [(key, "a") for key in known] + [(None, "keyless"), (None, "new"), (5, "b"), (-1, "a")]
        with pytest.raises(KeyError), gs.job():
            changed = send(pl.DataFrame(rows, history.schema, orient="row"), updated_flag=True)
            assert changed.select("id", "_updated").rows() == [(None, False), (5, True), (-1, False)]
            raise KeyError
