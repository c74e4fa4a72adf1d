import datetime as dt
import logging
import os
import platform
import shutil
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
        [("a", 1), {"it's": [None, MARCH]}],
        pd.to_datetime(["2024-03-01 12:00:00.000000001", None], utc=True).tz_convert("Europe/Oslo"),
        pd.to_timedelta([1, 2], "D"),
        [Decimal("1E+2"), True],
    ],
)
def test_hotglues_fingerprints_are_honoured_and_kept(job, values, pk):
    frame = pd.DataFrame({"id": [1, 2], "V": values})
    prints = frame.assign(hash=frame.apply(gs.get_row_hash, axis=1, columns=["V", "id"]))[[*pk, "hash"]]
    gs.snapshot_records(prints, "t.hash", "snapshots", overwrite=True)
    assert send(frame, pk).empty
    stored = gs.read_snapshots("t.hash", "snapshots")[-2:]
    assert stored["hash"].tolist() == prints["hash"].tolist()
    assert stored["gluestick_hash"].str.isupper().all()
    assert send(frame.assign(V=[7, 8]), pk)["V"].tolist() == [7, 8]


def test_the_core_spells_plain_values_as_hotglues_package_did():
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


def write_everything(number):
    gs.snapshot_records(ids(number), "t", "snapshots", use_csv=number % 2)
    gs.to_export(send(ids(number)), "t", "etl-output")
    gs.to_export(ids(number), "t", "etl-output", export_format="csv")


def files(job):
    return {path: path.read_bytes() for path in job.root.rglob("*") if path.is_file() and "/." not in str(path)}


def test_a_job_sees_its_own_files_and_publishes_them_at_its_end(job):
    write_everything(1)
    before = files(job)
    with gs.job() as running:
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(write_everything, [2, 3]))
        write_everything(4)
        gs.commit()
        assert sorted(gs.read_snapshots("t", "snapshots")["id"]) == [1, 2, 3, 4]
        assert send(ids(1, 4)).is_empty()
        assert gs.Reader("etl-output").get("t")["id"].tolist() == [4]
        assert Path(running.path("etl-output/t.csv")).read_text() == "id\n4\n"
        assert files(job) == before
    assert sorted(record["id"] for record in job.records()) == [1, 2, 3, 4]
    assert sorted(os.listdir(job.output)) == ["data.singer", "t.csv"]
    assert sorted(os.listdir(job.snapshots)) == ["t.hash.snapshot.parquet", "t.snapshot.parquet"]
    assert run("print(len(send(1, 2, 3, 4, 5)))").stdout == "1\n"


@pytest.mark.parametrize("failure", [KeyError, SystemExit(2)])
def test_a_failed_job_leaves_what_was_there(job, failure):
    write_everything(1)
    before = files(job)
    with pytest.raises((KeyError, SystemExit)), gs.job():
        write_everything(2)
        raise failure
    assert files(job) == before
    assert send(ids(1, 2)).equals(ids(2))


def test_a_killed_job_is_cleared_away_by_the_next(job):
    code = "with gs.job():\n gs.to_export(send(1), 't', 'etl-output')\n"
    assert run(code + " gs.snapshot_records(send(2), 't', 'snapshots')\n os.kill(os.getpid(), 9)").returncode == -9
    assert files(job) == {}
    assert run(code).returncode == 0
    assert job.records() == [{"id": 1}]
    assert os.listdir(job.output) == ["data.singer"]
    assert gs.read_snapshots("t", "snapshots") is None


def test_a_job_cannot_commit_after_one_inside_it_failed(job):
    with pytest.raises(gs.GluestickError, match="inside this one"), gs.job():
        with pytest.raises(KeyError), gs.job():
            write_everything(1)
            raise KeyError
        write_everything(2)
    assert files(job) == {}


def test_jobs_take_turns_whatever_order_they_write_in():
    code = """for n in range(4):
    with gs.job():
        for name in {!r}:
            old = gs.PolarsReader().snapshot_records(pa.table({{"id": [os.getpid() * 10 + n]}}), name, "snapshots")
            gs.to_export(old[-1:], name, "etl-output")"""
    with ThreadPoolExecutor(2) as pool:
        assert [done.stderr for done in pool.map(run, [code.format("ab"), code.format("ba")])] == ["", ""]
    assert [len(gs.read_snapshots(name, "snapshots")) for name in "ab"] == [8, 8]
    assert Path("etl-output/data.singer").read_text().count('"RECORD"') == 16
