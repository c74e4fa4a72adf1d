"""Dask frames are held to what pandas frames give. The last tests run on a cluster, the others in this process."""

import csv
import datetime as dt
import gzip
import io
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import gluestick as gs
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

dask = pytest.importorskip("dask")
dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")


@pytest.fixture(autouse=True)
def in_this_process():
    with dask.config.set(scheduler="synchronous"):
        yield


def read_alike(stream, blocksize, **options):
    """The Dask frame, once each of its partitions has shown the rows and the dtypes that `Reader` gives."""
    whole = gs.Reader().get(stream, **options)
    frame = gs.DaskReader().get(stream, blocksize=blocksize, **options)
    parts = dask.compute(*frame.to_delayed())
    for part in (frame, *parts):
        assert part.dtypes.to_dict() == whole.dtypes.to_dict()
    pd.testing.assert_frame_equal(pd.concat([p for p in parts if len(p)] or parts, ignore_index=True), whole)
    return frame


def in_partitions(whole, *cuts):
    parts = [whole[start:end] for start, end in zip((0, *cuts), (*cuts, None), strict=True)]
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_map(lambda n: parts[n], range(len(parts)), meta=whole[:0], enforce_metadata=False)


def assert_exported_alike(job, whole, frame, export=gs.to_export, **options):
    export(whole, "s", job.root / "from-pandas", **options)
    export(frame, "s", job.output, **options)
    assert (job.output / "data.singer").read_bytes() == (job.root / "from-pandas/data.singer").read_bytes()
    assert os.listdir(job.output) == ["data.singer"]


def write_groups(job, name, columns, rows):
    pq.write_table(pa.table(columns), job.input / name, row_group_size=rows)


def test_dask_is_imported_only_when_used(job):
    job.csv("s.csv", "a\n1\n")
    script = """if True:
        import sys, gluestick as gs
        gs.to_export(gs.DaskReader().scan("s"), "s", "etl-output")
        assert "dask" not in sys.modules
        sys.modules["dask"] = None
        gs.DaskReader().get("s")"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stderr.endswith("Dask is not installed; install gluestick-c[dask]\n")


@settings(max_examples=25)
@given(
    rows=st.lists(st.tuples(*[st.text('a,"\r\né', max_size=6)] * 2), min_size=1, max_size=8),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    blocksize=st.integers(1, 30),
    ends_its_last_line=st.booleans(),
)
def test_ranges_are_right_across_quoted_line_ends(job, rows, line_end, blocksize, ends_its_last_line):
    text = io.StringIO()
    rows = [("long enough to fill the first read, which is never split", "of the file"), *rows]
    csv.writer(text, lineterminator=line_end, quoting=csv.QUOTE_ALL).writerows([("a", "b"), *rows])
    job.csv("s.csv", "\ufeff" + text.getvalue().removesuffix("" if ends_its_last_line else line_end))
    job.catalog("s", a="string", b="string")
    frame = read_alike("s", blocksize, catalog_types=True)
    assert frame.compute().fillna("").values.tolist() == [list(row) for row in rows]


def test_a_stray_quote_does_not_shift_the_ranges(job):
    job.csv("s.csv", "id,note\n" + '1,12" pipe\n2,"3,x\n4,y"\n' * 20)
    assert read_alike("s", 20).npartitions > 10


@pytest.mark.parametrize("catalog_types", [True, False])
def test_the_last_row_decides_the_types_of_all_partitions(job, catalog_types):
    columns = {  # The declared type, the cell of most rows, and that of the last.
        "gap": ("integer", "1", ""),
        "code": ("string", "1", "007"),
        "long": ("integer", "1", str(2**70)),
        "id": ("number", "1", str(2**53 + 1)),
        "rounded": ("number", "1.5", str(2**53 + 1)),
        "flag": ("boolean", "true", ""),
        "far": ("date-time", "2024-03-01T12:00:00Z", "9999-12-31T00:00:00Z"),
        "day": ("date-time", "03/04/2024", "25/04/2024"),
        "late": ("object", "", "{'a': 1}"),
    }
    kinds, usual, last = zip(*columns.values(), strict=True)
    job.catalog("s", **dict(zip(columns, kinds, strict=True)))
    job.csv("s.csv", "".join(",".join(row) + "\n" for row in (columns, *[usual] * 6, last)))
    frame = read_alike("s", 100, catalog_types=catalog_types, parse_nested=True)
    assert frame.npartitions > 2
    assert_exported_alike(job, gs.Reader().get("s", catalog_types=catalog_types, parse_nested=True), frame)


@pytest.mark.parametrize("catalog_types", [True, False])
def test_row_groups_share_their_dtypes(job, catalog_types):
    near, far = dt.datetime(2024, 3, 1), dt.datetime(9999, 12, 31)
    columns = {
        "gap": [1, 2, 3, 4, None, None],
        "id": [2**60, 2, 3, 4, 5, None],
        "whole": range(6),
        "flag": [True] * 5 + [None],
        "near": pa.array([near] * 6, pa.timestamp("ms")),
        "far": pa.array([near] * 5 + [far], pa.timestamp("ms", "UTC")),
        "text": [None, None, "a", "b", "c", "d"],
    }
    job.catalog("s", gap="integer", id="integer", whole="integer", flag="boolean", near="date-time", far="date-time")
    write_groups(job, "s.parquet", columns, 2)
    assert read_alike("s", 1, catalog_types=catalog_types).npartitions == 3
    assert read_alike("s", "1MB", catalog_types=catalog_types).npartitions == 1


def test_a_stored_index_and_categories_come_back(job):
    stored = pd.DataFrame({"kind": pd.Categorical(list("aabc")), "n": range(4)}, pd.Index(list("wxyz"), name="key"))
    stored.to_parquet(job.input / "s.parquet", row_group_size=2)
    frame = gs.DaskReader().get("s", blocksize=1)
    pd.testing.assert_frame_equal(frame.compute(), gs.Reader().get("s"))
    assert frame["n"].compute().to_dict() == {"w": 0, "x": 1, "y": 2, "z": 3}


def test_files_are_united_by_name(job):
    job.csv("s-1.csv", "a,b\n1,x\n2,y\n")
    job.csv("s-2.csv", "")
    job.csv("s-3.csv", "c;a\n1,5;3\n")
    job.csv("s-4.csv", "a,b\n")
    job.parquet("s-5.parquet", {"a": [4], "d": [True]})
    assert read_alike("s", 1).npartitions == 5


@pytest.mark.parametrize("content", ["", "a,b\n"])
def test_a_stream_without_rows(job, content):
    job.csv("s.csv", content)
    assert_exported_alike(job, gs.Reader().get("s"), read_alike("s", 1))


def test_options(job):
    job.csv("s.csv", "a|b|c\n1|é|x\n2|ü|y\n".encode("utf-16"))
    frame = read_alike("s", 1, encoding="utf-16", sep="|", usecols=["a", "b"])
    assert (frame.npartitions, len(frame), frame["b"].compute().tolist()) == (1, 2, ["é", "ü"])
    assert gs.DaskReader().get("missing", "none") == "none"
    for wrong in ({"nrows": 1}, {"chunksize": 5}, {"blocksize": 0}, {"blocksize": "much"}, {"usecols": [0]}):
        with pytest.raises(gs.ArgumentError, match=next(iter(wrong))):
            gs.DaskReader().get("s", **wrong)


@pytest.mark.parametrize("bad", ["x,y", "1,y,z", '1,"y', '1,"y"z'])
def test_errors_name_the_line_in_the_file(job, bad):
    job.catalog("s", id="integer", note="string")
    job.csv("s.csv", "id,note\r\n" + '1,"two\r\nlines"\r\n\r\n' * 10 + bad + "\r\n2,last\r\n")
    frame = gs.DaskReader().get("s", catalog_types=True, blocksize=20)
    assert frame.npartitions > 3
    with pytest.raises(gs.DataError, match=r"s\.csv: line 32, column"):
        gs.to_export(frame, "s", job.output)
    assert os.listdir(job.output) == []


def test_errors_name_the_row_in_the_file(job):
    job.catalog("s", id="integer")
    write_groups(job, "s.parquet", {"id": [*"12345x"]}, 2)
    with pytest.raises(gs.DataError, match=r"s\.parquet: row 5, column .id."):
        gs.DaskReader().get("s", catalog_types=True, blocksize=1).compute()


def test_rejects_are_recorded_once(job):
    job.catalog("s", id="integer")
    job.csv("s.csv", "id\nx\n" + "0\n" * 50 + "2\ny\n")
    frame = gs.DaskReader().get("s", catalog_types=True, on_bad_cell="null", blocksize=30)
    assert frame.compute()["id"].sum() == frame.compute()["id"].sum() == 2
    assert sorted(reject["line"] for reject in job.lines(job.root / "etl-rejects/s.jsonl")) == [2, 54]


def test_a_file_that_changed_is_refused(job):
    job.csv("s.csv", "a\n1\n2\n")
    frame = gs.DaskReader().get("s", blocksize=1)
    job.csv("s.csv", "a\n100\n200\n")
    with pytest.raises(gs.DataError, match="replaced or changed"):
        frame.compute()
    assert gs.DaskReader().get("s", blocksize=1)["a"].sum().compute() == 300


SCALARS = st.sampled_from([None, True, 1, 2**70, 1.5, "a", b"b", dt.date(2024, 3, 1), dt.datetime(2024, 3, 1, 12)])
VALUES = st.recursive(
    SCALARS, lambda v: st.lists(v, max_size=2) | st.dictionaries(st.sampled_from("xyz"), v), max_leaves=3
)


@settings(max_examples=40)
@given(
    values=st.lists(SCALARS | VALUES, max_size=4),
    cuts=st.lists(st.integers(0, 4), max_size=3),
    options=st.fixed_dictionaries(
        {
            "allow_objects": st.booleans(),
            "keep_null_fields": st.booleans(),
            "trim_nested_nulls": st.booleans(),
            "schema": st.sampled_from([None, {"properties": {"v": {}}}, {"properties": {"v": {"type": "string"}}}]),
        }
    ),
)
def test_one_schema_fits_however_the_rows_are_cut(job, values, cuts, options):
    whole = pd.DataFrame({"v": pd.Series(values, dtype=object)})
    for earlier in job.root.glob("*/data.singer"):
        earlier.unlink()
    assert_exported_alike(job, whole, in_partitions(whole, *sorted(cuts)), gs.to_singer, **options)


def test_values_nested_to_the_limit(job):
    deep = 1
    for _ in range(250):
        deep = {"a": deep}
    whole = pd.DataFrame({"v": [None, deep]})
    assert_exported_alike(job, whole, in_partitions(whole, 1))


def test_keys_are_counted_over_all_partitions(job, caplog):
    whole = pd.DataFrame({"id": [1, None, None, 4]}, dtype="Int64")
    gs.to_export(in_partitions(whole, 2), "s", job.output, keys="id")
    assert "null in 2 of 4 rows" in caplog.text
    gs.to_export(in_partitions(whole, 2), "s", job.output, keys="other")
    assert "null in 4 of 4 rows" in caplog.text


@pytest.mark.parametrize("export_format", ["singer", "jsonl"])
def test_a_failure_in_one_partition_writes_nothing(job, export_format):
    gs.to_export(in_partitions(pd.DataFrame({"n": [7.0]})), "s", job.output, export_format=export_format)
    before = {path.name: path.read_bytes() for path in job.output.iterdir()}
    frame = in_partitions(pd.DataFrame({"n": [1.0, 2.0, 3.0, float("inf")]}), 1, 2)
    with pytest.raises(gs.DataError, match=r"partition 2: row 1, column .n."):
        gs.to_export(frame, "s", job.output, export_format=export_format)
    assert {path.name: path.read_bytes() for path in job.output.iterdir()} == before


@pytest.mark.parametrize("export_format", ["csv", "json", "jsonl", "parquet"])
def test_other_formats_get_a_file_a_partition(job, export_format):
    whole = pd.DataFrame({"id": range(4), "name": list("abcd")})
    options = {"export_format": export_format, "keys": "id"}
    gs.to_export(in_partitions(whole, 1, 2, 3), "s", job.output, output_file_prefix="p_", **options)
    gs.to_export(in_partitions(whole, 3), "s", job.output, output_file_prefix="p_", **options)
    assert sorted(os.listdir(job.output)) == [f"p_s-00000.{export_format}", f"p_s-00001.{export_format}"]
    gs.to_export(whole[3:], "last", job.root, **options)
    assert (job.output / f"p_s-00001.{export_format}").read_bytes() == Path(f"last.{export_format}").read_bytes()
    if export_format in ("csv", "parquet"):
        pd.testing.assert_frame_equal(gs.Reader(job.output).get("p_s"), whole)


def test_what_a_killed_export_left_is_removed_by_the_next(job):
    left = job.output / ".gluestick-partitions-1"
    left.mkdir(parents=True)
    (left / "0-1").write_text("rows")
    Path(f"{left}.lock").touch()
    whole = pd.DataFrame({"id": [1, 2]})
    assert_exported_alike(job, whole, in_partitions(whole, 1))


def test_an_export_leaves_a_running_one_alone(job):
    def export_meanwhile(part):
        gs.to_export(in_partitions(part), "inner", job.output)
        return part

    whole = pd.DataFrame({"id": [1, 2]})
    gs.to_export(in_partitions(whole, 1).map_partitions(export_meanwhile, meta=whole[:0]), "s", job.output)
    assert [m["record"]["id"] for m in job.lines() if m["type"] == "RECORD" and m["stream"] == "s"] == [1, 2]


def test_a_worker_that_cannot_see_the_output_folder_says_so(job):
    def hide_output(part):
        job.output.rename(job.root / "elsewhere")
        return part

    whole = pd.DataFrame({"id": [1]})
    with pytest.raises(gs.NotFoundError, match="workers must share the output folder"):
        gs.to_export(in_partitions(whole).map_partitions(hide_output, meta=whole[:0]), "s", job.output)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Two worker processes, whose working directory and environment are not those of any job."""
    folder = tmp_path_factory.mktemp("workers")
    with pytest.MonkeyPatch.context() as patch, dask.config.set({"temporary-directory": str(folder)}):
        patch.chdir(folder)
        patch.setenv("USE_CATALOG_SCHEMA", "true")
        cluster = distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # Its HTTP server would still take a fixed port.
        )
    with cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def on_cluster(client, in_this_process, job):
    job.catalog("s", ["id"], id="integer", note="string", at="date-time")
    job.csv("s.csv", "id,note,at\n" + "".join(f'{n},"row\n{n}",{"2024-03-01" * (n % 2)}\n' for n in range(3000)))
    with dask.config.set(scheduler="distributed"), client.as_current():
        yield gs.DaskReader().get("s", catalog_types=True, blocksize="6kB").assign(tenant="acme")


def test_a_cluster_follows_the_settings_of_its_client(job, on_cluster, monkeypatch):
    monkeypatch.setenv("OUTPUT_FILE_PREFIX", "p_")
    whole = gs.Reader().get("s", catalog_types=True).assign(tenant="acme")
    assert_exported_alike(job, whole, on_cluster)
    monkeypatch.setenv("USE_CATALOG_SCHEMA", "true")
    assert_exported_alike(job, whole, on_cluster)
    gs.to_export(on_cluster, "s", "files", export_format="parquet", row_group_size=100)
    assert pq.read_metadata("files/p_s-00000.parquet").row_group(0).num_rows == 100
    assert gs.DaskReader("files").get("p_s", blocksize=4000)["id"].compute().tolist() == list(range(3000))


def test_errors_cross_from_the_workers(job, on_cluster):
    job.csv("s.csv", "id\n" + "1\n" * 99 + "x\n")
    with pytest.raises(gs.DataError, match=r"s\.csv: line 101, column .id."):
        gs.to_export(gs.DaskReader().get("s", catalog_types=True, blocksize=50), "s", job.output)
    assert os.listdir(job.output) == []


def test_a_worker_killed_midway_duplicates_nothing(job, on_cluster, client):
    output, killed = job.output, job.root / "killed"
    victim = min(client.run(os.getpid).values())

    def die_once(part):
        # Having written a partition, this worker takes that receipt with it, so the partition is written again.
        if os.getpid() == victim and any(str(key).startswith("_write") for key in distributed.get_worker().data):
            killed.write_text(str(len(list(output.glob(".*/*")))))
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.01)
        return part

    whole = gs.Reader().get("s", catalog_types=True).assign(tenant="acme")
    assert_exported_alike(job, whole, on_cluster.map_partitions(die_once, meta=on_cluster._meta))
    assert 0 < int(killed.read_text()) < on_cluster.npartitions
    client.wait_for_workers(2, timeout=60)  # A cluster that is closed while it replaces a worker can hang.
    assert victim not in client.run(os.getpid).values()


def test_a_worker_refuses_a_file_that_was_replaced_by_one_of_its_size(job):
    from gluestick._dask import reading

    (job.root / "twin.csv").write_text("b,a\n3,4\n")
    job.csv("s.csv", "a,b\n1,2\n")
    frame = gs.DaskReader().get("s")
    (job.root / "twin.csv").replace(job.input / "s.csv")
    reading._open.cache_clear()  # As in a process that has not opened the stream yet.
    with pytest.raises(gs.DataError, match="replaced or changed"):
        frame.compute(scheduler="sync")


def test_gzipped_csv_is_one_partition(job):
    job.csv("s.csv.gz", gzip.compress(b"a\n" + b"1\n" * 1000))
    frame = gs.DaskReader().get("s", blocksize=10)
    assert (frame.npartitions, frame["a"].sum().compute(scheduler="sync")) == (1, 1000)


def test_a_read_and_an_export_log_a_line_each(job, caplog):
    (job.input / "s.csv").write_text("id\n" + "1\n" * 40)
    with caplog.at_level("INFO", "gluestick"):
        gs.to_export(gs.DaskReader().get("s", blocksize=40), "s", job.output)
    read, exported = caplog.messages
    assert read.startswith("s: 1 file(s) split into") and exported.startswith("s: 40 rows in, 40 exported")
