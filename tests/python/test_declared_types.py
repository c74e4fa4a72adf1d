"""A valid value is sent as it is, and a field's declared type does not depend on the batch."""

import csv
import io
import json
import random
from decimal import Decimal

import gluestick as gs
import jsonschema
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

SCALARS = ["007", "7", "", "NA", "true", "[1]", '{"a": 1}', "on receipt", "1,234", 0, 7, -2.5, True, False, None]
KINDS = ["string", "integer", "number", "boolean", "null"]
DATE_OR_TEXT = {"anyOf": [{"type": "string", "format": "date-time"}, {"type": ["string", "null"]}]}


def nullable(name, **keywords):
    return {"type": [name, "null"], **keywords}


def random_value(rng, depth):
    if depth == 0 or rng.random() < 0.4:
        return rng.choice(SCALARS)
    if rng.random() < 0.5:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(3))]
    return {name: random_value(rng, depth - 1) for name in rng.sample(["a", "b", "x1", "xy"], rng.randrange(3))}


def random_schema(rng, depth, draft):
    def inner():
        return random_schema(rng, depth - 1, draft)

    def some(**makers):
        return {keyword: make() for keyword, make in makers.items() if rng.random() < 0.5}

    form = rng.choice(["scalar", "limit", "text"] + depth * ["object", "array", "anyOf", "oneOf", "allOf", "both"])
    if form == "scalar":
        return {"type": rng.sample(KINDS, rng.randint(1, 3))}
    if form == "limit":
        return rng.choice([{"type": "string", "maxLength": 3}, {"minimum": 1}, {"enum": ["7", 7, None]}, {}])
    if form == "text":
        return DATE_OR_TEXT
    if form == "array":
        first, rest = ("items", "additionalItems") if draft == 4 else ("prefixItems", "items")
        return {"type": ["array", rng.choice(KINDS)], **some(**{first: lambda: [inner()], rest: inner})}
    if form in ("anyOf", "oneOf", "allOf"):
        return {form: [inner() for _ in range(rng.randint(1, 3))]}
    members = some(
        properties=lambda: {name: inner() for name in rng.sample("ab", rng.randint(1, 2))},
        patternProperties=lambda: {pattern: inner() for pattern in rng.sample(["^x", r"\d$", "(?!a)y"], 2)},
        additionalProperties=lambda: rng.choice([False, inner()]),
        required=lambda: ["a"],
    )
    return {"type": ["object", rng.choice(KINDS)], **members} | (
        {"anyOf": [inner(), inner()]} if form == "both" else {}
    )


@pytest.mark.parametrize("seed", range(6))
def test_a_valid_value_is_sent_unchanged(job, seed):
    rng = random.Random(seed)
    draft, validator = [(4, jsonschema.Draft4Validator), (2020, jsonschema.Draft202012Validator)][seed % 2]
    sent = []
    for _ in range(50):
        field = random_schema(rng, 3, draft)
        values = [v for v in (random_value(rng, 3) for _ in range(25)) if validator(field).is_valid(v)]
        frame = pd.DataFrame({"v": pd.Series(values, dtype=object)})
        gs.to_export(frame, "t", job.output, schema={"properties": {"v": field}}, keep_null_fields=True)
        sent += [(field, value) for value in values]
    assert len(sent) > 200
    for record, (field, value) in zip(job.records(), sent, strict=True):
        assert json.dumps(record["v"]) == json.dumps(value), field


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("source", ["schema", "catalog"])
def test_whatever_is_sent_fits_its_own_schema(job, seed, source):
    rng = random.Random(seed)
    for _ in range(30):
        field = random_schema(rng, 3, rng.choice([4, 2020]))
        job.catalog("t", v=field)
        chunks = [
            pd.DataFrame({"v": pd.Series([random_value(rng, 3) for _ in range(4)], dtype=object)}) for _ in range(3)
        ]
        schema = {"properties": {"v": field}} if source == "schema" else None
        gs.to_export(chunks, "t", job.output, schema=schema, on_bad_row="skip", trim_nested_nulls=seed == 0)
    rejects = job.root / "etl-rejects/t.jsonl"
    assert len(job.records()) + (len(rejects.read_text().splitlines()) if source == "schema" else 0) == 360


A_NUMBER = {"type": "object", "properties": {"a": {"type": "integer"}}, "required": ["a"]}
B_FLAG = {"type": "object", "properties": {"a": {"type": "string"}, "b": {"type": "boolean"}}, "required": ["b"]}


@pytest.mark.parametrize(
    ("field", "value", "expected"),
    [
        ({"anyOf": [A_NUMBER, B_FLAG]}, {"a": "007"}, {"a": 7}),
        ({"anyOf": [A_NUMBER, B_FLAG]}, "{'a': '007', 'b': True}", {"a": "007", "b": True}),
        ({"anyOf": [{"type": "string", "format": "date"}, {"type": "integer"}]}, "7", 7),
        (
            {"patternProperties": {"^x": nullable("string")}, "additionalProperties": nullable("integer")},
            {"x": 7, "y": "7"},
            {"x": "7", "y": 7},
        ),
        ({"type": "array", "prefixItems": [nullable("integer")], "items": nullable("string")}, ["1", 2.0], [1, "2"]),
        (DATE_OR_TEXT, "2024-03-01T12:00:00+02:00", "2024-03-01T10:00:00.000000Z"),
        (DATE_OR_TEXT, "1 Mar 2024", "1 Mar 2024"),
        (nullable("string"), 7000000001.0, "7000000001"),
    ],
)
def test_other_values_are_converted_by_the_nearest_alternative(job, field, value, expected):
    gs.to_export(pd.DataFrame({"v": [value]}), "t", job.output, schema={"properties": {"v": field}})
    assert json.dumps(job.records()) == json.dumps([{"v": expected}])


def test_a_value_that_no_alternative_takes_is_refused(job):
    field = {"anyOf": [{"type": "string", "maxLength": 2}, {"type": "integer"}]}
    with pytest.raises(gs.DataError, match="maxLength"):
        gs.to_export(pd.DataFrame({"v": ["abc"]}), "t", job.output, schema={"properties": {"v": field}})


def test_alternatives_of_the_whole_record_change_no_value(job):
    schema = {"anyOf": [{"properties": {"a": {"type": "integer"}}}, {"required": ["a"]}]}
    gs.to_export(pd.DataFrame({"a": ["007"]}), "t", job.output, schema=schema)
    assert job.records() == [{"a": "007"}]


def test_choices_that_multiply_are_no_error(job):
    field = {"allOf": [{"anyOf": [{"properties": {f"a{n}": {"type": "integer"}}}, {}]} for n in range(60)]}
    gs.to_export(pd.DataFrame({"v": [{"a1": "007"}]}), "t", job.output, schema={"properties": {"v": field}})
    assert job.records() == [{"v": {"a1": "007"}}]


def test_a_catalog_schema_keeps_its_alternatives_when_it_is_passed_on(job):
    job.catalog("t", due=DATE_OR_TEXT, o={"anyOf": [A_NUMBER, {"type": "object"}]})
    row = {"due": "on receipt", "o": {"a": "007"}}
    gs.to_export(pd.DataFrame([row]), "t", job.output, schema=gs.get_catalog_schema("t"))
    assert job.records() == [row]
    assert "format" not in job.lines()[0]["schema"]["properties"]["due"]


@pytest.mark.parametrize("positions", [{"items": [nullable("number")], "additionalItems": {}}, {"prefixItems": [{}]}])
def test_unwrapping_keeps_positional_items(positions):
    schema = {"type": "array", **positions}
    assert gs.unwrap_json_schema(schema) == schema


PLACE = nullable(
    "object", properties={"floor": nullable("integer"), "tags": nullable("array", items=nullable("string"))}
)
FIELDS = {
    "count": ("integer", ["7", str(10**20), "-1"]),
    "price": ("number", ["5", "5.25", "99999999999999.99"]),
    "open": ("boolean", ["true", "false"]),
    "at": ("date-time", ["2024-03-01T12:00:00Z"]),
    "day": ("date", ["2024-03-01"]),
    "exact": ("singer.decimal", ["1.50"]),
    "exact_number": (nullable("number", format="singer.decimal"), ["1.50"]),
    "level": ({"enum": [1, 2, None]}, ["1"]),
    "mail": (nullable("string", format="email"), ["a@example.com"]),
    "several": ({"type": ["integer", "boolean", "null"]}, ["7", "true"]),
    "anything": ({}, ["7"]),
    "place": (PLACE, ['{"floor": 1, "tags": ["a"]}', '{"floor": null}', '{"tags": []}', "{}"]),
    "bag": ("object", ['{"a": 1}', '{"b": "x"}', "{}"]),
    "empty": ("object", ["{}"]),
    "list": ("array", ["[1]", "[]"]),
    "free": (nullable("object", properties={"any": {}}), ['{"any": 1}', '{"any": null}']),
    "lines": (nullable("array", items=PLACE), ['[{"floor": 2}]', "[]", "[{}]"]),
}


def write_stream(job, rows):
    text = io.StringIO()
    csv.writer(text).writerows([["id", *FIELDS], *rows])
    job.csv("t.csv", text.getvalue())


def declared(job, frame, name="t"):
    (job.output / "data.singer").unlink(missing_ok=True)
    gs.to_export(frame, name, job.output)
    job.records()
    return job.lines()[0]["schema"]["properties"]


@pytest.mark.parametrize("parse_nested", [False, True])
@pytest.mark.parametrize("via", ["pandas", "polars", "lazy", "scan"])
def test_any_subset_of_a_stream_is_declared_as_the_whole(job, via, parse_nested):
    rng = random.Random(7)
    job.catalog("t", id="integer", **{name: field for name, (field, _) in FIELDS.items()})
    rows = [[n, *(rng.choice([*cells, "", ""]) for _, cells in FIELDS.values())] for n in range(30)]
    rows.append([30] + [""] * len(FIELDS))

    def read():
        reader = {"polars": gs.PolarsReader, "lazy": gs.PLLazyFrameReader}.get(via, gs.Reader)()
        return (reader.scan if via == "scan" else reader.get)("t", catalog_types=True, parse_nested=parse_nested)

    write_stream(job, rows)
    whole = declared(job, read())
    assert whole["day"] == nullable("string", format="date") and whole["price"] == nullable("number")
    assert whole["place"] == (PLACE if parse_nested else nullable("string"))
    subsets = [[], [30], *(rng.sample(range(31), rng.randint(1, 3)) for _ in range(6))]
    for ids in subsets if via != "scan" else ():
        frame = read()
        part = frame[frame["id"].isin(ids)] if via == "pandas" else frame.filter(pl.col("id").is_in(ids))
        assert declared(job, part) == whole, ids
    for ids in subsets:
        write_stream(job, [rows[n] for n in ids])
        assert declared(job, read()) == whole, ids


STEPS = {
    "parquet": lambda frame: gs.snapshot_records(frame, "t", "snapshots"),
    "csv": lambda frame: gs.snapshot_records(frame, "t", "snapshots", use_csv=True),
    "mapping": lambda frame: gs.map_fields_df(frame, {name: name for name in ["id", *FIELDS]}, {}),
}


@pytest.mark.parametrize("step", STEPS)
def test_syncs_that_start_without_values_keep_their_types(job, kind, step):
    job.catalog("t", id="integer", **{name: field for name, (field, _) in FIELDS.items()})
    nulls, first, last = [""] * len(FIELDS), *([cells[at] for _, cells in FIELDS.values()] for at in (0, -1))
    schemas = []
    for rows in [], [[1, *nulls]], [[2, *nulls]], [[3, *last]], [[4, *first]], []:
        write_stream(job, rows)
        schemas.append(declared(job, STEPS[step](kind.reader().get("t", catalog_types=True, parse_nested=True))))
    for name, field in schemas[-2].items():
        assert [schema[name] for schema in schemas] == [field] * 6, name


def test_objects_without_members_stay_objects(job, kind, cells):
    job.catalog("t", id="integer", o="object", lines=nullable("array", items=nullable("object")))
    job.csv("t.csv", "id,o,lines\n1,{},[{}]\n2,,\n")
    frame = kind.reader().get("t", catalog_types=True, parse_nested=True)
    assert declared(job, frame, "other")["o"]["type"] == ["object", "null"]
    assert job.records()[0] == {"id": 1, "o": {}, "lines": [{}]}
    gs.to_export(frame, "t", job.output, export_format="parquet")
    assert cells(pl.read_parquet(job.output / "t.parquet")) == {
        "id": [1, 2],
        "o": ["{}", None],
        "lines": [["{}"], None],
    }


def test_a_field_without_a_type_has_that_of_its_listed_values(job, kind):
    job.catalog("t", level={"enum": [1, 2]}, on={"const": True})
    job.csv("t.csv", "level,on\n1,true\n")
    gs.to_export(kind.reader().get("t", catalog_types=True), "t", job.output, schema=gs.get_catalog_schema("t"))
    assert job.records() == [{"level": 1, "on": True}]


@pytest.mark.parametrize("step", ["snapshot", "mapping", "own"])
def test_a_quiet_day_is_declared_as_a_busy_one_under_another_name(job, kind, step):
    job.catalog("t", id="integer", place=PLACE, tags=nullable("array", items=nullable("string")))
    job.csv("t.csv", 'id,place,tags\n1,,\n2,"{""floor"": 1}","[""a""]"\n')

    def sync():
        frame = kind.reader().get("t", catalog_types=True, parse_nested=True)
        if step == "snapshot":
            frame = gs.snapshot_records(frame, "t", job.snapshots)
        elif step == "mapping":
            frame = gs.map_fields_df(frame, {"site": "place", "own": {"n": "id"}, "both": ["id", "id"]}, {})
        else:
            frame = kind.frame({"id": [1, 2], "o": [None, {"a": 1}], "l": [None, [1]]})
        changed = gs.drop_redundant(frame, "other", job.snapshots, pk="id")
        return {name: field["type"] for name, field in declared(job, changed, "other").items()}

    busy = sync()
    assert ["object", "null"] in busy.values() and ["array", "null"] in busy.values()
    assert sync() == busy and job.records() == []


@pytest.mark.parametrize("snapshots", [False, True])
def test_a_long_number_in_a_parsed_cell_stays_a_number(job, kind, snapshots):
    job.catalog("t", id="integer", o=nullable("object", properties={"n": nullable("number")}))
    job.csv("t.csv", 'id,o\n1,"{""n"": 99999999999999.99}"\n')
    frame = kind.reader().get("t", catalog_types=True, parse_nested=True)
    for _ in range(2 * snapshots):
        frame = gs.snapshot_records(frame, "t", job.snapshots)
    assert declared(job, frame)["o"]["properties"] == {"n": nullable("number")}
    assert '{"n":99999999999999.99}' in (job.output / "data.singer").read_text()


def test_a_scan_keeps_its_declarations_under_another_name(job):
    job.catalog("t", day="date", place=PLACE)
    job.csv("t.csv", "day,place\n2024-03-01,\n")
    scan = gs.Reader().scan("t", catalog_types=True, parse_nested=True)
    assert declared(job, scan, "other") == {"day": nullable("string", format="date"), "place": PLACE}


def test_the_catalog_gives_way_to_values_that_do_not_fit_it(job, kind):
    job.catalog("t", count="integer", half="integer", gaps="integer", day="date", unsent="string")
    columns = {
        "count": ["few", "7"],
        "half": [1.0, 1.5],
        "gaps": [1.0, None],
        "day": ["2024-03-01", "soon"],
        "new": [None] * 2,
    }
    assert declared(job, kind.frame(columns)) == {
        "count": nullable("string"),
        "half": nullable("number"),
        "gaps": nullable("integer"),
        "day": nullable("string"),
        "new": nullable("string"),
    }
    assert [record["count"] for record in job.records()] == ["few", "7"]


def test_decimals_are_numbers_where_the_catalog_says_so(job, kind):
    job.catalog("t", total="number", exact="singer.decimal", o=nullable("object", properties={"n": nullable("number")}))
    digits = Decimal("99999999999999.99")
    frame = kind.frame({"total": [digits], "exact": [digits], "other": [digits]})
    gs.to_export(frame, "t", job.output)
    gs.to_export(frame, "t", job.output, export_format="jsonl")
    gs.to_export(pa.table({"o": [{"n": digits}]}), "t", job.output)
    record = f'{{"total":{digits},"exact":"{digits}","other":"{digits}"}}'
    assert (job.output / "t.jsonl").read_text() == record + "\n"
    assert record in (text := (job.output / "data.singer").read_text()) and f'{{"n":{digits}}}' in text
    job.records()


def test_a_key_that_is_no_column_is_declared_and_warned_of(job, kind, caplog):
    gs.to_export(kind.frame({"name": ["a", "b"]}), "t", job.output, keys=["id"])
    assert job.records() == [{"name": "a"}, {"name": "b"}]
    schema = job.lines()[0]
    assert schema["key_properties"] == ["id"] and schema["schema"]["properties"]["id"] == nullable("string")
    assert '"id"' in caplog.text and "2 of 2 rows" in caplog.text


@pytest.mark.parametrize("cell", ['{"city": "Oslo"}', '{"city": null}', "{}"])
@pytest.mark.parametrize("explode", [gs.explode_json_to_rows, gs.explode_json_to_cols])
def test_an_exploded_column_without_values_is_not_declared_a_number(job, kind, explode, cell):
    cells = [cell] if explode is gs.explode_json_to_cols else [f'[{cell}, {{"city": null}}]']
    frame = explode(kind.frame({"o": cells}), "o", expected_keys=["city"])
    assert declared(job, frame)["o.city"] == nullable("string")
