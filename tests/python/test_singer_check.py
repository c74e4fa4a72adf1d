import json
import os
import shutil
import subprocess
import sys
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import gluestick as gs
import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

STATE = {"type": "STATE", "value": {}}
BOOKMARKS = {"type": "STATE", "value": {"at": 1}}


def schema(v=None, **changes):
    properties = {"id": {"type": "integer"}, "v": {"type": ["string", "null"]} if v is None else v}
    return {"type": "SCHEMA", "stream": "s", "schema": {"properties": properties}, "key_properties": ["id"]} | changes


def record(**fields):
    return {"type": "RECORD", "stream": "s", "record": fields}


def check(*messages, **options):
    text = "".join((m if isinstance(m, str) else json.dumps(m)) + "\n" for m in messages)
    Path("data.singer").write_bytes(text.encode(errors="surrogateescape"))
    return gs.check_singer("data.singer", **options)


def assert_one(report, line, field, words, is_warning=False):
    (problem,) = report.problems
    assert (problem.line, problem.field, problem.is_warning) == (line, field, is_warning)
    assert words in problem.message
    assert bool(report) == is_warning


GOOD = record(id=1, v="a")


def test_a_sound_file():
    version = {"type": "ACTIVATE_VERSION", "stream": "s", "version": 1}
    report = check(schema(), GOOD, schema(), schema(stream="t"), GOOD | {"version": 1}, version, BOOKMARKS)
    assert report == ({"s": (2, 0, 0, None), "t": (0, 0, 0, None)}, [], 7, 2, 1, 0, 0, 0)
    assert check().ok
    times = [GOOD | {"time_extracted": time} for time in ("2024-03-01T12:00:00.5+02:00", "2024-03-01T12:00:00Z", None)]
    assert check(schema(bookmark_properties="id"), schema(bookmark_properties=["id"]), *times, STATE).problems == []


@pytest.mark.parametrize(
    ("line", "field", "words"),
    [
        ("", None, "blank"),
        ("INFO done", None, "INFO done"),
        ("[1]", None, "no JSON object"),
        ("\ufeff" + json.dumps(GOOD), None, "byte order mark"),
        (json.dumps(GOOD)[:-1], None, "not valid JSON"),
        (json.dumps(GOOD) * 2, None, "not valid JSON"),
        (json.dumps(GOOD).replace('"a"', '"\udce9"'), None, "not UTF-8"),
        (record(id=float("nan"), v="a"), None, "not valid JSON"),
        (record(id=float("inf"), v="a"), None, "not valid JSON"),
        (GOOD | {"type": "record"}, None, "upper case"),
        (GOOD | {"time_extracted": "2024-03-01T12:00:00"}, None, "zone"),
        ({"time_extracted": 7} | GOOD, None, "zone"),
        (schema(bookmark_properties=["id", 1]), None, "bookmark_properties"),
        ({"type": "ACTIVATE_VERSION", "stream": "other", "version": 1}, None, "no SCHEMA before it"),
        (GOOD | {"type": "METRIC"}, None, "unknown"),
        (GOOD | {"stream": "t"}, None, "no SCHEMA"),
        (GOOD | {"record": None}, None, '"record"'),
        ({"type": "STATE"}, None, '"value"'),
        ({"type": "BATCH", "stream": "s", "manifest": []}, None, "BATCH"),
        (record(id=1, v="a", w=1), "w", "does not declare"),
        (record(id=7.0, v="a"), "id", "7.0 is not of the schema's type, integer"),
        (record(id=None, v="a"), "id", "null is not"),
    ],
)
def test_faults_of_a_line(line, field, words):
    assert_one(check(schema(), GOOD, line, GOOD, STATE), 3, field, words)


@pytest.mark.parametrize(
    ("message", "field", "words"),
    [
        (schema(schema={"type": "object", "properties": {}}), "id", "not a top-level field"),
        (schema(key_properties=None), None, "key_properties"),
        (schema(key_properties="id"), None, "key_properties"),
        (schema({}), "v", 'no "type"'),
        (schema({"anyOf": [{"type": "string"}, {"type": "null"}]}), "v", "first branch"),
        (schema({"type": ["null", "integer", "string"]}), "v", "not the first type"),
        (schema({"type": "any"}), "v", '"any" is not a type'),
        (schema({"type": "array", "items": {"properties": {"a": {"type": ["any"]}}}}), "v[].a", "not a type"),
        (schema({"type": "number", "exclusiveMaximum": True}), "v", "exclusiveMaximum"),
        (schema({"type": "number", "exclusiveMinimum": 0}), "v", "exclusiveMinimum"),
        (schema({"type": "string", "required": True}), "v", "required"),
    ],
)
def test_faults_of_a_schema(message, field, words):
    assert_one(check(message, STATE), 1, field, words)


def test_a_schema_needs_properties():
    assert 'no "properties"' in check(schema(schema={"type": "object"})).problems[0].message


def dated(form):
    return {"type": "string", "format": form}


@pytest.mark.parametrize(
    ("kind", "good", "bad", "field"),
    [
        (dated("date-time"), "2024-03-01T12:00:00.5+02:00", "", "v"),
        (dated("date-time"), "2024-03-01 12:00:00", "2024/03/01", "v"),
        (dated("date-time"), "0001-01-01T00:00:00Z", "1-01-01T00:00:00Z", "v"),
        (dated("date-time"), "2024-03-01", "2024-03-01 3:00 PM", "v"),
        (dated("date"), "2024-02-29", "2023-02-29", "v"),
        (dated("time"), "23:59:59.5", "25:00", "v"),
        ({"type": "string", "maxLength": 2}, "é\n", "abc", "v"),
        ({"type": "number", "minimum": 0}, 0, -0.5, "v"),
        ({"type": "boolean", "enum": [True]}, True, False, "v"),
        ({"type": "array", "maxItems": 1}, [1], [1, 2], "v"),
        ({"type": "array", "items": {"properties": {"a": {"type": "number"}}}}, [{"a": 1}], [{}, {"a": "1"}], "v[1].a"),
        ({"type": "object", "required": ["a"]}, {"a": 1}, {}, "v.a"),
        ({"type": "object", "properties": {}, "additionalProperties": False}, {}, {"a": 1}, "v.a"),
        ({"type": "object", "additionalProperties": {"type": "null"}}, {"a": None}, {"a": 1}, "v.a"),
    ],
)
def test_faults_of_a_value(kind, good, bad, field):
    report = check(schema(kind), record(id=1, v=good), record(id=2, v=good), record(id=3, v=bad), STATE)
    assert_one(report, 4, field, "")
    assert report.problems[0].stream == "s"
    assert report.streams["s"] == (3, 1, 0, None)


def test_absent_fields():
    assert_one(check(schema(), record(v="a"), STATE), 2, "id", "the key is missing")
    assert_one(check(schema({"type": "string"}), record(id=1), STATE), 2, "v", "does not allow null")
    assert_one(check(schema(key_properties=["v"]), *[record(id=1)] * 3, STATE), 2, "v", "no value", is_warning=True)
    assert_one(check(schema(), GOOD, *[record(id=1)] * 3, STATE), 3, None, "target-csv", is_warning=True)
    assert_one(check(schema(), GOOD, record(v="a", id=1), STATE), 3, None, "target-csv", is_warning=True)
    twice = '{"type":"RECORD","stream":"s","record":{"id":1,"id":2}}'
    report = check(schema({"type": "string"}), GOOD, record(v="a", id=1), twice, STATE)
    assert (report.errors, report.problems[-1][:3]) == (1, (4, "s", "v"))


def test_the_order_of_messages():
    assert_one(check(schema(), GOOD, BOOKMARKS, STATE), 4, None, "replaces the bookmarks")
    assert_one(check(schema(), GOOD, STATE, GOOD, GOOD), 4, None, "no STATE follows")
    assert_one(check(schema(), GOOD), 2, None, "without a STATE", is_warning=True)
    assert_one(check(BOOKMARKS, schema(), GOOD, BOOKMARKS), 3, None, "adopt", is_warning=True)
    changed = schema({"type": "integer"})
    assert_one(check(schema(), GOOD, changed, record(id=1, v=1), STATE), 3, None, "differs", is_warning=True)


def test_warnings_of_a_schema():
    assert_one(check(schema(key_properties=[])), 1, None, "empty", is_warning=True)
    assert_one(check(schema({"type": "number", "multipleOf": 0.01})), 1, "v", "multipleOf", is_warning=True)


def test_problems_past_the_limit_are_counted():
    report = check(schema(), *[record(id="x", v="a")] * 5, STATE, max_problems=2)
    assert (report.errors, len(report.problems)) == (5, 2)
    assert str(report.problems[0]) == "line 2, stream 's', field 'id': \"x\" is not of the schema's type, integer"


def test_exports_pass(kind):
    columns = {
        "id": [1, None],
        "at": [datetime(2024, 3, 1, 12), None],
        "on": [date(1, 1, 1), None],
        "when": [time(12, 30), None],
        "price": [Decimal("1.10"), None],
        "lines": [[{"a": 1.5, "b": None}], []],
        "nothing": [None, None],
    }
    gs.to_singer(kind.frame(columns), "keyed", "out", keys=["id"], allow_objects=True)
    gs.to_singer(kind.frame(columns), "plain", "out")
    report = gs.check_singer("out/data.singer")
    assert (report.errors, report.records) == (0, 4)


KINDS = ["string", "integer", "number", "boolean", "null", "array", "object"]
names = st.sampled_from("abc")
types = st.lists(st.sampled_from(KINDS), min_size=1, unique=True).map(lambda kinds: sorted(kinds, key=KINDS.index))
schemas = st.recursive(
    st.fixed_dictionaries({"type": types}, optional={"minimum": st.just(0), "maxLength": st.just(1)}),
    lambda inner: st.fixed_dictionaries(
        {"type": types},
        optional={
            "items": inner,
            "properties": st.dictionaries(names, inner),
            "required": st.lists(names, min_size=1, unique=True),
            "additionalProperties": st.booleans() | inner,
        },
    ),
    max_leaves=5,
)
values = st.recursive(
    st.sampled_from([None, True, -1, 1, 1.0, "", "é", "ab"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner),
    max_leaves=5,
)


@given(schemas, st.lists(values, min_size=5, max_size=20))
def test_agrees_with_a_validator_of_draft_4(kind, cells):
    report = check(schema(kind), *(record(id=1, v=cell) for cell in cells), STATE)
    validator = jsonschema.Draft4Validator(kind)
    assert {p.line for p in report.problems} == {n for n, cell in enumerate(cells, 2) if not validator.is_valid(cell)}


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_the_end_of_a_pipe_is_found_where_poll_does_not_show_it():
    silent_poll = ["strace", "-o", os.devnull, "-e", "trace=?poll,ppoll", "-e", "inject=?poll,ppoll:retval=0"]
    command = [*silent_poll, sys.executable, "-m", "gluestick", "check"]
    given = "".join(json.dumps(message) + "\n" for message in (schema(), record(id=1)))
    assert "Checked 1 record" in subprocess.run(command, input=given, capture_output=True, text=True, timeout=60).stdout
