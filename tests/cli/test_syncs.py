"""A tenant's syncs, one after another, through load and export."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import gluestick as gs
import pytest
from random_tap import from_lines, to_lines

TEXT = {"type": ["string", "null"]}
MOMENT = TEXT | {"format": "date-time"}
ANYTHING = {"type": ["string", "number", "boolean", "object", "array", "null"]}
either_format = pytest.mark.parametrize("staging", ["csv", "parquet"])


def schema(stream="t", keys=("id",), **fields):
    body = {"type": "object", "properties": {"id": {"type": "integer"}, **fields}}
    return {"type": "SCHEMA", "stream": stream, "schema": body, "key_properties": list(keys)}


def record(id, stream="t", version=None, **values):
    message = {"type": "RECORD", "stream": stream, "record": {"id": id, **values}}
    return message | {"version": version} if version else message


def activate(version):
    return {"type": "ACTIVATE_VERSION", "stream": "t", "version": version}


def state(at):
    return {"type": "STATE", "value": {"at": at}}


def full_sync(version, *ids, keys=("id",)):
    return schema(keys=keys), *(record(id, version=version) for id in ids), activate(version)


def story(messages):
    """A word a message: S is a SCHEMA, 1 a record, 1v2 has a version, -1 is deleted, A2 activates, @3 a STATE."""

    def word(message):
        if message["type"] == "RECORD":
            sign = "-" if message["record"].get("_sdc_deleted_at") else ""
            return f"{sign}{message['record']['id']}" + (f"v{message['version']}" if "version" in message else "")
        if message["type"] == "STATE":
            return f"@{message['value']['at']}"
        return "S" if message["type"] == "SCHEMA" else f"A{message['version']}"

    return " ".join(map(word, messages))


@pytest.fixture
def load(job):
    def run(*messages, **options):
        (job.root / "tap.singer").write_text(to_lines(messages))
        return gs.load_singer("tap.singer", **options)

    return run


@pytest.fixture
def export(gluestick):
    return lambda *options: from_lines(gluestick("export", "--output", "-", *options).stdout)


def records(messages):
    return [message["record"] for message in messages if message["type"] == "RECORD"]


def fields(messages):
    return [message["schema"]["properties"] for message in messages if message["type"] == "SCHEMA"]


def target(code):
    return "--", sys.executable, "-c", f"import os, subprocess, sys; {code}"


def test_a_load_retires_what_was_sent_and_keeps_the_rest(job, load, export):
    load(schema(), record(1), schema("u"), record(11, "u"), state(1))
    assert story(export("t")) == "S 1"
    load(schema(), record(2), state(2))
    load(schema(), record(3))
    assert story(export()) == story(export()) == "S 11 S 2 3 @2"
    load(schema("u"))
    assert story(export()) == "S"
    assert os.listdir(job.input) == [".loads.json"]


def test_a_sync_without_a_state_gets_none(load, export):
    load(schema(), record(1), state(1))
    export()
    load(schema(), record(2))
    assert story(export()) == "S 2"


def test_loads_that_pile_up_are_compared_as_one(load, export):
    for name, staging in ("a", "csv"), ("b", "parquet"), ("", "csv"):
        load(schema(name=TEXT), record(1, name=name), format=staging)
    assert records(export("--changed-only")) == [{"id": 1, "name": ""}]


def test_the_first_activation_also_ends_the_rows_of_files_from_before(job, load, export):
    job.catalog("t", ["id"], id="integer")
    job.csv("t-20200101T000000.csv", "id\n1\n2\n")
    export("--changed-only")
    os.remove(job.input / ".loads.json")  # As an earlier release left the folder.
    load(*full_sync(1, 1))
    assert story(export("--changed-only")) == "S S S -2"


@pytest.mark.parametrize("option", ["--snapshot", "--changed-only"])
def test_a_key_that_is_no_field_stops_nothing(load, export, option):
    load(schema(keys=["missing"]), record(1))
    assert story(export(option)) == "S 1"


def test_the_state_waits_for_every_stream(gluestick, load, export):
    load(schema(), record(1), schema("u"), record(11, "u"), state(1))
    assert 'until the stream "u" is exported' in gluestick("export", "t").stderr
    assert story(export("u")) == "S 11 @1"


def test_the_file_has_only_the_taps_state(gluestick, job, load):
    load(schema(), record(1), schema("u"), state(1))
    gluestick("export")
    assert story(job.lines()) == "S 1 S @1"


def test_streams_go_in_the_taps_order(load, export):
    load(schema("parents"), schema("children"))
    assert [message["stream"] for message in export()] == ["parents", "children"]


def test_replace_is_for_folders_that_only_scripts_read(gluestick, job, load):
    load(schema(), record(1), schema("u"), record(11, "u"))
    gluestick("load", "--replace", input=to_lines([schema(), record(2)]))
    assert list(gs.Reader()) == ["t"]
    load(schema(), record(3), replace=True)
    assert gs.Reader().get("t")["id"].tolist() == [3]


def test_the_ledger_does_not_grow_where_scripts_clear_the_folder(job, load):
    sizes = set()
    for number in range(1, 6):
        for path in job.input.glob("[!.]*"):
            path.unlink()
        load(schema(), activate(1), schema("u"), record(number, "u"), state(number))
        sizes.add(len(json.loads((job.input / ".loads.json").read_text())["entries"]))
    assert max(sizes) == 6


def test_full_syncs_of_an_empty_table_do_not_pile_up(job, load, export):
    load(schema(), record(1, version=1), activate(1))
    for version in 2, 3, 4, 4, 4:
        load(*full_sync(version))
    assert story(export()) == "S 1v1 A1 S A4 S A4"


def test_streams_whose_files_would_have_one_name_are_refused(load):
    with pytest.raises(gs.GluestickError, match="share its files"):
        load(schema("a/b"), record(1, "a/b"), schema("a_b"))
    load(schema("a/b"), record(1, "a/b"))
    with pytest.raises(gs.GluestickError, match="share its files"):
        load(schema("a_b"), record(2, "a_b"))


def test_changed_only_sees_every_digit(load, export):
    def sent(number):
        load(schema(n={"type": "number"}, doc=ANYTHING), record(1, n=Decimal(number)), record(2, doc=[Decimal(number)]))
        return story(export("--changed-only"))

    numbers = "1.123456789012345678", "1.123456789012345679", "1.12345678901234567900"
    assert [*map(sent, numbers)] == ["S 1 2", "S 1 2", "S"]


def test_files_that_no_load_listed_are_sent_once_and_then_retired(job, load, export):
    job.catalog("t", ["id"], id="integer")
    job.csv("t-20200101T000000.csv", "id\n1\n")
    job.csv("fixed.csv", "id\n21\n")
    assert story(export()) == "S 21 S 1"
    job.csv("fixed.csv", "id\n22\n23\n")
    load(schema(), record(2))
    assert story(export()) == "S 2 S 22 23"


def test_files_sort_in_their_order_when_the_clock_is_behind(job, load, export):
    job.csv("t-29990101T000000-4.csv", "id\n1\n")
    assert load(schema(), record(2)).streams["t"].path.endswith("t-29990101T000000-5.csv")
    assert story(export()) == "S 1 S 2"


def test_a_copy_of_the_folder_carries_on(gluestick, job, load, export, tmp_path_factory):
    load(schema(), record(1))
    export()
    copy = shutil.copytree(job.root, tmp_path_factory.mktemp("copy") / "job", copy_function=shutil.copy)
    load(schema(), record(2), root=copy)
    assert story(export("--root", copy)) == "S 2"


def test_a_removed_file_takes_its_activation_with_it(load, export):
    os.remove(load(*full_sync(1, 1)).streams["t"].path)
    assert export() == []


def test_a_folder_that_was_stored_opens_whole(job, export):
    shutil.copytree(Path(__file__).parents[1] / "stored/2/loaded", job.root, dirs_exist_ok=True)
    sent = export()
    assert story(sent) == "S A1 S 1v1 2v1 S 3v2 A2 @2"
    assert [(row.get("text"), row.get("doc")) for row in records(sent)] == [("", "42"), (None, 42), ("7", None)]


def test_a_damaged_ledger_is_named(gluestick, job):
    (job.input / ".loads.json").write_text('{"format": 2}')
    assert ".loads.json is damaged, or was written by a later release" in gluestick("export", status=1).stderr


def test_more_streams_than_descriptors(gluestick, export):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    gluestick("load", input=to_lines(record(n, f"s{n}") for n in range(100)), preexec_fn=limit)
    assert gluestick("export", "-o", "-", preexec_fn=limit).stdout.count('"RECORD"') == 100


def test_each_schema_governs_its_own_records(load, export):
    load(schema(a=TEXT, b=TEXT), record(1, a="x", b="y"), schema(a=TEXT), record(2, a="x"), record(3, c=True))
    load(schema(a={"type": "integer"}), record(4, a=7))
    sent = export()
    assert [list(declared) for declared in fields(sent)] == [["id", "a", "b"], ["id", "a", "c"], ["id", "a"]]
    assert [declared["a"]["type"] for declared in fields(sent)] == [TEXT["type"], TEXT["type"], "integer"]
    assert [row.get("a") for row in records(sent)] == ["x", "x", None, 7]


def test_a_field_without_a_type_keeps_the_one_that_it_got(load, export):
    load(schema(doc={}), activate(1), record(1, doc={"a": 1}))
    first = export()
    load(schema(doc={}))
    assert [declared["doc"]["type"] for declared in fields(first + export())] == [["object", "null"]] * 3


@pytest.mark.parametrize(
    ("field", "value"),
    [
        (TEXT | {"maxLength": 2}, "long"),
        ({"type": "integer", "enum": [1]}, 2),
        (MOMENT, "03/04/2026"),
        (TEXT | {"format": "date"}, "soon"),
        (
            {"type": "object", "properties": {"n": {"type": "integer"}}, "additionalProperties": False},
            {"n": "7", "m": 1},
        ),
        ({"type": "array", "items": MOMENT}, ["2024-03-01T12:00:00+02:00", ""]),
        (TEXT | {"format": "singer.decimal"}, Decimal("1.10")),
    ],
)
def test_the_schema_gives_way_where_the_tap_broke_it(gluestick, load, export, field, value):
    load(schema(v=field), record(1, v=value))
    sent = export()
    assert records(sent) == [{"id": 1, "v": value}]
    gluestick("check", input=to_lines(sent))


def test_an_empty_or_zero_date_time_is_null_with_a_warning(load, export):
    report = load(schema(at=MOMENT), record(1, at=""), record(2, at="0000-00-00 00:00:00"))
    assert [(problem.line, problem.field) for problem in report.problems] == [(2, "at")]
    assert (records(export()), fields(export())[0]["at"]) == ([{"id": 1}, {"id": 2}], MOMENT)


@either_format
def test_scripts_get_the_values_too(load, staging):
    values = ["42", 42, "", '"q"', True, "[1]", [1], {"a": None}]
    load(schema(doc=TEXT), record(0, doc="7"), format=staging)
    load(schema(doc=ANYTHING), *(record(1, doc=value) for value in values), format=staging)
    texts = ["7", "42", "42", "", '"q"', "true", "[1]", "[1]", '{"a":null}']
    assert gs.Reader().get("t", catalog_types=True, parse_nested=True)["doc"].tolist() == ["7", *values]
    assert gs.Reader().get("t")["doc"].tolist() == texts
    assert gs.PolarsReader().get("t", catalog_types=True, parse_nested=True)["doc"].to_list() == texts
    assert gs.PLLazyFrameReader().get("t", catalog_types=True).collect()["doc"].to_list() == texts


@either_format
def test_frames_get_the_type_that_the_values_share(load, kind, staging):
    values = {"a": 42, "b": "42", "c": {"n": [True]}, "d": None}
    load(schema(**dict.fromkeys(values, ANYTHING)), record(1, **values), format=staging)
    gs.to_export(kind.reader().get("t", catalog_types=True, parse_nested=True), "t", "out")
    (sent,) = records(from_lines(Path("out/data.singer").read_text()))
    assert sent | {"d": None} == {"id": 1, **values}


@either_format
def test_a_column_that_turns_mixed_late(load, export, staging):
    values = [*(str(n) for n in range(20_000)), 7, "7"]
    load(schema(v=TEXT), *(record(n, v=value) for n, value in enumerate(values)), record(0, late=1), format=staging)
    assert [row.get("v") for row in records(export())] == [*values, None]


def test_versions_pass_in_their_order(load, export):
    load(activate(1), schema(), record(1, version=1), record(2), record(3, version=2), activate(2), state(1))
    assert story(export()) == "S A1 S 1v1 S 2 S 3v2 A2 @1"


def test_a_snapshot_honours_versions_and_deletes(load, export):
    load(schema(), record(1, version=1), record(2, version=1), record(3, version=1), activate(1))
    export("--snapshot")
    load(schema(_sdc_deleted_at=MOMENT), activate(1), record(2, version=1, _sdc_deleted_at="2026-01-01T00:00:00Z"))
    assert story(export("--snapshot")) == "S 1v1 3v1 A1"
    load(schema(), record(4, version=2))
    assert story(export("--snapshot")) == "S 1 3 4"
    load(*full_sync(2, 3))
    assert story(export("--snapshot")) == "S 4v2 3v2 A2"
    load(state(1))
    assert story(export("--snapshot")) == story(export("--snapshot", "t")) == "S 4 3 @1"


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("quiet", [state(1), activate(1)], ids=["unmentioned", "activated"])
def test_a_sync_without_a_schema_brings_no_dropped_field_back(load, export, quiet, replace):
    for declared in schema(name=TEXT, tax_no=TEXT), schema(name=TEXT):
        load(declared, record(1, version=1, name="a"))
        export("--snapshot")
    for _ in range(2):
        load(quiet, replace=replace)
        assert fields(export("--snapshot")) == fields(export("t")) == fields([declared])


def test_rows_of_an_earlier_release_outlast_the_same_version_but_not_a_new_one(job, load, export):
    job.csv("t-20200101T000000.csv", "id\n1\n")
    metadata = [{"breadcrumb": [], "metadata": {"table-key-properties": ["id"], "activate-version": 5}}]
    entry = {"stream": "t", "schema": schema()["schema"], "metadata": metadata}
    (job.root / "catalog.json").write_text(json.dumps({"streams": [entry]}))
    export("--snapshot")
    load(schema(), record(2))
    load(*full_sync(5, 3))
    assert story(export("--snapshot")) == "S 1v5 2v5 3v5 A5"
    load(*full_sync(6, 3))
    assert story(export("--snapshot")) == "S 3v6 A6"


@pytest.mark.parametrize("options", [[], ["--snapshot"]])
def test_changed_only_sends_each_vanished_key_once(load, export, options):
    told = []
    for version, ids in enumerate([(1, 2, 3), (1, 3), (1, 3), (1, 2)], 1):
        load(*full_sync(version, *ids))
        told.append(export("--changed-only", *options))
    assert [story(sent) for sent in told] == ["S 1 2 3", "S S -2", "S", "S 2 S -3"]
    assert {name: field.get("format") for name, field in fields(told[1])[-1].items()} == {
        "id": None,
        "_sdc_deleted_at": "date-time",
    }


@pytest.mark.parametrize("options", [[], ["--snapshot"]])
def test_changed_only_deletes_nothing_of_an_incremental_or_unfinished_sync(load, export, options):
    told = []
    syncs = [full_sync(1, 1, 2), full_sync(1, 3), full_sync(2, 1)[:-1], full_sync(2, 3)]
    for sync in syncs:
        load(*sync)
        told.append(story(export("--changed-only", *options)))
    assert told == ["S 1 2", "S 3", "S", "S S -2"]


@pytest.mark.parametrize("options", [[], ["--snapshot"]])
def test_a_vanished_key_goes_through_the_steps(job, load, export, options):
    (job.root / "map.json").write_text('{"t": {"Id": "id"}}')
    for sync in full_sync(1, 1, 2), full_sync(2, 1):
        load(*sync)
        *_, declared, deletion = export("--changed-only", "--map", "map.json", "--set", "tenant=a", *options)
    assert (declared["key_properties"], list(deletion["record"])) == (["Id"], ["Id", "_sdc_deleted_at"])
    assert deletion["record"]["Id"] == 2


def test_a_snapshot_with_changed_only_passes_a_deleted_record_on(load, export):
    load(schema(_sdc_deleted_at=MOMENT), record(1), record(2))
    export("--snapshot", "--changed-only")
    load(schema(_sdc_deleted_at=MOMENT), record(2, _sdc_deleted_at="2026-01-01T00:00:00Z"))
    assert story(export("--snapshot", "--changed-only")) == "S -2"
    assert gs.read_snapshots("t", "snapshots")["id"].tolist() == [1]


@pytest.mark.parametrize("option", ["--snapshot", "--changed-only"])
def test_a_stream_without_keys_is_sent_as_it_came(load, export, option):
    for version in 1, 2:
        load(*full_sync(version, 1, 1, keys=()))
        assert story(export(option)) == f"S 1v{version} 1v{version} A{version}"


def test_other_formats_say_that_they_cannot_delete_and_hold_no_stale_rows(gluestick, job, load):
    load(*full_sync(1, 1))
    assert "only Singer can tell" in gluestick("export", "--format", "csv").stderr
    load(schema())
    gluestick("export", "--format", "csv")
    assert (job.output / "t.csv").read_text() == "id\n"


def test_a_target_is_fed_and_heard(gluestick, job, load):
    load(schema(), *(record(n) for n in range(20_000)), state(1))
    done = gluestick("export", "-q", *target("print(sys.stdin.readlines()[-1], end=''); print('--x', file=sys.stderr)"))
    assert (json.loads(done.stdout), done.stderr) == (state(1), "--x\n")
    assert not job.output.exists()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("sys.stdin.read(); sys.exit(3)", "ended with status 3"),
        ("os.kill(os.getpid(), 9)", "ended by signal 9"),
        ("sys.stdin.readline()", "ended before its input did"),
    ],
)
def test_rows_that_a_target_did_not_take_come_again(gluestick, load, export, code, cause):
    load(schema(), *(record(n) for n in range(20_000)))
    assert cause in gluestick("export", "--changed-only", "--snapshot", *target(code), status=4).stderr
    load(schema(), record(-1))
    assert len(records(export("--changed-only"))) == 20_001


def test_a_target_that_never_reads_has_taken_nothing(gluestick, load, export):
    load(schema(), record(1))
    assert "ended before its input did" in gluestick("export", "--", "true", status=4).stderr
    load(schema(), record(2))
    assert story(export()) == "S 1 2"


def test_rows_that_the_target_has_not_listed_come_again(gluestick, job, load, export):
    load(schema(), record(1), record(2))
    assert story(export("--acknowledged", "flow")) == "S 1 2"
    (job.snapshots / "t_flow.snapshot.csv").write_text("InputId,RemoteId\n1,a\n")
    load(schema(), record(1), record(2))
    assert story(export("--acknowledged", "flow")) == "S 2"
    load(schema("keyless", ()), record(1, "keyless"))
    assert '"keyless" has no key of one column' in gluestick("export", "--acknowledged", "flow").stderr


def test_mistakes_with_a_target(gluestick, load):
    load(schema())
    assert "no-such-target" in gluestick("export", "--", "no-such-target", status=3).stderr
    assert "target" in gluestick("export", "--", status=2).stderr
    assert "not both" in gluestick("export", "-o", "out", "--", "cat", status=2).stderr


def test_a_load_during_an_export_is_not_taken_for_sent(gluestick, job, load, export):
    load(schema(), record(1), state(1))
    (job.root / "next.singer").write_text(to_lines([schema(), record(2), state(2)]))
    gluestick(
        "export", *target(f"sys.stdin.read(); subprocess.run({[*gluestick.words, 'load', 'next.singer']}, check=True)")
    )
    load()
    assert story(export()) == "S 2 @2"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_an_export_that_is_stopped_has_sent_nothing(gluestick, load, export, number, monkeypatch, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(scratch))
    load(schema(), record(1))
    waiting = target("print('fed', flush=True); import select; select.select([int(sys.argv[1])], [], [], 30)")
    release, hold = os.pipe()
    with gluestick.start(
        "export", "--changed-only", *waiting, str(release), stdout=subprocess.PIPE, pass_fds=[release]
    ) as run:
        run.stdout.readline()
        run.send_signal(number)
        assert run.wait(20) == -number
    os.close(hold), os.close(release)
    assert not list(scratch.rglob("data.singer"))
    load(schema(), record(2))
    assert story(export("--changed-only")) == "S 1 2"


def test_verbose_shows_one_line_a_stream(gluestick):
    lines = gluestick("load", "-q", "--verbose", input=to_lines(full_sync(1, 1, 2))).stderr.splitlines()
    lines += gluestick("export", "-q", "-v", "--snapshot", "--changed-only").stderr.splitlines()
    lines += gluestick("check", "-q", "-v", "etl-output/data.singer").stderr.splitlines()
    assert [line.split(" (")[0] for line in lines] == [
        "gluestick: t: 2 records loaded",
        "gluestick: t: 2 rows read, 0 deleted, 2 exported",
        "gluestick: etl-output/data.singer: checked 2 records of 1 streams, with 0 errors and 1 warnings",
    ]
