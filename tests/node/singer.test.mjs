import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import test from "node:test";
import * as gs from "gluestick-c";
import { assertRefused, inJobFolders, records, write } from "./support.mjs";

inJobFolders();

const properties = { id: { type: "integer" }, name: { type: ["string", "null"] } };
const schema = (stream) => JSON.stringify({ type: "SCHEMA", stream, schema: { properties }, key_properties: ["id"] });
const record = (stream, id) => `{"type":"RECORD","stream":"${stream}","record":{"id":${id},"name":"Zoë"}}`;
const STATE = '{"type":"STATE","value":{"at":1}}';
const sync = (...messages) => `${messages.join("\n")}\n`;

for (const format of [undefined, "parquet"]) {
  test(`a sync that is loaded as ${format ?? "CSV"} is read and exported whole`, () => {
    write("tap", sync(schema("users"), record("users", "9007199254740993"), schema("__proto__"), STATE));
    const report = gs.loadSinger("tap", "job", { format });
    assert.deepEqual([report.ok, report.lines, report.records, report.states], [true, 4, 1, 1]);
    assert.deepEqual(Object.keys(report.streams), ["users", "__proto__"]);
    assert.ok(report.streams.users.path.endsWith(`.${format ?? "csv"}`));
    const reader = new gs.Reader(undefined, "job");
    assert.deepEqual(reader.getPk("users"), ["id"]);
    gs.toExport(reader.scan("users"), "users", "out");
    assert.match(fs.readFileSync("out/data.singer", "utf8"), /"id":9007199254740993,"name":"Zoë"/);
    assert.ok(gs.checkSinger("out/data.singer").ok);
  });
}

test("input is a descriptor, or what has one, such as a piped standard input", () => {
  write("tap", sync(schema("t"), record("t", 1), STATE));
  assert.equal(gs.checkSinger(fs.openSync("tap")).records, 1);
  const script = `(await import("${import.meta.resolve("gluestick-c")}")).loadSinger(process.stdin)`;
  const tap = "sleep 0.5; cat tap";
  const run = spawnSync("sh", ["-c", `(${tap}) | "$0" --input-type=module -e "$1"`, process.execPath, script]);
  assert.equal(run.status, 0, String(run.stderr));
  gs.toExport(new gs.Reader().scan("t"), "t", "out");
  assert.deepEqual(records(), [{ id: 1, name: "Zoë" }]);
});

test("a check lists the first problems and counts all", () => {
  write("tap", sync(schema("t"), record("t", '"one"'), record("t", '"two"'), STATE));
  const { ok, errors, problems } = gs.checkSinger("tap", { maxProblems: 1 });
  assert.deepEqual([ok, errors, problems.length], [false, 2, 1]);
  assert.deepEqual(
    { ...problems[0], message: "" },
    { line: 2, stream: "t", field: "id", message: "", isWarning: false },
  );
  assert.equal(gs.checkSinger("tap", { maxProblems: null }).problems.length, 2);
});

test("a load's problems are warnings", async () => {
  write("tap", sync(schema("t"), "Starting the sync", record("t", 1)));
  const warned = once(process, "warning");
  assert.equal(gs.loadSinger("tap").skipped, 1);
  assert.match((await warned)[0].message, /^line 2: /);
});

test("bad input and bad options are refused, and nothing is written", () => {
  write("tap", sync(schema("t"), record("t", 1), '{"type":'));
  assertRefused(() => gs.loadSinger("tap"), "DATA", /line 3/);
  assertRefused(() => gs.loadSinger("tap", ".", { format: "xml" }), "ARGUMENT", /xml/);
  assertRefused(() => gs.loadSinger("tap", ".", { root: "job" }), "ARGUMENT", /loadSinger has no option "root"/);
  assertRefused(() => gs.checkSinger("tap", { format: "csv" }), "ARGUMENT", /"format"/);
  assertRefused(() => gs.checkSinger("tap", { maxProblems: 0 }), "ARGUMENT", /maxProblems/);
  for (const source of [null, undefined, Buffer.from("{}")])
    assertRefused(() => gs.checkSinger(source), "ARGUMENT", /path/);
  assert.deepEqual(new gs.Reader().keys(), []);
});
