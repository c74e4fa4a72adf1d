"""The schema helpers and the writers of single messages."""

import io
import json
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import gluestick as gs
import jsonschema
import numpy as np
import pandas as pd
import polars as pl
import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

OSLO_NOON = datetime(2024, 3, 1, 12, tzinfo=timezone(timedelta(hours=1)))
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text("ab", max_size=2)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xyz"), inner), max_leaves=6
)


def nullable(name, **keywords):
    return {"type": [name, "null"], **keywords}


class Node(pydantic.BaseModel):
    title: str
    weight: int | None = None
    children: list["Node"] = []


@given(VALUES)
def test_a_value_fits_its_schema(value):
    jsonschema.Draft4Validator(gs.to_singer_schema(value)).validate(value)


def test_a_schema_describes_every_item():
    assert gs.to_singer_schema([{"a": np.int64(1)}, {"b": []}])["items"] == nullable(
        "object", properties={"a": nullable("integer"), "b": nullable("array", items=nullable("string"))}
    )


@given(st.lists(VALUES, max_size=4), st.booleans(), st.booleans())
def test_a_header_is_the_schema_of_the_export(job, values, allow_objects, recursive_typing):
    frame = pd.DataFrame({"v": pd.Series(values, dtype=object), "n": range(len(values))})
    written, header = gs.gen_singer_header(frame, allow_objects, recursive_typing=recursive_typing)
    (job.output / "data.singer").unlink(missing_ok=True)
    gs.to_singer(frame, "t", job.output, allow_objects=allow_objects, recursive_typing=recursive_typing)
    assert header == job.lines()[0]["schema"]
    assert written["v"].tolist() == [record.get("v") for record in job.records()]


def test_a_header_comes_with_a_frame_that_fits_it(cells):
    frame = pd.DataFrame({"at": [OSLO_NOON, None], "day": [None, date(2024, 3, 1)], "o": [{"a": 1}, None]})
    before = frame.copy()
    written, header = gs.gen_singer_header(frame, allow_objects=False)
    assert cells(written) == {
        "at": ["2024-03-01T11:00:00.000000Z", None],
        "day": [None, "2024-03-01"],
        "o": ['{"a":1}', None],
    }
    assert header["properties"]["at"] == nullable("string", format="date-time")
    pd.testing.assert_frame_equal(frame, before)


def test_a_frame_without_objects_has_text_where_its_header_says_so():
    frame = pd.DataFrame({"v": [OSLO_NOON, Decimal("1.50"), b"hi", 7]})
    written, _ = gs.gen_singer_header(frame, allow_objects=False)
    assert written["v"].tolist() == ["2024-03-01T11:00:00.000000Z", "1.50", "aGk=", 7]


def test_a_given_schema_replaces_the_header_and_a_catalog_schema_overrides_it():
    frame, schema = pd.DataFrame({"id": [1], "n": [2]}), {"properties": {"id": nullable("number")}}
    assert gs.gen_singer_header(frame, True, schema)[1] is schema
    header = gs.gen_singer_header(frame, True, schema, catalog_schema=True)[1]
    assert header["properties"] == {"id": nullable("number"), "n": nullable("integer")}


def test_a_polars_header_is_the_schema_of_the_export(job):
    frame = pl.DataFrame({"at": [OSLO_NOON], "d": [Decimal("1.5")], "rows": [[{"n": 1}]], "nothing": [None]})
    gs.to_singer(frame, "t", job.output)
    header = gs.gen_singer_header_from_polars_schema(frame.schema)
    assert header == job.lines()[0]["schema"]
    assert header["properties"]["rows"]["items"]["properties"] == {"n": nullable("integer")}


def test_unwrapping_keeps_a_field_named_title_and_ends_a_recursion():
    assert gs.unwrap_json_schema(Node.model_json_schema()) == {
        "type": "object",
        "properties": {
            "title": {"type": "string"},
            "weight": nullable("integer"),
            "children": {"type": "array", "items": {}, "default": []},
        },
        "required": ["title"],
    }


def test_unwrapping_keeps_the_choices_of_a_single_field():
    assert gs.unwrap_json_schema({"title": "Stage", "type": "string", "enum": ["lead"]})["enum"] == ["lead"]


def test_one_bookmark_is_written_as_a_list(capsys):
    gs.write_schema("t", {}, [], "at")
    assert '"bookmark_properties":["at"]' in capsys.readouterr().out


def test_malformed_schemas_are_refused():
    with pytest.raises(gs.ArgumentError, match="object"):
        gs.unwrap_json_schema([])
    with pytest.raises(gs.DataError, match="branch 1"):
        gs.combine_anyof_types([{"$ref": "#"}, {"type": 7}])


def test_messages_go_to_standard_output(capsys):
    gs.write_schema("t", {}, ("a", "b"), ["at"], x_hotglue=gs.build_x_hotglue("a"))
    gs.write_record("t", {"at": OSLO_NOON, "n": np.int64(7), "d": Decimal("0.10"), "x": pd.NA}, 0, OSLO_NOON)
    gs.write_state({})
    assert list(map(json.loads, capsys.readouterr().out.splitlines())) == [
        {
            "type": "SCHEMA",
            "stream": "t",
            "schema": {},
            "key_properties": ["a", "b"],
            "bookmark_properties": ["at"],
            "x-hotglue": {"target_state_fields": ["a"]},
        },
        {
            "type": "RECORD",
            "stream": "t",
            "record": {"at": "2024-03-01T11:00:00.000000Z", "n": 7, "d": "0.10", "x": None},
            "version": 0,
            "time_extracted": "2024-03-01T11:00:00.000000Z",
        },
        {"type": "STATE", "value": {}},
    ]


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda fp: gs.write_schema("t", {}, None, fp=fp), "key_properties"),
        (lambda fp: gs.write_record("t", {}, time_extracted=datetime(2024, 3, 1), fp=fp), "time zone"),
        (lambda fp: gs.write_record("t", {"x": float("inf")}, fp=fp), "infinity"),
    ],
)
def test_a_refused_message_writes_nothing(write, cause):
    out = io.StringIO()
    with pytest.raises(gs.GluestickError, match=cause):
        write(out)
    assert out.getvalue() == ""
