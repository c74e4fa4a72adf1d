import csv
import gzip
import json
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import gluestick as gs
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

either_format = pytest.mark.parametrize("form", ["csv", "parquet"])


def schema(stream="s", keys=("id",), **fields):
    properties = {name: {"type": [kind, "null"]} if isinstance(kind, str) else kind for name, kind in fields.items()}
    return {"type": "SCHEMA", "stream": stream, "schema": {"properties": properties}, "key_properties": keys}


def record(stream="s", **fields):
    return {"type": "RECORD", "stream": stream, "record": fields}


def raw_record(members):
    return '{"type":"RECORD","stream":"s","record":{' + members + "}}"


def load(*messages, root="out", form="csv", end="\n"):
    text = "\n".join(m if isinstance(m, str) else json.dumps(m) for m in messages) + end
    Path("tap.singer").write_bytes(text.encode(errors="surrogateescape"))
    return gs.load_singer("tap.singer", root, format=form)


def text_of(report, stream="s"):
    return Path(report.streams[stream].path).read_bytes().decode()


def entries(root="out"):
    return {entry["stream"]: entry for entry in json.loads(Path(root, "catalog.json").read_text())["streams"]}


def fields_of(stream="s"):
    return entries()[stream]["schema"]["properties"]


def tree(root):
    return {str(path): path.is_file() and path.read_bytes() for path in Path(root).rglob("*")}


MOMENT = {"type": ["string", "null"], "format": "date-time"}


def test_layout():
    report = load(
        {"type": "STATE", "value": {"at": 1}},
        schema("a/b", id="integer", name="string", on="boolean", tags="array"),
        schema("unused", id="integer"),
        record("a/b", id=1, name='say "hi",\nthen', on=True, tags=[{"a": None}, "é"]),
        record("a/b", id=2, name="plain"),
        '{"type":"STATE","value":{"at":1.10000000000000000000001}}',
    )
    assert re.fullmatch(r"out/sync-output/a_b-\d{8}T\d{6}\.csv", report.streams["a/b"].path)
    assert text_of(report, "a/b") == ('id,name,on,tags\n1,"say ""hi"",\nthen",true,"[{""a"":null},""é""]"\n2,plain,,\n')
    assert report.streams["unused"] == (0, 0, 0, None)
    assert (report.lines, report.records, report.states, report.problems) == (6, 2, 2, [])
    assert Path("out/state.json").read_text() == '{"at":1.10000000000000000000001}\n'
    assert list(entries()) == ["a/b", "unused"]
    assert sorted(os.listdir("out")) == ["catalog.json", "state.json", "sync-output"]
    assert sorted(os.listdir("out/sync-output")) == [".loads.json", Path(report.streams["a/b"].path).name]
    assert gs.Reader("out/sync-output", "out").get_pk("a_b") == ["id"]


def test_parquet_types():
    report = load(
        schema(id="integer", n="number", on="boolean", at=MOMENT, s="string", o="object"),
        record(id=7.0, n=3, on=False, at="2024-03-01T12:00:00.123456+02:00", s="", o={"a": [1]}),
        record(),
        form="parquet",
    )
    table = pq.read_table(report.streams["s"].path)
    assert [str(kind) for kind in table.schema.types] == [
        "int64",
        "double",
        "bool",
        "timestamp[us]",
        "string",
        "string",
    ]
    assert table.to_pylist() == [
        {"id": 7, "n": 3.0, "on": False, "at": datetime(2024, 3, 1, 10, 0, 0, 123456), "s": "", "o": '{"a":[1]}'},
        dict.fromkeys(table.schema.names),
    ]
    assert table.schema.metadata[b"key_properties"] == b'["id"]'


@pytest.mark.parametrize(
    ("kind", "usual", "value"),
    [
        ("integer", "1", "9223372036854775808"),
        ("number", "1.5", "0.10000000000000001"),
        ("number", "1.5", "9007199254740993"),
        ("number", "1.5", "1e999"),
        ("number", "1.5", "1e-999"),
        (MOMENT, '"2024-03-01"', '"2024-03-01T12:00:00.123456789Z"'),
        (MOMENT, '"2024-03-01"', '"2024-03-01T12:00:00.1234560001Z"'),
        (MOMENT, '"2024-03-01"', '""'),
    ],
)
def test_parquet_keeps_as_text_what_its_types_would_change(kind, usual, value):
    report = load(schema(v=kind), raw_record(f'"v":{usual}'), raw_record(f'"v":{value}'), form="parquet")
    assert pq.read_table(report.streams["s"].path)["v"].to_pylist() == [usual.strip('"'), value.strip('"')]


def test_other_notations_of_a_double_stay_numbers():
    values = ["1.50000000000000000000", "15E-1", "0.30000000000000004", "-0.0", "100000000000000000000"]
    report = load(schema(v="number"), *(raw_record(f'"v":{v}') for v in values), form="parquet")
    assert pq.read_table(report.streams["s"].path)["v"].to_pylist() == [float(v) for v in values]


def test_empty_strings_differ_from_nulls():
    report = load(schema(id="integer", s="string"), record(id=1, s=None), record(id=2, s=""))
    assert text_of(report) == 'id,s\n1,\n2,""\n'
    assert gs.PolarsReader("out/sync-output", "out").get("s")["s"].to_list() == [None, ""]


@either_format
def test_a_null_in_the_only_column_is_a_row(form):
    load(schema(id="integer"), record(), record(id=1), record(id=None), form=form)
    assert gs.PolarsReader("out/sync-output", "out").get("s")["id"].to_list() == [None, 1, None]


@either_format
def test_schemas_change_and_fields_appear(form):
    report = load(
        record(),
        schema(id="integer", v="integer", gone="boolean"),
        record(id=1, v=1, gone=True),
        schema(keys=["v"], id="integer", v="string", late="number"),
        record(late=0.5, extra={"a": 1}, v="NA", id=2),
        form=form,
    )
    assert gs.PolarsReader("out/sync-output", "out").get("s").to_dict(as_series=False) == {
        "id": [None, 1, 2],
        "v": [None, "1", "NA"],
        "gone": [None, True, None],
        "late": [None, None, 0.5],
        "extra": [None, None, '{"a":1}'],
    }
    assert fields_of()["v"] == {"type": ["string", "integer", "null"]}
    assert fields_of()["extra"] == {"type": ["object", "null"]}
    assert entries()["s"]["key_properties"] == ["v"]
    assert [(p.line, p.field) for p in report.problems] == [(3, "v"), (5, "extra")]


@pytest.mark.parametrize(
    ("kind", "value", "settled"),
    [
        ("integer", 7.0, {"type": ["integer", "null"]}),
        ("integer", 7.5, {"type": ["number", "null"]}),
        ("number", "n/a", {"type": ["string", "number", "null"]}),
        (MOMENT, "soon", {"type": ["string", "null"]}),
        (MOMENT, "0000-00-00", MOMENT),
        ({}, 7, {"type": ["integer", "null"]}),
        ({"type": "string", "maxLength": 3}, "abc", {"type": "string", "maxLength": 3}),
    ],
)
def test_the_catalog_fits_the_values(kind, value, settled):
    load(schema(v=kind), record(v=value))
    assert fields_of() == {"v": settled}


def test_references_outlive_their_schema():
    first = schema(v={"$ref": "#/definitions/count"})
    first["schema"]["definitions"] = {"count": {"type": "integer"}}
    load(first, record(v=1), schema(w="string"))
    assert fields_of()["v"] == {"type": "integer"}


def test_what_a_reader_must_tolerate(caplog):
    report = load(
        "\ufeff" + json.dumps({"type": "schema", "stream": "s", "schema": {"properties": {"id": {}}}}),
        "INFO starting \x1b[0m",
        "",
        {"type": "METRIC", "value": 1},
        {"type": "ACTIVATE_VERSION", "stream": "s", "version": 3},
        {"record": {"id": 1}, "version": 3, "stream": "s", "type": "Record"},
        '\t{ "record" : { "id" : 2 } , "extra": [{}], "stream" : "\\u0073" , "type" : "RECORD" } \r',
        raw_record('"id":0,"\\u0069d":3'),
        end="",
    )
    assert text_of(report) == "id\n1\n2\n3\n"
    assert (report.skipped, [p.line for p in report.problems]) == (2, [2, 4])
    assert "METRIC" in caplog.text
    assert "\x1b" not in caplog.text
    assert entries()["s"]["metadata"][0]["metadata"]["activate-version"] == 3
    assert not Path("out/state.json").exists()


def test_a_second_load_keeps_what_is_there():
    old = {"stream": "s", "replication_key": "at", "schema": {"properties": {"old": {"type": "integer"}}}}
    old["metadata"] = [
        {"breadcrumb": ["properties", "old"], "metadata": {"selected": False}},
        {"breadcrumb": [], "metadata": {"table-key-properties": ["old"], "mine": 1}},
    ]
    other = {"stream": "other", "schema": {}}
    Path("out").mkdir()
    Path("out/catalog.json").write_text(json.dumps({"note": 1, "streams": [other, old]}))
    for n in range(3):
        load(schema(id="integer"), record(id=n))
    reader = gs.PolarsReader("out/sync-output", "out")
    assert (reader.get("s")["id"].to_list(), reader.get_pk("s")) == ([0, 1, 2], ["id"])
    assert json.loads(Path("out/catalog.json").read_text())["note"] == 1
    assert entries()["other"] == other
    assert entries()["s"]["replication_key"] == "at"
    assert list(fields_of()) == ["id", "old"]
    assert [item["metadata"] for item in entries()["s"]["metadata"]] == [
        {"mine": 1, "table-key-properties": ["id"]},
        {"selected": False},
    ]


def test_a_second_load_does_not_change_the_values_of_the_first():
    load(schema(v="string"), record(v="007"))
    report = load(schema(v="integer"), record(v=8))
    assert "earlier files" in report.problems[0].message
    assert gs.PolarsReader("out/sync-output", "out").get("s")["v"].to_list() == ["007", "8"]


def batch(manifest, **encoding):
    return {"type": "BATCH", "stream": "s", "encoding": {"format": "jsonl"} | encoding, "manifest": manifest}


def test_batches_of_local_lines():
    Path("a.jsonl").write_text('{"id":2}\n\n{"id":3}')
    report = load(record(id=1), batch(["a.jsonl", f"file://{Path('a.jsonl').resolve()}"], compression="none"))
    assert (text_of(report), report.records) == ("id\n1\n2\n3\n2\n3\n", 5)


@pytest.mark.parametrize("compression", ["gzip", "none", None])
def test_gzipped_batches_keep_their_place_among_many_records(compression):
    lines = []
    for start in range(0, 90_000, 30_000):
        middle, end = start + 10_000, start + 30_000
        text = "".join(f'{{"id":{n},"text":"{n:20}"}}\n' for n in range(middle, end))
        Path(f"{start}.json.gz").write_bytes(gzip.compress(text.encode(), 1))
        lines += [*(record(id=n) for n in range(start, middle)), batch([f"{start}.json.gz"], compression=compression)]
    report = load(*lines, "a log line")
    assert [line.split(",")[0] for line in text_of(report).splitlines()] == ["id", *map(str, range(90_000))]
    assert [problem.line for problem in report.problems] == [30_004]


@pytest.mark.parametrize("name", ["é b=1.jsonl", "100%20.jsonl", "%"])
def test_the_url_of_a_batch_may_be_escaped_or_not(name):
    path = Path(name).resolve()
    path.write_text('{"id":1}\n')
    assert load(batch([path.as_uri(), f"file://{path}"])).records == 2


def test_a_gzipped_batch_that_is_cut_is_an_error():
    Path("a.json.gz").write_bytes(gzip.compress(b'{"id":1}\n' * 100)[:-6])
    with pytest.raises(gs.DataError, match=r"line 1: .*a\.json\.gz"):
        load(batch(["a.json.gz"], compression="gzip"))


def test_parquet_batches():
    rows = [{"id": 1, "sum": Decimal("1.10"), "parts": [{"sum": Decimal("0.30")}], "s": ""}, {"id": 2}]
    pq.write_table(pa.Table.from_pylist(rows), "a.parquet")
    report = load(batch(["a.parquet"], format="parquet", compression="snappy"))
    assert text_of(report) == 'id,sum,parts,s\n1,1.10,"[{""sum"":0.30}]",""\n2,,,\n'


def test_bare_nan_is_null_with_one_warning():
    Path("a.jsonl").write_text('{"v":NaN}\n')
    report = load(raw_record('"v":NaN,"s":"\\" NaN"'), raw_record('"v":[NaN,1]'), batch(["a.jsonl"]))
    assert text_of(report) == 'v,s\n,""" NaN"\n"[null,1]",\n,\n'
    assert [(problem.line, "NaN" in problem.message) for problem in report.problems] == [(1, True)]


@pytest.mark.parametrize(
    "line", [b'{"id":"a"},"more":{}', b'{"id":"a"}x', b'{"id":"\xff"}', b'["id"]', b'{"id":"a' + b" " * 100_000]
)
def test_a_broken_line_of_a_batch_is_named(line):
    Path("a.jsonl").write_bytes(b'{"id":"a"}\n{"id":"b"}\n' + line + b"\n")
    with pytest.raises(gs.GluestickError, match=r'"a\.jsonl": line 3'):
        load(batch(["a.jsonl"]))


@pytest.mark.parametrize("longest", [5_000, 600_000])
def test_a_large_file_is_read_from_where_its_descriptor_stands(longest):
    texts = ["x" * (longest if n == 700 else 1 + n * 37 % 5_000) for n in range(1_000)]
    lines = [json.dumps(record(id=n, text=text)) for n, text in enumerate(texts)]
    Path("tap.singer").write_text("passed over\n" + "\n".join([*lines[:400], "a log line", *lines[400:]]))
    with open("tap.singer", "rb", buffering=0) as file:
        file.readline()
        report = gs.load_singer(file, "out")
        assert file.read() == b""
    assert [problem.line for problem in report.problems] == [401]
    assert text_of(report) == "id,text\n" + "".join(f"{n},{text}\n" for n, text in enumerate(texts))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"type":"RECORD","stream":"s","record":{"id":', "cut short"),
        (raw_record('"id":Infinity'), "not valid JSON"),
        (raw_record('"id":NaNa'), "not valid JSON"),
        (raw_record('"id":01'), "not valid JSON"),
        (raw_record('"id":1,'), "not valid JSON"),
        (raw_record('"id":1') + "x", "not valid JSON"),
        (raw_record('"id":"\udcff"'), "not UTF-8"),
        (raw_record('"id":"\\ud83d"'), 'field "id": .*surrogate'),
        (raw_record('"id":' + "[" * 300 + "]" * 300), "256"),
        ({"id": 1}, 'no "type"'),
        ({"type": "RECORD", "stream": "s", "record": [1]}, '"record"'),
        ({"type": "RECORD", "record": {}}, '"stream"'),
        ({"type": "STATE"}, '"value"'),
        (record(id="3") | {"version": "new"}, '"version"'),
        (schema(keys=[1]), "keys"),
        (record("a/../../b", id=1), "lead out"),
        (record(".s", id=1), "hidden"),
        (batch(["a.gz"], compression="zstd"), '"zstd" is not supported'),
        (batch(["a"], format="arrow"), '"arrow" is not supported'),
        (batch(["s3://bucket/a"]), '"s3://" is not supported'),
        (batch(["missing.jsonl"]), "missing.jsonl"),
    ],
)
def test_bad_input_names_its_line_and_changes_nothing(line, cause):
    load(schema(id="integer"), record(id=1), {"type": "STATE", "value": 1})
    before = tree(".") | {"tap.singer": None}
    for root in "out", "new/job":
        with pytest.raises(gs.DataError, match=f"tap.singer: line 4: .*{cause}"):
            load(schema(id="string"), record(id="2"), {"type": "STATE", "value": 2}, line, root=root, end="")
    assert tree(".") | {"tap.singer": None} == before


def test_a_failure_to_publish_changes_nothing():
    Path("out/state.json").mkdir(parents=True)
    with pytest.raises(gs.FileError, match=r"state\.json"):
        load(record(id=1), {"type": "STATE", "value": 1})
    assert os.listdir("out") == ["state.json"]


def test_a_load_is_part_of_an_open_job():
    with pytest.raises(KeyError), gs.job():
        load(schema(id="string"), record(id="1"), root=".")
        assert gs.Reader().get("s", catalog_types=True)["id"].tolist() == ["1"]
        raise KeyError
    assert not Path("catalog.json").exists()
    assert os.listdir("sync-output") == []


def test_loads_at_once_lose_nothing():
    for n in range(6):
        Path(f"{n}.singer").write_text("".join(json.dumps(record(name, id=n)) + "\n" for name in ("s", f"own{n}")))
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: gs.load_singer(f"{n}.singer", "out"), range(6)))
    assert len(entries()) == 7
    assert sorted(gs.Reader("out/sync-output", "out").get("s")["id"]) == list(range(6))


def test_refusals():
    with pytest.raises(gs.DataError, match="share its files"):
        load(record("a/b", id=1), record("a_b", id=1))
    with pytest.raises(gs.DataError, match="no line is a Singer message"):
        load("id,name", "1,a")
    with pytest.raises(gs.ArgumentError, match="xlsx"):
        load(form="xlsx")
    with pytest.raises(gs.NotFoundError, match="nowhere"):
        gs.load_singer("nowhere")
    with pytest.raises(gs.ArgumentError, match="list"):
        gs.load_singer([])
    assert not Path("out").exists()


def test_a_pipe():
    Path("tap.singer").write_text("".join(json.dumps(record(id=n)) + "\n" for n in range(30_000)))
    with subprocess.Popen(["cat", "tap.singer"], stdout=subprocess.PIPE) as tap:
        report = gs.load_singer(tap.stdout)
    assert text_of(report).split() == ["id", *map(str, range(30_000))]


def test_ctrl_c_while_the_tap_is_silent():
    script = [sys.executable, "-c", "import gluestick; gluestick.load_singer(0, 'out')"]
    with subprocess.Popen(script, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        # More than a pipe holds, so the child is reading once this returns.
        child.stdin.write((json.dumps(record(id=1)) + "\n").encode() * 30_000)
        child.stdin.flush()
        child.send_signal(signal.SIGINT)
        assert child.wait(10) != 0
        assert b"KeyboardInterrupt" in child.stderr.read()
    assert not Path("out").exists()


@either_format
def test_export_load_export(job, form):
    job.catalog("s", ["id"], id="integer", n="number", s="string", at="date-time", o="object", d="singer.decimal")
    job.csv(
        "s.csv",
        "id,n,s,at,o,d,more\n"
        "1,0.1,NA,2024-03-01 12:00:00.25+02:00,\"{'a': [None, 1.50]}\",1.10,007\n"
        '123456789012345678901234567890,1e-11," a,""b""\r\n",0001-01-01,{},,\n'
        "3,,,,,0.1000000000000000000000001,x\n",
    )

    def export(root):
        frame = gs.Reader(f"{root}/sync-output", root).get("s", catalog_types=True, parse_nested=True)
        gs.to_singer(frame, "s", f"{root}/etl-output", keys=["id"], allow_objects=True)
        return Path(root, "etl-output/data.singer").read_text()

    first = export(".")
    assert gs.check_singer("etl-output/data.singer")
    assert gs.load_singer("etl-output/data.singer", "out", format=form).problems == []
    assert export("out") == first


texts = st.text(st.sampled_from('ab ,"\\/\n\r\t\x01é🙂'), max_size=40)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
names = st.sampled_from(["a", "b,", 'c"', "é", "a_long_name_1_with_one_ending", "a_long_name_2_with_one_ending"])


@settings(max_examples=15)
@given(st.lists(st.dictionaries(names, values, min_size=1), min_size=8, max_size=24), st.booleans())
def test_every_value_is_in_its_cell(rows, ascii_only):
    # Twice over, so that each row is also met once its columns are known.
    report = load(*(json.dumps(record(**row), ensure_ascii=ascii_only) for row in rows * 2))
    with open(report.streams["s"].path, newline="", encoding="utf-8") as file:
        header, *lines = csv.reader(file)
        for row, cells in zip(rows * 2, lines, strict=True):
            for name, cell in zip(header, cells or [""], strict=True):
                value = row.get(name)
                is_text = all(isinstance(other.get(name), str | None) for other in rows)
                if value is None or is_text:
                    assert cell == (value or "")
                else:
                    assert json.loads(cell, parse_float=Decimal) == json.loads(json.dumps(value), parse_float=Decimal)
