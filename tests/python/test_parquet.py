"""What the core reads from a footer itself, and what it asks of the ports."""

import ctypes
import subprocess
import sys
from datetime import datetime

import duckdb
import gluestick as gs
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gluestick._parquet import polars_port, pyarrow_port

READERS = [gs.Reader, gs.PolarsReader, gs.PLLazyFrameReader]


def test_keys_and_metadata_need_no_frame_library(job):
    table = pa.table({"id": [1]}).replace_schema_metadata({"key_properties": "['id']", b"bytes": b"\xff"})
    pq.write_table(table, job.input / "s.parquet", store_schema=True)
    script = """if True:
        import sys, gluestick
        reader = gluestick.Reader()
        print(reader.get_pk("s"), sorted(reader.get_metadata("s")), {"pyarrow", "polars", "pandas"} & set(sys.modules))
    """
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed == "['id'] ['ARROW:schema', 'key_properties'] set()\n"


@pytest.mark.parametrize("port", [pyarrow_port, polars_port])
@pytest.mark.parametrize("indices", [[], [0], [3], [0, 2, 3], [1, 2]])
@pytest.mark.parametrize("batch_bytes", [1, 1000])
def test_a_port_reads_the_columns_and_row_groups_that_it_is_asked_for(tmp_path, port, indices, batch_bytes):
    path = str(tmp_path / "t.parquet")
    pq.write_table(pa.table({"a": range(10), "*": range(10, 20)}), path, row_group_size=3)
    groups = [(index, 3 * index, min(3, 10 - 3 * index), 100) for index in indices]
    rows = pa.table(gs._core.rows_from_tables(port.read(path, ["*"], groups, 2, batch_bytes, 0)))
    assert rows.to_pydict() == {"*": [10 + row for row in range(10) if row // 3 in indices]}


@pytest.mark.parametrize("reader", READERS)
def test_types_that_only_the_footer_names_keep_their_meaning(job, reader):
    one = "00000000-0000-0000-0000-000000000001"
    values = f"{{n: 1, ids: ['{one}'::uuid]}} nested, '{one}'::uuid id, interval '14 months 3 days 1.5 seconds' wait"
    duckdb.sql(f"copy (select {values}, '[1]'::json j) to '{job.input / 's.parquet'}'")
    gs.to_export(reader().get("s"), "s", job.output)
    assert job.records() == [{"nested": {"n": 1, "ids": [one]}, "id": one, "wait": "P14M3DT1.5S", "j": [1]}]


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("store_schema", [True, False])
def test_int96_is_microseconds_whatever_the_file_says_of_arrow(job, reader, store_schema):
    table = pa.table({"at": [datetime(9999, 12, 31, 23, 59, 59, 999_999)]})
    pq.write_table(table, job.input / "s.parquet", use_deprecated_int96_timestamps=True, store_schema=store_schema)
    gs.to_export(reader().get("s"), "s", job.output)
    assert job.records() == [{"at": "9999-12-31T23:59:59.999999Z"}]


@pytest.mark.parametrize("name", ["a" * size for size in (1, 5, 9)])  # Each moves the extension within the footer.
def test_polars_gets_booleans_for_bool8(job, name):
    job.parquet("s.parquet", {name: pa.array([2], pa.int8()).cast(pa.bool8())})
    assert gs.PolarsReader().get("s").dtypes == [pl.Boolean]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (pl.Series([1], dtype=pl.Int128), pl.Series([2**100], dtype=pl.Int128), [1, 2**100]),
        (pl.Series([1000]).cast(pl.Duration("ms")), pl.Series([10**6]).cast(pl.Duration("us")), None),
    ],
)
def test_files_that_are_stored_alike_keep_their_own_types(job, first, second, expected):
    for number, column in enumerate([first, second]):
        pl.DataFrame({"n": column}).write_parquet(job.input / f"s-20240101T000000-{number}.parquet")
    gs.to_export(gs.PolarsReader().get("s", columns=["n"]), "s", job.output)
    values = [record["n"] for record in job.records()]
    assert [int(value) for value in values] == expected if expected else values[0] == values[1]


def test_views_are_written_as_types_that_older_readers_know(job):
    long = "text that does not fit in a view"
    frame = pl.DataFrame({"t": ["x", long, None], "n": [[{"b": b"x"}], None, [{"b": long.encode()}]]})
    table = pa.table(frame.with_columns(c=pl.col("t").cast(pl.Categorical)))[1:]
    assert "view" in str(table.schema)
    gs.to_export(table, "s", job.output, export_format="parquet")
    written = pq.read_table(job.output / "s.parquet")
    assert "view" not in str(written.schema) and pa.types.is_dictionary(written["c"].type)
    assert written.to_pylist() == table.to_pylist()


def join(target, *parts):
    """Returns the message of a failure."""
    core, handle, error = ctypes.CDLL(gs._core.__file__), ctypes.c_void_p(), ctypes.create_string_buffer(2048)
    failed = core.gs_parquet_join_open(ctypes.byref(handle), bytes(target), error)
    for part in parts:
        failed = failed or core.gs_parquet_join_add(handle, bytes(part), error)
    failed = failed or core.gs_parquet_join_finish(handle, None, ctypes.c_size_t(0), error)
    core.gs_parquet_join_free(handle)
    return error[8:].rstrip(b"\0").decode() if failed else None


WRITERS = {
    "pyarrow": lambda table, path: pq.write_table(table, path, row_group_size=1000, write_page_index=True),
    "polars": lambda table, path: pl.DataFrame(table).write_parquet(path, row_group_size=1000),
    "duckdb": lambda table, path: duckdb.from_arrow(table).write_parquet(str(path)),  # With bloom filters.
}


@pytest.mark.parametrize("writer", WRITERS)
def test_joined_files_are_read_and_filtered_by_every_library(tmp_path, writer):
    ids = range(9000)
    table = pa.table({"id": ids, "kind": [f"k{n // 500}" for n in ids], "items": [[n] * (n % 3) or None for n in ids]})
    parts = {tmp_path / "a": table[:2500], tmp_path / "empty": table[:0], tmp_path / "b": table[2500:]}
    for path, rows in parts.items():
        WRITERS[writer](rows, path)
    joined = tmp_path / "joined"
    assert join(joined, *parts) is None
    for whole in pq.read_table(joined), pl.read_parquet(joined).to_arrow():
        assert whole.to_pylist() == table.to_pylist()
    assert pq.read_table(joined, filters=[("id", "==", 7000)])["kind"].to_pylist() == ["k14"]
    assert pl.scan_parquet(joined).filter(kind="k14").collect()["id"].min() == 7000
    assert duckdb.read_parquet(str(joined)).filter("kind = 'k14'").aggregate("min(id)").fetchall() == [(7000,)]


def test_files_of_two_writers_are_not_joined(tmp_path):
    for writer in "pyarrow", "polars":
        WRITERS[writer](pa.table({"id": [1]}), tmp_path / writer)
    assert "polars has another schema or writer" in join(tmp_path / "joined", tmp_path / "pyarrow", tmp_path / "polars")
