"""Values and keys keep their meaning in a snapshot, whatever their types do between syncs."""

import datetime as dt
import uuid
from decimal import Decimal
from pathlib import Path

import gluestick as gs
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

CSV, PARQUET = Path("snapshots/t.snapshot.csv"), Path("snapshots/t.snapshot.parquet")
NOON = dt.datetime(2024, 3, 1, 12, tzinfo=dt.timezone.utc)
DAY = dt.timedelta(1)
FORMATS = pytest.mark.parametrize("use_csv", [False, True], ids=["parquet", "csv"])


@pytest.fixture(autouse=True)
def folder(job):
    job.snapshots.mkdir()


def save(frame, **options):
    return gs.snapshot_records(frame, "t", "snapshots", **options)


@pytest.mark.parametrize("value", [5, 0.5, True, "x", NOON, Decimal("1.50"), [1], None])
def test_stored_csv_text_is_never_reformatted(kind, value):
    lines = ["id,v,w", "1.1,12E3,1.10", "1.10,1.50,TRUE", "1e3,7.0,2024-03-01", "7.50,NA,\"{'a': 1, 'b': None}\""]
    CSV.write_text("\n".join(lines) + "\n")
    save(kind.frame({"id": [1000], "v": [value], "w": [value]}), use_csv=True)
    assert CSV.read_text().splitlines()[:-1] == lines


@FORMATS
def test_codes_in_csv_are_no_numbers(kind, cells, use_csv):
    CSV.write_text("id,code,other,n\n1.1,12E3,12e34,1e-05\n1.10,7,8,1.5E-11\n")
    merged = cells(save(kind.frame({"id": [2], "code": [5], "n": [1]}), use_csv=use_csv))
    assert merged == {
        "id": ["1.1", "1.10", "2"],
        "code": ["12E3", "7", "5"],
        "other": ["12e34", "8", None],
        "n": [1e-5, 1.5e-11, 1],
    }


def test_text_that_we_stored_in_csv_is_read_as_text(kind, cells):
    save(kind.frame({"id": ["1.1", "1.10"], "n": [1, 2]}), use_csv=True)
    assert cells(gs.read_snapshots("t", "snapshots")) == {"id": ["1.1", "1.10"], "n": [1, 2]}
    CSV.write_text("id,n\n5,1\n")
    assert cells(gs.read_snapshots("t", "snapshots")) == {"id": [5], "n": [1]}


@FORMATS
def test_unchanged_rows_are_not_sent_again(kind, cells, use_csv):
    def sync(frame):
        merged = save(frame, use_csv=use_csv)
        return cells(gs.drop_redundant(merged, "t", "snapshots", pk="id"))["id"]

    def rows(*ids):
        return kind.frame(
            {
                "id": [f"1.{n}" for n in ids],
                "code": [f"{n}E3" for n in ids],
                "digits": [str(n) for n in ids],
                "place": [{"floor": n, "tags": ["a"]} for n in ids],
                "items": [[n] for n in ids],
                "at": [NOON + n * DAY for n in ids],
                "day": [NOON.date() for _ in ids],
                "total": [n / 4 for n in ids],
                "paid": [n > 1 for n in ids],
            }
        )

    assert sync(rows(1, 10)) == ["1.1", "1.10"]
    assert sync(rows(2)) == ["1.2"]
    assert sync(rows()) == []
    assert sync(kind.frame({"id": ["x"]})) == ["x"]
    assert sync(rows(10, 3)) == ["1.3"]
    gs.commit()


@FORMATS
@pytest.mark.parametrize("starts_as_text", [False, True])
def test_a_date_time_and_its_iso_text_are_one_key(kind, cells, use_csv, starts_as_text):
    texts = ["2024-03-01T12:00:00Z", "2024-03-02 14:00:00+02:00", "2024-03-03T12:00:00.000"]
    stamps = [NOON + n * DAY for n in range(3)]
    first, second = (texts, stamps) if starts_as_text else (stamps, texts)
    save(kind.frame({"id": first, "v": [0, 0, 0]}), use_csv=use_csv)
    for n, key in enumerate([second[0], second[1], first[0], texts[2], texts[1]], 1):
        merged = save(kind.frame({"id": [key], "v": [n]}), use_csv=use_csv)
    assert cells(merged)["v"] == [3, 4, 5]


@FORMATS
def test_two_texts_are_two_keys(use_csv):
    for key in "2024-03-01", "2024-03-01T00:00:00Z":
        merged = save(pl.DataFrame({"id": [key]}), use_csv=use_csv)
    assert len(merged) == 2


@FORMATS
def test_periods_and_uuids_are_keys(use_csv):
    frame = pd.DataFrame(
        {"id": [uuid.UUID(int=1), uuid.UUID(int=2)], "month": pd.period_range("2024-01", periods=2, freq="M")}
    )
    save(frame, pk=["id", "month"], use_csv=use_csv)
    again = pa.table({"id": pa.array([uuid.UUID(int=1).bytes], pa.uuid()), "month": pa.array(frame["month"][:1])})
    save(again, pk=["id", "month"], use_csv=use_csv)
    stored = gs.read_snapshots("t", "snapshots")
    assert stored.astype(str).values.tolist() == frame[::-1].astype(str).values.tolist()
    assert use_csv or stored["month"].dtype == frame["month"].dtype


@FORMATS
@pytest.mark.parametrize("order", [1, -1])
def test_decimals_keep_their_digits_beside_floats(kind, cells, use_csv, order):
    values = [0.125, Decimal("99999999999999.99"), 7.0, 0.1][::order]
    for at, value in enumerate(values):
        merged = save(kind.frame({"id": [at], "v": [value]}), use_csv=use_csv)
    assert cells(merged)["v"] == [Decimal(str(value)) for value in values]


def test_dicts_are_stored_as_structs_and_come_back_as_they_were():
    values = [{"a": 1, "n": None}, {"b": [{"c": "x"}, {}], "n": 2}, None, {"n": None, "e": []}, {"n": 3, "e": [1.5]}]
    for at, value in enumerate(values):
        save(pd.DataFrame({"id": [at], "v": [value]}), just_new=True)
        assert pa.types.is_struct(pq.read_schema(PARQUET).field("v").type)
    assert gs.read_snapshots("t", "snapshots")["v"].tolist() == values
    assert save(pd.DataFrame({"id": [9], "v": ["word"]}))["v"].tolist() == [*values, "word"]


@pytest.mark.parametrize("coerce_types", [False, True])
def test_a_stored_struct_keeps_its_types(coerce_types):
    first = {"at": NOON, "due": NOON.date(), "total": Decimal("1.50"), "tags": ["a"]}
    pd.DataFrame({"id": [1], "v": [first]}).to_parquet(PARQUET)
    second = {"at": NOON + DAY, "due": None, "total": Decimal("2.25"), "tags": []}
    save(pd.DataFrame({"id": [2], "v": [second]}), coerce_types=coerce_types)
    save(pd.DataFrame({"id": [3], "v": [{}]}), coerce_types=coerce_types)
    assert pq.read_table(PARQUET)["v"].to_pylist() == [first, second, dict.fromkeys(first)]


def test_objects_with_thousands_of_keys_stay_json():
    frame = pd.DataFrame({"id": range(3000), "v": [{f"k{at}": at} for at in range(3000)]})
    save(frame)
    assert gs.read_snapshots("t", "snapshots")["v"].tolist() == frame["v"].tolist()
    assert gs.PolarsReader().read_snapshots("t", "snapshots")["v"][7] == '{"k7":7}'


def test_a_struct_does_not_grow_without_end():
    values = [{f"k{at}_{n}": n for n in range(30)} for at in range(20)]
    for at, value in enumerate(values):
        merged = save(pd.DataFrame({"id": [at], "v": [value]}))
    assert not pa.types.is_struct(pq.read_schema(PARQUET).field("v").type)
    assert merged["v"].tolist() == values


@pytest.mark.parametrize("depth", [24, 100])
@pytest.mark.parametrize("wrap", [lambda value: {"": value}, lambda value: [value]], ids=["dict", "list"])
def test_deep_values_come_back(depth, wrap):
    value = 1
    for _ in range(depth):
        value = wrap(value)
    for at in range(2):
        save(pd.DataFrame({"id": [at], "v": [value]}))
    assert gs.read_snapshots("t", "snapshots")["v"].tolist() == [value] * 2


@FORMATS
def test_decimal_keys_still_match_once_their_column_is_text(use_csv):
    save(pl.DataFrame({"id": [Decimal("7.00"), Decimal("1.50"), Decimal("10.00")]}), use_csv=use_csv)
    for key in "x", 7, "1.5", "1":
        merged = save(pl.DataFrame({"id": [key]}), use_csv=use_csv)
    assert merged["id"].to_list() == ["10.00", "x", "7", "1.5", "1"]


def test_floats_come_back_from_csv_in_their_type():
    frame = pl.DataFrame({"id": [1], "small": pl.Series([0.1], dtype=pl.Float32), "v": [float("inf")]})
    save(frame, use_csv=True)
    later = frame.with_columns(id=pl.col("id") + 1)
    assert save(later, use_csv=True).equals(pl.concat([frame, later]))


def test_a_sync_without_a_frame_sends_no_row_of_a_csv_snapshot_again(kind, cells):
    merge = gs.snapshot_records if kind.name == "pandas" else kind.reader().snapshot_records
    batch = kind.frame({"id": [1, 2], "at": [NOON, None], "place": [{"floor": 1}, None]})
    merged = [merge(frame, "t", "snapshots", use_csv=True) for frame in (batch, None)]
    assert [cells(gs.drop_redundant(rows, "t", "snapshots", "id"))["id"] for rows in merged] == [[1, 2], []]
    gs.commit()


def test_a_csv_column_of_date_times_and_objects_still_opens(kind, cells):
    for id, value in enumerate([NOON, {"a": 1}, None]):
        merged = save(kind.frame({"id": [id], "v": [value]}), use_csv=True)
    assert cells(merged)["v"][1:] == ['{"a":1}', None]


def test_objects_whose_keys_are_new_in_every_sync_become_json():
    for start in range(0, 600, 100):
        ids = range(start, start + 100)
        merged = save(pd.DataFrame({"id": ids, "v": [{f"key {id}": id} for id in ids]}))
    assert pq.read_schema(PARQUET).field("v").type == pa.large_string()
    assert merged["v"].tolist() == [{f"key {id}": id} for id in range(600)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_script_can_keep_naming_the_encoding_that_its_snapshot_once_had(encoding):
    CSV.write_text("id,v\n0,é\n", encoding)
    for count in 1, 2, 3:
        assert list(save(None, encoding=encoding)["v"]) == ["é"] * count
        assert list(gs.read_snapshots("t", "snapshots", encoding=encoding, comment="#")["v"]) == ["é"] * count
        assert list(gs.PolarsReader().read_snapshots("t", "snapshots", encoding=encoding)["v"]) == ["é"] * count
        save(pd.DataFrame({"id": [count], "v": ["é"]}), use_csv=True, encoding=encoding)
