"""Each limit in docs/behaviour.md is refused by a process that has little memory and CPU time to do it in."""

import json
import subprocess
import sys

import pytest

MIB = 1 << 20
CPU_SECONDS = 20
# Far more than a process could read or hold. Such files are holes, and take no room.
HUGE = 64 << 30

CAPS = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, ({memory}, {memory}))
resource.setrlimit(resource.RLIMIT_CPU, ({seconds}, {seconds}))
"""
EXPORT = ["export", "t"]
LOAD = ["load", "tap.singer"]
SCHEMA = b'{"type":"SCHEMA","stream":"t","key_properties":[],"schema":{"properties":{}}}\n'
RECORD = b'{"type":"RECORD","stream":"t","record":%s}\n'


@pytest.fixture
def refusal(job, monkeypatch):
    """Runs the command, or a script, and returns its complaint. Nothing may have been written."""
    for name in "GLUESTICK_THREADS", "POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS":
        monkeypatch.setenv(name, "2")

    def files():
        return {path for path in job.root.rglob("*") if path.is_file() and path.stat().st_size}

    def run(arguments=(), script="from _gluestick_command import main; main()", memory=256 * MIB):
        before = files()
        code = CAPS.format(memory=memory, seconds=CPU_SECONDS) + script
        done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, encoding="utf-8")
        assert done.returncode > 0, done.stderr
        assert files() == before
        return done.stderr

    return run


def write_huge(path, start, commas_every=HUGE):
    with open(path, "wb") as file:
        file.write(start)
        for position in range(commas_every, HUGE, commas_every):
            file.seek(position)
            file.write(b",")
        file.truncate(HUGE)


@pytest.mark.parametrize("start", [b"a,b\n1,", b'a,b\n1,"'])
def test_a_long_cell(job, refusal, start):
    write_huge(job.input / "t.csv", start)
    assert 'line 2, column "b": the cell is longer than the limit of 256 MiB' in refusal(EXPORT, memory=1280 * MIB)


def test_a_long_row(job, refusal):
    write_huge(job.input / "t.csv", ",".join(f"c{i}" for i in range(400)).encode() + b"\n", commas_every=200 * MIB)
    assert "the row is longer than the limit of 1024 MiB" in refusal(EXPORT, memory=3072 * MIB)


def test_a_long_singer_line(job, refusal):
    write_huge(job.root / "tap.singer", SCHEMA + b'{"type":"RECORD","stream":"t","record":{"a":"')
    assert "the line is longer than the limit of 1024 MiB" in refusal(LOAD, memory=3072 * MIB)


def test_many_columns(job, refusal):
    job.csv("t.csv", ",".join(f"c{i}" for i in range(500_000)) + "\n")
    assert "limit of 20000" in refusal(EXPORT)


def test_many_columns_across_files(job, refusal):
    for part in range(3):
        job.csv(f"t-20240301T00000{part}.csv", ",".join(f"c{part}_{i}" for i in range(15_000)) + "\n")
    assert "limit of 20000" in refusal(EXPORT)


def test_many_singer_fields(job, refusal):
    (job.root / "tap.singer").write_bytes(SCHEMA + b"".join(RECORD % b'{"f%d":1}' % i for i in range(100_000)))
    assert "limit of 20000" in refusal(LOAD)


@pytest.mark.parametrize("opening", ["[", "{'a':", "("])
def test_a_deep_cell(job, refusal, opening):
    job.catalog("t", v="object")
    job.csv("t.csv", "v\n" + opening * 1_000_000 + "\n")
    assert "256" in refusal(EXPORT)


def test_a_deep_singer_record(job, refusal):
    (job.root / "tap.singer").write_bytes(SCHEMA + RECORD % (b'{"a":' * 1_000_000 + b"1" + b"}" * 1_000_000))
    assert "deeper than 256" in refusal(LOAD)


def test_a_deep_catalog(job, refusal):
    job.csv("t.csv", "v\n1\n")
    (job.root / "catalog.json").write_text('{"streams":' + "[" * 1_000_000)
    assert "deeper than 256" in refusal(EXPORT)


@pytest.mark.parametrize(("names", "length", "complaint"), [("a", 5000, "256 deep"), ("ab", 60, "1000000 parts")])
def test_references_that_inline_to_a_large_schema(job, refusal, names, length, complaint):
    definitions = {
        f"d{i}": {"type": "object", "properties": {name: {"$ref": f"#/definitions/d{i + 1}"} for name in names}}
        for i in range(length)
    } | {f"d{length}": {"type": "integer"}}
    schema = {"properties": {"v": {"$ref": "#/definitions/d0"}}, "definitions": definitions}
    (job.root / "catalog.json").write_text(json.dumps({"streams": [{"stream": "t", "schema": schema}]}))
    job.csv("t.csv", "v\n{}\n")
    assert complaint in refusal(EXPORT, memory=512 * MIB)


@pytest.mark.parametrize("moment", ["10000-01-01T00:00:00Z", "9999-12-31T23:59:59-01:00", "0001-01-01T00:00:00+01:00"])
def test_a_date_outside_the_years(job, refusal, moment):
    job.catalog("t", at="date-time")
    job.csv("t.csv", f"at\n{moment}\n")
    assert f'line 2, column "at": "{moment}"' in refusal(EXPORT)


FRAMES = """
import sys
import gluestick as gs, numpy as np, pandas as pd

def refuse(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except gs.DataError as error:
        print(error, file=sys.stderr)

def export(value, **options):
    refuse(gs.to_singer, pd.DataFrame({"v": value}), "t", "etl-output", allow_objects=True, **options)

deep = []
for _ in range(5000):
    deep = [deep]
loop = {}
loop["a"] = loop["b"] = loop

export(["x" * (257 << 20)], schema={"properties": {"v": {"type": "object"}}})
export([{"a": deep}])
export([loop])
export(np.array(["10000-01-01"], "datetime64[s]"))
refuse(gs.explode_json_to_cols, pd.DataFrame({"v": [f'{{"k{i}": 1}}' for i in range(200_000)]}), "v")
sys.exit(1)
"""


def test_values_in_frames(refusal):
    complaints = refusal(script=FRAMES, memory=3072 * MIB).splitlines()
    expected = ["256 MiB", "256 deep", "contains itself", "9999", "20000 columns"]
    assert len(complaints) == len(expected), complaints
    for complaint, part in zip(complaints, expected, strict=True):
        assert part in complaint
