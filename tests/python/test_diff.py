"""Comparing two runs."""

import gzip
import json
import shutil
from collections import Counter
from datetime import datetime, timezone
from decimal import Decimal

import gluestick as gs
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

FORMATS = ["singer", "csv", "json", "jsonl", "parquet"]
COUNTS = "same", "changed", "null_or_absent", "removed", "added"


def singer(path, records, keys=("id",), stream="s", **properties):
    """A record may be given as its text."""
    schema = {"type": "SCHEMA", "stream": stream, "key_properties": list(keys), "schema": {"properties": properties}}
    texts = (record if isinstance(record, str) else json.dumps(record) for record in records)
    lines = [json.dumps(schema), *(f'{{"type":"RECORD","stream":"{stream}","record":{text}}}' for text in texts)]
    with open(path, "w", encoding="utf-8") as file:
        file.write("\n".join(lines) + "\n")


def compare(old, new, keys=("id",), **options):
    singer("old.singer", old, keys)
    singer("new.singer", new, keys)
    return gs.diff("old.singer", "new.singer", **options)


def counts(result, stream="s"):
    return {name: count for name in COUNTS if (count := result.streams[stream][name])}


@pytest.mark.parametrize(
    "old, new",
    [
        ("5", "5.0"),
        ("7.50", "7.5"),
        ("100", "1e2"),
        ("0.000015", "1.5E-5"),
        ("-0.0", "0"),
        ("-0.50", "-5e-1"),
        ("120", "0.012e4"),
        ('"\\u00e9\\/"', '"é/"'),
        ('"2024-03-01T14:00:00+02:00"', '"2024-03-01T12:00:00.000000Z"'),
        ('{"a":[1.0,{"c":2,"b":"2024-03-01 12:00:00"}]}', '{ "a": [1, {"b": "2024-03-01T12:00:00Z", "c": 2}] }'),
        ("\"{'a': None, 'b': 1}\"", '"{\\"b\\":1,\\"a\\":null}"'),
        ("[NaN]", "[null]"),
    ],
)
def test_formatting_is_no_difference(old, new):
    assert not compare([f'{{"id":1,"v":{old}}}'], [f'{{"v":{new},"id":1}}'])


@pytest.mark.parametrize(
    "old, new",
    [
        ("99999999999999.99", "99999999999999.98"),
        ("[99999999999999.99]", "[99999999999999.98]"),
        ("9007199254740993", "9007199254740992"),
        ("10", "1"),
        ("100.0", "1.00"),
        ('"7"', "7"),
        ('"1.10"', '"1.1"'),
        ('""', "null"),
        ("true", "1"),
        ("[1,2]", "[2,1]"),
        ('"[1]"', "[1]"),
        ('"2024-03-01T12:00:00.000000001Z"', '"2024-03-01T12:00:00Z"'),
        ('"2024-03-01"', '"2024-03-01T00:00:00Z"'),
    ],
)
def test_a_value_that_changed_is_found(old, new):
    result = compare([f'{{"id":1,"v":{old}}}'], [f'{{"id":1,"v":{new}}}'])
    assert counts(result) == {"changed": 1}
    (example,) = result.streams["s"]["examples"]
    assert (example["key"], example["field"]) == ({"id": 1}, "v")
    assert repr(example["old"]) != repr(example["new"])


def test_a_null_against_an_absent_field_is_a_class_of_its_own():
    old = [{"id": 1, "a": None}, {"id": 2, "b": {"c": None}}, {"id": 3, "a": None, "d": 1}]
    new = [{"id": 1}, {"id": 2, "b": {}}, {"id": 3}]
    result = compare(old, new)
    assert counts(result) == {"changed": 1, "null_or_absent": 2}
    assert result.streams["s"]["fields"] == {
        "a": {"changed": 0, "null_or_absent": 2},
        "b": {"changed": 0, "null_or_absent": 1},
        "d": {"changed": 1, "null_or_absent": 0},
    }
    assert counts(compare(old, new, null_is_absent=True)) == {"same": 2, "changed": 1}


RECORDS = st.lists(
    st.fixed_dictionaries(
        {"id": st.integers(0, 5)}, optional={"a": st.sampled_from([None, 1, "x"]), "b": st.sampled_from([2.5, [1]])}
    ),
    max_size=12,
)


@given(old=RECORDS, new=RECORDS, has_key=st.booleans())
def test_every_row_is_accounted_for(old, new, has_key):
    if not has_key:
        old, new = ([{f"_{name}": value for name, value in row.items()} for row in rows] for rows in (old, new))
    olds, news = (Counter(json.dumps(row, sort_keys=True) for row in rows) for rows in (old, new))
    keys = [Counter(json.loads(row).get("id") for row in left.elements()) for left in (olds - news, news - olds)]
    pairs = (keys[0] & keys[1]).total() if has_key else 0
    result = compare(old, new, ["id"] if has_key else [])
    found = result.streams["s"]
    assert result.agree == (olds == news)
    assert found["same"] == (olds & news).total()
    assert found["changed"] + found["null_or_absent"] == pairs
    assert (found["removed"], found["added"]) == (keys[0].total() - pairs, keys[1].total() - pairs)


TABLE = {
    "id": [1, 2, 3],
    "code": ["007", 'a "b",\n[', "é"],
    "total": [5.0, 1e-7, None],
    "paid": [True, False, None],
    "at": [datetime(2024, 3, 1, 12, tzinfo=timezone.utc)] * 3,
    "lines": [[{"n": 1}], [], None],
}


@pytest.mark.parametrize("old", FORMATS)
@pytest.mark.parametrize("new", FORMATS)
def test_a_table_is_the_same_in_every_format(old, new):
    frame = pl.DataFrame(TABLE)
    changed = frame.with_columns(pl.col("code").replace("007", "7"))
    for folder, rows, export_format in ("old", frame, old), ("same", frame.reverse(), new), ("new", changed, new):
        gs.to_export(rows, "s", folder, keys=["id"], export_format=export_format)
    assert not gs.diff("old", "same")
    assert gs.diff("old", "new").streams["s"]["fields"] == {"code": {"changed": 1, "null_or_absent": 0}}


@pytest.mark.parametrize("export_format", FORMATS)
def test_many_changed_rows_in_another_order(export_format):
    frame = pl.DataFrame({"k": range(40_000)}).with_columns(text=pl.format("{} " + "x" * 60, "k"), n=pl.col("k") % 7)
    changed = frame.with_columns(n=pl.when(pl.col("k") % 4 > 0).then(-1).otherwise("n"))[5:]
    gs.to_export(frame, "s", "old", keys=[], export_format=export_format)
    gs.to_export(changed.sample(fraction=1, shuffle=True, seed=1), "s", "new", keys=[], export_format=export_format)
    result = gs.diff("old", "new", key="s.k", examples=2)
    assert counts(result) == {"same": 9998, "changed": 29_997, "removed": 5}
    assert [(each["kind"], each["key"]["k"]) for each in result.streams["s"]["examples"]] == [
        ("removed", 0),
        ("removed", 1),
        ("changed", 5),
        ("changed", 6),
    ]


def test_job_folders_with_snapshots_of_two_formats(job):
    frame = pd.DataFrame({"no": [1, 2], "total": [Decimal("1.50"), Decimal("2.00")], "to": [{"city": "Oslo"}, None]})
    for name in "old", "new":
        (job.root / name / "sync-output").mkdir(parents=True)
        (job.root / name / "sync-output" / "s.csv").write_text(f"a\n{name}\n")
        gs.to_export(frame, "s", f"{name}/etl-output", keys=["no"])
        gs.snapshot_records(frame, "s", f"{name}/snapshots", pk="no", use_csv=name == "old")
    assert not gs.diff("old", "new")
    gs.snapshot_records(frame.assign(total=Decimal("2.00")), "s", "new/snapshots", pk="no")
    assert counts(gs.diff("old", "new"), "s.snapshot") == {"same": 1, "changed": 1}
    assert not gs.diff("old", "new", ignore="s.total")


def test_fingerprints_are_compared_by_their_keys(job):
    for name in "old", "new":
        (job.root / name).mkdir()
    pq.write_table(pa.table({"id": [1, 2], "hash": ["a", "b"]}), "old/s.hash.snapshot.parquet")
    gs.drop_redundant(pd.DataFrame({"id": [1, 2], "v": [3, 4]}), "s", "new", pk="id")
    gs.commit()
    assert not gs.diff("old", "new")


def test_changes_of_schema():
    address = {"type": "object", "properties": {"zip": {"type": "integer"}}}
    singer("old.singer", [], id={"type": ["null", "integer"]}, at={"type": "string"}, to=address, gone={})
    address["properties"]["zip"]["type"] = "string"
    at, number = {"type": "string", "format": "date-time"}, {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    singer("new.singer", [], ["id", "at"], id=number, at=at, to=address)
    result = gs.diff("old.singer", "new.singer", ignore="*.gone")
    assert result
    assert result.streams["s"]["schema"] == [
        {"field": None, "old": ["id"], "new": ["id", "at"]},
        {"field": "at", "old": "string", "new": "string (date-time)"},
        {"field": "to.zip", "old": "integer", "new": "string"},
    ]


def test_a_stream_on_one_side_is_a_difference():
    singer("old.singer", [], stream="a.b")
    singer("new.singer", [], stream="c")
    streams = gs.diff("old.singer", "new.singer").streams
    assert {name: stream["only_in"] for name, stream in streams.items()} == {"a.b": "old", "c": "new"}


def test_two_files_are_one_stream_whatever_their_names(job):
    (job.root / "a.csv.gz").write_bytes(gzip.compress(b"id,ok\n1,True\n"))
    (job.root / "b.json").write_text('\ufeff[\n {\n  "ok": true,\n  "id": 1\n }\n]\n', "utf-8")
    assert not gs.diff("a.csv.gz", "b.json")


@pytest.mark.parametrize("export_format", FORMATS)
def test_a_file_that_was_cut_is_an_error_on_either_side(job, export_format):
    gs.to_export(pl.DataFrame(TABLE), "s", "old", export_format=export_format)
    shutil.copytree("old", "new")
    (path,) = (path for path in (job.root / "new").iterdir() if not path.name.startswith("."))
    path.write_bytes(path.read_bytes()[:-3])
    for sides in ("old", "new"), ("new", "old"), ("new", "new"):
        with pytest.raises(gs.DataError, match=path.name):
            gs.diff(*sides)


def test_nothing_to_compare_is_an_error(job):
    (job.root / "empty").mkdir()
    for sides in ("empty", "missing"), ("empty", "empty"):
        with pytest.raises(FileNotFoundError):
            gs.diff(*sides)


def test_a_misspelt_field_is_noticed(caplog):
    with pytest.raises(gs.ArgumentError, match=r'"s\.nr"'):
        compare([{"id": 1}], [{"id": 1}], key="s.nr")
    compare([{"id": 1}], [{"id": 1}], ignore="t.id")
    assert 'no field "t.id" to ignore' in caplog.text


def test_a_period_is_its_text_and_a_type_without_one_names_its_file():
    pd.DataFrame({"id": [1], "v": pd.PeriodIndex(["2024-01"], freq="M")}).to_parquet("old.parquet")
    pd.DataFrame({"id": [1], "v": ["2024-01"]}).to_parquet("new.parquet")
    assert counts(gs.diff("old.parquet", "new.parquet"), "new") == {"same": 1}
    pd.DataFrame({"id": [1], "v": pd.interval_range(0, 1)}).to_parquet("new.parquet")
    with pytest.raises(gs.DataError, match=r'new\.parquet: row 0, column "v"'):
        gs.diff("old.parquet", "new.parquet")
