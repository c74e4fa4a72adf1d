"""Which files a read takes, how it decodes them, and what it does when they change."""

import gzip
import logging
import os
from functools import partial

import gluestick as gs
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

STAMP = "20240301T000000"


def write(path, columns):
    if path.suffix == ".parquet":
        pq.write_table(pa.table(columns), path, row_group_size=1000)
    else:
        pl.DataFrame(columns).write_csv(path)


def joined(chunks):
    return [value for chunk in chunks for value in chunk["a"]]


def in_a_query(frame):
    return pl.concat([pl.LazyFrame(), frame], how="diagonal").collect()["a"].to_list()


# Each starts a read, and returns the function that ends it.
DEFERRED = {
    "lazy": lambda: partial(lambda frame: frame.collect()["a"].to_list(), gs.PLLazyFrameReader().get("s")),
    "lazy, joined": lambda: partial(in_a_query, gs.PLLazyFrameReader().get("s")),
    "scan": lambda: partial(lambda scan: pa.table(scan)["a"].to_pylist(), gs.Reader().scan("s")),
    "pandas chunks": lambda: partial(joined, gs.Reader().get("s", chunksize=1)),
    "pandas cuts": lambda: partial(joined, gs.Reader().get("s", chunksize=1, comment="#")),
    "polars chunks": lambda: partial(joined, gs.PolarsReader().get("s", chunksize=1)),
}


@pytest.mark.parametrize("extension", ["csv", "parquet"])
@pytest.mark.parametrize("start", DEFERRED)
@pytest.mark.parametrize("change", ["rename", "rewrite"])
def test_a_replaced_file_is_an_error(job, monkeypatch, start, extension, change):
    monkeypatch.setattr("gluestick._parquet.polars_port._SMALL_FILE_BYTES", 0)
    path, twin = job.input / f"s.{extension}", job.root / f"twin.{extension}"
    write(twin, {"b": [3, 4], "a": [5, 6]})
    write(path, {"a": [1, 2], "b": [3, 4]})
    finish = DEFERRED[start]()
    if change == "rename":
        twin.replace(path)
    else:
        path.write_bytes(twin.read_bytes() + b"\n" * (start == "pandas cuts"))
    with pytest.raises(
        (gs.DataError, pl.exceptions.ComputeError, pa.ArrowException, OSError),
        match=rf"s\.{extension} was replaced or changed",
    ):
        finish()


@pytest.mark.parametrize("extension", ["csv", "parquet"])
@pytest.mark.parametrize("start", DEFERRED)
def test_a_read_stays_with_its_folder(job, monkeypatch, start, extension):
    other = job.root / "other" / "sync-output"
    other.mkdir(parents=True)
    write(job.input / f"s.{extension}", {"a": [1, 2]})
    write(other / f"s.{extension}", {"a": [3, 4]})
    finish = DEFERRED[start]()
    monkeypatch.chdir(other.parent)
    assert finish() == [1, 2]


def test_a_reader_stays_with_its_folder_and_catalog(job, kind, cells, monkeypatch, tmp_path):
    job.csv("s.csv", "a\n1\n")
    job.catalog("s", ["a"], a="string")
    reader = kind.reader()
    monkeypatch.chdir(tmp_path)
    assert cells(reader.get("s", catalog_types=True)) == {"a": ["1"]}
    assert reader.get_pk("s") == ["a"]


@pytest.mark.parametrize("options", [{}, {"comment": "#"}])
def test_a_file_cut_during_a_chunk_loop_is_an_error(job, monkeypatch, options):
    monkeypatch.setenv("GLUESTICK_CHUNK_BYTES", "100")
    job.csv("s.csv", "a\n" + "123456\n" * 100_000)
    chunks = gs.Reader().get("s", chunksize=1000, **options)
    next(chunks)
    os.truncate(job.input / "s.csv", 2 + 7 * 60_000)
    with pytest.raises(gs.DataError, match="replaced or changed"):
        list(chunks)


@pytest.mark.parametrize("extension", ["csv", "parquet"])
def test_waiting_reads_hold_no_descriptors(job, extension):
    for number in range(30):
        write(job.input / f"s{number}.{extension}", {"a": [number]})
    gs.PLLazyFrameReader().get("s0").collect()
    before = len(os.listdir("/dev/fd"))
    waiting = [(gs.PLLazyFrameReader().get(name), gs.Reader().scan(name)) for name in gs.Reader()]
    assert len(os.listdir("/dev/fd")) < before + 10
    assert sorted(frame.collect().item() for frame, _ in waiting) == list(range(30))


def test_a_lazy_parquet_frame_takes_filters_limits_and_columns(job):
    write(job.input / "s.parquet", {"a": list(range(5000)), "*": [0] * 5000})
    frame = gs.PLLazyFrameReader().get("s")
    assert frame.filter(pl.col("a") > 4997).select("a").collect()["a"].to_list() == [4998, 4999]
    assert frame.filter(pl.col("a") > 10).head(2).collect()["a"].to_list() == [11, 12]
    assert frame.head(12).filter(pl.col("a") > 10).collect()["a"].to_list() == [11]
    assert frame.filter(pl.col("a") < 0).collect().shape == (0, 2)
    assert frame.select(pl.len()).collect().item() == 5000


def test_gzipped_csv_is_csv(job, kind):
    job.csv(f"s-{STAMP}-1.csv", "id,name\n1,a\n")
    job.csv(f"s-{STAMP}-2.CSV.GZ", gzip.compress(b"id;name\n2;b\n") + gzip.compress(b"3;c\n" * 50_000))
    assert kind.read("s") == {"id": [1, 2] + [3] * 50_000, "name": ["a", "b"] + ["c"] * 50_000}


@pytest.mark.parametrize("reader, options", [(gs.Reader, {"skiprows": 1}), (gs.PolarsReader, {"skip_rows": 1})])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_gzipped_csv_with_the_hosts_options(job, cells, reader, options, encoding):
    job.csv("s.csv.gz", gzip.compress("junk\nid,name\n1,Å\n".encode(encoding)))
    assert cells(reader().get("s", encoding=encoding, **options)) == {"id": [1], "name": ["Å"]}


def test_gzip_that_was_cut_is_an_error(job, kind):
    job.csv("s.csv.gz", gzip.compress(b"id\n" + b"".join(b"%d\n" % n for n in range(50_000)))[:-4000])
    with pytest.raises(gs.DataError, match=r"s\.csv\.gz: the gzip data is broken"):
        kind.read("s")


@pytest.mark.parametrize("encoding", ["shift_jis", "big5", "euc_kr", "cp932", "utf_32"])
def test_an_encoding_means_what_it_does_in_python(job, kind, encoding):
    job.csv("s.csv.gz", gzip.compress(("path\n" + "C:\\東~\n" * 30_000).encode(encoding)))
    assert kind.read("s", encoding=encoding) == {"path": ["C:\\東~"] * 30_000}


def test_a_byte_outside_the_encoding_is_named(job):
    job.csv("s.csv", b"name\n" + b"a\n" * 50_000 + b"\x81\n")
    with pytest.raises(gs.DataError, match=r"s\.csv: byte 100005 is not cp1252"):
        gs.Reader().get("s", encoding="cp1252")
    with pytest.raises(gs.ArgumentError, match="unknown"):
        gs.Reader().get("s", encoding="hex")


def test_other_data_files_are_warned_of(job, caplog):
    for name in "s.csv", "b.jsonl", "a.xlsx", "invoice.pdf", ".hidden.json", "job_metrics.json":
        job.csv(name, "id\n1\n")
    assert list(gs.Reader()) == ["s"]
    assert [record.levelname for record in caplog.records] == ["WARNING"]
    assert "a.xlsx and 1 more are not read" in caplog.text


@pytest.mark.parametrize("extension", ["csv", "parquet"])
def test_a_hyphenated_file_joins_a_stream_that_declares_its_columns(job, extension):
    job.catalog("orders", id="integer", total="integer")
    write(job.input / f"orders.{extension}", {"id": [1], "total": [5]})
    write(job.input / f"orders-eu.{extension}", {"id": [2]})
    write(job.input / f"orders-items.{extension}", {"id": [3], "sku": ["x"]})
    assert list(gs.Reader()) == ["orders", "orders-items"]
    assert gs.Reader().get("orders")["id"].tolist() == [1, 2]


@pytest.mark.parametrize("extension", ["csv", "parquet"])
@pytest.mark.parametrize("is_cut_by_host", [False, True])
def test_a_read_logs_one_line(job, kind, caplog, extension, is_cut_by_host):
    write(job.input / f"s-1.{extension}", {"a": ["secret", "b"]})
    options = {"comment": "#", "usecols": ["a"]} if kind.name == "pandas" else {"comment_prefix": "#"}
    with caplog.at_level(logging.INFO, "gluestick"):
        kind.read("s", **options if is_cut_by_host else {})
    assert [message.split(" (")[0] for message in caplog.messages] == ["s: 2 rows read from 1 file"]


@pytest.mark.parametrize("reader", [gs.PolarsReader, gs.PLLazyFrameReader])
def test_the_polars_readers_refuse_other_file_types(job, cells, reader):
    job.csv("s.json", "a\n1\n")
    with pytest.raises(ValueError, match=r"Unsupported file type: .*s\.json"):
        reader(job.input / "s.json").get("s")
    assert cells(reader().get_csv("s", job.input / "s.json")) == {"a": [1]}


def test_a_lazy_frame_of_a_small_parquet_file_keeps_the_old_rows(job):
    write(job.input / "s.parquet", {"a": [1, 2]})
    frame = gs.PLLazyFrameReader().get("s")
    write(job.input / "s.parquet", {"b": [3]})
    assert frame.collect().to_dict(as_series=False) == {"a": [1, 2]}
