"""A tap on the Meltano SDK feeds `gluestick load`."""

import json
import sys
from datetime import datetime, timedelta, timezone
from pathlib import Path

import gluestick as gs
import polars as pl
import pytest

COMMAND = Path(sys.executable).with_name("gluestick")
START = datetime(2024, 3, 1, tzinfo=timezone(timedelta(hours=2)))
ORDERS = [
    {
        "id": 2**53 + n,
        "note": ["plain", None, 'two\r\nlines, "quoted"', "NA", "Zoë 🦊"][n % 5],
        "total": f"{n}.10",
        "paid": [True, False, None][n % 3],
        "updated_at": (START + timedelta(seconds=n, microseconds=n)).isoformat(),
        "address": {"zip": f"{n:05}"} if n % 4 else None,
        "tags": ["a,b", "c"][: n % 3],
    }
    for n in range(2000)
]


@pytest.fixture
def tap(peer, run):
    script = Path(__file__).with_name("tap_shop.py")
    return lambda **config: run(peer("singer-sdk", "python", script, orders=ORDERS, **config))


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_every_record_is_loaded(tap, run, format):
    messages = tap()
    run([COMMAND, "load", "--format", format], messages)

    reader = gs.PolarsReader()
    orders = reader.get("orders", catalog_types=True, parse_nested=True)
    # Parquet holds UTC without saying so.
    assert orders.with_columns(pl.col("updated_at").dt.replace_time_zone("UTC")).to_dicts() == [
        order | {"total": float(order["total"]), "updated_at": datetime.fromisoformat(order["updated_at"])}
        for order in ORDERS
    ]
    assert reader.get_pk("orders") == ["id"]
    assert [entry["stream"] for entry in json.loads(Path("catalog.json").read_text())["streams"]] == [
        "orders",
        "refunds",
    ]
    states = [message["value"] for message in map(json.loads, messages.splitlines()) if message["type"] == "STATE"]
    assert json.loads(Path("state.json").read_text()) == states[-1]


@pytest.mark.parametrize("scheme", ["file://", ""])
def test_compressed_batches_are_loaded(job, tap, run, scheme):
    encoding, storage = {"format": "jsonl", "compression": "gzip"}, {"root": f"{scheme}{job.root}/the batches"}
    run([COMMAND, "load"], tap(batch_config={"encoding": encoding, "storage": storage}))
    assert gs.PolarsReader().get("orders")["id"].to_list() == [order["id"] for order in ORDERS]
