import copy
import functools
import json
from datetime import date, datetime, timezone
from decimal import Decimal

import gluestick as gs
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

NOON = datetime(2024, 3, 1, 12, tzinfo=timezone.utc)
LINES = [[{"ref": {"v": "x", "deep": {"z": "q"}}, "n": 1}, {"n": 2, "ok": True}], [], None, {"n": 3}]
PAIRS = [{"Name": "crew", "Value": "north"}, {"Name": "site", "Value": "Oslo"}, {"Name": "crew", "Value": "south"}]


def dumped(values, dump=repr):
    return [None if value is None else dump(value) for value in values]


@pytest.mark.parametrize("dump", [repr, json.dumps])
def test_rows_keep_every_parent(kind, cells, dump):
    frame = kind.frame({"L": dumped(LINES, dump), "id": [1, 2, 3, 4]})
    exploded = gs.explode_json_to_rows(frame, "L")
    assert type(exploded) is type(frame)
    assert list(cells(exploded).items()) == [
        ("id", [1, 1, 2, 3, 4]),
        ("L.n", [1, 2, None, None, 3]),
        ("L.ref.v", ["x", None, None, None, None]),
        ("L.ref.deep", [{"z": "q"}, None, None, None, None]),
        ("L.ok", [None, True, None, None, None]),
    ]
    assert cells(frame)["L"] == dumped(LINES, dump)


@pytest.mark.parametrize("level, names", [(0, ["L.ref", "L.n"]), (2, ["L.n", "L.ref.v", "L.ref.deep.z"])])
def test_max_level(kind, cells, level, names):
    frame = kind.frame({"L": [repr(LINES[0][:1])]})
    assert list(cells(gs.explode_json_to_rows(frame, "L", max_level=level))) == names
    assert "L.ref.deep.z" in cells(gs.explode_json_to_rows(frame, "L", max_level=None))


def test_pandas_index_and_dtypes():
    items = [
        "[{'k': 1, 'i': 1, 'b': True, 'n': None, 'big': 9007199254740993, 'm': 1}, {'k': 2, 'm': 'x'}]",
        "{'k': 3}",
    ]
    exploded = gs.explode_json_to_rows(pd.DataFrame({"L": items}, index=pd.Index(["a", "a"], name="key")), "L")
    assert exploded.index.tolist() == ["a"] * 3
    assert exploded.index.name == "key"
    assert [str(dtype) for dtype in exploded.dtypes] == ["int64", "float64", "boolean", "object", "Int64", "object"]
    assert exploded["L.big"].iloc[0] == 9007199254740993
    assert exploded["L.m"].tolist() == [1, "x", None]


def test_items_stay_in_place_without_drop(kind, cells):
    exploded = gs.explode_json_to_rows(kind.frame({"L": ["[{'n': 1}, {'n': 2}]"], "id": [7]}), "L", drop=False)
    assert list(cells(exploded).items()) == [("L", [{"n": 1}, {"n": 2}]), ("id", [7, 7]), ("L.n", [1, 2])]


def test_items_that_are_no_objects_are_not_lost(kind, cells):
    exploded = gs.explode_json_to_rows(kind.frame({"tags": ["['a', 'b']", "[]"], "id": [1, 2]}), "tags")
    assert cells(exploded) == {"tags": ["a", "b", None], "id": [1, 1, 2]}
    assert cells(gs.compress_rows_to_col(exploded, "tags", "id")) == {"id": [1, 2], "tags": [["a", "b"], []]}


@pytest.mark.parametrize("blank", ["", " ", "nan", "None", "null", None])
def test_blank_cells_are_null(kind, cells, blank):
    frame = kind.frame({"R": [blank, "{'a': 'x'}"]})
    assert (
        cells(gs.explode_json_to_rows(frame, "R")) == cells(gs.explode_json_to_cols(frame, "R")) == {"R.a": [None, "x"]}
    )


def test_empty_frames(kind, cells):
    frame = kind.frame({"id": [1], "L": ["[]"]}).head(0)
    assert cells(gs.explode_json_to_rows(frame, "L")) == {"id": []}
    assert cells(gs.explode_json_to_cols(frame, "L")) == {"id": [], "L.value": [], "L.name": []}
    assert cells(gs.json_tuple_to_cols(frame, "L")) == {"id": [], "Name": [], "Value": []}
    assert cells(gs.compress_rows_to_col(frame, "L", "id")) == {"id": [], "L": []}


def test_text_and_objects_mix_in_a_column(cells):
    frame = pd.DataFrame({"L": ["[{'n': 'a'}]", [{"n": "b"}], np.array([{"n": "c"}]), np.nan, pd.NA]})
    assert cells(gs.explode_json_to_rows(frame, "L")) == {"L.n": ["a", "b", "c", None, None]}


def test_values_that_json_lacks_survive(cells):
    item = {"at": NOON, "sum": Decimal("1.10"), "raw": b"\xff", "far": float("inf"), "days": [date(2024, 3, 1)]}
    frame = pd.DataFrame({"id": [1], "L": [[copy.deepcopy(item)]]})
    exploded = gs.explode_json_to_rows(frame, "L")
    assert cells(exploded) == {"id": [1]} | {f"L.{key}": [value] for key, value in item.items()}
    assert exploded["L.at"].dtype.kind == "M"
    assert gs.compress_rows_to_col(exploded, "L", "id")["L"].tolist() == [[item]]
    named = gs.explode_json_to_cols(frame, "L", reducer=gs.array_to_dict_reducer("sum", "at"))
    assert cells(named) == {"id": [1], "L.1.10": [NOON]}


def test_an_infinity_rounds_no_integer_beside_it():
    values = [float("inf"), 2**53 + 1]
    assert gs.explode_json_to_cols(pd.DataFrame({"R": [{"n": n} for n in values]}), "R")["R.n"].tolist() == values


def test_polars_nested_types_are_kept():
    item = pl.Struct({"at": pl.Datetime("ms", "UTC"), "ref": pl.Struct({"n": pl.Int8})})
    values = [[{"at": NOON, "ref": {"n": 9}}], [{"at": NOON, "ref": {"n": 1}}, {"at": None, "ref": None}], [], None]
    frame = pl.DataFrame({"id": range(4), "L": pl.Series(values, dtype=pl.List(item))}).slice(1)
    schema = {"id": pl.Int64, "L.at": pl.Datetime("ms", "UTC"), "L.ref.n": pl.Int8}
    exploded = gs.explode_json_to_rows(frame, "L")
    assert exploded.rows() == [(1, NOON, 1), (1, None, None), (2, None, None), (3, None, None)]
    assert exploded.schema == gs.explode_json_to_rows(frame.clear(), "L").schema == schema
    assert gs.explode_json_to_rows(frame.tail(2), "L").schema == schema
    assert gs.compress_rows_to_col(exploded, "L", "id").schema == frame.schema


def test_arrow_maps(cells):
    maps = pa.array([[("a", 1)], None, [("b", 2), ("a", 3)]], pa.map_(pa.string(), pa.int64()))
    frame = pd.DataFrame({"M": pd.arrays.ArrowExtensionArray(maps)})
    assert cells(gs.explode_json_to_cols(frame, "M")) == {"M.a": [1, None, 3], "M.b": [None, None, 2]}


@pytest.mark.parametrize("threads", ["1", "4"])
def test_the_last_row_can_change_columns_and_types(monkeypatch, threads):
    monkeypatch.setenv("GLUESTICK_THREADS", threads)
    count = 9000
    texts = [f"[{{'n': {n}}}, {{'n': {-n}}}]" for n in range(count)] + ["[{'late': 'x', 'n': 0.5}]"]
    exploded = gs.explode_json_to_rows(pl.DataFrame({"id": range(count + 1), "L": texts}), "L")
    assert exploded.rows() == [(n, sign * n, None) for n in range(count) for sign in (1, -1)] + [(count, 0.5, "x")]
    assert gs.compress_rows_to_col(exploded, "L", "id")["L"].list.len().to_list() == [2] * count + [1]
    texts[5000] = texts[8000] = "[{"
    with pytest.raises(gs.DataError, match="row 5000,"):
        gs.explode_json_to_rows(pl.DataFrame({"L": texts}), "L")


def test_the_catalog_types_exploded_columns(job, kind, cells):
    inner = {"type": "object", "properties": {"n": {"type": "boolean"}}}
    item = {"type": "object", "properties": {"n": {"type": ["null", "integer"]}, "ref": inner}}
    job.catalog("t", L={"type": "array", "items": item})
    frame = kind.frame({"L": ["[{'n': '7', 'ref': {'n': 'true'}}, {'n': 8}, {}]"]})
    exploded = gs.explode_json_to_rows(frame, "L", stream="t")
    assert cells(exploded) == {"L.n": [7, 8, None], "L.ref.n": [True, None, None]}
    assert cells(gs.explode_json_to_rows(frame, "L", stream="absent"))["L.ref.n"] == ["true", None, None]
    with pytest.raises(gs.DataError, match=r"L\.n.*1\.5"):
        gs.enforce_exploded_col_types(kind.frame({"L.n": [1.5]}), "L", "t")


def test_enforcing_changes_the_frame_only_on_request():
    frame = pd.DataFrame({"L.ok": [True, None], "L.mixed": [True, 1], "Lok": [True, None]})
    assert gs.enforce_exploded_col_types(frame, "L").dtypes.tolist() == ["boolean", object, object]
    assert frame["L.ok"].dtype == object
    gs.enforce_exploded_col_types(frame, "L", inplace=True)
    assert frame["L.ok"].dtype == "boolean"


def test_columns_align_by_key(kind, cells):
    frame = kind.frame({"R": [None, "{'b': 'B'}", '{"a": {"x": 1}, "b": "BB"}'], "id": [1, 2, 3]})
    exploded = gs.explode_json_to_cols(frame, "R", expected_keys=["c", "a"])
    assert list(cells(exploded).items()) == [
        ("id", [1, 2, 3]),
        ("R.b", [None, "B", "BB"]),
        ("R.a", [None, None, {"x": 1}]),
        ("R.c", [None] * 3),
    ]


def test_a_column_of_nulls_gets_the_usual_keys(kind, cells):
    frame = kind.frame({"R": [None]})
    assert cells(gs.explode_json_to_cols(frame, "R")) == {"R.value": [None], "R.name": [None]}
    assert cells(gs.explode_json_to_cols(frame, "R", expected_keys=["id"])) == {"R.id": [None]}
    assert cells(gs.explode_json_to_cols(frame, "R", expected_keys=[])) == {}


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_in_place(make, cells):
    frame = make({"R": ["{'a': 1}"], "id": [7]})
    assert cells(gs.explode_json_to_cols(frame, "R", inplace=True)) == {"id": [7], "R.a": [1]}
    assert cells(frame) == {"R": [{"a": 1}], "id": [7], "R.a": [1]}
    with pytest.raises(gs.ArgumentError, match="lazy"):
        gs.explode_json_to_cols(pl.LazyFrame({"R": ["{}"]}), "R", inplace=True)


@pytest.mark.parametrize("fields", [("Name", "Value"), ()])
@pytest.mark.parametrize("as_text", [True, False])
def test_the_core_reduces_as_python_does(kind, cells, fields, as_text):
    reducer = gs.array_to_dict_reducer(*fields)
    values = [PAIRS, [], None]
    frame = kind.frame({"F": dumped(values) if as_text else values})
    expected = {f"F.{key}": [value, None, None] for key, value in functools.reduce(reducer, PAIRS, {}).items()}
    assert cells(gs.explode_json_to_cols(frame, "F", reducer=reducer)) == expected
    assert cells(gs.explode_json_to_cols(frame, "F", reducer=lambda into, item: reducer(into, item))) == expected


def test_a_parser_of_the_callers(kind, cells):
    def parser(text):
        return {"n": int(text), "day": date(2024, 3, int(text))}

    expected = {"R.n": [7, None], "R.day": [date(2024, 3, 7) if kind.name == "pandas" else "2024-03-07", None]}
    for explode in gs.explode_json_to_rows, gs.explode_json_to_cols:
        assert cells(explode(kind.frame({"R": ["7", None]}), "R", parser=parser)) == expected
        with pytest.raises(gs.DataError, match="row 1, column 'R'"):
            explode(kind.frame({"R": ["7", "x"]}), "R", parser=parser)


def test_json_loads_as_the_parser(kind, cells):
    assert cells(gs.explode_json_to_rows(kind.frame({"R": ['[{"a": true}]']}), "R", parser=json.loads)) == {
        "R.a": [True]
    }


def test_tuples(kind, cells):
    config = {"cols": {"key_prop": "R", "value_prop": "Id"}, "look_up": {"key_prop": "n", "value_prop": "v"}}
    frame = kind.frame({"R": ["{'n': 'a', 'v': '1'}", "[{'v': '2'}, {'v': '3'}]", "[]", None]})
    assert cells(gs.json_tuple_to_cols(frame, "R", config)) == {
        "R": ["a", None, None, None],
        "Id": ["1", "2", None, None],
    }
    with pytest.raises(gs.ArgumentError, match="look_up"):
        gs.json_tuple_to_cols(frame, "R", {"cols": config["cols"]})


@pytest.mark.parametrize(
    "call, text, words",
    [
        (gs.explode_json_to_rows, "[open('made', 'w')]", "cannot parse"),
        (gs.explode_json_to_rows, "[" * 300 + "]" * 300, "256"),
        (gs.explode_json_to_rows, "{'a.b': 1, 'a': {'b': 2}}", "two values"),
        (gs.explode_json_to_cols, "[{'a': 1}]", "reducer"),
        (gs.explode_json_to_cols, "7", "not an object"),
        (gs.explode_json_to_cols, r'{"a\u0000": 1}', "cannot name"),
        (gs.explode_json_to_cols, json.dumps(dict.fromkeys(range(20001))), "20000"),
        (
            functools.partial(gs.explode_json_to_cols, reducer=gs.array_to_dict_reducer("k", "v")),
            "[{'v': 1}]",
            "no .k.",
        ),
        (functools.partial(gs.explode_json_to_cols, reducer=gs.array_to_dict_reducer()), "[1]", "not an object"),
        (gs.json_tuple_to_cols, "'x'", "not an object"),
    ],
    ids=range(10),
)
def test_bad_cells_are_named(kind, call, text, words):
    with pytest.raises(gs.DataError, match=f"row 1, column .R.*{words}"):
        call(kind.frame({"R": [None, text]}), "R")


def test_bad_calls(kind):
    frame = kind.frame({"L": ["{'a': 1}"], "L.a": [2]})
    with pytest.raises(KeyError, match="no column 'M'") as caught:
        gs.explode_json_to_rows(frame, "M")
    assert isinstance(caught.value, gs.GluestickError)
    with pytest.raises(gs.ArgumentError, match=r"replace the column 'L\.a'"):
        gs.explode_json_to_rows(frame, "L")
    with pytest.raises(gs.ArgumentError, match="M"):
        gs.compress_rows_to_col(frame, "M", "L.a")


def test_a_value_that_holds_itself():
    loop = []
    loop.append(loop)
    with pytest.raises(gs.LimitError):
        gs.explode_json_to_rows(pd.DataFrame({"L": [None, loop]}), "L")


def test_compressing_groups_by_every_key(kind, cells):
    columns = {"a": ["x", "y", "x", None, None], "b": [1, 1, 1, 1, 1], "L.n": list("pqrst"), "Lot": list("12345")}
    frame = kind.frame(columns)
    assert cells(gs.compress_rows_to_col(frame, "L", ["a", "b"])) == {
        "a": ["x", "y", None, None],
        "b": [1] * 4,
        "Lot": list("1245"),
        "L": [[{"n": "p"}, {"n": "r"}], [{"n": "q"}], [{"n": "s"}], [{"n": "t"}]],
    }
    assert cells(frame) == columns


def test_compressing_keeps_a_path_that_is_both_value_and_object():
    frame = pd.DataFrame({"id": [1, 1], "L.a": ["x", None], "L.a.b": [None, "y"], "L.c": None, "L.c.d": ["z", None]})
    assert gs.compress_rows_to_col(frame, "L", "id")["L"][0] == [{"a": "x", "c": {"d": "z"}}, {"a.b": "y"}]
    mixed = gs.explode_json_to_rows(pd.DataFrame({"id": [1], "L": ["[{'a': 1}, 2]"]}), "L")
    with pytest.raises(gs.DataError, match="row 1"):
        gs.compress_rows_to_col(mixed, "L", "id")


# Beside a float, a larger integer widens its column to decimals or text.
integers = st.integers(-(2**53), 2**53)
scalars = st.booleans() | integers | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=4)
members = st.dictionaries(st.sampled_from("abc"), scalars | st.lists(scalars, max_size=2), min_size=1)
items = st.builds(lambda own, inner: own | inner, members, st.dictionaries(st.sampled_from("xy"), members))


@given(
    st.lists(st.lists(items, max_size=3), min_size=1, max_size=4).filter(any), st.sampled_from([repr, json.dumps, list])
)
def test_compressing_undoes_exploding(lists, dump):
    frame = pd.DataFrame({"id": range(len(lists)), "L": pd.Series(dumped(lists, dump), dtype=object)})
    assert gs.compress_rows_to_col(gs.explode_json_to_rows(frame, "L"), "L", "id")["L"].tolist() == lists


LATE_CHANGES = [
    ("{'a': 1}", "{'a': 1.5}"),
    ("{'a': 1}", "{'a': 'x'}"),
    ("{'a': 1}", f"{{'a': {2**64}}}"),
    ("{'a': 1, 'b': 1}", "{'a': None}"),
    ("{'a': None}", "{'a': True}"),
    ("{'a': 'x'}", "{'a': [1]}"),
    ("{'a': [1]}", "{'a': [{'b': 1}]}"),
    ("{'a': []}", "{'a': [2]}"),
    ("{'a': {'b': {'c': 1}}}", "{'a': {'b': {'d': 'x', 'c': 2}}}"),
    ("{'a': 1}", "{'expected': None, 'b': 2}"),
    ("{}", "{'a': 1}"),
    (None, "{'a': 1}"),
]


@pytest.mark.parametrize("early, late", LATE_CHANGES)
@pytest.mark.parametrize(
    "explode", [gs.explode_json_to_rows, functools.partial(gs.explode_json_to_cols, expected_keys=["expected"])]
)
@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_columns_do_not_depend_on_how_late_a_value_comes(make, explode, early, late):
    short, long = (explode(make({"L": [early] * count + [late]}), "L") for count in (1, 5000))
    tail = long.tail(2).reset_index(drop=True) if make is pd.DataFrame else long.tail(2)
    assert list(long.dtypes) == list(short.dtypes)
    assert tail.equals(short)


def test_a_late_item_that_is_no_object_is_kept():
    exploded = gs.explode_json_to_rows(pd.DataFrame({"L": ["[{'a': 1}]"] * 5000 + ["['x']"]}), "L")
    assert exploded["L"].dropna().tolist() == ["x"]


def test_a_number_that_a_float_would_round_comes_late():
    frame = pd.DataFrame({"L": ["{'a': 1}", "{'a': 0.5}"] * 2500 + [f"{{'a': {2**53 + 1}}}"]})
    assert gs.explode_json_to_cols(frame, "L")["L.a"].tolist()[-3:] == [1, 0.5, 2**53 + 1]


def test_text_that_cannot_be_read_is_named_after_a_late_key():
    frame = pd.DataFrame({"L": ["{'a': 1}"] * 3000 + ["{'b': 1}"] * 3000 + ["\ud800"]}, dtype=object)
    with pytest.raises(gs.DataError, match="row 6000,"):
        gs.explode_json_to_cols(frame, "L")


def test_a_column_in_many_chunks():
    frame = pl.concat([pl.DataFrame({"L": [f"{{'n': {n}}}"] * 700}) for n in range(9)], rechunk=False)
    assert gs.explode_json_to_cols(frame, "L")["L.n"].to_list() == [n for n in range(9) for _ in range(700)]


def test_inner_keys_in_any_order():
    texts = ["{'o': {'a': 1, 'b': {'x': 1}, 'c': 3}}", "{'o': {'c': 4, 'a': 2}}", "{'o': {}}"]
    assert gs.explode_json_to_cols(pl.DataFrame({"L": texts}), "L")["L.o"].to_list() == [
        {"a": 1, "b": {"x": 1}, "c": 3},
        {"a": 2, "b": None, "c": 4},
        {"a": None, "b": None, "c": None},
    ]


def test_a_cell_that_json_lacks_is_one_item():
    exploded = gs.explode_json_to_rows(pd.DataFrame({"L": [Decimal("1.10"), [NOON, "x"]]}), "L")
    assert exploded["L"].tolist() == [Decimal("1.10"), NOON, "x"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_many_keys_in_place(make, cells):
    members = {f"k{n}": n for n in range(300)}
    frame = make({"L.k7": ["old"], "L": [repr(members)], "id": [1]})
    frame["id"]  # pandas 2 caches a column that was read.
    gs.explode_json_to_cols(frame, "L", inplace=True)
    assert list(frame.columns[:5]) == ["L.k7", "L", "id", "L.k0", "L.k1"]
    assert cells(frame) == {"id": [1], "L": [members], **{f"L.{key}": [n] for key, n in members.items()}}


@pytest.mark.parametrize("key_count", [1, 300])
def test_pandas_keeps_its_labels_and_attributes(key_count):
    frame = pd.DataFrame({"L": [{f"k{n}": n for n in range(key_count)}] * 2, "id": [1, 2]}, index=["a", "a"])
    frame.attrs["source"], frame.columns.name = "crm", "field"
    for each in gs.explode_json_to_cols(frame, "L", inplace=True), frame:
        assert (each.attrs, each.columns.name, list(each.index)) == ({"source": "crm"}, "field", ["a", "a"])
    frame.loc[:, "id"] = 0
    assert frame["id"].tolist() == [0, 0]


def test_booleans_that_come_after_many_nulls():
    frame = pd.DataFrame({"L.a": [None, np.nan] * 100 + [True], "L.b": [True] * 200 + ["x"]})
    assert gs.enforce_exploded_col_types(frame, "L").dtypes.tolist() == [pd.BooleanDtype(), object]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    ("call", "line"),
    [
        (lambda frame: gs.explode_json_to_rows(frame, "L"), "L: 2 rows in, 3 out, 1 new columns"),
        (lambda frame: gs.explode_json_to_cols(frame, "R"), "R: 2 rows in, 2 out, 1 new columns"),
        (lambda frame: gs.json_tuple_to_cols(frame, "R"), "R: 2 rows in, 2 out, 2 new columns"),
        (lambda frame: gs.compress_rows_to_col(frame, "L", "id"), "L: 2 rows compressed to 1"),
        (lambda frame: gs.rename(frame, {"id": {"name": "n", "type": "string"}}), "rename: 2 rows"),
        (lambda frame: gs.localize_datetime(frame, "at"), "localize_datetime: 2 rows"),
        (lambda frame: gs.parse_df_cols(frame, {"properties": {"R": {"type": "object"}}}), "parse_df_cols: 2 rows"),
    ],
)
def test_a_helper_logs_one_line(make, call, line, caplog):
    caplog.set_level("INFO", "gluestick")
    lines, refs = ["[{'n': 1}, {'n': 2}]", None], ["{'name': 'x'}", None]
    call(make({"id": [1, 1], "L": lines, "R": refs, "at": ["2024-03-01"] * 2}))
    assert [message.rpartition(" (")[0] for message in caplog.messages] == [line]


def test_objects_with_thousands_of_distinct_keys_stay_json_in_polars():
    cells = [{f"k{row}": row} for row in range(3000)]
    frame = pl.DataFrame({"a": [json.dumps({"m": cell}) for cell in cells]})
    for column in (
        gs.explode_json_to_cols(frame, "a")["a.m"],
        gs.explode_json_to_rows(frame, "a", max_level=0)["a.m"],
        gs.parse_df_cols(frame, {"properties": {"a": {"type": "object"}}})["a"].struct.field("m"),
    ):
        assert [json.loads(text) for text in column] == cells
