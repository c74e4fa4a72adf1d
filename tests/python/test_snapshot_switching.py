"""Snapshots in a folder that hotglue's package, its targets and earlier releases have written to."""

import logging
import shutil
from pathlib import Path

import gluestick as gs
import pandas as pd
import polars as pl
import pytest

CSV, PARQUET = Path("snapshots/t.snapshot.csv"), Path("snapshots/t.snapshot.parquet")
FORMATS = pytest.mark.parametrize("use_csv", [False, True], ids=["parquet", "csv"])


@pytest.fixture(autouse=True)
def folder(job):
    job.snapshots.mkdir()


def save(frame, **options):
    return gs.snapshot_records(frame, "t", "snapshots", **options)


def leave(columns, as_csv):
    frame = pd.DataFrame(columns)
    frame.to_csv(CSV, index=False) if as_csv else frame.to_parquet(PARQUET)


@FORMATS
@pytest.mark.parametrize("was_csv", [False, True])
@pytest.mark.parametrize("gap", [[], [None]], ids=["integers", "floats"])
def test_a_padded_key_replaces_the_integer_that_was_made_of_it(kind, cells, caplog, use_csv, was_csv, gap):
    leave({"id": [*gap, 100, 200, -3, 2000], "v": 0}, was_csv)
    for n, key in enumerate([2000, "0100", "A", "0200", "-003", "0100"], 1):
        merged = save(kind.frame({"id": [key], "v": [n]}), use_csv=use_csv)
    assert cells(merged)["id"] == [*gap, "2000", "A", "0200", "-003", "0100"]
    assert sum(record.levelno == logging.WARNING for record in caplog.records) == 3


@FORMATS
def test_padding_tells_apart_the_keys_that_we_stored(use_csv):
    leave({"id": [1]}, use_csv)
    for key in 7, "007", "8", "08":
        merged = save(pl.DataFrame({"id": [key]}), use_csv=use_csv)
    assert merged["id"].to_list() == ["1", "7", "007", "8", "08"]


@FORMATS
def test_padding_tells_apart_keys_that_were_stored_as_text(use_csv):
    leave({"id": ["7", "007"]}, use_csv)
    assert save(pl.DataFrame({"id": ["007"]}), use_csv=use_csv)["id"].to_list() == ["7", "007"]


def test_padded_parts_of_keys_and_parents_match():
    leave({"book": ["a", "b", "a"], "code": [1, 1, 2], "invoice": [5, 6, 7]}, False)
    batch = pl.DataFrame({"book": ["a"], "code": ["01"], "invoice": ["007"]})
    assert save(batch, pk=["book", "code"], replace_by="invoice").rows() == [("b", "1", "6"), ("a", "01", "007")]


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_csv_file_beside_a_parquet_one_is_left_alone(overwrite):
    leave({"id": ["a"]}, False)
    leave({"id": ["b"]}, True)
    assert save(pl.DataFrame({"id": ["c"]}), overwrite=overwrite)["id"].to_list() == ["a", "c"][overwrite:]
    draft = gs.prepare_snapshot_write(PARQUET)
    gs.finish_snapshot_write(draft, PARQUET)
    assert CSV.read_text() == "id\nb\n"


def test_writing_csv_unites_both_files():
    leave({"id": ["a", "b"], "v": [1, 2]}, False)
    leave({"id": ["b", "c"], "v": [0, 3]}, True)
    with pytest.raises(gs.GluestickError, match="without keys"):
        save(pl.DataFrame({"id": ["d"], "v": [4]}), pk=None, use_csv=True)
    save(pl.DataFrame({"id": ["d"], "v": [4]}), use_csv=True)
    assert CSV.read_text() == "id,v\nc,3\na,1\nb,2\nd,4\n"
    assert not PARQUET.exists()


def test_finishing_a_csv_file_does_not_delete_the_parquet_one(caplog):
    leave({"id": ["a"]}, False)
    draft = gs.prepare_snapshot_write(CSV)
    Path(draft).write_text("id\nb\n")
    gs.finish_snapshot_write(draft, CSV)
    assert CSV.exists()
    assert PARQUET.exists()
    assert PARQUET.name in caplog.text


@FORMATS
def test_replace_by_spans_the_chunks_of_a_job(kind, cells, use_csv):
    def chunk(ids, invoices):
        save(kind.frame({"id": ids, "invoice": [*invoices]}), replace_by="invoice", use_csv=use_csv, just_new=True)

    def stored():
        return cells(gs.read_snapshots("t", "snapshots"))["id"]

    chunk([1, 2, 3, 4], "AABC")
    with gs.job():
        chunk([5], "A")
        with pytest.raises(gs.GluestickError):
            save(kind.frame({"id": [0], "invoice": ["B"], "gone": ["?"]}), replace_by="invoice", deleted="gone")
        chunk([6, 7], "AB")
        chunk([8], "B")
    assert stored() == [4, 5, 6, 7, 8]
    with gs.job():
        chunk([9], "A")
    assert stored() == [4, 7, 8, 9]


@pytest.mark.parametrize("name", ["parquet", "csv"])
def test_format_2_opens_whole(job, name):
    shutil.copytree(Path(__file__).parents[1] / "stored" / "2", job.snapshots, dirs_exist_ok=True)
    batch = pd.DataFrame({"code": ["0200"], "at": ["2024-03-02T00:00:00Z"], "place": [{"floor": 3}]})
    merged = gs.snapshot_records(batch, f"rows-{name}", "snapshots", pk=["code", "at"], use_csv=name == "csv")
    assert merged["code"].tolist() == ["300", "0100", "0200"]
    assert merged["place"].tolist() == [{"floor": 1}, {"floor": 2, "wing": "A"}, {"floor": 3}]
    assert merged["mixed"].tolist() == [None, [1, "x"], None]


def rename_by_hand(frame):
    return frame.rename(columns={"at": "seen"})


def localize(frame):
    gs.localize_datetime(frame, "at")
    return frame


@pytest.mark.parametrize("step", [pd.DataFrame.copy, rename_by_hand, save, localize])
def test_hotglues_fingerprints_of_parquet_date_times_have_no_zone(job, step):
    def sync(*days):
        frame = pd.DataFrame({"id": [1, 2], "at": pd.to_datetime(days, utc=True)})
        frame.to_parquet(job.input / "t.parquet")
        theirs = frame if step is localize else frame.assign(at=frame["at"].dt.tz_convert(None))
        theirs = rename_by_hand(theirs) if step is rename_by_hand else theirs
        hashes = [gs.get_row_hash(row, sorted(theirs)) for _, row in theirs.iterrows()]
        return step(gs.Reader().get("t", catalog_types=True)), hashes

    job.catalog("t", id="integer", at="date-time")
    frame, hashes = sync("2024-03-01", "2024-03-02")
    pd.DataFrame({"id": [1, 2], "hash": hashes}).to_parquet("snapshots/t.hash.snapshot.parquet")
    frame.attrs.clear()  # As a join does.
    assert gs.drop_redundant(frame, "t", "snapshots", "id").empty

    frame, hashes = sync("2024-03-01", "2024-03-03")
    assert gs.drop_redundant(frame, "t", "snapshots", "id")["id"].tolist() == [2]
    gs.commit()
    assert gs.read_snapshots("t.hash", "snapshots")["hash"].tolist() == hashes


def test_a_period_has_the_fingerprint_of_its_text_as_in_the_first_format():
    frame = pd.DataFrame({"id": [1], "month": pd.PeriodIndex(["2024-01"], freq="M")})
    gs.drop_redundant(frame.astype({"month": str}), "t", "snapshots", "id")
    assert gs.drop_redundant(frame, "t", "snapshots", "id").empty
    gs.commit()
