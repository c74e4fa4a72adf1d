// Loops over calls of every kind in the working folder, and prints what grows with each. leaks.test.mjs runs it.
import assert from "node:assert/strict";
import fs from "node:fs";
import { setImmediate } from "node:timers/promises";
import * as gs from "gluestick-c";
import { frameOf, write, writeCatalog } from "./support.mjs";

const CALLS = 20;
/** Heaps take some rounds to settle, and a leak never does. They also swing, so growth is taken over several. */
const MOST_ROUNDS = 25;
const LATEST_ROUNDS = 5;
/** The C heap shows only in the size of the process, so the values are large enough to show there. */
const LONG = "x".repeat(64 << 10);
/** For each call. Compiled code grows the JavaScript heap by less, and a reference to a frame also keeps its memory. */
const LEAST_LEAK = { heap: 1024, resident: LONG.length / 2, descriptors: 1 };

async function holdings() {
  // Native finalizers run when the event loop turns, and may free more objects.
  for (let turn = 0; turn < 2; turn++) {
    globalThis.gc();
    await setImmediate();
  }
  const { heapUsed, rss } = process.memoryUsage();
  return { heap: heapUsed, resident: rss, descriptors: fs.readdirSync("/dev/fd").length };
}

async function leaks(call) {
  const history = [await holdings()];
  const isSettled = (name) =>
    history.length > LATEST_ROUNDS &&
    history.at(-1)[name] - history.at(-1 - LATEST_ROUNDS)[name] < LATEST_ROUNDS * CALLS * LEAST_LEAK[name];
  let growing = Object.keys(LEAST_LEAK);
  while (history.length <= MOST_ROUNDS && growing.length > 0) {
    for (let count = 0; count < CALLS; count++) call();
    history.push(await holdings());
    growing = growing.filter((name) => !isSettled(name));
  }
  return growing;
}

const frame = frameOf({ id: 1, text: LONG, lines: JSON.stringify([{ sku: LONG }]), at: "2024-03-01" });
const INTEGER = { type: "integer" };
const fails = (call) => () => assert.throws(call, gs.GluestickError);
const giveUp = () => {
  gs.toExport(frame, "items", "out");
  throw new gs.GluestickError("given up");
};

const kept = [];

const CASES = {
  "read CSV": () => new gs.Reader().get("items", { catalogTypes: true }),
  "read through Polars": () => new gs.Reader().get("items", { commentPrefix: "#" }),
  "read Parquet": () => [new gs.Reader().get("stored"), new gs.Reader().getMetadata("stored")],
  "export a scan": () => gs.toExport(new gs.Reader().scan("items"), "items", "out", { exportFormat: "jsonl" }),
  "export Singer": () => gs.toSinger(frame, "items", "out", { keys: "id" }),
  "export Parquet": () => gs.toExport(frame, "items", "out", { exportFormat: "parquet" }),
  "merge a snapshot": () => gs.snapshotRecords(frame, "items", "snapshots"),
  "drop redundant rows": () => gs.job(() => gs.dropRedundant(frame, "items", "snapshots", "id")),
  "explode and compress": () => gs.compressRowsToCol(gs.explodeJsonToRows(frame, "lines"), "lines", "id"),
  map: () => gs.mapFieldsDf(frame, { Text: "text" }),
  "infer a schema": () => gs.genSingerHeader(frame, false),
  "parse a value": () => gs.parseObjs(`{'text': '${LONG}', 'id': 9007199254740993}`),
  "fill variables": () => gs.formatStrSafely("{name}", { name: LONG }),
  "fail on a cell": fails(() => gs.localizeDatetime(frame, "text")),
  "fail on a row": fails(() => gs.toExport(frame, "items", "out", { schema: { properties: { text: INTEGER } } })),
  "fail on an argument": fails(() => gs.toExport(frame, LONG, "out", { keys: [LONG, 1] })),
  "fail on a file": fails(() => new gs.Reader().get("broken")),
  "fail in a job": fails(() => gs.job(giveUp)),
  "leak on purpose": () => kept.push([new Array(1000).fill(0), Buffer.from(LONG), fs.openSync(".")]),
};

writeCatalog("items", { id: INTEGER });
write("sync-output/items.csv", `id,text\n1,${LONG}\n`);
write("sync-output/stored.parquet", frame.writeParquet());
write("sync-output/broken.parquet", LONG);
for (const [name, call] of Object.entries(CASES)) {
  const growing = await leaks(call);
  if (growing.length > 0) console.log(`${name}: ${growing}`);
}
