import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import * as gs from "gluestick-c";
import pl from "nodejs-polars";
import {
  assertRefused,
  frameOf,
  inJobFolders,
  largeFrame,
  lines,
  records,
  runScript,
  text,
  write,
  writeCatalog,
} from "./support.mjs";

inJobFolders();

const require = createRequire(import.meta.url);

test("import and require give the same functions", () => {
  const required = require("gluestick-c");
  const imported = new Map(Object.entries(gs));
  for (const [name, value] of Object.entries(required)) assert.equal(imported.get(name), value, name);
  assert.equal(typeof required.toExport, "function");
});

test("Singer options reach the core", () => {
  const frame = frameOf({ id: 1, on: null, tags: ["a", null] });
  const schema = { properties: { on: { type: ["boolean", "null"] } } };
  gs.toSinger(frame, "items", "out");
  gs.toExport(frame, "items", "out", { keepNullFields: true });
  gs.toExport(frame, "items", "out", { trimNestedNulls: true, keys: "id", targetStateFields: "id" });
  gs.toExport(frame.drop("tags"), "items", "out", { schema, coerceBooleanNulls: true });
  assert.deepEqual(records(), [
    { id: 1, tags: '["a",null]' },
    { id: 1, on: null, tags: ["a", null] },
    { id: 1, tags: ["a"] },
    { id: 1, on: false },
  ]);
  const header = lines("out/data.singer")[6];
  assert.deepEqual([header.key_properties, header["x-hotglue"]], [["id"], { target_state_fields: ["id"] }]);
});

test("CSV writes date-times as Polars does, in their own zone", () => {
  const at = pl.Series("at", [1_700_000_000_123]).cast(pl.Int64);
  const zones = [undefined, "UTC", "Asia/Tokyo"];
  const frame = pl.DataFrame(zones.map((zone) => at.cast(pl.Datetime("ms", zone)).alias(`${zone}`)));
  process.env.DEFAULT_EXPORT_FORMAT = "CSV";
  gs.toExport(frame, "items", "out");
  assert.equal(text("out/items.csv"), frame.writeCSV().toString());
});

test("Parquet keeps its keys beside Polars' own metadata", () => {
  const frame = frameOf({ clé: 1, tags: ["a"] });
  gs.toExport(frame, "items", "out", { exportFormat: "parquet", keys: ["clé"] });
  const reader = new gs.Reader("out");
  assert.deepEqual(reader.getPk("items"), ["clé"]);
  assert.deepEqual(Object.keys(reader.getMetadata("items")), ["ARROW:schema", "key_properties"]);
  assert.ok(pl.readParquet("out/items.parquet").frameEqual(frame));
});

test("a large Parquet export is one file of several row groups", () => {
  const frame = largeFrame();
  gs.toExport(frame, "items", "out", { exportFormat: "parquet", keys: ["id"] });
  assert.deepEqual(fs.readdirSync("out"), ["items.parquet"]);
  assert.ok(pl.readParquet("out/items.parquet").frameEqual(frame, true));
  const reader = new gs.Reader("out");
  assert.ok(reader.get("items").frameEqual(frame, true));
  assert.deepEqual(reader.getPk("items"), ["id"]);
});

test("failures are GluestickErrors with a code", () => {
  const frame = frameOf({ id: 1 });
  for (const table of [null, [{ id: 1 }], frame.getColumn("id")]) {
    assertRefused(() => gs.toExport(table, "items", "out"), "ARGUMENT", /expected a DataFrame/);
  }
  assertRefused(() => gs.toExport(frame, "items"), "ARGUMENT", /outputDir/);
  assertRefused(() => gs.toExport(frame, "items", "out", { keys: [1] }), "ARGUMENT", /keys/);
  assertRefused(() => gs.toExport(frame.lazy().select("none"), "items", "out"), "DATA", /none/);
  write("taken", "");
  assert.throws(() => gs.toExport(frame, "items", "taken/out"), { code: "IO", errno: -os.constants.errno.ENOTDIR });
});

test("warnings go to Node's own channel", () => {
  const { stdout, stderr } = runScript(
    `gs.toExport(pl.DataFrame({ id: [1, null] }), "items", "out", { keys: ["id"] });`,
  );
  assert.equal(stdout, "");
  assert.match(stderr, /GluestickWarning: .*null/);
});

test("repeated exports hold no memory while the event loop stands still", () => {
  const { stdout, stderr } = runScript(`
    const frame = pl.DataFrame({ text: Array(10_000).fill("x".repeat(1000)) });
    const run = (times) => {
      for (let n = 0; n < times; n++) gs.toExport(frame, "items", "out", { exportFormat: "csv" });
      return process.memoryUsage().rss;
    };
    const settled = run(3);
    console.log((run(10) - settled) / 1e6);`);
  assert.ok(Number.parseFloat(stdout) < 50, `100 MB of exports kept ${stdout} MB ${stderr}`);
});

test("a worker thread has an addon of its own", async () => {
  write("sync-output/items.csv", "id\n1\n");
  const source = `const gs = require(${JSON.stringify(require.resolve("gluestick-c"))});
    gs.toExport(new gs.Reader().scan("items"), "items", "out");`;
  assert.deepEqual(await once(new Worker(source, { eval: true }), "exit"), [0]);
  gs.toExport(new gs.Reader().get("items"), "items", "out");
  assert.deepEqual(records(), [{ id: 1 }, { id: 1 }]);
});

test("a whole number has no fraction, at any depth and in every text format", () => {
  const frame = pl.DataFrame({ n: [1, 2.5], list: [[3, 0.5], [1e21]] });
  for (const exportFormat of ["singer", "jsonl", "csv"]) gs.toExport(frame, "t", "out", { exportFormat });
  assert.match(text("out/data.singer"), /"record":\{"n":1,"list":\[3,0.5\]\}/);
  assert.deepEqual(lines("out/data.singer")[0].schema.properties.n.type, ["number", "null"]);
  assert.equal(text("out/t.jsonl"), '{"n":1,"list":[3,0.5]}\n{"n":2.5,"list":[1e+21]}\n');
  assert.equal(text("out/t.csv"), 'n,list\n1,"[3,0.5]"\n2.5,[1e+21]\n');
});

test("an empty sync is declared as a full one", () => {
  const floor = { type: ["integer", "null"] };
  const fields = {
    floor,
    place: { type: ["object", "null"], properties: { floor } },
    bag: { type: ["object", "null"] },
  };
  writeCatalog("t", fields);
  for (const rows of ['1,"{""floor"": 2}","{""a"": 1}"\n', ",,\n", ""]) {
    write("sync-output/t.csv", `floor,place,bag\n${rows}`);
    gs.toExport(new gs.Reader().get("t", { catalogTypes: true, parseNested: true }), "t", "out");
  }
  const schemas = lines("out/data.singer").flatMap((message) => message.schema?.properties ?? []);
  assert.deepEqual(schemas, [fields, fields, fields]);
});

test("an iterable of tables is exported as one", () => {
  function* chunks() {
    yield frameOf({ id: 1, qty: null });
    yield frameOf({ qty: 0.5, id: 2 }).lazy();
    yield frameOf({ id: 3, late: "x" });
  }
  for (const exportFormat of ["singer", "csv", "parquet"]) gs.toExport(chunks(), "t", "out", { exportFormat });
  assert.deepEqual(records(), [{ id: 1 }, { id: 2, qty: 0.5 }, { id: 3, late: "x" }]);
  assert.equal(lines("out/data.singer").length, 5);
  assert.equal(text("out/t.csv"), "id,qty,late\n1,,\n2,0.5,\n3,,x\n");
  assert.equal(pl.readParquet("out/t.parquet").writeCSV().toString(), text("out/t.csv"));
  gs.toSinger([], "t", "none");
  assert.deepEqual(records("none/data.singer"), []);
});

test("an iterable's own exception reaches the caller, and nothing is written", () => {
  const mine = new RangeError("mine");
  function* chunks() {
    yield frameOf({ id: 1 });
    throw mine;
  }
  assert.throws(
    () => gs.toExport(chunks(), "t", "out"),
    (error) => error === mine,
  );
  assertRefused(() => gs.toExport([{ id: 1 }], "t", "out"), "ARGUMENT", /DataFrame/);
  assert.deepEqual(fs.readdirSync("out"), []);
});

test("a bad row is named by its key, or set aside", () => {
  const frame = frameOf({ id: "a", due: "03/04/2026" }, { id: "b", due: "soon" });
  const options = { keys: "id", dayfirst: true, schema: { properties: { due: { type: "string", format: "date" } } } };
  assertRefused(() => gs.toExport(frame, "t", "out", options), "DATA", /stream "t": key "id" = "b"/);
  gs.toExport(frame, "t", "out", { ...options, onBadRow: "skip" });
  assert.deepEqual(records(), [{ id: "a", due: "2026-04-03" }]);
  assert.deepEqual(lines("etl-rejects/t.jsonl")[0].record, { id: "b", due: "soon" });
  assertRefused(() => gs.toExport(frame, "t", "out", { onBadRow: "drop" }), "ARGUMENT", /"drop"/);
});
