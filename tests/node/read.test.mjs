import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import * as gs from "gluestick-c";
import pl from "nodejs-polars";
import {
  assertRefused,
  copyExampleJob,
  frameOf,
  inJobFolders,
  records,
  text,
  write,
  writeCatalog,
} from "./support.mjs";

inJobFolders();

function read(content, options) {
  write("sync-output/items.csv", content);
  return new gs.Reader().get("items", options);
}

test("a reader lists and types the streams of a job", () => {
  copyExampleJob();
  const reader = new gs.Reader();
  assert.equal(`${reader}`, '["customers","invoices"]');
  assert.deepEqual([reader.getPk("invoices"), reader.get("none"), reader.scan("none")], [["id"], null, null]);
  const customers = reader.get("customers", { catalogTypes: true });
  assert.equal(customers.getColumn("id").cast(pl.String).get(0), "9007199254740993");
  assert.deepEqual(customers.getColumn("postal_code").toArray(), ["00501", "9000", null]);
  const invoices = reader.get("invoices", { catalogTypes: true, parseNested: true });
  assert.deepEqual(invoices.toRecords()[1].address, { city: "Walvis Bay", floor: 2 });
});

test("date-times from text are microseconds", () => {
  writeCatalog("items", { at: { type: "string", format: "date-time" } });
  const at = read("at\n2024-03-01T10:00:00.123456789Z\n", { catalogTypes: true }).getColumn("at");
  assert.deepEqual([at.dtype.timeUnit, at.cast(pl.Int64).cast(pl.String).get(0)], ["us", "1709287200123456"]);
});

test("options of Polars keep the core's types and refusals", () => {
  const content = "# a note\nzip,n,code\n007,1,5\n010,-,6\n";
  const options = { commentPrefix: "#", nullValues: "-" };
  assert.deepEqual(read(content, { ...options, dtypes: { code: pl.String } }).rows(), [
    ["007", 1, "5"],
    ["010", null, "6"],
  ]);
  assert.deepEqual(read(content, { ...options, columns: [2], nRows: 1 }).toRecords(), [{ code: 5 }]);
  assert.deepEqual(read("1,x\n", { hasHeader: false }).rows(), [[1, "x"]]);
  assertRefused(() => read("a,b\n1,2\n1,2,3\n", options), "DATA", /items\.csv/);
  writeCatalog("items", { zip: { type: "boolean" } });
  assertRefused(() => read(content, { ...options, catalogTypes: true }), "DATA", /zip.*007|007.*zip/);
});

test("given types win over the catalog, and finding dates changes no other column", () => {
  const content = "zip,day,n\n007,2024-03-01,1\n";
  const dated = read(content, { tryParseDates: true });
  assert.deepEqual([dated.dtypes[1].variant, dated.row(0)[0]], ["Date", "007"]);
  writeCatalog("items", { n: { type: "string" } });
  assert.equal(read(content, { catalogTypes: true, dtypes: { n: pl.Int32 } }).dtypes[2].variant, "Int32");
});

test("options that the core serves", () => {
  assert.deepEqual(read(Buffer.from("name\nZoë\n", "latin1"), { encoding: "latin1" }).rows(), [["Zoë"]]);
  assert.deepEqual(read("n\n1\n", { inferSchemaLength: 0, rechunk: true }).rows(), [["1"]]);
});

test("an option that nothing would act on is refused", () => {
  assertRefused(() => read("n\n1\n", { catalog_types: true }), "ARGUMENT", /no reading option "catalog_types"/);
  assertRefused(() => read("n\n1\n", { skipRows: 0, endRows: 1 }), "ARGUMENT", /"endRows"/);
  assertRefused(() => read("n\n1\n", { chunksize: 10 }), "ARGUMENT", /"chunksize".*use scan/);
  assertRefused(() => new gs.Reader().scan("items", { nrows: 1 }), "ARGUMENT", /"nrows"/);
  assert.equal(read("n\n1\n", { nrows: undefined }).height, 1);
});

test("a scan is exported like the frame, any number of times", () => {
  copyExampleJob();
  const reader = new gs.Reader();
  const scan = reader.scan("customers");
  for (const table of [scan, scan, reader.get("customers", { catalogTypes: true }).lazy()])
    gs.toExport(table, "c", "out");
  gs.toExport(reader.get("customers", { catalogTypes: true }), "c", "once");
  assert.equal(text("out/data.singer"), text("once/data.singer").repeat(3));
});

test("a scan reports a bad cell when it is exported, and nothing is written", () => {
  writeCatalog("items", { on: { type: "boolean" } });
  write("sync-output/items.csv", "on\ntrue\nperhaps\n");
  const scan = new gs.Reader().scan("items");
  assertRefused(() => gs.toExport(scan, "items", "out", { exportFormat: "jsonl" }), "DATA", /line 3.*perhaps/);
  assert.ok(!fs.existsSync("out/items.jsonl"));
});

test("Parquet is read across row groups, and by column", () => {
  const height = 600_000;
  const frame = pl.DataFrame({ n: pl.intRange(0, height, 1, pl.Int64, true) });
  fs.mkdirSync("sync-output");
  frame.withColumns(...[..."abcd"].map((name) => pl.col("n").alias(name))).writeParquet("sync-output/a[1]*.parquet");
  const reader = new gs.Reader();
  assert.ok(reader.get("a[1]*").select("n").frameEqual(frame));
  gs.toExport(reader.scan("a[1]*", { columns: ["c"], nRows: 2 }), "items", "out");
  assert.deepEqual(records(), [{ c: 0 }, { c: 1 }]);
});

test("a damaged Parquet file is refused by name", () => {
  const whole = frameOf({ sku: "a" }, { sku: "b" }).writeParquet();
  const wrongSize = Buffer.concat([whole.subarray(0, -8), Buffer.from("\xff\xff\xff\x7fPAR1", "latin1")]);
  const noise = Buffer.concat([whole.subarray(0, 4), Buffer.alloc(whole.length - 12, 0x19), whole.subarray(-8)]);
  for (const bytes of [whole.subarray(0, 3), whole.subarray(0, -1), wrongSize, noise]) {
    write("sync-output/items.parquet", bytes);
    assertRefused(() => new gs.Reader().get("items"), "DATA", /items\.parquet/);
    assertRefused(() => new gs.Reader().getPk("items"), "DATA", /items\.parquet/);
  }
});

test("arguments of the wrong type are refused by name", () => {
  assertRefused(() => new gs.Reader(7), "ARGUMENT", /inputDir must be a string/);
  assertRefused(() => new gs.Reader().get(), "ARGUMENT", /stream must be a string/);
  assertRefused(() => new gs.Reader().get("a\0b"), "ARGUMENT", /zero byte/);
  assertRefused(() => read("a\n1\n", { catalogTypes: "yes" }), "ARGUMENT", /catalogTypes/);
  assertRefused(() => read("a\n1\n", { nRows: -1 }), "ARGUMENT", /nRows/);
  assertRefused(() => read("a\n1\n", { onBadCell: "skip" }), "ARGUMENT", /onBadCell.*skip/);
  assertRefused(() => new gs.Reader().scan("items", { skipRows: 1 }), "ARGUMENT", /use get/);
});
