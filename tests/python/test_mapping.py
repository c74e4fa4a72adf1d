import gc
import json
import logging
import math
import re
import weakref
from datetime import date, datetime, timezone
from decimal import Decimal
from types import MappingProxyType

import gluestick as gs
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

ACCOUNTS = {"code": ["a", "b", "c", "a"], "title": ["Cash", "Bank", "Card", "Till"], "firm": [1, 1, 1, 2]}
FRAMES = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "lazy": pl.LazyFrame}
TABLES = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "list": lambda columns: pl.DataFrame(columns).to_dicts()}


def pick(**options):
    usual = {"objects": "accounts", "id_field": "code", "filter_ids": "rec.account", "target_fields": "title"}
    return {"pick": usual | options}


def columns_of(frame):
    return frame.to_dict("list") if isinstance(frame, pd.DataFrame) else frame.lazy().collect().to_dict(as_series=False)


@pytest.fixture(params=FRAMES)
def make(request):
    return FRAMES[request.param]


@pytest.fixture(params=TABLES)
def accounts(request):
    return TABLES[request.param](ACCOUNTS)


@pytest.mark.parametrize("as_row", [dict, MappingProxyType, lambda row: pd.Series(row, dtype=object)])
def test_a_row(as_row):
    row = as_row({"id": 0, "none": None, "nan": math.nan, "tags": ["x", "y"], "empty": [], "cf_a": 1, "cf_b": None})
    mapping = {
        "ref": "id",
        "gone": {"a": "none", "b": ["nan", "absent", "empty"], "c": None},
        "kept": "empty",
        "flat": ["id", "tags", "none"],
        "lines": [{"n": "id"}, {"n": "none"}, ["id"]],
        "custom": {"pickregex": {"regex_field": "cf_"}},
        "listed": {"pickregex": {"regex_field": "cf_", "return_as_cf": True}},
    }
    assert gs.map_fields(row=row, mapping=mapping, other_data={}) == {
        "ref": 0,
        "kept": [],
        "flat": [0, "x", "y"],
        "lines": [{"n": 0}, [0]],
        "custom": {"cf_a": 1, "cf_b": None},
        "listed": [{"name": "cf_a", "value": 1}],
    }
    assert gs.map_fields(row, {}) == {}


@pytest.mark.parametrize(
    ("row", "options", "expected"),
    [
        ({"account": "b"}, {}, "Bank"),
        ({"account": "a"}, {}, ["Cash", "Till"]),
        ({"account": "z"}, {}, None),
        ({}, {}, None),
        ({}, {"filter_ids": "c"}, "Card"),
        ({"account": ["c", "z", None, "b", "c"]}, {"is_list": True}, ["Bank", "Card"]),
        ({"account": np.array(["b"])}, {}, ["Bank"]),
        ({"account": "a", "firm": 2.0}, {"partition_key": "firm"}, "Till"),
        ({"account": "a"}, {"partition_key": "firm"}, None),
        ({"account": "b"}, {"target_fields": ["title", "firm"]}, {"title": "Bank", "firm": 1}),
    ],
)
def test_a_pick_for_a_row(accounts, row, options, expected):
    assert gs.map_fields(row, {"name": pick(**options)}, {"accounts": accounts}) == {"name": expected}


def test_ids_match_by_value():
    table = pd.DataFrame({"id": [0, 7, "007", 2**63 + 1, 1.5, date(2024, 3, 1), None], "n": range(7)}, dtype=object)
    ids = [0, "7", 7.0, np.int8(7), Decimal("7.00"), "007", 2**63 + 1, Decimal("1.50"), "2024-03-01", 2**63, None, True]
    assert [gs.pluck_fields(table, "id", id_, "n") for id_ in ids] == [0, 1, 1, 1, 1, 2, 3, 4, 5, None, None, None]


def test_pluck_fields(accounts):
    assert gs.pluck_fields(accounts, "code", {"c", "b"}, ["title"]) == [{"title": "Bank"}, {"title": "Card"}]
    assert gs.pluck_fields(accounts, "code", "a", "title", partition_key="firm", partition_key_value=1) == "Cash"
    assert gs.pluck_fields(None, "code", "a", "title") is None
    with pytest.raises(gs.ArgumentError, match="label"):
        gs.pluck_fields(accounts, "code", "a", "label")
    with pytest.raises(gs.ArgumentError, match="target_fields"):
        gs.pluck_fields(accounts, "code", "a", 7)


def test_pluck_fields_by_regex():
    row = {"cf_a": 1, "CF_b": None, "my_cf_c": 3, 4: 4}
    assert gs.pluck_fields_by_regex(row, re.compile("cf_", re.IGNORECASE)) == {"cf_a": 1, "CF_b": None}
    assert gs.pluck_fields_by_regex(row, regex_field="(?i)cf_", return_as_cf=True) == [{"name": "cf_a", "value": 1}]


def test_a_changed_mapping_is_seen():
    row, mapping = {"a": 1, "b": 2}, {"x": {"y": ["a"]}}
    assert gs.map_fields(row, mapping) == {"x": {"y": [1]}}
    mapping["x"]["y"][0] = "b"
    assert gs.map_fields(row, mapping) == {"x": {"y": [2]}}
    mapping["x"]["y"].append("a")
    assert gs.map_fields(row, mapping) == {"x": {"y": [2, 1]}}
    mapping["z"] = mapping.pop("x")
    assert gs.map_fields(row, mapping) == {"z": {"y": [2, 1]}}
    for number in [*range(100)] * 2:
        assert gs.map_fields(row, {f"n{number}": "a"}) == {f"n{number}": 1}


@pytest.mark.parametrize("dtype", [object, "string[python]", "string[pyarrow]", "category", "int64", "Int64", float])
def test_a_changed_pandas_table_is_seen(dtype):
    column = pd.Series([1, 2] if dtype in ("int64", "Int64", float) else ["1", "2"], dtype=dtype)
    one, two = column
    table = pd.DataFrame({"code": column.copy(), "title": column.copy()})

    def title():
        return gs.map_fields({"account": 1}, {"name": pick()}, {"accounts": table})["name"]

    assert title() == title() == one
    table.loc[0, "title"] = two
    assert title() == two
    table.loc[0, "code"] = two
    assert title() is None


def test_other_changed_tables_are_seen():
    frame, objects = pl.DataFrame({"id": [1], "n": ["a"]}), [{"id": 1, "n": "a"}]
    assert [gs.pluck_fields(table, "id", 1, "n") for table in (frame, objects)] == ["a", "a"]
    frame[0, "n"] = objects[0]["n"] = "b"
    assert [gs.pluck_fields(table, "id", 1, "n") for table in (frame, objects)] == ["b", "b"]
    frame[0, "id"], objects[0]["id"] = 2, pd.NA
    assert [gs.pluck_fields(table, "id", 1, "n") for table in (frame, objects)] == [None, None]


def test_a_table_is_not_kept():
    table = pd.DataFrame(ACCOUNTS)
    assert [gs.pluck_fields(table, "code", code, "firm") for code in "bcz"] == [1, 1, None]
    reference = weakref.ref(table)
    del table
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        (["a"], "expected an object"),
        ({"a": {"b": [None, 7]}}, r'"a.b\[1\]": a source must be'),
        ({"a": len}, '"a": a source must be'),
        ({"a": {1: "b"}}, '"a": a field\'s name must be text'),
        ({"a": {"pick": "b"}}, '"a": pick must be an object'),
        ({"a": {"pick": {}}}, '"a": objects is missing'),
        ({"a": pick() | {"b": "c"}}, '"a": pick must be the only key'),
        ({"a": [pick(partition="x")]}, r'"a\[0\]": pick has no option "partition"'),
        ({"a": pick(target_fields=[])}, '"a": target_fields is empty'),
        ({"a": pick(is_list="yes")}, '"a": is_list must be true or false'),
        ({"a": pick(id_field="number")}, '"a": .*no column .number.'),
        ({"a": {"lookup": "b"}}, '"a": lookup must be an object'),
        ({"a": {"lookup": {"map": {}}}}, '"a": src is missing'),
        ({"a": {"lookup": {"src": "b"}}}, '"a": map is missing'),
        ({"a": {"lookup": {"src": "b", "map": []}}}, '"a": map must be an object'),
        ({"a": {"lookup": {"src": "b", "map": {None: 1}}}}, '"a": a key of map cannot be null'),
        ({"a": {"lookup": {"src": "b", "map": {1: 1, "1": 2}}}}, "the same text"),
        ({"a": {"lookup": {"src": "b", "map": {}, "else": 1}}}, '"a": lookup has no option "else"'),
        ({"a": {"lookup": {"src": "b", "map": {}}, "c": "d"}}, '"a": lookup must be the only key'),
        ({"a": {"b": {"pickregex": {"regex_field": "("}}}}, '"a.b": pattern'),
    ],
)
def test_a_malformed_mapping_names_its_path(make, mapping, message):
    tables = {"accounts": pd.DataFrame(ACCOUNTS)}
    with pytest.raises(gs.ArgumentError, match=message):
        gs.map_fields({"account": "a"}, mapping, tables)
    with pytest.raises(gs.ArgumentError, match=message):
        gs.map_fields_df(make({"account": ["a"]}), mapping, tables)


def test_a_mapping_that_contains_itself():
    mapping = {}
    mapping["a"] = [mapping]
    with pytest.raises(gs.LimitError, match="256"):
        gs.map_fields({}, mapping)


def test_picks_for_a_frame(make, accounts):
    source = {"account": ["a", "a", "z", None], "firm": [1, 2, 1, 1], "many": [["c", "b"], ["a"], [], None]}
    mapping = {
        "last": pick(),
        "bare": pick(filter_ids="account"),
        "own": pick(partition_key="firm", target_fields=["title"]),
        "all": pick(filter_ids="rec.many", is_list=True),
        "no table": pick(objects="absent"),
    }
    mapped = columns_of(gs.map_fields_df(make(source), mapping, {"accounts": accounts}))
    assert {name: values for name, values in mapped.items() if name not in source} == {
        "last": ["Till", "Till", None, None],
        "bare": ["Till", "Till", None, None],
        "own": [{"title": "Cash"}, {"title": "Till"}, None, None],
        "all": [["Bank", "Card"], ["Cash", "Till"], None, None],
    }


def test_a_table_must_be_one(make):
    with pytest.raises(gs.ArgumentError, match="not int"):
        gs.map_fields_df(make({"account": ["a"]}), {"name": pick()}, {"accounts": 5})


def test_a_pick_needs_its_column(make):
    with pytest.raises(gs.ArgumentError, match='"name": there is no column "account"'):
        gs.map_fields_df(make({"id": [1]}), {"name": pick()}, {"accounts": pd.DataFrame(ACCOUNTS)})


def test_sources_are_the_frame_and_then_earlier_fields(make):
    frame = make({"a": ["b"], "b": ["c"]})
    mapping = {"name": pick(), "a": "b", "b": "a", "account": "a", "gone": "absent", "none": {"x": None}}
    mapped = columns_of(gs.map_fields_df(frame, mapping, {"accounts": pl.LazyFrame(ACCOUNTS)}))
    assert list(mapped.items()) == [("a", ["c"]), ("b", ["b"]), ("account", ["b"]), ("name", ["Bank"])]
    assert columns_of(frame) == {"a": ["b"], "b": ["c"]}


def test_an_empty_frame(make):
    frame = make({"account": ["a"]}).head(0)
    mapped = gs.map_fields_df(frame, {"a": ["account"], "name": pick()}, {"accounts": pd.DataFrame(ACCOUNTS)})
    assert columns_of(mapped) == {"account": [], "a": [], "name": []}


def test_pandas_keeps_its_objects_and_index():
    at = datetime(2024, 3, 1, tzinfo=timezone.utc)
    frame = pd.DataFrame({"n": pd.array([2**60 + 1, None]), "price": [Decimal("1.10"), math.nan], "at": [at, None]})
    frame.index = [5, 5]
    mapped = gs.map_fields_df(frame, {"id": "n", "line": {"price": "price", "at": "at"}}, {})
    assert mapped["id"].tolist() == [2**60 + 1, None]
    assert mapped["line"].tolist() == [{"price": Decimal("1.10"), "at": at}, None]
    assert (list(mapped.index), mapped["id"].dtype) == ([5, 5], object)
    mapped.iloc[0, 0] = 1
    assert frame.iloc[0, 0] == 2**60 + 1


def test_polars_keeps_its_dtypes():
    stage = pl.Enum(["lead", "won"])
    frame = pl.DataFrame({"stage": pl.Series(["won"], dtype=stage), "n": pl.Series([1], dtype=pl.Int8), "m": [2]})
    mapped = gs.map_fields_df(frame, {"s": "stage", "o": {"s": "stage", "n": "n"}, "l": ["n", "m"]})
    assert mapped.dtypes[3:] == [stage, pl.Struct({"s": stage, "n": pl.Int8}), pl.List(pl.Int64)]


def test_polars_never_changes_the_values_of_a_mixed_list(tmp_path):
    frame, mapping = pl.DataFrame({"a": ["x"], "b": [1]}), {"both": ["a", "b"]}
    gs.to_export(gs.map_fields_df(frame, mapping), "out", tmp_path, export_format="jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text())["both"] == ["x", 1]


def test_a_lazy_frame_is_mapped_when_it_runs_and_as_it_was_asked():
    runs, mapping, table = [], {"name": pick()}, pl.DataFrame(ACCOUNTS)
    source = pl.LazyFrame({"account": ["b", "c"] * 70_000}).map_batches(lambda batch: runs.append(1) or batch)
    mapped = gs.map_fields_df(source, mapping, {"accounts": table})
    mapping["name"]["pick"]["target_fields"] = "firm"
    table[2, "title"] = "Changed"
    assert not runs
    assert mapped.filter(pl.col("name") == "Card").select(pl.len()).collect(engine="streaming").item() == 70_000


def test_one_id_gives_a_value_and_in_a_list_a_list(make):
    mapping = {"one": pick(is_list=True), "listed": [pick(is_list=True)]}
    tables = {"accounts": pd.DataFrame(ACCOUNTS)}
    mapped = columns_of(gs.map_fields_df(make({"account": ["b", "z"]}), mapping, tables))
    assert (mapped["one"], mapped["listed"]) == (["Bank", None], [["Bank"], None])
    mapped = columns_of(gs.map_fields_df(make({"account": ["a", "b"]}), {"listed": mapping["listed"]}, tables))
    assert mapped["listed"] == [["Cash", "Till"], ["Bank"]]


@pytest.mark.parametrize("as_cell", [dict, json.dumps, repr])
def test_a_dotted_source_is_a_path(make, as_cell):
    places = [{"city": "Oslo", "geo": {"floor": 3}, "a.b": True}, {"city": None, "geo": None, "a.b": False}]
    columns = {"place": [*map(as_cell, places), None], "place.zip": ["0150", None, None], "account": ["b"] * 3}
    mapping = {"city": "place.city", "zip": "place.zip", "at": {"floor": "place.geo.floor"}, "flag": "place.a.b"}
    expected = {"city": "Oslo", "zip": "0150", "at": {"floor": 3}, "flag": True}
    assert gs.map_fields({name: cells[0] for name, cells in columns.items()}, mapping) == expected
    mapped = columns_of(gs.map_fields_df(make(columns), mapping))
    assert {name: mapped[name] for name in mapping} == {
        name: [value, False if name == "flag" else None, None] for name, value in expected.items()
    }


def test_picks_and_lookups_read_paths(make, accounts):
    mapping = {"title": pick(filter_ids="rec.ref.code"), "n": {"lookup": {"src": "ref.code", "map": {"b": 2}}}}
    assert gs.map_fields({"ref": {"code": "b"}}, mapping, {"accounts": accounts}) == {"title": "Bank", "n": 2}
    mapped = columns_of(gs.map_fields_df(make({"ref": [{"code": "b"}]}), mapping, {"accounts": accounts}))
    assert (mapped["title"], mapped["n"]) == (["Bank"], [2])


def test_constants(make):
    mapping = {"from": {"const": "a"}, "n": {"const": 1.5}, "tags": {"const": ["x"]}, "cleared": {"const": None}}
    expected = {"from": "a", "n": 1.5, "tags": ["x"], "cleared": None}
    assert gs.map_fields({"a": 1}, mapping) == expected
    mapped = columns_of(gs.map_fields_df(make({"a": [1, 2]}), mapping))
    assert mapped == {"a": [1, 2]} | {name: [value] * 2 for name, value in expected.items()}


def test_a_constant_is_the_same_object_in_containers_of_its_own():
    price = Decimal("1.10")
    mapping = {"line": {"const": {"prices": [price]}}}
    first, second = gs.map_fields({}, mapping)["line"], gs.map_fields_df(pd.DataFrame({"a": [1]}), mapping)["line"][0]
    assert first["prices"][0] is second["prices"][0] is price
    first["prices"].clear()
    assert gs.map_fields({}, mapping) == {"line": {"prices": [price]}}


def test_const_and_lookup_can_still_name_fields():
    mapping = {"const": "a", "lookup": "a", "both": {"const": "a", "lookup": "a"}}
    assert gs.map_fields({"a": 1}, mapping) == {"const": 1, "lookup": 1, "both": {"const": 1, "lookup": 1}}


@pytest.mark.parametrize(
    ("cells", "entries", "expected"),
    [
        ([True, False, None], {"True": "on", "False": "off"}, ["on", "off", None]),
        ([True, False], {"true": "on", False: "off"}, ["on", "off"]),
        (["true", "True", "007", "7"], {"True": "on", "007": "padded", 7: "seven"}, [None, "on", "padded", "seven"]),
        ([1.0, 1.5, math.nan, 0.0], {"1": "one", "1.50": "more", "False": "off"}, ["one", "more", None, None]),
        ([date(2024, 3, 1)], {"2024-03-01": 1}, [1]),
        ([7, 8], {np.int64(7): "seven"}, ["seven", None]),
    ],
)
def test_a_lookup_matches_by_value(make, cells, entries, expected):
    mapping = {"b": {"lookup": {"src": "a", "map": entries}}}
    assert [gs.map_fields({"a": cell}, mapping).get("b") for cell in cells] == expected
    assert columns_of(gs.map_fields_df(make({"a": cells}), mapping))["b"] == expected


def test_what_a_whole_frame_lacks_is_logged_once(make, caplog):
    caplog.set_level(logging.INFO, "gluestick")
    frame = make({"tier": [1, 2], "place": [{"city": "Oslo"}, None], "account": ["a", "b"]})
    mapping = {"level": "teir", "at": {"city": "place.city", "town": "place.cty"}, "title": pick(), "n": "tier"}
    columns_of(gs.map_fields_df(frame, mapping))
    assert [record.message for record in caplog.records if record.levelname == "WARNING"] == [
        'mapping, at "level": there is no column "teir"',
        'mapping, at "title": the table "accounts" is absent or empty',
        'mapping, at "at.town": no row has "place.cty"',
    ]
    assert sum("2 of 4 fields have a source" in record.message for record in caplog.records) == 1
    assert " 0 rows" not in caplog.text


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_values_that_a_lookup_lacks_are_counted_and_not_shown(make, caplog):
    gs.map_fields_df(make({"a": ["x", "secret", None]}), {"b": {"lookup": {"src": "a", "map": {"x": 1}}}})
    assert caplog.messages == ['mapping, at "b": the map has no entry for 1 of 2 values']


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("at", {"type": ["string", "null"], "format": "date-time"}),
        ("place.day", {"type": ["string", "null"], "format": "date"}),
        (["tags", "place.floor"], {"type": ["array", "null"], "items": {"type": ["string", "integer", "null"]}}),
        ({"n": "place.floor"}, {"type": ["object", "null"], "properties": {"n": {"type": ["integer", "null"]}}}),
        ({"const": 1.5}, {"type": ["number", "null"]}),
    ],
)
def test_a_mapped_field_is_declared_by_its_sources(source, expected):
    assert declaration_of(source) == expected


def test_a_list_of_two_formats_has_neither():
    assert "format" not in declaration_of(["at", "place.day"])["items"]


def test_a_field_that_is_null_throughout_is_exported_with_its_type(make, tmp_path):
    at = datetime(2024, 3, 1, tzinfo=timezone.utc)
    whole = pl.DataFrame(
        {"n": [1, None], "x": [0.5, None], "on": [True, None], "at": [at, None], "account": ["b", None]}
    )
    mapping = {"N": "n", "X": "x", "On": "on", "At": "at", "ref": {"n": "n"}, "all": ["n"]}
    mapping |= {"firm": pick(target_fields="firm"), "code": {"lookup": {"src": "account", "map": {"b": 7}}}}
    schemas = []
    for rows in slice(0, 2), slice(1, 2), slice(0, 0):
        frame = (
            whole.to_pandas().astype({"n": "Int64", "on": "boolean"})[rows]
            if make is pd.DataFrame
            else make(whole[rows])
        )
        mapped = gs.map_fields_df(frame, mapping, {"accounts": pd.DataFrame(ACCOUNTS)})
        folder = tmp_path / str(len(schemas))
        gs.to_export(gs.rename(mapped, {name: name + "2" for name in mapping}), "out", folder)
        schemas.append(json.loads((folder / "data.singer").read_text().splitlines()[0])["schema"])
    assert schemas[0]["properties"]["N2"]["type"] == ["integer", "null"]
    assert schemas[1] == schemas[2] == schemas[0]


@pytest.mark.parametrize("reader", [gs.Reader, gs.PolarsReader, gs.PLLazyFrameReader])
def test_a_nested_source_that_is_null_throughout_gives_the_catalogs_types(reader, tmp_path):
    place = {"type": ["object", "null"], "properties": {"floor": {"type": "integer"}}}
    entry = {"stream": "s", "schema": {"properties": {"id": {"type": "integer"}, "place": place}}}
    (tmp_path / "catalog.json").write_text(json.dumps({"streams": [entry]}))
    (tmp_path / "s.csv").write_text("id,place\n1,\n")
    frame = reader(tmp_path, tmp_path).get("s", catalog_types=True, parse_nested=True)
    gs.to_export(gs.map_fields_df(frame, {"Address": "place", "Floor": "place.floor"}), "out", tmp_path / "out")
    fields = json.loads((tmp_path / "out/data.singer").read_text().splitlines()[0])["schema"]["properties"]
    assert (fields["Address"]["type"], fields["Floor"]["type"]) == (["object", "null"], ["integer", "null"])


def declaration_of(source):
    day = {"type": "string", "format": "date"}
    declared = {
        "at": {"type": ["string", "null"], "format": "date-time"},
        "tags": {"type": "array", "items": {"type": "string"}},
        "place": {
            "anyOf": [{"type": "object", "properties": {"floor": {"type": "integer"}, "day": day}}, {"type": "null"}]
        },
    }
    fields = [
        pa.field(
            name, pa.string(), metadata={"ARROW:extension:name": "arrow.json", "gluestick.schema": json.dumps(own)}
        )
        for name, own in declared.items()
    ]
    mapped = gs._core.map_table(pa.schema(fields).empty_table(), json.dumps({"new": source}), ())
    return json.loads(pa.table(mapped).schema.field("new").metadata[b"gluestick.schema"])


@pytest.mark.parametrize("null", [None, math.nan])
def test_a_copied_pandas_column_is_a_column_of_its_own(null):
    frame = pd.DataFrame({"a": ["x", null], "b": [1, 2]}, dtype=object)
    mapped = gs.map_fields_df(frame, {"b": "a", "c": "a", "d": "a"})
    mapped.loc[0, "b"], mapped.loc[0, "c"] = "b", "c"
    assert mapped.loc[0].tolist() == ["x", "b", "c", "x"]
    assert frame.loc[0].tolist() == ["x", 1]
    frame.loc[0, "a"] = "a"
    assert mapped["d"].tolist() == ["x", None]
    assert frame["a"][1] is null


@pytest.mark.filterwarnings("error")
def test_a_mapping_of_many_fields(make):
    frame = make({f"c{n}": [n] for n in range(200)})
    mapping = {f"c{n + 100}": f"c{n}" for n in range(200)}
    mapped = gs.map_fields_df(frame, mapping)
    mapped = mapped.collect() if isinstance(mapped, pl.LazyFrame) else mapped
    assert [mapped[name][0] for name in mapped.columns] == [*range(100), *range(200)]


def test_pandas_rows_with_one_id_object_get_lists_of_their_own():
    table = [{"code": n, "title": f"t{n}"} for n in range(3000)]
    ids = [*range(3001), None, [1, 2]] * 2
    options = {"objects": "t", "id_field": "code", "filter_ids": "rec.id", "target_fields": "title"}
    titles = gs.map_fields_df(pd.DataFrame({"id": ids}), {"title": {"pick": options}}, {"t": table})["title"].tolist()
    assert titles == [*(row["title"] for row in table), None, None, ["t1", "t2"]] * 2
    assert titles[3002] is not titles[-1]
