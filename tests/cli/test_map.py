"""`gluestick map`, and the same steps in `export`."""

import gzip
import hashlib
import hmac
import json
import random
import re
import select
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import jsonschema
import polars as pl
import pytest
from random_tap import Target, find_times, from_lines, random_syncs, to_lines

TEXT = {"type": ["string", "null"]}
PLACE = {
    "type": ["object", "null"],
    "properties": {
        "city": {"type": "string"},
        "since": {"type": "string", "format": "date"},
        "point": {"type": "object", "properties": {"x": {"type": "number"}}},
    },
}
PHONES = {"type": ["array", "null"], "items": {"type": "object", "properties": {"kind": TEXT, "number": TEXT}}}
FIELDS = {"id": {"type": "integer"}, "mail": TEXT, "tax_no": TEXT, "place": PLACE, "phones": PHONES}
USER = {
    "id": 1,
    "mail": "a@example.test",
    "tax_no": "secret",
    "place": {"city": "Oslo", "since": "2020-02-03", "point": {"x": 1}},
    "phones": [{"kind": "home", "number": "555"}],
}
STATE = {"type": "STATE", "value": {"at": 1}}


def schema(stream="users", keys=("id",), fields=FIELDS, **keywords):
    body = {"type": "object", "properties": fields, **keywords}
    return {"type": "SCHEMA", "stream": stream, "schema": body, "key_properties": list(keys)}


def record(values=USER, stream="users", **envelope):
    return {"type": "RECORD", "stream": stream, "record": values, **envelope}


def text_of(messages):
    return "".join((m if isinstance(m, str) else json.dumps(m)) + "\n" for m in messages)


def parse(text):
    return [json.loads(line, parse_float=Decimal) for line in text.split("\n")[:-1]]


def sha(text):
    return hashlib.sha256(text.encode()).hexdigest()


class Sent:
    """What a target got. Each record is checked against the SCHEMA before it."""

    def __init__(self, done):
        self.messages, self.said, self.records, self.schemas = parse(done.stdout), done.stderr, [], {}
        for message in self.messages:
            if message["type"] == "SCHEMA":
                jsonschema.Draft4Validator.check_schema(message["schema"])
                self.schemas[message["stream"]] = message
                self.fields, self.keys = message["schema"]["properties"], message["key_properties"]
            elif message["type"] == "RECORD":
                if message["stream"] in self.schemas:
                    jsonschema.Draft4Validator(self.schemas[message["stream"]]["schema"]).validate(message["record"])
                self.records.append(message["record"])


@pytest.fixture
def mapped(gluestick):
    return lambda steps, *messages, status=0: Sent(
        gluestick("map", *steps.split(), input=text_of(messages), status=status)
    )


@pytest.fixture(params=["map", "export"])
def either(request, gluestick, mapped):
    """The steps by each command."""

    def exported(steps, *messages, status=0):
        gluestick("load", input=text_of(messages))
        return Sent(gluestick("export", "--output", "-", "--keep-nulls", *steps.split(), status=status))

    return mapped if request.param == "map" else exported


def test_what_no_step_touches_passes_byte_for_byte(gluestick):
    lines = text_of(
        [
            schema("other"),
            '{ "record" : {"id": 1.50, "mail": "\\u00e9", "new": 1e400} , "stream":"other", "type":"RECORD", "x":[] }',
            '{"type":"record","stream":"other","record":{"id":2}}',
            {"type": "METRIC", "value": 1},
            STATE,
        ]
    )
    assert gluestick("map", input=lines).stdout == lines
    assert gluestick("map", "--drop", "users.mail", "--as", "users=people", input=lines).stdout == lines


def test_a_batch_passes_as_it_is_or_goes_through_the_steps_as_records(mapped, job):
    (job.root / "b.json.gz").write_bytes(gzip.compress(text_of([USER, USER | {"id": 2}]).encode()))
    batch = {"type": "BATCH", "stream": "users", "encoding": {"format": "jsonl"}, "manifest": ["b.json.gz"]}
    assert mapped("", schema(), batch).messages[1] == batch
    sent = mapped("--drop users.tax_no --as users=people", schema(), batch, STATE)
    assert [row["id"] for row in sent.records] == [1, 2] and sent.messages[-1] == STATE
    assert "tax_no" not in sent.records[0] and sent.messages[1]["stream"] == "people"


def test_a_bare_nan_is_null(mapped):
    sent = mapped("--set a=b", '{"type":"RECORD","stream":"users","record":{"v":NaN}}')
    assert sent.records == [{"v": None, "a": "b"}] and "NaN" in sent.said


def test_all_steps(either):
    steps = "--drop users.tax_no --hash *.mail --flatten 1 --set tenant=acme --as users=people"
    sent = either(steps, schema(required=["id", "tax_no"]), record())
    assert sent.records == [
        {
            "id": 1,
            "mail": sha("a@example.test"),
            "place__city": "Oslo",
            "place__since": "2020-02-03",
            "place__point": {"x": 1},
            "phones": USER["phones"],
            "tenant": "acme",
        }
    ]
    assert list(sent.fields) == list(sent.records[0]) and sent.keys == ["id"]
    assert sent.fields["place__since"]["format"] == "date" and list(sent.schemas) == ["people"]


@pytest.mark.parametrize("path", ["place.city", "place__city"])
def test_a_member_is_named_by_its_path_or_its_flat_name(either, path):
    sent = either(f"--flatten 2 --hash users.{path} --drop users.place.since", schema(), record())
    assert sent.records[0]["place__city"] == sha("Oslo") and sent.records[0]["place__point__x"] == 1
    assert "place__since" not in sent.fields and "place__since" not in sent.records[0]


def test_members_of_objects_and_of_items(either):
    sent = either("--drop users.place.city --hash users.phones.number", schema(), record())
    assert sent.records[0]["place"] == {"since": "2020-02-03", "point": {"x": 1}}
    assert sent.records[0]["phones"] == [{"kind": "home", "number": sha("555")}]
    assert "city" not in sent.fields["place"]["properties"]


def test_a_null_object_clears_its_columns(either):
    sent = either("--flatten 2", schema(fields={"id": FIELDS["id"], "place": PLACE}), record({"id": 1, "place": None}))
    assert sent.records == [{"id": 1, "place__city": None, "place__since": None, "place__point__x": None}]


def test_flattening_loses_no_member_that_the_schema_lacks(either):
    late = record({"id": 2, "place": {"city": "Bodø", "floor": 3}})
    sent = either("--flatten 1", schema(), record(), late)
    assert sent.records[1]["place__floor"] == 3 and "place__floor" in sent.fields


@pytest.mark.parametrize("value", ["nowhere", '{"city": "Oslo"}', [{"city": "Oslo", "point": {"x": 1}, "floor": 3}]])
def test_flattening_keeps_a_value_that_is_no_object(either, value):
    sent = either("--flatten 2", schema(fields={"id": FIELDS["id"], "place": PLACE}), record({"id": 2, "place": value}))
    assert sent.records[0]["place"] == value and "place" in sent.fields


def test_flattening_refuses_to_merge_two_fields(either):
    assert (
        "place__city" in either("--flatten 1", schema(fields=FIELDS | {"place__city": TEXT}), record(), status=1).said
    )


def test_hashes_are_sha256_of_the_text_or_its_hmac(either, monkeypatch):
    values = ['é\n"' + "x" * size for size in range(0, 140)]
    tap = schema(), *(record({"id": n, "mail": value}) for n, value in enumerate(values))
    assert [row["mail"] for row in either("--hash users.mail", *tap).records] == [*map(sha, values)]
    for key in "k", "k" * 64, "é" * 40:
        monkeypatch.setenv("GLUESTICK_HASH_KEY", key)
        expected = [hmac.new(key.encode(), value.encode(), "sha256").hexdigest() for value in values]
        assert [row["mail"] for row in either("--hash users.mail", *tap).records] == expected


def test_other_values_are_hashed_as_compact_json_and_nulls_stay(either):
    sent = either("--hash users.id --hash users.phones --hash users.mail", schema(), record(USER | {"mail": None}))
    assert [sent.records[0][name] for name in ("id", "phones", "mail")] == [
        sha("1"),
        sha('[{"kind":"home","number":"555"}]'),
        None,
    ]
    assert sent.keys == ["id"] and "string" in sent.fields["id"]["type"]


@pytest.mark.parametrize("neighbour", ["0.5", "1.123456789012345678"])
def test_a_number_has_one_hash_however_it_is_written_or_stored(either, neighbour):
    numbers = ["80", "80.0", "8E+1", "1.50", "0.00001", neighbour + "00"]
    lines = [f'{{"type":"RECORD","stream":"users","record":{{"n":{n}}}}}' for n in numbers]
    tap = schema(keys=(), fields={"n": {"type": "number"}}), *lines
    hashes = [row["n"] for row in either("--hash users.n", *tap).records]
    assert hashes == [*map(sha, ["80", "80", "80", "1.5", "1e-05", neighbour])]


def test_an_empty_hash_key_is_told_of(mapped, monkeypatch):
    monkeypatch.setenv("GLUESTICK_HASH_KEY", "")
    assert "plain SHA-256" in mapped("--hash users.mail", schema(), record()).said


def test_the_schema_allows_a_hash_among_members_that_it_does_not_name(either):
    scores = {"type": ["string", "object"], "additionalProperties": {"type": "integer"}}
    sent = either("--hash users.scores.a", schema(keys=(), fields={"scores": scores}), record({"scores": {"a": 3}}))
    assert sent.records == [{"scores": {"a": sha("3")}}] and sent.fields["scores"]["type"] == ["string", "object"]


def test_a_secret_is_found_in_an_object_that_came_as_text(either):
    texts = ['{"city": "secret", "a": 1.10}', "[{'city': 'secret'}]", '{"a":  1}', "{no object"]
    tap = schema(keys=(), fields={"place": PLACE | {"type": ["string", "object"]}})
    sent = either("--drop users.place.city", tap, *(record({"place": text}) for text in texts))
    assert [row["place"] for row in sent.records] == ['{"a":1.10}', "[{}]", *texts[2:]]


def test_a_secret_is_found_in_nested_cells_that_stay_text(gluestick):
    gluestick("load", input=text_of([schema(), record()]))
    (row,) = gluestick.records("--no-parse-nested", "--hash", "users.phones.number")
    assert json.loads(row["phones"]) == [{"kind": "home", "number": sha("555")}]


def test_a_secret_can_be_named_with_the_new_name_of_its_stream(either):
    assert "tax_no" not in either("--as users=people --drop people.tax_no", schema(), record()).records[0]


def test_a_name_that_two_streams_swap_is_the_taps(either):
    tap = schema("a"), schema("b"), record(USER, "a"), record(USER, "b")
    assert ["tax_no" in row for row in either("--as a=b --as b=a --drop b.tax_no", *tap).records] == [True, False]


def test_a_stream_that_loses_one_key_keeps_none(either):
    sent = either("--drop users.mail", schema(keys=["id", "mail"]), record())
    assert sent.keys == [] and "keys" in sent.said


def test_no_other_field_or_stream_inherits_a_key_by_its_name(either, job):
    (job.root / "fields.json").write_text(json.dumps({"users": {"id": "mail"}}))
    assert either("--map fields.json", schema(), record()).keys == []
    assert either("--as a=users --as users=a", schema(), schema("a", ()), record(USER, "a")).keys == []


@pytest.mark.parametrize(
    "step", ["--drop users.taxno", "--hash users.place.cty", "--hash users.mail.domain", "--drop users.plcae.city"]
)
def test_a_misspelt_secret_stops_the_stream(either, step):
    sent = either(step, schema(), record(), status=1)
    assert not sent.records and step.partition(".")[2] in sent.said and "secret" not in sent.said


def test_a_pattern_that_never_matched_is_a_warning(either):
    sent = either("--drop *.ssn --hash usres.mail --as usres=x", schema(), record())
    assert sent.records == [USER] and all(word in sent.said for word in ("*.ssn", "usres.mail", "new name"))


def test_stream_names_may_hold_dots(either):
    sent = either(
        "--drop crm.users.tax_no", schema("crm"), schema("crm.users"), record(USER, "crm"), record(USER, "crm.users")
    )
    assert ["tax_no" in row for row in sent.records] == [True, False]


@pytest.mark.parametrize(
    "line",
    [
        '{"type":"RECORD","stream":"users","record":{"tax_no":"secret","id":1,"tax_no":"secret"}}',
        '{"type":"RECORD","stream":"users","record":{"t\\u0061x_no":"secret","id":1}}',
        '{"record":{"id":1,"tax_no":"secret"},"type":"record","stream":"users"}',
        '{"type":"RECORD","stream":"users","record":{"tax_no":"secret"},"record":{"id":1,"tax_no":"secret"}}',
    ],
)
@pytest.mark.parametrize("declared", [FIELDS, {"id": FIELDS["id"]}])
def test_no_notation_slips_a_secret_past(gluestick, line, declared):
    done = gluestick("map", "--drop", "*.tax_no", input=text_of([schema(fields=declared), line, '"secret"}}']))
    assert "secret" not in done.stdout + done.stderr and parse(done.stdout)[1]["record"] == {"id": 1}


def test_a_field_that_the_tap_stops_declaring_is_no_error(mapped):
    sent = mapped("--drop users.tax_no", schema(), record(), schema(fields={"id": FIELDS["id"]}), record({"id": 2}))
    assert len(sent.records) == 2


def test_export_knows_the_fields_of_other_syncs(gluestick):
    without = text_of([schema(fields={"id": FIELDS["id"]}), record({"id": 2})])
    for syncs in [without, text_of([schema(), record()])], [without]:
        for sync in syncs:
            gluestick("load", input=sync)
        rows = gluestick.records("--drop", "users.tax_no")
        assert len(rows) == len(syncs) and "secret" not in str(rows)


def test_a_stream_without_a_schema_is_held_to_its_first_record(mapped):
    assert "tax_no" not in mapped("--drop users.tax_no", record()).records[0]
    assert not mapped("--drop users.taxno", record(), status=1).records


def test_renaming_reaches_every_message_and_never_merges_streams(mapped):
    activate = {"type": "ACTIVATE_VERSION", "stream": "users", "version": 3}
    stream_last = '{"type":"RECORD","record":{"id":1},"stream":"users"}'
    sent = mapped("--as *=raw_*", activate, schema(), record(version=3), record(), stream_last, activate)
    assert [message["stream"] for message in sent.messages] == ["raw_users"] * 6 and sent.messages[2]["version"] == 3
    assert "both" in mapped("--as users=other", schema("other"), schema(), status=2).said


@pytest.mark.parametrize("secret", ["mail", "Mail"])
def test_a_mapping_keeps_types_and_keys_and_hides_a_secret_under_either_name(either, job, secret):
    mapping = {"users": {"externalId": "id", "Mail": "mail", "Home": "place", "contact": {"phones": "phones"}}}
    (job.root / "fields.json").write_text(json.dumps(mapping))
    sent = either(f"--map fields.json --hash users.{secret} --set tenant=acme", schema(), record())
    contact = {"phones": USER["phones"]}
    assert sent.records == [
        {"externalId": 1, "Mail": sha(USER["mail"]), "Home": USER["place"], "contact": contact, "tenant": "acme"}
    ]
    assert sent.keys == ["externalId"] and "integer" in sent.fields["externalId"]["type"]
    assert sent.fields["Home"]["properties"]["since"]["format"] == "date"


def test_a_mapping_finds_a_source_that_the_schema_lacks(mapped, job):
    (job.root / "fields.json").write_text(json.dumps({"*": {"id": "id", "Tier": "tier"}}))
    sent = mapped("--map fields.json", schema(), record(), record({"id": 2, "tier": 1.10}), STATE)
    assert sent.records == [{"id": 1}, {"id": 2, "Tier": Decimal("1.1")}] and "Tier" in sent.fields
    assert sent.messages[-1] == STATE


def test_a_secret_that_the_schema_lacks_is_hashed_once(either, job):
    (job.root / "fields.json").write_text(json.dumps({"users": {"id": "id", "pin": "pin"}}))
    sent = either("--map fields.json --hash *.pin", schema(), record({"id": 1, "pin": "secret"}))
    assert sent.records == [{"id": 1, "pin": sha("secret")}]


def test_a_pick_sees_no_secret_of_the_other_stream(gluestick, job):
    pick = {"objects": "users", "id_field": "mail", "filter_ids": "rec.buyer", "target_fields": "tax_no"}
    (job.root / "fields.json").write_text(json.dumps({"orders": {"tax": {"pick": pick}}}))
    orders = schema("orders", (), {"buyer": TEXT}), record({"buyer": USER["mail"]}, "orders")
    gluestick("load", input=text_of([schema(), record(), *orders]))
    export = "export", "orders", "--output", "-", "--map", "fields.json", "--hash", "users.tax_no"
    assert Sent(gluestick(*export)).records == [{"tax": sha("secret")}]
    assert Sent(gluestick(*export, "--hash", "users.mail", "--hash", "*.buyer")).records == [{"tax": sha("secret")}]
    assert "both or neither" in gluestick(*export, "--hash", "users.mail", status=2).stderr
    done = gluestick(*export, "--drop", "users.tax_no", status=2)
    assert "tax_no" in done.stderr and "secret" not in done.stdout + done.stderr


def test_with_a_snapshot_a_pick_finds_the_rows_of_earlier_syncs(gluestick, job):
    pick = {"objects": "users", "id_field": "id", "filter_ids": "rec.id", "target_fields": "mail"}
    (job.root / "fields.json").write_text(json.dumps({"orders": {"id": "id", "mail": {"pick": pick}}}))

    def sync(orders, users, *streams):
        tap = [schema("orders", fields={"id": FIELDS["id"]}), *(record({"id": n}, "orders") for n in orders)]
        gluestick("load", input=text_of([*tap, schema(), *(record({"id": n, "mail": m}) for n, m in users)]))
        sent = gluestick.messages(*streams, "--snapshot", "--changed-only", "--map", "fields.json")
        return [(m["stream"], *m["record"].values()) for m in sent if m["type"] == "RECORD"]

    assert sync([1], [(1, "a"), (2, "b")]) == [("orders", 1, "a"), ("users", 1, "a"), ("users", 2, "b")]
    assert sync([2], []) == [("orders", 2, "b")]
    assert sync([], [(1, "c")], "orders") == [("orders", 1, "c")]
    assert sync([], []) == [("users", 1, "c")]


def test_a_mapping_carries_deletes_along(either, job):
    (job.root / "fields.json").write_text(json.dumps({"users": {"Id": "id"}}))
    tap = schema(fields=FIELDS | {"_sdc_deleted_at": TEXT}), record({"id": 1, "_sdc_deleted_at": "today"})
    assert either("--map fields.json", *tap).records == [{"Id": 1, "_sdc_deleted_at": "today"}]


@pytest.mark.parametrize("export_format", ["csv", "jsonl", "parquet"])
def test_export_takes_the_steps_for_other_formats(gluestick, job, export_format):
    gluestick("load", input=text_of([schema(), record()]))
    steps = "--drop users.tax_no --drop users.phones --hash users.mail --flatten 2 --as users=people"
    gluestick("export", "--format", export_format, *steps.split())
    read = {"csv": pl.read_csv, "jsonl": pl.read_ndjson, "parquet": pl.read_parquet}[export_format]
    flat = {"place__city": "Oslo", "place__since": "2020-02-03", "place__point__x": 1}
    assert read(job.output / f"people.{export_format}").to_dicts() == [{"id": 1, "mail": sha(USER["mail"]), **flat}]


def test_a_dropped_field_makes_no_row_changed(gluestick):
    for tax_no, count in ("a", 1), ("b", 0):
        gluestick("load", input=text_of([schema(), record(USER | {"tax_no": tax_no})]))
        assert len(gluestick.records("--changed-only", "--drop", "users.tax_no")) == count


def test_the_error_or_reject_for_a_bad_cell_shows_no_secret(gluestick, job):
    job.catalog("users", id="integer", pin="integer", absent="string")
    job.csv("users.csv", 'id,pin\n1,"se""cret"\n')
    said = gluestick("export", "--hash", "users.pin", "--drop", "users.absent", status=1).stderr
    assert "cret" not in said and 'column "pin"' in said and "line 2" in said
    gluestick("export", "--hash", "users.pin", "--on-bad-cell", "null")
    reject = json.loads((job.root / "etl-rejects/users.jsonl").read_text())
    assert (reject["line"], reject["column"], reject["value"]) == (2, "pin", "*")


@pytest.mark.parametrize("seed", range(20))
def test_random_taps_arrive_whole_and_alike_by_both_commands(gluestick, seed):
    syncs = list(random_syncs(random.Random(seed)))
    times = find_times(message for sync in syncs for message in sync)
    direct, passed, mapped, exported = (Target(times) for _ in range(4))
    steps = "--flatten", "2", "--hash", "*.id", "--set", "tenant=acme"
    for sync in syncs:
        direct.take(sync)
        passed.take(
            from_lines(
                gluestick("map", "--drop", "*.none", "--set", "t=", "--drop", "*.t", input=to_lines(sync)).stdout
            )
        )
        assert (passed.tables(), passed.state) == (direct.tables(), direct.state)

        mapped.take(from_lines(gluestick("map", *steps, input=to_lines(sync)).stdout))
        gluestick("load", input=to_lines(sync))
        exported.take(from_lines(gluestick("export", "--output", "-", *steps).stdout))
        assert exported.tables() == mapped.tables()


def test_a_config_holds_the_same_steps(either, job):
    config = {"drop": ["*.tax_no"], "hash": ["users.mail"], "set": {"tenant": 42}, "flatten": 1, "as": {"users": "u"}}
    (job.root / "config.json").write_text(json.dumps(config))
    steps = "--drop *.tax_no --hash users.mail --set tenant=42 --flatten 1 --as users=u"
    assert either("--config config.json", schema(), record()).messages == either(steps, schema(), record()).messages


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"dorp": ["*.a"]}, "dorp"),
        ({"drop": "*.a"}, "list"),
        ({"drop": ["a"]}, "STREAM.FIELD"),
        ({"flatten": -1}, "depth"),
        ({"map": {"users": {"a": 1}}}, "users"),
        (
            {"map": {"u": {"a": {"pick": dict.fromkeys(["objects", "id_field", "filter_ids", "target_fields"], "x")}}}},
            "export",
        ),
    ],
)
def test_a_bad_step_names_itself_before_anything_is_sent(mapped, job, config, said):
    (job.root / "config.json").write_text(json.dumps(config))
    sent = mapped("--config config.json", schema(), record(), status=2)
    assert said in sent.said and not sent.messages


def test_no_state_follows_a_broken_line(mapped):
    later = {"type": "STATE", "value": {"at": 2}}
    sent = mapped("--drop users.tax_no", schema(), record(), STATE, json.dumps(record())[:-9], later, status=1)
    assert sent.messages[-1] == STATE and "line 4" in sent.said and "secret" not in sent.said


@pytest.mark.parametrize("threads", ["1", "4"])
def test_a_slow_tap_is_not_held_back(gluestick, threads):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with gluestick.start("map", "--hash", "users.mail", "--threads", threads, **pipes) as process:
        for message in schema(), record(), STATE:
            process.stdin.write(text_of([message]).encode())
            assert select.select([process.stdout], [], [], 30)[0]
            assert json.loads(process.stdout.readline())["type"] == message["type"]


def test_long_interleaved_streams_keep_their_order_on_any_threads(gluestick):
    rng = random.Random(1)
    tap, expected = [schema("a"), schema("b")], []
    for n in range(20_000):
        stream = rng.choice("ab") if n % 1000 < 100 else "a"
        place = USER["place"] | ({f"new{n}": n} if n % 4999 == 0 else {})
        tap.append(record({"id": n, "tax_no": "secret", "place": place}, stream))
        expected.append({"id": n} | {f"place__{name}": value for name, value in place.items()})
        if n % 3000 == 0:
            tap += [STATE, schema("a", title=str(n))]
    steps = "map", "--drop", "*.tax_no", "--flatten", "1"
    outputs = {gluestick(*steps, "--threads", threads, input=text_of(tap)).stdout for threads in (1, 5)}
    assert len(outputs) == 1
    assert [m["record"] for m in parse(outputs.pop()) if m["type"] == "RECORD"] == expected


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_does_not_grow_with_the_input(gluestick):
    steps = "--drop", "users.tax_no", "--hash", "users.mail", "--set", "tenant=acme", "--threads", "4"
    megabyte = text_of([record(USER | {"note": "x" * 800})] * 1000).encode()
    with gluestick.start("map", *steps, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        process.stdin.writelines([text_of([schema()]).encode(), *[megabyte] * 150])
        peak_kilobytes = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])
    assert process.returncode == 0 and peak_kilobytes < 64_000
