"""Singer output goes through two real targets. Both check each record against its SCHEMA."""

import csv
import json
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import gluestick as gs
import pandas as pd
import polars as pl
import pytest

ROW_COUNT = 600
MOMENT = datetime(2024, 3, 1, 12, 0, 0, 250000, tzinfo=timezone.utc)
TEXTS = ["plain", 'two\r\nlines, "quoted"', "Zoë 🦊\u2028", "back\\slash\t\x1b", "007", "NA"]
RATIOS = [0.1, -2.0, 1e-300, 1.7976931348623157e308]
ADDRESSES = [{"zip": "00501", "floor": 2}, {"zip": "9000", "floor": -1}]

# Each column's values: as given, as JSON holds them, and as target-csv prints them.
COLUMNS = {
    "text": (TEXTS, TEXTS, TEXTS),
    "count": ([0, -7], [0, -7], ["0", "-7"]),
    "ratio": (RATIOS, RATIOS, ["0.1", "-2.0", "1E-300", "1.7976931348623157E+308"]),
    "flag": ([True, False], [True, False], ["True", "False"]),
    "price": ([Decimal("12345678901234567890.10")], ["12345678901234567890.10"], ["12345678901234567890.10"]),
    "at": ([MOMENT], ["2024-03-01T12:00:00.250000Z"], [str(MOMENT)]),
    "day": ([date(2024, 2, 29)], ["2024-02-29"], ["2024-02-29"]),
    "clock": ([time(12, 30)], ["12:30:00"], ["12:30:00"]),
    "wait": ([timedelta(seconds=90)], ["PT90S"], ["PT90S"]),
    "blob": ([b"\x00\xff"], ["AP8="], ["AP8="]),
    "address": (ADDRESSES, ADDRESSES, list(map(str, ADDRESSES))),
    "tags": ([["a", "b"], []], [["a", "b"], []], ["['a', 'b']", "[]"]),
    "nothing": ([None], [None], [""]),
}
GIVEN, IN_JSON, IN_CSV = range(3)
STREAMS = ["from_pandas", "from_polars", "from_lazy"]


def rows(form):
    """Every seventh row has only its key."""
    null, key = ("", str) if form == IN_CSV else (None, int)
    return [
        {"id": key(2**53 + n)}
        | {name: forms[form][n % len(forms[form])] if n % 7 != 6 else null for name, forms in COLUMNS.items()}
        for n in range(ROW_COUNT)
    ]


@pytest.fixture
def messages(job):
    frames = [
        pd.DataFrame(rows(GIVEN)).astype({"count": "Int64"}),
        pl.DataFrame(rows(GIVEN)),
        pl.LazyFrame(rows(GIVEN)),
    ]
    for stream, frame in zip(STREAMS, frames, strict=True):
        # In two calls, so that a SCHEMA comes again.
        for half in frame[: ROW_COUNT // 2], frame[ROW_COUNT // 2 :]:
            gs.to_singer(half, stream, job.output, keys=["id"], allow_objects=True)

    job.catalog("synced", ["id"], id="integer", at="date-time", total="number", address="object")
    job.csv("synced.csv", "id,at,total,address\n1,1 Mar 2024,5,{'zip': '00501'}\n2,,,\n")
    gs.to_export(gs.Reader().get("synced", catalog_types=True, parse_nested=True), "synced", job.output)
    return (job.output / "data.singer").read_bytes()


def test_every_record_reaches_target_jsonl(job, peer, run, messages):
    run(peer("target-jsonl", "target-jsonl", destination_path="arrived", do_timestamp_file=False), messages)

    def arrived(stream):
        return [json.loads(line) for line in (job.root / f"arrived/{stream}.jsonl").read_bytes().splitlines()]

    assert arrived("from_polars") == arrived("from_lazy") == rows(IN_JSON)
    assert arrived("from_pandas") == [{k: v for k, v in row.items() if v is not None} for row in rows(IN_JSON)]
    assert arrived("synced") == [
        {"id": 1, "at": "2024-03-01T00:00:00.000000Z", "total": 5.0, "address": {"zip": "00501"}},
        {"id": 2},
    ]


def test_every_record_reaches_target_csv(job, peer, run, messages):
    run(peer("meltanolabs-target-csv", "target-csv", output_path="arrived"), messages)

    def arrived(stream):
        with open(job.root / f"arrived/{stream}.csv", encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    for stream in STREAMS:
        assert arrived(stream) == rows(IN_CSV), stream
    assert arrived("synced") == [
        {"id": "1", "at": "2024-03-01 00:00:00+00:00", "total": "5.0", "address": "{'zip': '00501'}"},
        {"id": "2", "at": "", "total": "", "address": ""},
    ]
