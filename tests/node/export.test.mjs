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

test("CSV spells date-times as Polars does, in their own zone", () => {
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
