"""Arrow's logical types keep their meaning, and its rarer layouts are taken."""

import random
import uuid
import warnings
from decimal import Decimal

import gluestick as gs
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ID = uuid.UUID("01234567-89ab-cdef-0123-456789abcdef")
UUIDS = pa.array([ID.bytes, None, ID.bytes], pa.binary(16)).cast(pa.uuid())
WIDE = "1234567890123456789012345678901234567890.50"


def exported(job, frame):
    gs.to_export(frame, "s", job.output, export_format="jsonl")
    return [row["c"] for row in job.lines("s.jsonl")]


def runs(ends, values):
    return pa.RunEndEncodedArray.from_arrays(pa.array(ends, pa.int16()), values)


COLUMNS = {
    "uuid": (UUIDS, [str(ID), None, str(ID)]),
    "uuids in lists": (pa.ListArray.from_arrays([0, 1, 1, 3], UUIDS), [[str(ID)], [], [None, str(ID)]]),
    "uuids in structs": (pa.StructArray.from_arrays([UUIDS], ["u"]), [{"u": str(ID)}, {"u": None}, {"u": str(ID)}]),
    "bool8": (pa.array([2, 0, None], pa.int8()).cast(pa.bool8()), [True, False, None]),
    "list view": (pa.ListViewArray.from_arrays([2, 0, 1], [1, 3, 0], [1, 2, 3]), [[3], [1, 2, 3], []]),
    "large list view": (pa.array([["a"], None, ["b"]], pa.large_list_view(pa.string())), [["a"], None, ["b"]]),
    "runs": (runs([2, 3, 5], pa.array(["a", None, "b"])), ["a", "a", None, "b", "b"]),
    "runs of uuids": (runs([1, 2, 4], UUIDS), [str(ID), None, str(ID), str(ID)]),
    "intervals": (
        pa.array([(1, -2, 500_000_000), (0, 0, 0), (14, 0, 0), (0, 3, -1), None], pa.month_day_nano_interval()),
        ["P1M-2DT0.5S", "PT0S", "P14M", "P3DT-0.000000001S", None],
    ),
    "wide decimals": (pa.array([Decimal(WIDE), None], pa.decimal256(50, 2)), [WIDE, None]),
    "decimals in lists": (pa.array([[Decimal("1.50")], []]), [["1.50"], []]),
    "decimals in structs": (pa.array([{"d": Decimal("1.50")}, None]), [{"d": "1.50"}, None]),
    "half-hour zone": (pa.array([0, None], pa.timestamp("ms", "+05:30")), ["1970-01-01T00:00:00.000000Z", None]),
}


@pytest.mark.parametrize("name", COLUMNS)
@pytest.mark.parametrize("start", [0, 1])
def test_a_column_is_exported_by_its_meaning(job, name, start):
    column, values = COLUMNS[name]
    table = pa.table({"n": range(len(values)), "c": column})[start:]
    assert exported(job, table) == values[start:]
    gs.to_export(table, "s", job.output)
    assert [record.get("c") for record in job.records()] == values[start:]


@pytest.mark.parametrize("name", [name for name in COLUMNS if not name.startswith(("runs", "intervals", "list view"))])
@pytest.mark.parametrize("reader", [gs.Reader, gs.PolarsReader, gs.PLLazyFrameReader])
def test_parquet_columns_reach_the_export(job, reader, name):
    column, values = COLUMNS[name]
    try:
        job.parquet("s.parquet", {"c": column})
    except pa.ArrowNotImplementedError:
        pytest.skip("this pyarrow cannot write the type")
    assert exported(job, reader().get("s")) == values


@pytest.mark.parametrize(("declared", "sent"), [("string", "1.50"), ("number", 1.5)])
def test_a_nested_decimal_is_a_number_only_if_the_catalog_says_so(job, kind, declared, sent):
    job.catalog("s", c={"type": "array", "items": {"type": declared}})
    job.parquet("s.parquet", {"c": [[Decimal("1.50")]]})
    gs.to_export(kind.reader().get("s", catalog_types=True), "s", job.output)
    assert job.records() == [{"c": [sent]}]


def test_a_snapshot_in_a_zone_that_polars_lacks_opens_in_utc(job):
    at = pd.to_datetime(["2024-01-01T05:30+05:30"])
    gs.snapshot_records(pd.DataFrame({"id": [1], "c": at}), "s", job.snapshots)
    for reader in gs.PolarsReader(), gs.PLLazyFrameReader():
        assert exported(job, reader.read_snapshots("s", job.snapshots)) == ["2024-01-01T00:00:00.000000Z"]


def test_a_long_run_is_expanded_in_parts(job):
    table = pa.table({"c": pa.RunEndEncodedArray.from_arrays([70_000, 70_001], [1, 2])})
    assert exported(job, table) == [1] * 70_000 + [2]


@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame])
def test_nested_integers_of_128_bits_keep_their_digits(job, make):
    values = [{"a": [2**100, 1]}, None]
    assert exported(job, make({"c": values}, schema={"c": pl.Struct({"a": pl.List(pl.Int128)})})) == values


UNITS = ["Y", "Q", "Q-FEB", "M", "2M", "W", "W-WED", "B", "D", "h", "min", "s", "ms", "us", "ns"]


@pytest.mark.parametrize("unit", UNITS)
def test_a_period_is_written_as_pandas_prints_it(job, unit):
    numbers = random.Random(unit).sample(range(-900, 900), 40)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # pandas means to remove business days.
        periods = pd.Series([*(pd.Period(ordinal=number, freq=unit) for number in numbers), None])
        assert exported(job, pd.DataFrame({"c": periods})) == [*map(str, periods[:-1]), None]


def test_a_period_stays_one_through_parquet(job):
    frame = pd.DataFrame({"c": pd.period_range("2024-01", periods=2, freq="M")})
    gs.to_export(frame, "s", job.input, export_format="parquet")
    pd.testing.assert_frame_equal(gs.Reader().get("s"), frame)
    assert exported(job, gs.PolarsReader().get("s")) == ["2024-01", "2024-02"]


def test_another_extension_is_carried_whole_or_refused(job, kind):
    tensors = pa.FixedShapeTensorArray.from_numpy_ndarray(np.arange(8.0).reshape(2, 2, 2))
    job.parquet("s.parquet", {"c": tensors})
    frame = kind.reader().get("s")
    with pytest.raises(gs.DataError, match=r"column .c.*arrow\.fixed_shape_tensor"):
        gs.to_export(frame, "s", job.output)
    gs.to_export(frame, "s", job.output, export_format="parquet")
    assert pq.read_table(job.output / "s.parquet")["c"].chunk(0).to_numpy_ndarray().shape == (2, 2, 2)
