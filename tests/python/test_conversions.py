"""Text becomes a value by one set of rules, which lose no digit and guess no date."""

import csv
import io
import json
import shutil
from datetime import datetime, timezone
from decimal import ROUND_HALF_UP, Context, Decimal

import gluestick as gs
import pandas as pd
import polars as pl
import pyarrow as pa
import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

FIELDS = {
    "integer": {"type": ["integer", "null"]},
    "number": {"type": ["number", "null"]},
    "boolean": {"type": ["boolean", "null"]},
    "date-time": {"type": ["string", "null"], "format": "date-time"},
}
DATE_OR_TEXT = {"anyOf": [{"type": "string", "format": "date-time"}, {"type": ["string", "null"]}]}


def utc(*parts):
    return datetime(*parts, tzinfo=timezone.utc)


def write_column(job, field, texts, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", "v"), *enumerate(texts)])
    job.csv("t.csv", text.getvalue())
    job.catalog("t", id="integer", v=field)


def frame_of(texts):
    return pd.DataFrame({"id": range(len(texts)), "v": pd.Series(texts, dtype=object)})


def by_csv(job, cells, name, texts, **options):
    write_column(job, FIELDS[name], texts)
    return cells(gs.Reader().get("t", catalog_types=True, **options))["v"]


def by_lazy_csv(job, cells, name, texts, **options):
    write_column(job, FIELDS[name], texts)
    return cells(gs.PLLazyFrameReader().get("t", **options))["v"]


def by_parquet(job, cells, name, texts, **options):
    job.parquet("p.parquet", {"v": pa.array(texts, pa.string())})
    job.catalog("p", v=FIELDS[name])
    return cells(gs.PolarsReader().get("p", **options))["v"]


def by_rename(job, cells, name, texts, **options):
    return cells(gs.rename(frame_of(texts), {"v": {"name": "v", "type": name}}, **options))["v"]


def by_lazy_rename(job, cells, name, texts, **options):
    return cells(gs.rename(pl.LazyFrame({"v": texts}), {"v": {"name": "v", "type": name}}, **options))["v"]


def by_export(job, cells, name, texts, **options):
    shutil.rmtree(job.output, ignore_errors=True)
    gs.to_singer(frame_of(texts), "out", job.output, schema={"properties": {"v": FIELDS[name]}}, **options)
    values = [record.get("v") for record in job.records()]
    return [value and pd.Timestamp(value) for value in values] if name == "date-time" else values


def by_merge(job, cells, name, texts, **options):
    shutil.rmtree(job.snapshots, ignore_errors=True)
    later = {"integer": 1, "number": 0.5, "boolean": True, "date-time": pd.Timestamp("2024-01-01", tz="UTC")}[name]
    gs.snapshot_records(frame_of(texts), "t", job.snapshots)
    batch = pd.DataFrame({"id": [-1], "v": [later]})
    return cells(gs.snapshot_records(batch, "t", job.snapshots, coerce_types=True, **options))["v"][:-1]


ROUTES = [by_csv, by_lazy_csv, by_parquet, by_rename, by_lazy_rename, by_merge, by_export]
NULLS = ["NA", "None", "nan", "0000-00-00"]
TEXTS = {
    "integer": ["7", "7.0", "7e0", "+7", "007", "-0", "1,234,567", "1 234", "\u22123", "7.5", "1,234", "true", "x"],
    "number": ["7", ".5", "1.5e-11", "1,234.5", "1'000", "0.33333333333333333333", "1,234", "1,5", "1e999", "7 7"],
    "boolean": ["true", "FALSE", "t", "No", "1", "0", "2", "y", "1.0"],
    "date-time": [
        *("2024-03-01", "2024-03-01 12:00:00+02", "2024-03-01T12:00:00.25Z", "2024/3/1", "1 Mar 2024"),
        *("25/04/2024", "04/25/2024", "03/04/2024", "05/05/2024", "2024-02-30", "soon"),
    ],
}


def outcome(route, *arguments, **options):
    try:
        return route(*arguments, **options)
    except gs.DataError:
        return "refused"


@pytest.mark.parametrize("name", FIELDS)
@settings(max_examples=40)
@given(data=st.data())
def test_every_route_from_text_to_a_type_gives_the_same_result(job, cells, name, data):
    padded = st.builds("{1}{0}{1}".format, st.sampled_from(TEXTS[name] + NULLS), st.sampled_from(["", " "]))
    texts = data.draw(st.lists(padded, min_size=1, max_size=3))
    options = {"dayfirst": data.draw(st.sampled_from([None, None, True, False]))}
    outcomes = {route.__name__: outcome(route, job, cells, name, texts, **options) for route in ROUTES}
    assert outcomes == dict.fromkeys(outcomes, outcomes["by_csv"])


@pytest.mark.parametrize("route", ROUTES)
def test_a_column_has_one_order_of_day_and_month(job, cells, monkeypatch, route):
    def read(*texts, **options):
        return route(job, cells, "date-time", list(texts), **options)

    assert read("03/04/2024", "04/25/2024") == [utc(2024, 3, 4), utc(2024, 4, 25)]
    assert read("03/04/2024", dayfirst=True) == [utc(2024, 4, 3)]
    for texts in ["03/04/2024"], ["25/04/2024", "04/25/2024"]:
        with pytest.raises(gs.DataError, match="dayfirst"):
            read(*texts)
    monkeypatch.setenv("GLUESTICK_DAYFIRST", "true")
    assert read("03/04/2024") == [utc(2024, 4, 3)]
    assert read("03/04/2024", dayfirst=False) == [utc(2024, 3, 4)]
    with pytest.raises(gs.DataError, match="dayfirst"):
        read("04/25/2024")


@pytest.mark.parametrize("route", ROUTES)
def test_the_date_that_shows_the_order_may_come_much_later(job, cells, route):
    texts = ["03/04/2024", *["2024-01-01"] * 20_000, "04/25/2024"]
    assert route(job, cells, "date-time", texts)[0] == utc(2024, 3, 4)


def test_a_bad_order_is_named(job, monkeypatch):
    write_column(job, "date-time", ["2024-03-01"])
    with pytest.raises(gs.ArgumentError, match="dayfirst"):
        gs.PolarsReader().get("t", dayfirst="false")
    monkeypatch.setenv("GLUESTICK_DAYFIRST", "european")
    with pytest.raises(gs.ArgumentError, match="GLUESTICK_DAYFIRST"):
        gs.PolarsReader().get("t")


class Bill(pydantic.BaseModel):
    due: datetime | None = None


def test_an_ambiguous_date_never_becomes_null(job, kind):
    write_column(job, "date-time", ["soon", "03/04/2024"])
    with pytest.raises(gs.DataError, match=r"line 3.*dayfirst"):
        kind.read("t", on_bad_cell="null")
    assert kind.read("t", on_bad_cell="null", dayfirst=False)["v"] == [None, utc(2024, 3, 4)]
    for data in kind.frame({"due": ["03/04/2024"]}), {"due": "03/04/2024"}:
        with pytest.raises(gs.DataError, match="dayfirst"):
            gs.localize_datetime(data, "due", errors="coerce")
    with pytest.raises(gs.DataError, match=r"due.*dayfirst"):
        gs.validate_model([{"due": "03/04/2024"}], Bill, {}, raise_error=False)


def test_records_show_their_order_as_a_column_does():
    records = [{"due": "03/04/2024"}, {}, {"due": "25/04/2024"}]
    assert [bill.due for bill in gs.validate_model(iter(records), Bill, {})] == [
        utc(2024, 4, 3),
        None,
        utc(2024, 4, 25),
    ]
    assert gs.validate_model(records[:1], Bill, {}, dayfirst=False)[0].due == utc(2024, 3, 4)
    zoned = gs.localize_datetime({"due": "03/04/2024 12:00+02:00"}, "due", "Asia/Tokyo", dayfirst=True)
    assert zoned["due"] == utc(2024, 4, 3, 10)


def test_the_environment_sets_what_bad_cells_become(job, kind, monkeypatch):
    write_column(job, "integer", ["1", "one"])
    monkeypatch.setenv("GLUESTICK_ON_BAD_CELL", "null")
    assert kind.read("t")["v"] == [1, None]
    assert json.loads((job.root / "etl-rejects/t.jsonl").read_text())["value"] == "one"
    with pytest.raises(gs.DataError, match="one"):
        kind.read("t", on_bad_cell="error")
    with pytest.raises(gs.DataError, match="one"):  # Nothing would record it.
        gs.rename(kind.frame({"v": ["one"]}), {"v": {"type": "integer"}})
    monkeypatch.setenv("GLUESTICK_ON_BAD_CELL", "skip")
    with pytest.raises(gs.ArgumentError, match="GLUESTICK_ON_BAD_CELL"):
        kind.read("t")


def double_keeps(text, places):
    step, exact = Decimal(1).scaleb(-places), Context(100, ROUND_HALF_UP)
    return exact.quantize(Decimal(text), step) == exact.quantize(Decimal(repr(float(text))), step)


@pytest.mark.parametrize("catalog_types", [True, False])
@given(
    texts=st.lists(st.from_regex(r"-?(0|[1-9][019]{0,16})\.[0159]{1,18}", fullmatch=True), min_size=1, max_size=4),
    places=st.sampled_from([None, 2, 20]),
)
def test_a_number_is_a_double_unless_that_would_change_it(job, kind, monkeypatch, catalog_types, texts, places):
    monkeypatch.setenv("GLUESTICK_CHUNK_BYTES", "32")
    write_column(job, FIELDS["number"] | ({"multipleOf": float(f"1e-{places}")} if places else {}), texts)
    expected = float if all(double_keeps(text, places or 6) for text in texts) else Decimal
    values = kind.read("t", catalog_types)["v"]
    assert values == [expected(text) for text in texts]
    assert {type(value) for value in values} == {expected}


def test_digits_survive_every_reader(job, kind, cells):
    texts = ["5.25", "99999999999999.99"]
    expected = [Decimal(text) for text in texts]
    job.parquet("p.parquet", {"text": texts, "decimal": expected})
    job.catalog("p", text="number", decimal="number")
    assert kind.read("p") == {"text": expected, "decimal": expected}
    write_column(job, "number", [text.replace(".", ",") for text in texts], ";")
    assert kind.read("t")["v"] == expected
    assert [value for chunk in kind.reader().get("t", chunksize=1) for value in cells(chunk)["v"]] == expected
    nested = kind.frame({"o": [f'{{"v": {text}}}' for text in texts]})
    assert cells(gs.explode_json_to_cols(nested, "o"))["o.v"] == expected
    write_column(job, "array", [f"[{', '.join(texts)}]"])
    assert kind.read("t", parse_nested=True)["v"] == [expected]


def test_numbers_that_no_decimal_holds_keep_their_text(job, kind):
    write_column(job, "number", ["99999999999999.99", "1e-70"])
    assert kind.read("t")["v"] == ["99999999999999.99", "1e-70"]


@pytest.mark.parametrize(
    "texts, expected",
    [
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "1.234,5"], [1234, 1234.5]),
        (["1,234", "2,5"], [1.234, 2.5]),
    ],
)
def test_a_column_has_one_decimal_mark(job, kind, monkeypatch, texts, expected):
    monkeypatch.setenv("GLUESTICK_CHUNK_BYTES", "8")
    write_column(job, "number", texts, ";")
    assert kind.read("t")["v"] == expected
    write_column(job, "number", ["1.5", "2,5"], ";")
    with pytest.raises(gs.DataError, match="both decimal points and decimal commas"):
        kind.read("t")


def test_a_column_without_values_has_the_type_of_the_catalog_or_is_text(job):
    job.csv("t.csv", "id,count,at,other\n1,,,\n")
    job.parquet("p.parquet", {"id": [1], "count": [None], "at": [None], "other": [None]})
    for stream in "tp":
        job.catalog(stream, count="integer", at="date-time")
        dtypes = gs.PolarsReader().get(stream, catalog_types=False).dtypes
        assert dtypes == [pl.Int64, pl.Int64, pl.Datetime("us", "UTC"), pl.String]
        assert gs.Reader().get(stream)["other"].dtype.kind == "O"
    job.catalog("t", count="integer", other="boolean")
    assert gs.Reader().get("t").dtypes[["count", "other"]].tolist() == ["Int64", "boolean"]


def test_a_key_that_the_catalog_calls_a_string_is_text(job, kind):
    job.csv("t.csv", "id,code\n1.1,1\n1.10,2\n")
    job.catalog("t", ["id"], id="string", code="string")
    assert kind.read("t", catalog_types=False) == {"id": ["1.1", "1.10"], "code": [1, 2]}


@pytest.mark.parametrize("other", ["on receipt", "03/04/2024", "2024-13-45", "None"])
def test_a_date_time_or_a_string_is_a_date_time_only_if_every_cell_is(job, kind, other):
    write_column(job, DATE_OR_TEXT, ["2024-03-01", ""])
    assert kind.read("t")["v"] == [utc(2024, 3, 1), None]
    write_column(job, DATE_OR_TEXT, ["2024-03-01", other])
    assert kind.read("t", on_bad_cell="null")["v"] == ["2024-03-01", other]


def test_a_whole_float_becomes_text_without_a_fraction(job, kind, cells):
    floats, expected = [7000000001.0, 1e16, 2.5, None], ["7000000001", "10000000000000000", "2.5", None]
    assert cells(gs.rename(kind.frame({"v": floats}), {"v": {"type": "string"}}))["v"] == expected
    job.parquet("t.parquet", {"v": floats})
    job.catalog("t", v="string")
    assert kind.read("t")["v"] == expected


def test_ids_beside_gaps_survive_explode_and_compress():
    frame = pd.DataFrame({"id": [1, 2], "lines": ['[{"id": 7000000001, "price": 2.5}]', "[]"]})
    whole = gs.compress_rows_to_col(gs.explode_json_to_rows(frame, "lines"), "lines", "id")
    assert json.dumps(whole["lines"][0]) == '[{"id": 7000000001, "price": 2.5}]'


def test_a_far_date_that_cuts_nanoseconds_is_logged(job, kind, caplog):
    write_column(job, "date-time", ["2024-03-01T00:00:00.123456", "0001-01-01"])
    kind.read("t")
    assert "nanoseconds" not in caplog.text
    write_column(job, "date-time", ["2024-03-01T00:00:00.123456789", "0001-01-01"])
    assert kind.read("t")["v"] == [utc(2024, 3, 1, 0, 0, 0, 123456), utc(1, 1, 1)]
    assert caplog.text.count('column "v" has a date outside') == 1


ODD_NUMBERS = ["7", "1.50", "1,234", "1.234", "2,5", "1.234,5", "1,234,567", "99999999999999.99", "1" * 21, "inf", "NA"]
ODD_DATES = ["2024-03-01", "2024-03-01T12:00:00.123456789Z", "0001-01-01", "25/04/2024", "03/04/2024", "NA", "soon"]


@pytest.mark.parametrize(
    "field, pool",
    [("integer", ODD_NUMBERS), ("number", ODD_NUMBERS), ("date-time", ODD_DATES), (DATE_OR_TEXT, ODD_DATES)],
)
@given(data=st.data(), separator=st.sampled_from(",;"), catalog_types=st.booleans())
def test_guessing_a_type_gives_what_inferring_it_first_does(
    job, monkeypatch, field, pool, data, separator, catalog_types
):
    monkeypatch.setenv("GLUESTICK_CHUNK_BYTES", "24")
    first, *later = data.draw(st.lists(st.sampled_from(pool), min_size=1, max_size=3))
    write_column(job, field, [first] * 5 + later, separator)

    def read(reader):
        frame = reader().get("t", catalog_types=catalog_types, on_bad_cell="null").lazy().collect()
        return frame.schema, frame["v"].to_physical().to_list()

    assert outcome(read, gs.PolarsReader) == outcome(read, gs.PLLazyFrameReader)
