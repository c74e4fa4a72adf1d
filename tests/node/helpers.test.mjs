import assert from "node:assert/strict";
import { test } from "node:test";
import * as gs from "gluestick-c";
import pl from "nodejs-polars";
import { assertRefused, frameOf, inJobFolders, writeCatalog } from "./support.mjs";

inJobFolders();

test("parseObjs keeps every value exactly", () => {
  assert.deepEqual(gs.parseObjs("[9007199254740991, 9007199254740993, -1e-7, '', (None,)]"), [
    9007199254740991,
    9007199254740993n,
    -1e-7,
    "",
    [null],
  ]);
  const tricky = '{"__proto__": {"a": 1}, "half": "\\ud800", "zero": "a\\u0000b"}';
  assert.deepEqual(gs.parseObjs(tricky), JSON.parse(tricky));
  assert.deepEqual(["null", "{'cut", undefined].map(gs.parseObjs), [null, "{'cut", undefined]);
  assertRefused(() => gs.parseObjs("[".repeat(1000)), "LIMIT", /256/);
});

test("deepConvertDatetimes copies, and refuses what it cannot write", () => {
  const value = { log: [{ at: new Date(-1) }], bytes: Buffer.from("a") };
  assert.deepEqual(gs.deepConvertDatetimes(value), {
    log: [{ at: "1969-12-31T23:59:59.999000Z" }],
    bytes: value.bytes,
  });
  assert.ok(value.log[0].at instanceof Date);
  assertRefused(() => gs.deepConvertDatetimes(new Date(Number.NaN)), "DATA", /invalid/);
  value.log.push(value);
  assertRefused(() => gs.deepConvertDatetimes(value), "LIMIT", /nested/);
});

test("schemas of values and frames", () => {
  assert.deepEqual(gs.toSingerSchema([2n ** 70n]).items.type, ["integer", "null"]);
  const frame = frameOf({ tags: ["a"], at: 5 }).withColumn(pl.col("at").cast(pl.Datetime("ms")));
  const [formatted, header] = gs.genSingerHeader(frame, false);
  assert.deepEqual(formatted.toRecords(), [{ tags: '["a"]', at: "1970-01-01T00:00:00.005000Z" }]);
  assert.deepEqual([header.properties.tags.type, header.properties.at.format], [["string", "null"], "date-time"]);
  assert.deepEqual(gs.genSingerHeader(frame, true)[0].toRecords()[0].tags, ["a"]);
});

test("localizeDatetime updates the frame", () => {
  const frame = pl.DataFrame({ text: ["1 Mar 2024", "soon"], local: [new Date(5), null] });
  assertRefused(() => gs.localizeDatetime(frame, "text"), "DATA", /row 1.*soon/);
  assertRefused(() => gs.localizeDatetime(frame, "none"), "ARGUMENT", /none/);
  gs.localizeDatetime(frame, "text", { errors: "coerce" });
  gs.localizeDatetime(frame, "local");
  assert.deepEqual(frame.rows(), [
    [new Date("2024-03-01"), new Date(5)],
    [null, null],
  ]);
  assert.deepEqual(
    frame.getColumns().map((column) => column.dtype.timeZone),
    ["UTC", "UTC"],
  );
});

const ORDERS = [
  { id: 1, lines: "[{'sku': 'a', 'n': '2'}, {'sku': 'b', 'n': '3'}]" },
  { id: 2, lines: null },
];

test("arrays explode to rows, and compress back", () => {
  writeCatalog("orders", {
    lines: { type: "array", items: { type: "object", properties: { n: { type: "integer" } } } },
  });
  const exploded = gs.explodeJsonToRows(frameOf(...ORDERS), "lines", { stream: "orders" });
  assert.deepEqual(exploded.columns, ["id", "lines.sku", "lines.n"]);
  assert.deepEqual(exploded.rows(), [
    [1, "a", 2],
    [1, "b", 3],
    [2, null, null],
  ]);
  assert.deepEqual(gs.compressRowsToCol(exploded, "lines", "id").toRecords(), [
    {
      id: 1,
      lines: [
        { sku: "a", n: 2 },
        { sku: "b", n: 3 },
      ],
    },
    { id: 2, lines: [] },
  ]);
  assert.deepEqual(gs.explodeJsonToRows(frameOf({ tags: ["a", "b"] }), "tags").rows(), [["a"], ["b"]]);
  assertRefused(() => gs.explodeJsonToRows(frameOf({ ...ORDERS[0], "lines.n": 1 }), "lines"), "ARGUMENT", /lines\.n/);
});

test("objects explode to columns", () => {
  const reducer = gs.arrayToDictReducer("sku", "n");
  assert.deepEqual(gs.explodeJsonToCols(frameOf(...ORDERS), "lines", { reducer }).toRecords(), [
    { id: 1, "lines.a": "2", "lines.b": "3" },
    { id: 2, "lines.a": null, "lines.b": null },
  ]);
  const account = frameOf({ ref: "{'name': 'Cash', 'value': 35}" });
  assert.deepEqual(gs.jsonTupleToCols(account, "ref").toRecords(), [{ Name: "Cash", Value: 35 }]);
  assertRefused(() => gs.explodeJsonToCols(frameOf({ ref: "{cut" }), "ref"), "DATA", /row 0/);
});

test("parseDfCols parses the declared columns alone", () => {
  const frame = frameOf({ tags: "['a']", note: "['a']" });
  const schema = { properties: { tags: { type: "array" }, note: { type: "string" }, absent: { type: "object" } } };
  assert.deepEqual(gs.parseDfCols(frame, schema).toRecords(), [{ tags: ["a"], note: "['a']" }]);
});

test("mapFieldsDf reads paths, constants and lookups", () => {
  const frame = frameOf({ vendor: { name: "Acme" }, text: "{'n': 7}", open: false });
  const state = { lookup: { src: "open", map: { True: "live", False: "closed" } } };
  const mapping = { name: "vendor.name", n: "text.n", origin: { const: "shop" }, state, none: "vendor.absent" };
  assert.deepEqual(gs.mapFieldsDf(frame, mapping, {}, { keepColumns: false }).toRecords(), [
    { name: "Acme", n: 7, origin: "shop", state: "closed", none: null },
  ]);
  assertRefused(() => gs.mapFieldsDf(frame, { both: ["text", "open"] }), "DATA", /"both": values of different types/);
  assertRefused(() => gs.mapFieldsDf(frame, { a: { lookup: { src: "open" } } }), "ARGUMENT", /"a": map is missing/);
});

test("mapFieldsDf nests, picks and matches", () => {
  const frame = frameOf({ id: 7, account: 2, cf_tier: "gold" });
  const mapping = {
    ref: { value: "id" },
    name: { pick: { objects: "accounts", id_field: "id", filter_ids: "account", target_fields: "name" } },
    custom: { pickregex: { regex_field: "cf_(?=t)" } },
  };
  const plain = (mapped) => JSON.parse(mapped.writeJSON({ format: "json" }));
  const expected = { ref: { value: 7 }, name: "Bank", custom: { cf_tier: "gold" } };
  const accounts = [
    { id: 1, name: "Cash" },
    { id: 2, name: "Bank" },
  ];
  assert.deepEqual(plain(gs.mapFieldsDf(frame, mapping, { accounts }, { keepColumns: false })), [expected]);
  assert.deepEqual(plain(gs.mapFieldsDf(frame, mapping, { accounts: frameOf(...accounts) })), [
    { ...frame.toRecords()[0], ...expected },
  ]);
  assertRefused(
    () => gs.mapFieldsDf(frame, { x: { pickregex: { regex_field: "(" } } }),
    "ARGUMENT",
    /regular expression/,
  );
});

test("a misspelt option names itself", () => {
  const frame = frameOf({ a: "[]" });
  for (const call of [gs.explodeJsonToRows, gs.explodeJsonToCols, gs.localizeDatetime]) {
    assertRefused(() => call(frame, "a", { dorp: true }), "ARGUMENT", /no option "dorp"/);
  }
  assertRefused(() => gs.mapFieldsDf(frame, {}, {}, { keep: true }), "ARGUMENT", /no option "keep"/);
  assertRefused(() => gs.job(assert.fail, { root: "." }), "ARGUMENT", /no option "root"/);
});
