"""The readers of whole folders and of single files, and the types that a catalog gives."""

import ast

import gluestick as gs
import pandas as pd
import polars as pl
import pytest


def test_each_reader_takes_all_files_of_its_own_format(job, cells):
    job.csv("users-20240302T000000.csv", "id,zip\n2,00501\n")
    job.csv("users-20240301T000000.CSV", "id\n1\n")
    job.parquet("users-20240303T000000.parquet", {"id": [3]})
    job.parquet("sales-orders.parquet", {"id": [9007199254740993, None]})
    assert {name: cells(frame) for name, frame in gs.read_csv_folder(job.input).items()} == {
        "users": {"id": [1, 2], "zip": [None, "00501"]}
    }
    assert {name: cells(frame) for name, frame in gs.read_parquet_folder(job.input).items()} == {
        "sales-orders": {"id": [9007199254740993, None]},
        "users": {"id": [3]},
    }


def test_converters_and_index_columns_go_by_stream(job):
    job.csv("a.csv", "id,tags\n1,['x']\n")
    job.csv("b.csv", "id,tags\n1,['x']\n")
    frames = gs.read_csv_folder(job.input, {"a": {"tags": ast.literal_eval}}, {"a": "id"})
    assert frames["a"].loc[1, "tags"] == ["x"]
    assert frames["b"].loc[0, "tags"] == "['x']"


@pytest.mark.parametrize("ignore", [["users_old"], "users_old"])
def test_an_ignored_stream_is_not_opened(job, ignore):
    job.csv("users.csv", "id\n1\n")
    job.csv("users_old.csv", 'id\n"unclosed')
    assert list(gs.read_csv_folder(job.input, ignore=ignore)) == ["users"]


def test_a_path_may_be_one_file(job):
    job.csv("a-20240301T000000.csv", "id\n1\n")
    job.csv("b.csv", "id\n1\n")
    assert list(gs.read_csv_folder(job.input / "a-20240301T000000.csv")) == ["a"]
    with pytest.raises(gs.ArgumentError, match=r"b\.csv"):
        gs.read_parquet_folder(job.input / "b.csv")


def test_a_missing_folder_is_an_error():
    with pytest.raises(FileNotFoundError, match="nowhere"):
        gs.read_csv_folder("nowhere")


def test_one_file_is_read_as_its_stream(job, cells):
    job.catalog("t", id="string")
    job.csv("t-1.csv", "id\n1\n")
    job.parquet("t-2.parquet", {"id": [2, 3, 4]})
    for reader in gs.PolarsReader(), gs.PLLazyFrameReader():
        assert cells(reader.get_csv("t", job.input / "t-1.csv")) == {"id": ["1"]}
        assert cells(reader.get_parquet("t", job.input / "t-2.parquet", False)) == {"id": [2, 3, 4]}
    chunks = gs.Reader().read_parquet_with_chunks(job.input / "t-2.parquet", 2)
    assert [cells(chunk) for chunk in chunks] == [{"id": [2, 3]}, {"id": [4]}]


def test_types_from_a_catalog(job):
    moment = {"anyOf": [{"type": "string", "format": "date-time"}, {"type": "string"}]}
    job.catalog("t", id={"type": "integer"}, x="number", ok="boolean", at=moment, day="date", tags="array")
    job.csv("t.csv", "id,x,ok,at,day,tags,extra\n1,2,True,2024-03-01,2024-03-01,[],007\n")
    reader = gs.Reader()
    catalog = reader.read_catalog()
    options = reader.get_types_from_catalog(catalog, "t")
    assert options == {
        "dtype": {"id": "Int64", "x": float, "ok": "boolean", "day": "object", "tags": "object", "extra": "object"},
        "parse_dates": ["at"],
    }
    assert pd.read_csv(job.input / "t.csv", **options)["extra"][0] == "007"
    assert reader.get_types_from_catalog(catalog, "other") == {}
    types = gs.PolarsReader().get_types_from_catalog(catalog, "t", ["id", "at", "ok", "extra"])
    assert types == {"id": pl.Int64, "ok": pl.Boolean, "extra": pl.String}
