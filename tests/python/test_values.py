import ast
import gc
import inspect
import json
import math
import pickle
import sys
from collections import OrderedDict
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

import gluestick as gs
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

NULLS = [None, math.nan, pd.NA, pd.NaT, np.float32("nan"), np.datetime64("NaT", "s"), Decimal("NaN")]
WALKERS = [gs.clean_convert, gs.deep_convert_datetimes, gs.remove_nulls_deep]
ZONES = [None, timezone.utc, timezone(timedelta(hours=-7, minutes=-30))]

scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=12)
moments = st.datetimes(datetime(1, 1, 2), datetime(9999, 12, 30), timezones=st.sampled_from(ZONES))


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value if item is not None] if isinstance(value, list) else value


@given(values)
def test_parse_objs_reads_both_dialects(value):
    assert gs.parse_objs(json.dumps(value)) == gs.parse_objs(repr(value)) == value


def test_parse_objs_returns_other_values_as_they_are():
    for value in (*NULLS, 7, {"a": "[1]"}, b"[1]"):
        assert gs.parse_objs(value) is value


@pytest.mark.parametrize("text", ["", "plain words", "{'a': 1", "[len('x')]"])
def test_parse_objs_names_text_that_it_cannot_read(text):
    with pytest.raises(gs.DataError) as caught:
        gs.parse_objs(text)
    assert f'"{text}"' in str(caught.value)


@given(values)
def test_nulls_go_at_every_depth_and_the_original_stays(value):
    before = repr(value)
    assert repr(gs.clean_convert(value)) == repr(gs.remove_nulls_deep(value)) == repr(without_nulls(value))
    assert repr(gs.deep_convert_datetimes(value)) == repr(value) == before


@pytest.mark.parametrize("null", NULLS, ids=repr)
def test_every_kind_of_null_is_one(null):
    row = {"a": null, "b": [0, null, "", False]}
    assert gs.clean_convert(row) == gs.remove_nulls_deep(row) == {"b": [0, "", False]}
    assert gs.process_custom_fields({"a": null, "b": []}) == [{"name": "b", "value": []}]
    assert (gs.clean_convert(null), gs.clean_obj_null_values(null)) == (None, {})


@pytest.mark.parametrize("walk", WALKERS)
def test_results_share_no_container_with_the_original(walk):
    original = {"a": [{"b": 1}]}
    walk(original)["a"][0]["b"] = 2
    assert original == {"a": [{"b": 1}]}


def test_other_containers():
    ordered = OrderedDict(a=1, b=None, c=3)
    ordered.move_to_end("a")
    assert list(gs.clean_convert(ordered).items()) == [("c", 3), ("a", 1)]
    assert gs.clean_convert({"a": np.array([{"b": None}, None]), "pair": (1, None)}) == {"a": [{}], "pair": (1, None)}
    assert gs.deep_convert_datetimes((date(2024, 3, 1),)) == ("2024-03-01",)
    row = pd.Series({"a": 1, "b": None}, dtype=object)
    assert (gs.remove_nulls_deep(row), gs.process_custom_fields(row)) == ({"a": 1}, [{"name": "a", "value": 1}])
    assert gs.process_custom_fields(None) is None


@given(moments)
def test_date_times_as_text(moment):
    utc = moment.astimezone(timezone.utc).replace(tzinfo=None) if moment.tzinfo else moment
    assert gs.clean_convert([moment, moment.date()]) == [moment.isoformat(), moment.date()]
    assert gs.deep_convert_datetimes([moment, moment.date()]) == [
        utc.isoformat(timespec="microseconds") + "Z",
        moment.date().isoformat(),
    ]


def test_date_times_of_pandas_and_numpy():
    moments = [pd.Timestamp("2024-03-01 14:00+02:00"), np.datetime64("2024-03-01T12:00", "ns"), pd.NaT]
    assert gs.deep_convert_datetimes(moments) == ["2024-03-01T12:00:00.000000Z"] * 2 + [None]
    assert gs.clean_convert(moments) == ["2024-03-01T14:00:00+02:00", "2024-03-01T12:00:00"]
    with pytest.raises(gs.DataError, match="years 1 to 9999"):
        gs.deep_convert_datetimes(datetime.max.replace(tzinfo=ZONES[2]))


@pytest.mark.parametrize("walk", WALKERS)
def test_depth_is_limited(walk):
    deepest = []
    for _ in range(255):
        deepest = [deepest]
    assert walk(deepest) == deepest
    endless = {}
    endless["self"] = [endless, endless]
    for value in [deepest], endless:
        with pytest.raises(gs.LimitError, match="256"):
            walk(value)


@given(st.recursive(st.none() | st.text("nul'\"\\ "), st.lists))
def test_clean_obj_null_values_changes_no_string(value):
    assert ast.literal_eval(gs.clean_obj_null_values(json.dumps(value))) == value


@pytest.mark.parametrize(
    ("function", "parameter"),
    [
        (gs.parse_objs, "x"),
        (gs.clean_convert, "input"),
        (gs.deep_convert_datetimes, "value"),
        (gs.remove_nulls_deep, "data"),
        (gs.clean_obj_null_values, "obj"),
        (gs.process_custom_fields, "row"),
    ],
)
def test_they_are_called_as_python_functions_are(function, parameter):
    assert list(inspect.signature(function).parameters) == [parameter]
    assert function(**{parameter: {}}) == function({})
    assert pickle.loads(pickle.dumps(function)) is function
    for arguments, keywords in ((), {}), ((1, 2), {}), ((1,), {parameter: 1}), ((), {"other": 1}):
        with pytest.raises(TypeError, match=function.__name__):
            function(*arguments, **keywords)


def test_parse_objs_leaves_no_copy_in_its_text():
    text = str(["Zoë"] * 100)
    size = sys.getsizeof(text)
    assert gs.parse_objs(text) == ["Zoë"] * 100
    assert sys.getsizeof(text) == size


ROW_HELPERS = {
    "parse_objs": (gs.parse_objs, "{'a': {'b': 1}}"),
    "clean_convert": (gs.clean_convert, {"a": {"b": 1}}),
    "deep_convert_datetimes": (gs.deep_convert_datetimes, {"a": {"b": 1}}),
    "zoned": (
        lambda row: gs.deep_convert_datetimes(row)[0],
        [{"a": {"b": 1}}, datetime(2024, 3, 1, tzinfo=ZoneInfo("UTC"))],
    ),
    "map_fields": (lambda row: gs.map_fields(row, MAPPING), {"b": 1}),
}
MAPPING = {"a": {"b": "b"}}


@pytest.mark.parametrize("name", ROW_HELPERS)
def test_a_loop_over_a_helper_does_not_postpone_the_collector(name):
    helper, row = ROW_HELPERS[name]
    before = gc.get_stats()[0]["collections"]
    results = [helper(row) for _ in range(50_000)]
    assert gc.get_stats()[0]["collections"] - before > 20
    assert results[-1] == {"a": {"b": 1}}


@pytest.mark.parametrize("name", ROW_HELPERS)
def test_a_helper_leaves_a_stopped_collector_stopped(name):
    helper, row = ROW_HELPERS[name]
    gc.disable()
    try:
        list(map(helper, [row] * 1000))
        assert not gc.isenabled()
    finally:
        gc.enable()


def test_code_that_a_helper_calls_finds_the_collector_running():
    class Moment(datetime):
        def isoformat(self):
            return gc.isenabled()

    assert gs.clean_convert([{"at": Moment(2024, 1, 1)}] * 1000) == [{"at": True}] * 1000
