import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import * as gs from "gluestick-c";
import pl from "nodejs-polars";
import { assertRefused, inJobFolders, write, writeCatalog } from "./support.mjs";

inJobFolders();

const DATE_TIME = { type: "string", format: "date-time" };
const days = (column) => column.date.strftime("%F").toArray();

function read(field, cells, options) {
  write("sync-output/items.csv", `v\n${cells.join("\n")}\n`);
  writeCatalog("items", { v: field });
  return new gs.Reader().get("items", { catalogTypes: true, ...options }).getColumn("v");
}

test("a number that a double would change makes its column decimal", () => {
  for (const catalogTypes of [true, false]) {
    const column = read({ type: "number" }, ["5.25", "99999999999999.99"], { catalogTypes });
    assert.deepEqual(column.cast(pl.String).toArray(), ["5.25", "99999999999999.99"]);
  }
  assert.deepEqual(read({ type: "number" }, ["0.33333333333333333333"]).toArray(), [1 / 3]);
});

test("an ambiguous date needs dayfirst, and never becomes null", () => {
  assertRefused(() => read(DATE_TIME, ["03/04/2024"], { onBadCell: "null" }), "DATA", /line 2.*dayfirst/);
  assert.deepEqual(days(read(DATE_TIME, ["03/04/2024"], { dayfirst: false })), ["2024-03-04"]);
  const frame = () => pl.DataFrame({ due: ["03/04/2024"] });
  assertRefused(() => gs.localizeDatetime(frame(), "due", { errors: "coerce" }), "DATA", /dayfirst/);
  assert.deepEqual(days(gs.localizeDatetime(frame(), "due", { dayfirst: true })), ["2024-04-03"]);
});

test("the environment sets the order of dates and what bad cells become", (t) => {
  const settings = { GLUESTICK_DAYFIRST: "true", GLUESTICK_ON_BAD_CELL: "null" };
  Object.assign(process.env, settings);
  t.after(() => {
    for (const name of Object.keys(settings)) delete process.env[name];
  });
  assert.deepEqual(days(read(DATE_TIME, ["03/04/2024", "soon"])), ["2024-04-03", null]);
  assertRefused(() => read(DATE_TIME, ["soon"], { onBadCell: "error" }), "DATA", /soon/);
  assertRefused(() => gs.localizeDatetime(pl.DataFrame({ due: ["soon"] }), "due"), "DATA", /soon/);
});

test("a field keeps its type where its objects are empty or its integers long", () => {
  const cases = [
    ["object", "{}", "{}"],
    ["object", '""', undefined],
    ["integer", "100000000000000000000", "100000000000000000000"],
  ];
  for (const [index, [type, cell, json]] of cases.entries()) {
    const frame = pl.DataFrame([read({ type }, [cell], { parseNested: true })]);
    gs.toExport(gs.snapshotRecords(frame, `items${index}`, "snapshots", []), "items", `out${index}`);
    const [schema, record] = fs.readFileSync(`out${index}/data.singer`, "utf8").split("\n");
    assert.deepEqual(JSON.parse(schema).schema.properties.v.type, [type, "null"]);
    assert.equal(record.match(/"v":(.*)}}/)?.[1], json);
  }
});

test("a sync without a frame gives a CSV snapshot's date-times as a merge does", () => {
  const frame = pl.DataFrame([read(DATE_TIME, ["2024-03-01"])]);
  gs.snapshotRecords(frame, "items", "snapshots", [], false, true);
  assert.deepEqual(days(gs.snapshotRecords(null, "items", "snapshots").getColumn("v")), ["2024-03-01"]);
});
