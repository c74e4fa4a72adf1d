"""Looking up the ids that a target reported, and what snapshot calls log."""

import logging
from pathlib import Path

import gluestick as gs
import pandas as pd
import pytest

CSV, PARQUET = Path("snapshots/users_f.snapshot.csv"), Path("snapshots/users_f.snapshot.parquet")


@pytest.fixture(autouse=True)
def folder(job):
    job.snapshots.mkdir()


@pytest.fixture
def find(kind, cells):
    def find(keys, column="externalId", **options):
        frame = kind.frame({column: keys})
        merged = gs.merge_id_from_snapshot(frame, "snapshots", "users", "f", "Id", **options)
        assert isinstance(merged, type(frame))
        return cells(merged)["Id"]

    return find


def test_any_column_is_looked_up_in_either_direction(find):
    CSV.write_text("InputId,RemoteId\n007,901\nb,902\nc,902\n")
    assert find(["b", None, "007", "7"], "Ref", on="Ref") == [902, None, 901, None]
    for keys in [901, 902, 903], [901.0, 902.0, None], ["901", "902", "x"]:
        assert find(keys, "Ref", on="Ref", reverse=True) == ["007", "c", None]
    with pytest.raises(gs.GluestickError, match='no column "Fer"'):
        find(["b"], on="Fer")


def test_ids_are_never_reformatted(find):
    CSV.write_text("InputId,RemoteId\n1.1,12E3\n1.10,1.50\n")
    assert find(["1.10", "1.1"]) == ["1.50", "12E3"]
    assert find([1.1]) == ["12E3"]


@pytest.mark.parametrize("as_csv", [False, True])
def test_a_padded_key_finds_the_id_of_its_integer(find, caplog, as_csv):
    ids = pd.DataFrame({"InputId": [100, 2000, 7], "RemoteId": ["R1", "R2", "R3"]})
    ids.to_csv(CSV, index=False) if as_csv else ids.to_parquet(PARQUET)
    assert find(["2000", "7", "007"]) == ["R2", "R3", None]
    assert not caplog.records
    assert find(["0100", "2000", "0100"]) == ["R1", "R2", "R1"]
    assert "2 keys" in caplog.text


def test_a_padded_key_prefers_its_own_id(find):
    CSV.write_text("InputId,RemoteId\n0100,own\n100,old\n200,R2\n")
    assert find(["0100", "0200"]) == ["own", "R2"]


def test_the_csv_file_of_a_target_counts_before_a_parquet_one(find):
    pd.DataFrame({"InputId": ["a", "b"], "RemoteId": ["r1", "stale"]}).to_parquet(PARQUET)
    CSV.write_text("InputId,RemoteId\nb,r2\nc,3\n")
    assert find(["a", "b", "c", "d"]) == ["r1", "r2", "3", None]
    CSV.write_text("")
    assert find(["b"]) == ["stale"]


def test_each_call_logs_one_line_without_values(kind, caplog):
    def logged(call, *arguments, **options):
        caplog.clear()
        call(*arguments, **options)
        (line,) = caplog.messages
        assert "secret" not in line
        return line

    caplog.set_level(logging.INFO, "gluestick")
    reader = gs if kind.name == "pandas" else kind.reader()
    ids = kind.frame({"InputId": ["secret", "b"], "RemoteId": [1, 2]})
    look_up = (
        gs.merge_id_from_snapshot,
        kind.frame({"externalId": ["secret", "x", "y"]}),
        "snapshots",
        "users",
        "f",
        "Id",
    )
    assert "users_f: no snapshot in snapshots" in logged(reader.read_snapshots, "users_f", "snapshots")
    assert "users_f: no snapshot in snapshots" in logged(*look_up)
    logged(reader.snapshot_records, ids, "users_f", "snapshots", pk="InputId")
    line = logged(reader.snapshot_records, ids.head(1), "users_f", "snapshots", pk="InputId")
    assert "users_f: 1 rows in, 1 stored rows replaced or removed, 2 in the snapshot" in line
    assert ("lazy" if kind.name == "lazy" else "users_f: 2 rows") in logged(
        reader.read_snapshots, "users_f", "snapshots"
    )
    assert "users_f: 3 rows looked up, 1 matched" in logged(*look_up)
