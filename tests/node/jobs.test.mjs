import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import * as gs from "gluestick-c";
import { assertRefused, frameOf, inJobFolders, records, runScript, write } from "./support.mjs";

inJobFolders();

const take = (...ids) => gs.dropRedundant(frameOf(...ids.map((id) => ({ id }))), "items", "snapshots", "id");
const idsOf = (frame) => frame.getColumn("id").toArray();

test("jobs that overlap are separate", async () => {
  const work = (id) =>
    gs.job(async () => {
      const changed = take(id);
      await setTimeout(10 * id);
      gs.toExport(changed, "items", "out");
      await setTimeout(20);
      assert.equal(id, 2);
    });
  const results = await Promise.allSettled([1, 2, 3].map(work));
  assert.deepEqual(
    results.map((result) => result.status),
    ["rejected", "fulfilled", "rejected"],
  );
  assert.deepEqual(records(), [{ id: 2 }]);
  assert.deepEqual(idsOf(take(1, 2, 3)), [1, 3]);
});

test("code that runs while a job waits is outside it", async () => {
  const failing = gs.job(() => setTimeout(10).then(() => assert.fail()));
  gs.toExport(frameOf({ id: 1 }), "items", "out");
  await assert.rejects(failing);
  assert.deepEqual(records(), [{ id: 1 }]);
});

test("a job that needs a snapshot which another holds fails at once", async () => {
  const work = (id) => gs.job(async () => gs.snapshotRecords(frameOf({ id }), "items", "snapshots"));
  const [first, second] = await Promise.allSettled([work(1), work(2)]);
  assert.equal(first.status, "fulfilled");
  assert.match(second.reason.message, /another job or call of this thread has it/);
  assert.deepEqual(idsOf(gs.readSnapshots("items", "snapshots")), [1]);
});

const TAKE = `gs.dropRedundant(pl.DataFrame({ id: [1] }), "items", "snapshots", "id")`;
const inWorker = (body) => `
  const { Worker } = await import("node:worker_threads");
  const source = 'import * as gs from "gluestick-c"; import pl from "nodejs-polars"; ${body}';
  new Worker(new URL("data:text/javascript," + encodeURIComponent(source)), { execArgv: [] }).on("error", () => {});`;

for (const [ending, script, comesAgain] of [
  ["a caught failure of the export", `try { gs.toExport(${TAKE}, "items", "out", { exportFormat: "x" }) } catch {}`, 1],
  [
    "a misspelt option of the export",
    `const rows = ${TAKE}; try { gs.toExport(rows, "items", "out", { kees: [] }) } catch {}`,
    1,
  ],
  ["an export of what is no frame", `${TAKE}; try { gs.toExport(7, "items", "out") } catch {}`, 1],
  ["a handled uncaught exception", `${TAKE}; process.on("uncaughtException", () => {}); throw new Error()`, 1],
  ["an exit with 0 inside a job", `gs.job(() => { gs.toExport(${TAKE}, "items", "out"); process.exit(0) })`, 1],
  ["a job that never settles", `gs.job(() => new Promise(() => ${TAKE}))`, 1],
  ["a failure in a worker", inWorker(`${TAKE}; throw new Error()`), 1],
  ["a worker that ends well", inWorker(TAKE), 0],
]) {
  test(`after ${ending}, rows ${comesAgain ? "come again" : "count as sent"}`, () => {
    const { status, stderr } = runScript(script);
    assert.equal(status, 0, stderr);
    assert.equal(take(1).height, comesAgain);
  });
}

test("rows that were forgotten or not acknowledged come again", () => {
  const frame = frameOf({ id: "a" }, { id: "b" }, { id: "c" });
  const again = (options) => idsOf(gs.dropRedundant(frame, "items", "snapshots", "id", false, false, options));
  again();
  gs.commit();
  gs.forgetRows(frameOf({ id: "b" }), "items", "snapshots", "id");
  assert.deepEqual(again(), ["b"]);
  write("snapshots/Items_flow.snapshot.csv", "InputId,RemoteId\na,1\nb,2\n");
  assert.deepEqual(again({ acknowledged: "Items_flow" }), ["c"]);
  assertRefused(() => again({ acknowleged: "Items_flow" }), "ARGUMENT", /no option "acknowleged"/);
});

test("a skipped row comes again", (t) => {
  process.env.GLUESTICK_ON_BAD_ROW = "skip";
  t.after(() => delete process.env.GLUESTICK_ON_BAD_ROW);
  gs.job(() => gs.toExport(take(1, 2), "items", "out", { schema: { properties: { id: { maximum: 1 } } } }));
  assert.deepEqual(records(), [{ id: 1 }]);
  assert.deepEqual(idsOf(take(1, 2)), [2]);
});

test("each call logs one line, without values", (t) => {
  write("sync-output/sites.csv", "id,at\nsecret,2026-03-01\n");
  process.env.NODE_DEBUG = "gluestick";
  t.after(() => delete process.env.NODE_DEBUG);
  const { stderr } = runScript(`
    const reader = new gs.Reader();
    reader.get("absent");
    reader.get("sites", { nullValues: "-" });
    const sites = reader.get("sites");
    gs.localizeDatetime(sites, "at");
    gs.mergeIdFromSnapshot(sites, "snapshots", "sites", "typo", "remote", { on: "id" });
    gs.mapFieldsDf(sites, { level: "teir" });
    gs.toExport(gs.dropRedundant(sites, "sites", "snapshots", "id"), "sites", "out");`);
  assert.deepEqual(
    [...stderr.matchAll(/^GLUESTICK \d+: (.*?)(?: \(\d+ ms\))?$/gm)].map((match) => match[1]),
    [
      "absent: no file in ./sync-output",
      "sites: 1 rows read from 1 file(s)",
      "sites: 1 row read from 1 file",
      "localizeDatetime: 1 rows",
      "sites_typo: no snapshot in snapshots",
      "mapping: 1 rows, 0 of 1 fields have a source",
      "sites: 1 rows in, 1 out: 1 new, 0 changed, 0 unchanged",
      "sites: 1 rows in, 1 exported to data.singer, 0 rejected",
    ],
  );
  assert.match(stderr, /GluestickWarning: .*no column "teir"/);
});
