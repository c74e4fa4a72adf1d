// Frames into the core and back, for every type, slice and chunking.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import * as gs from "gluestick-c";
import pl from "nodejs-polars";
import { addon } from "../../node/dist/addon.js";
import { toPieces } from "../../node/dist/frames.js";
import { assertRefused, frameOf, inJobFolders, lines, records } from "./support.mjs";

inJobFolders();

const throughCore = (frame, options) => addon.cast({ rows: toPieces(frame), ...options });

/** The pieces of a table that is one IPC stream. */
function once(bytes) {
  const left = [bytes];
  return (path) => {
    if (left.length === 0) return false;
    fs.writeFileSync(path, left.pop());
    return true;
  };
}

function everyType(height) {
  const rows = Array.from({ length: height }, (_, n) => ({
    n: n % 7 === 3 ? null : n % 100,
    flag: n % 5 === 1 ? null : n % 3 === 0,
    text: n % 11 === 2 ? null : "é".repeat(n % 9) + (n % 13),
    list: n % 6 === 4 ? null : Array.from({ length: n % 4 }, (_, i) => (i === 1 ? null : `an item of row ${n}`)),
    object:
      n % 8 === 5 ? null : { on: n % 2 === 0, lines: [{ quantity: n }], note: n % 3 ? null : "a note that is long" },
    nothing: null,
  }));
  const n = pl.col("n");
  const numbers = ["Int8", "Int16", "Int32", "UInt8", "UInt16", "UInt32", "UInt64", "Float32", "Float64"];
  return frameOf(...rows).withColumns(
    ...numbers.map((type) => n.cast(pl[type]).alias(type)),
    n.cast(pl.Decimal(20, 2)).alias("decimal"),
    n.cast(pl.Date).alias("date"),
    n.cast(pl.Time).alias("time"),
    n.cast(pl.Duration("ms")).alias("duration"),
    n.cast(pl.Datetime("ms")).alias("local"),
    n.cast(pl.Datetime("ns", "Asia/Tokyo")).alias("zoned"),
    pl.col("text").cast(pl.Categorical).alias("category"),
  );
}

function assertSameFrame(actual, expected) {
  assert.deepEqual(actual.columns, expected.columns);
  assert.deepEqual(actual.dtypes, expected.dtypes);
  assert.ok(actual.frameEqual(expected, true));
}

test("a long frame with lists, whose pieces are copied, comes back as it went and is left whole", () => {
  const [frame, same] = [everyType(10_000), everyType(10_000)];
  assertSameFrame(throughCore(frame), same);
  assertSameFrame(frame, same);
});

test("every type comes back as it went, from any slice", () => {
  const frame = everyType(3000);
  assertSameFrame(throughCore(frame), frame);
  for (const start of [0, 1, 7, 8, 13]) {
    for (const length of [0, 1, 9, 700])
      assertSameFrame(throughCore(frame.slice(start, length)), frame.slice(start, length));
  }
  const chunked = frame.slice(3, 5).vstack(frame.slice(100, 600)).vstack(frame.slice(1, 1));
  assertSameFrame(throughCore(chunked), chunked);
});

test("arrays that the core has sliced come back whole", () => {
  const frame = everyType(200).drop("category");
  // A limit cuts the end of a batch, and a long one goes back in several runs.
  assertSameFrame(throughCore(frame, { nRows: 77 }), frame.head(77));
  const long = pl.concat(Array(400).fill(frame), { rechunk: true, how: "vertical" });
  assertSameFrame(addon.cast({ rows: once(long.writeIPCStream()) }), long);
});

test("a frame of many pieces and chunks keeps its order", () => {
  const frame = pl.DataFrame({ text: Array.from({ length: 60_000 }, (_, n) => `${n}`.padEnd(200, ".")) });
  const back = throughCore(frame);
  assert.ok(back.nChunks() > 1);
  assertSameFrame(back, frame);
});

test("string views are read too", () => {
  const frame = everyType(100);
  // Polars uses them in its IPC files, which are a stream after eight bytes of magic.
  assertSameFrame(addon.cast({ rows: once(frame.writeIPC().subarray(8)) }), frame);
});

test("a stream that is cut anywhere is refused", () => {
  const stream = everyType(5).writeIPCStream();
  for (let size = 0; size < stream.length; size += 37) {
    assertRefused(() => addon.cast({ rows: once(stream.subarray(0, size)) }), "HOST", /cut short/);
  }
});

test("columns may have the names of a DataFrame's members", () => {
  const row = { height: 2, width: 3, columns: "c", slice: "s", inner: "i", "^a$": "p", "*": "star" };
  fs.writeFileSync("items.csv", `${Object.keys(row)}\n${Object.values(row)}\n`);
  gs.toExport(new gs.Reader(".").get("items"), "items", "stage", { exportFormat: "parquet" });
  const frame = new gs.Reader("stage").get("items");
  gs.toExport(frame, "items", "out");
  gs.toExport(frame, "items", "out", { exportFormat: "csv" });
  assert.deepEqual(records(), [row]);
  assert.deepEqual(fs.readFileSync("out/items.csv"), fs.readFileSync("items.csv"));
});

test("a frame without columns is an empty stream", () => {
  gs.toExport(pl.DataFrame(), "items", "out");
  assert.deepEqual(
    lines("out/data.singer").map((message) => message.type),
    ["SCHEMA", "STATE"],
  );
});
