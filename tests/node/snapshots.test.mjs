import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import * as gs from "gluestick-c";
import pl from "nodejs-polars";
import { frameOf, inJobFolders, records, runScript } from "./support.mjs";

inJobFolders();

const merge = (rows, ...rest) => gs.snapshotRecords(frameOf(...rows), "items", "snapshots", ...rest);
const stored = (options) => gs.readSnapshots("items", "snapshots", options)?.rows() ?? null;

for (const useCsv of [false, true]) {
  test(`a ${useCsv ? "CSV" : "Parquet"} snapshot keeps the last row of each key`, () => {
    assert.deepEqual([stored(), stored({ nRows: 1 })], [null, null]);
    assert.deepEqual(
      merge(
        [
          { id: 1, v: "a" },
          { id: 1, v: "b" },
        ],
        "id",
        false,
        useCsv,
      ).rows(),
      [[1, "b"]],
    );
    assert.deepEqual(merge([{ id: 2, v: "c" }], "id", true, useCsv).rows(), [[2, "c"]]);
    assert.deepEqual(stored(), [
      [1, "b"],
      [2, "c"],
    ]);
    assert.deepEqual(stored({ columns: ["v"], nRows: 1 }), [["b"]]);
  });
}

test("flagged rows are removed from a snapshot", () => {
  merge([
    { id: 1, gone: false },
    { id: 2, gone: false },
  ]);
  merge([{ id: 1, gone: true }], "id", true, false, false, false, false, { deleted: "gone" });
  assert.deepEqual(stored(), [[2, false]]);
});

test("dropRedundant returns new and changed rows", () => {
  const changes = (...rows) => gs.dropRedundant(frameOf(...rows), "items", "snapshots", "id", true).rows();
  assert.deepEqual(changes({ id: 1, v: "a" }, { id: 2, v: "b" }), [
    [1, "a", false],
    [2, "b", false],
  ]);
  assert.deepEqual(changes({ id: 1, v: "a" }, { id: 2, v: "B" }), [[2, "B", true]]);
  gs.commit();
  assert.equal(gs.readSnapshots("items.hash", "snapshots").height, 2);
});

test("fingerprints become final only at a clean exit", () => {
  const sent = (ending) =>
    runScript(`console.log(gs.dropRedundant(pl.DataFrame({ id: [1] }), "items", "snapshots", "id").height); ${ending}`);
  const endings = ["throw new Error()", "process.exitCode = 3", "process.kill(process.pid, 'SIGKILL')", "", ""];
  assert.deepEqual(
    endings.map((ending) => sent(ending).stdout.trim()),
    ["1", "1", "1", "1", "0"],
  );
});

test("a job publishes all of its files or none", async () => {
  const work = () => {
    gs.toExport(merge([{ id: 1 }]), "items", "out");
    assert.ok(!fs.existsSync("snapshots/items.snapshot.parquet"));
    return "done";
  };
  const failure = new RangeError("the script failed");
  const fail = () => {
    work();
    throw failure;
  };
  assert.throws(() => gs.job(fail), failure);
  await assert.rejects(
    gs.job(() => setImmediate().then(fail)),
    failure,
  );
  assert.equal(stored(), null);

  assert.equal(await gs.job(() => setImmediate().then(work)), "done");
  assert.equal(
    gs.job(() => merge([{ id: 2 }]).height),
    2,
  );
  assert.deepEqual([records(), stored()], [[{ id: 1 }], [[1], [2]]]);
});

test("ids are looked up by value, on any column and in either direction", () => {
  const frame = frameOf({ externalId: 7, ref: "901", id: null }, { externalId: 8, ref: "x", id: "own" });
  const find = (pk, options) => gs.mergeIdFromSnapshot(frame, "snapshots", "items", "f", pk, options);
  assert.equal(find("id"), frame);
  fs.mkdirSync("snapshots");
  fs.writeFileSync("snapshots/items_f.snapshot.csv", "InputId,RemoteId\n7,901\na,902\n");
  assert.deepEqual(find("id").getColumn("id").toArray(), ["901", "own"]);
  assert.deepEqual(find("input", { on: "ref", reverse: true }).getColumn("input").toArray(), ["7", null]);
  assert.throws(() => find("id", { on: "fer" }), /no column "fer"/);
  assert.throws(() => find("id", { revers: true }), /revers/);
});

test("a merge into a long history keeps every other row", () => {
  const ids = Array.from({ length: 200_000 }, (_, at) => at);
  gs.snapshotRecords(pl.DataFrame({ id: ids }), "items", "snapshots", "id", true);
  const merged = gs.snapshotRecords(pl.DataFrame({ id: [60_000, -1] }), "items", "snapshots");
  const expected = [...ids.filter((id) => id !== 60_000), 60_000, -1];
  assert.deepEqual(merged.getColumn("id").toArray(), expected);
  assert.deepEqual(pl.readParquet("snapshots/items.snapshot.parquet").getColumn("id").toArray(), expected);
});
