"""rename, localize_datetime, parse_df_cols and the Polars casts."""

from datetime import date, datetime, time, timedelta, timezone

import gluestick as gs
import pandas as pd
import polars as pl
import pytest

NOON = datetime(2024, 3, 1, 12, tzinfo=timezone.utc)


def localized(frame, name, **options):
    column = gs.localize_datetime(frame, name, **options)
    return frame.with_columns(column) if isinstance(frame, pl.LazyFrame) else frame


def test_rename_selects_in_the_mappings_order(kind, cells):
    frame = kind.frame({"a": [1], "b": [2], "^c.*$": [3]})
    assert list(cells(gs.rename(frame, {"^c.*$": "a", "absent": "z", "a": "b"})).items()) == [("a", [3]), ("b", [1])]
    assert list(cells(gs.rename(frame, {"b": "n"}, keep_others=True))) == ["a", "n", "^c.*$"]
    assert list(cells(gs.rename(frame, ["b", "a"]))) == ["b", "a"]
    assert gs.rename(frame, None) is frame


@pytest.mark.parametrize(
    "target, given, expected",
    [
        ({"type": "integer"}, "7.0", 7),
        ({"type": ["number", "null"]}, "1.5e-11", 1.5e-11),
        ({"type": "boolean"}, "Yes", True),
        ({"type": "string"}, 7, "7"),
        ({"type": "date-time"}, "2024-03-01 14:00+02:00", NOON),
        ({"type": "string", "format": "date-time"}, datetime(2024, 3, 1, 12), NOON),
        ({"type": "object"}, "{'k': 1}", {"k": 1}),
    ],
)
def test_rename_converts(kind, cells, target, given, expected):
    frame = kind.frame({"a": [given], "b": [0]})
    renamed = gs.rename(frame, {"b": "b", "a": {"name": "n", **target}})
    assert type(renamed) is type(frame)
    assert cells(renamed) == {"b": [0], "n": [expected]}
    assert cells(frame)["a"] == [given]


def test_rename_keeps_the_index():
    renamed = gs.rename(pd.DataFrame({0: ["7", 8]}, index=[5, 5]), {0: {"name": "n", "type": "integer"}})
    pd.testing.assert_frame_equal(renamed, pd.DataFrame({"n": [7, 8]}, index=[5, 5], dtype="Int64"))


@pytest.mark.parametrize(
    "targets, words",
    [
        (["z"], "no column 'z'"),
        ({"a": "n", "b": "n"}, "named 'n'"),
        ({"a": {"type": "money"}}, "money"),
        ({"a": {"nmae": "n"}}, "nmae"),
        ({"a": {"type": "integer"}}, r"row 1.*7\.5"),
        ("a", "not str"),
    ],
)
def test_rename_refuses(kind, targets, words):
    with pytest.raises(gs.GluestickError, match=words):
        gs.rename(kind.frame({"a": ["7", "7.5"], "b": [1, 2]}), targets)


@pytest.mark.parametrize(
    "given",
    [
        "2024-03-01 12:00",
        "2024-03-01T04:00:00-0800",
        datetime(2024, 3, 1, 12),
        NOON.astimezone(timezone(timedelta(hours=2))),
    ],
)
def test_localizing_gives_utc(kind, cells, given):
    first, second = cells(localized(kind.frame({"at": [given, None]}), "at"))["at"]
    assert (first, first.utcoffset(), second) == (NOON, timedelta(0), None)


def test_localizing_returns_the_column():
    frame = pd.DataFrame(
        {"at": ["2024-03-01T12:00Z", NOON, pd.NaT], "far": "9999-12-31", "none": None}, index=[3, 3, 1]
    )
    column = gs.localize_datetime(df=frame, column_name="at")
    assert (column.name, column.index.tolist(), column.dtype) == ("at", [3, 3, 1], "datetime64[ns, UTC]")
    assert column.tolist() == [NOON, NOON, pd.NaT]
    assert gs.localize_datetime(frame, ["far", "none"]) is frame
    assert frame.dtypes.tolist() == ["datetime64[ns, UTC]", "datetime64[us, UTC]", "datetime64[ns, UTC]"]


def test_a_lazy_frames_expression_follows_its_column():
    frame = pl.LazyFrame({"id": [1], "at": ["2024-03-01 12:00"]})
    assert frame.drop("id").select(gs.localize_datetime(frame, "at")).collect().to_dicts() == [{"at": NOON}]


def test_text_that_is_no_date(kind, cells):
    frame = kind.frame({"at": ["2024-03-01 12:00", "soon"], "day": ["03/04/2024", "25/04/2024"]})
    with pytest.raises(gs.DataError, match=r"row 1.*soon"):
        gs.localize_datetime(frame, "at")
    assert cells(frame)["at"][1] == "soon"
    assert cells(localized(frame, "at", errors="coerce"))["at"] == [NOON, None]
    assert [day.month for day in cells(localized(frame, "day"))["day"]] == [4, 4]


def test_a_records_fields_get_the_zone():
    record = {
        "text": "2024-03-01 07:00",
        "zoned_text": "2024-03-01T12:00:00.000000001Z",
        "naive": datetime(2024, 3, 1, 7),
        "stamp": pd.Timestamp("2024-03-01 07:00"),
        "day": date(2024, 7, 1),
        "repeated": datetime(2024, 11, 3, 1, 30),
        "zoned": NOON,
    }
    others = {"none": None, "number": 7}
    given = record | others
    assert gs.localize_datetime(given, [*given, "absent"], "America/New_York") is given
    assert {name: given[name].isoformat() for name in record} == {
        **dict.fromkeys(("text", "naive", "stamp"), "2024-03-01T07:00:00-05:00"),
        "zoned_text": "2024-03-01T07:00:00.000000001-05:00",
        "day": "2024-07-01T00:00:00-04:00",
        "repeated": "2024-11-03T01:30:00-05:00",
        "zoned": "2024-03-01T12:00:00+00:00",
    }
    assert given.items() >= others.items()


def test_bad_records():
    record = {"a": "2024-03-01", "b": "soon"}
    with pytest.raises(gs.DataError, match=r"'b'.*soon"):
        gs.localize_datetime(record, ["a", "b"])
    assert record["a"] == "2024-03-01"
    assert gs.localize_datetime(record, "b", errors="coerce")["b"] is None
    with pytest.raises(gs.CustomValidationError, match="NaT"):
        gs.localize_datetime({"a": pd.NaT}, ["a"])
    with pytest.raises(gs.ArgumentError, match="Mars"):
        gs.localize_datetime(record, ["a"], "Mars/Olympus")


def test_parsing_declared_columns(kind, cells):
    frame = kind.frame({"o": ["{'a': 1}", None], "l": ["[true]", ""], "s": ["[1]", "x"]})
    fields = {
        "o": {"anyOf": [{"type": "object"}, {"type": "null"}]},
        "l": {"type": "array"},
        "absent": {"type": "array"},
    }
    parsed = gs.parse_df_cols(frame, {"properties": fields})
    assert cells(parsed) == {"o": [{"a": 1}, None], "l": [[True], None], "s": ["[1]", "x"]}
    with pytest.raises(gs.DataError, match=r"row 1, column .s."):
        gs.parse_df_cols(frame, {"properties": {"s": {"type": "array"}}})


def test_a_field_that_may_be_text_keeps_its_text():
    frame = pd.DataFrame({"v": ["{1: (2,)}", "plain", "007", "None", {"at": NOON}]})
    assert gs.parse_df_cols(frame, {"properties": {"v": {"type": ["object", "string"]}}}) is frame
    assert frame["v"].tolist() == [{1: (2,)}, "plain", "007", "None", {"at": NOON}]


def test_polars_types_by_name():
    given = ["Int64", int, float, "boolean", "object", "Datetime", pl.Date]
    expected = [pl.Int64, pl.Int64, pl.Float64, pl.Boolean, pl.String, pl.Datetime("ns", "UTC"), pl.Date]
    assert [gs.map_pd_type_to_polars(name) for name in given] == expected
    with pytest.raises(gs.ArgumentError, match="money"):
        gs.map_pd_type_to_polars("money")


def test_polars_casts():
    frame = pl.DataFrame(
        {"n": ["7.0"], "ok": [1], "at": ["2024-03-01 14:00+02:00"], "day": ["2024-03-01"], "s": [7], "t": ["12:30:00"]}
    )
    types = {
        "n": pl.Int32,
        "ok": pl.Boolean,
        "at": pl.Datetime("ns", "UTC"),
        "day": pl.Date,
        "s": pl.String,
        "t": pl.Time,
    }
    for cast in gs.cast_df_from_schema(frame, types), gs.cast_lf_from_schema(frame.lazy(), types).collect():
        assert cast.schema == types
        assert cast.rows() == [(7, True, NOON, date(2024, 3, 1), "7", time(12, 30))]


@pytest.mark.parametrize("value, dtype", [("maybe", pl.Boolean), (7.5, pl.Int64), (300, pl.Int8)])
def test_polars_casts_change_no_value(value, dtype):
    frame = pl.DataFrame({"v": [value]})
    with pytest.raises(gs.DataError, match=str(value)):
        gs.cast_df_from_schema(frame, {"v": dtype})
    lazy = gs.cast_lf_from_schema(frame.lazy(), {"v": dtype})
    with pytest.raises(gs.DataError, match=str(value)):
        lazy.collect()


@pytest.mark.filterwarnings("error")
def test_many_columns_are_converted(kind, cells):
    names = [f"c{n}" for n in range(150)]
    frame = kind.frame({"id": ["x"], **{name: [str(n)] for n, name in enumerate(names)}})
    converted = gs.rename(frame, {name: {"type": "integer"} for name in names}, keep_others=True)
    assert list(cells(converted).items()) == [("id", ["x"]), *((name, [n]) for n, name in enumerate(names))]
    days = kind.frame({name: ["2024-03-01 14:00+02:00"] for name in names})
    assert cells(gs.localize_datetime(days, names)) == {name: [NOON] for name in names}


def test_many_lazy_casts_see_every_row():
    frame = pl.LazyFrame({f"c{n}": ["1", "x" if n == 99 else "2"] for n in range(100)})
    types = {f"c{n}": pl.Int64 for n in range(99)}
    assert gs.cast_lf_from_schema(frame, types).filter(c0=2).select("c1", "c99").collect().rows() == [(2, "x")]
    with pytest.raises(gs.DataError, match=r"row 1.*c99"):
        gs.cast_lf_from_schema(frame, types | {"c99": pl.Int64}).collect()
