import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import * as gs from "gluestick-c";
import { assertRefused, inJobFolders, records, write } from "./support.mjs";

inJobFolders();

const names = (options) => [...new gs.Reader().get("s", options).getColumn("name")];

test("gzipped CSV is CSV, also for a scan and with the options of Polars", () => {
  write("sync-output/s.csv.gz", Buffer.concat([gzipSync("name\n"), gzipSync("Åse\n".repeat(50_000))]));
  assert.deepEqual(names(), Array(50_000).fill("Åse"));
  assert.equal(names({ commentPrefix: "#" }).length, 50_000);
  gs.toExport(new gs.Reader().scan("s"), "s", "out");
  assert.equal(records().length, 50_000);
});

test("gzip that was cut is an error", () => {
  write("sync-output/s.csv.gz", gzipSync("name\na\nb\n").subarray(0, -6));
  assertRefused(names, "DATA", /s\.csv\.gz: the gzip data is broken/);
});

test("an encoding means what it does to TextDecoder", () => {
  const rows = Buffer.alloc(5 * 30_000, Buffer.from([0x61, 0x5c, 0x93, 0x8c, 0x0a]));
  write("sync-output/s.csv.gz", gzipSync(Buffer.concat([Buffer.from("name\n"), rows])));
  assert.deepEqual(names({ encoding: "shift_jis" }), Array(30_000).fill("a\\東"));
  write("sync-output/s.csv.gz", gzipSync(Buffer.from("name\n\x80\n", "latin1")));
  assert.deepEqual(names({ encoding: "windows-1252" }), ["€"]);
  assertRefused(() => names({ encoding: "utf-16le" }), "DATA", /is not utf-16le/);
  assertRefused(() => names({ encoding: "none" }), "ARGUMENT", /none/);
});

test("a script can keep naming the encoding that its snapshot once had", () => {
  const options = { encoding: "latin1" };
  write("snapshots/s.snapshot.csv", Buffer.from("id,name\n1,é\n", "latin1"));
  for (let run = 0; run < 2; run++) {
    const ids = gs.readSnapshots("s", "snapshots", { ...options, columns: ["id"] });
    const stored = gs.readSnapshots("s", "snapshots", { ...options, nRows: 1 });
    assert.deepEqual([...stored.getColumn("name")], ["é"]);
    const merged = gs.snapshotRecords(ids, "s", "snapshots", [], false, true, false, false, false, options);
    assert.equal(merged.getColumn("name").get(0), "é");
  }
});

test("a scan is tied to the file that it first saw", () => {
  write("sync-output/s.csv", "a,b\n1,2\n");
  write("other/sync-output/s.csv", "b,a\n3,4\n");
  const scan = new gs.Reader().scan("s");
  process.chdir("other");
  gs.toExport(scan, "s", "out");
  assert.deepEqual(records(), [{ a: 1, b: 2 }]);
  fs.renameSync("sync-output/s.csv", "../sync-output/s.csv");
  assertRefused(() => gs.toExport(scan, "s", "out"), "DATA", /replaced or changed/);
});
