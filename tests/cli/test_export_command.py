import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


def test_many_batches_get_their_constants(gluestick, job):
    job.catalog("rows", ["id"], id="integer", tenant="string")
    job.csv("rows.csv", "tenant,id\n" + "".join(f"old,{n}\n" for n in range(40_000)))
    long = 'more than twelve bytes, "é" = ☃'
    gluestick("export", "--set", "tenant=first", "--set", f"note={long}", "--set=tenant=acme", "--set", "blank=")
    records = [line["record"] for line in job.lines()[1:-1]]
    assert records == [{"tenant": "acme", "id": n, "note": long, "blank": ""} for n in range(40_000)]
    assert list(records[0]) == ["tenant", "id", "note", "blank"]


def test_output_is_the_same_for_any_number_of_threads(gluestick, job):
    job.csv("rows.csv", "id,text\n" + "".join(f'{n},"line\n{n}"\n' for n in range(60_000)))
    assert len({gluestick("export", "-o", "-", "--threads", count).stdout for count in (1, 2, 7)}) == 1


def test_late_cells_that_defeat_the_guessed_types(gluestick, job):
    job.catalog("rows", id="integer", day="date-time")
    job.csv("rows.csv", "id,day\n" + "1,03/04/2024\n" * 30_000 + f"{2**70},25/04/2024\n")
    assert "exported 30,001 in" in gluestick("export").stderr
    lines = job.lines()
    assert len(lines) == 30_003
    assert lines[1]["record"] == {"id": 1, "day": "2024-04-03T00:00:00.000000Z"}
    assert lines[-2]["record"] == {"id": 2**70, "day": "2024-04-25T00:00:00.000000Z"}


def test_named_streams_go_in_their_order_and_once(gluestick, example):
    messages = gluestick.messages("invoices", "customers", "invoices")
    assert [m["stream"] for m in messages if m["type"] == "SCHEMA"] == ["invoices", "customers"]


def test_a_stream_keeps_the_slash_that_its_file_lost(gluestick, job):
    job.catalog("sales/orders", ["id"], id="integer")
    job.csv("sales_orders-20260101T000000.csv", "id\n1\n")
    schema, record = gluestick.messages()
    assert (schema["stream"], schema["key_properties"], record["stream"]) == ("sales/orders", ["id"], "sales/orders")


@pytest.mark.parametrize("cell", ["seven,{}", "7,{'a': "])
@pytest.mark.parametrize("options", [[], ["--snapshot", "--changed-only"], ["--format", "csv"], ["--output", "-"]])
def test_a_bad_stream_takes_the_whole_job_back(gluestick, job, contents, cell, options):
    for name in "ab":
        job.catalog(name, ["id"], id="integer", extra="object")
        job.csv(f"{name}.csv", "id,extra\n1,{}\n")
    gluestick("export", *options)
    job.csv("a.csv", "id,extra\n2,{}\n")
    job.csv("b.csv", f"id,extra\n2,{{}}\n{cell}\n")
    before = contents()
    failed = gluestick("export", *options, status=1)
    assert "b.csv: line 3, column" in failed.stderr
    assert failed.stdout == ""
    assert contents() == before


def test_bad_cells_can_be_set_aside(gluestick, job):
    job.catalog("rows", id="integer", extra="object")
    job.csv("rows.csv", "id,extra\nseven,{}\n8,{'a': \n")
    assert "warning: 2 bad cells became null" in gluestick("export", "--on-bad-cell", "null").stderr
    assert job.records() == [{"extra": {}}, {"id": 8}]
    rejects = (job.root / "etl-rejects/rows.jsonl").read_text().splitlines()
    assert [json.loads(line)["value"] for line in rejects] == ["seven", "{'a': "]


def test_encoding(gluestick, job):
    job.csv("rows.csv", "name\nCafé\n".encode("cp1252"))
    assert "encoding" in gluestick("export", status=1).stderr
    assert gluestick.records("--encoding", "cp1252") == [{"name": "Café"}]


def test_only_the_taps_state_goes_down_a_pipe(gluestick, example):
    assert "STATE" not in [message["type"] for message in gluestick.messages()]
    state = {"bookmarks": {"invoices": {"id": 2**70}}}
    (example.root / "state.json").write_text(json.dumps(state, indent=2))
    *others, last = gluestick.messages()
    assert last == {"type": "STATE", "value": state}
    assert [message["type"] for message in others].count("STATE") == 0
    for path in example.input.iterdir():
        path.unlink()
    assert gluestick.messages() == [last]


def test_standard_output_can_be_a_file_and_leaves_no_scratch(gluestick, example, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with open(tmp_path / "out", "w") as file:
        gluestick("export", "-o", "-", "--changed-only", stdout=file)
    assert (tmp_path / "out").read_text("utf-8") == gluestick("export", "-o", "-").stdout
    assert list(scratch.iterdir()) == []
    assert not example.output.exists()


def test_mappings_rename_keys_and_pick_from_other_streams(gluestick, example):
    pick = {"objects": "customers", "id_field": "id", "filter_ids": "rec.customer_id", "target_fields": "name"}
    mappings = {"invoices": {"Number": "id", "Customer": {"pick": pick}}, "costumers": {"Id": "id"}}
    (example.root / "map.json").write_text(json.dumps(mappings))
    done = gluestick("export", "invoices", "--map", "map.json", "--set", "tenant=acme")
    assert 'no stream "costumers"; did you mean "customers"?' in done.stderr
    assert example.lines()[0]["key_properties"] == ["Number"]
    assert example.records() == [
        {"Number": "A-001", "Customer": "Harbour Supplies", "tenant": "acme"},
        {"Number": "A-002", "Customer": "Dune Tours, Ltd", "tenant": "acme"},
    ]


def test_a_pick_from_a_missing_stream_is_left_out_with_a_warning(gluestick, example):
    pick = {"objects": "people", "id_field": "id", "filter_ids": "rec.customer_id", "target_fields": "name"}
    (example.root / "map.json").write_text(json.dumps({"invoices": {"Number": "id", "Customer": {"pick": pick}}}))
    assert '"people" is absent' in gluestick("export", "invoices", "--map", "map.json").stderr
    assert example.records() == [{"Number": "A-001"}, {"Number": "A-002"}]


def test_a_mapping_that_drops_a_key_leaves_none(gluestick, job):
    job.catalog("rows", ["a", "b"], a="integer", b="integer")
    job.csv("rows.csv", "a,b\n1,1\n1,2\n")
    (job.root / "map.json").write_text('{"rows": {"A": "a"}}')
    assert "without keys" in gluestick("export", "--map", "map.json").stderr
    assert job.lines()[0]["key_properties"] == []


def test_changed_only(gluestick, job):
    job.catalog("rows", ["id"], id="integer", name="string", extra="object")
    job.csv("rows.csv", "id,name,extra\n1,a,{'x': 1}\n2,b,\n")
    assert len(gluestick.records("--changed-only")) == 2
    assert gluestick.records("--changed-only") == []
    job.csv("rows.csv", 'id,name,extra\n1,a,"{""x"": 1}"\n2,B,\n3,c,\n')
    assert gluestick.records("--changed-only") == [{"id": 2, "name": "B"}, {"id": 3, "name": "c"}]


def test_snapshot(gluestick, job):
    job.catalog("rows", ["id"], id="integer", extra="object")
    job.csv("rows.csv", "id,extra\n1,{'x': 1}\n2,{}\n")
    gluestick("export", "--snapshot")
    job.csv("rows.csv", "id,extra\n2,{'y': [2]}\n3,\n")
    merged = [{"id": 1, "extra": {"x": 1}}, {"id": 2, "extra": {"y": [2]}}, {"id": 3}]
    assert gluestick.records("--snapshot") == merged
    assert pq.read_table(job.snapshots / "rows.snapshot.parquet")["id"].to_pylist() == [1, 2, 3]


def test_a_stream_without_keys_gets_no_snapshot(gluestick, job):
    job.csv("rows.csv", "id\n1\n")
    assert "no keys" in gluestick("export", "--snapshot").stderr
    assert (job.records(), job.snapshots.exists()) == ([{"id": 1}], False)


def test_parquet_in_many_batches(gluestick, job):
    count = 70_000
    table = pa.table(
        {"id": range(count), "tags": [[{"n": n}] for n in range(count)]}, metadata={"key_properties": "['id']"}
    )
    pq.write_table(table, job.input / "rows.parquet", row_group_size=40_000)
    gluestick("export", "--format", "parquet", "--set", "tenant=acme")
    written = pq.read_table(job.output / "rows.parquet")
    assert written.to_pydict() == table.to_pydict() | {"tenant": ["acme"] * count}
    assert json.loads(written.schema.metadata[b"key_properties"]) == ["id"]
    assert gluestick("head", "rows", "-n1", "--columns", "tags", "--json").stdout == '{"tags":[{"n":0}]}\n'


@pytest.mark.parametrize("group_rows", [300, 4_500, 20_000])
def test_parquet_of_long_text_keeps_its_order(gluestick, job, group_rows):
    texts = [str(n).ljust(1000, "x") for n in range(20_000)]
    pq.write_table(pa.table({"text": texts}), job.input / "rows.parquet", row_group_size=group_rows)
    assert gluestick.records() == [{"text": text} for text in texts]


@pytest.mark.parametrize("place", ["footer", "late page"])
def test_broken_parquet_is_bad_data(gluestick, job, place):
    path = job.input / "rows.parquet"
    pq.write_table(pa.table({"id": range(150_000)}), path, row_group_size=70_000)
    whole, at = path.read_bytes(), pq.read_metadata(path).row_group(2).column(0).data_page_offset
    path.write_bytes(whole[:-9] if place == "footer" else whole[:at] + b"\xff" * 40 + whole[at + 40 :])
    complaint = gluestick("export", status=1).stderr
    assert "rows.parquet" in complaint and "Traceback" not in complaint
    assert not (job.output / "data.singer").exists()


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_export_load_export_gives_the_same_records(gluestick, example, format):
    (example.root / "state.json").write_text('{"at": 7}')
    first = gluestick("export", "--output", "-").stdout
    gluestick("check", input=first)
    gluestick("load", "--root", "copy", "--format", format, input=first)
    assert gluestick.messages("--root", "copy") == gluestick.messages()


def test_a_skipped_row_comes_again(gluestick, job, monkeypatch):
    job.catalog("t", ["id"], id="integer", code={"type": "string", "maxLength": 2})
    job.csv("t.csv", "id,code\n1,ok\n2,long\n")
    assert 'stream "t": key "id" = "2"' in gluestick("export", "--changed-only", status=1).stderr
    assert gluestick.records("--changed-only", "--on-bad-row", "skip") == [{"id": 1, "code": "ok"}]
    monkeypatch.setenv("GLUESTICK_ON_BAD_ROW", "skip")
    assert gluestick.records("--changed-only") == []
    rejects = (job.root / "etl-rejects/t.jsonl").read_text().splitlines()
    assert [json.loads(line)["record"] for line in rejects] == [{"id": 2, "code": "long"}] * 2


def test_a_mapping_has_paths_constants_and_lookups(gluestick, job):
    job.catalog("t", place="object", open="boolean")
    job.csv("t.csv", "place,open\n{'city': 'Oslo'},False\n")
    state = {"lookup": {"src": "open", "map": {"True": "live", "False": "closed"}}}
    fields = {"city": "place.city", "origin": {"const": "shop"}, "state": state, "level": "teir"}
    (job.root / "fields.json").write_text(json.dumps({"t": fields}))
    assert "teir" in gluestick("export", "--map", "fields.json").stderr
    assert job.records() == [{"city": "Oslo", "origin": "shop", "state": "closed"}]
