import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { CHECKOUT, copyExampleJob, inJobFolders, runModule, text } from "./support.mjs";

inJobFolders();

test("the code in docs/typescript.md runs as printed", () => {
  copyExampleJob();
  const blocks = [...text(path.join(CHECKOUT, "docs/typescript.md")).matchAll(/^```js\n(.*?)^```/gms)];
  assert.ok(blocks.length > 0);
  const { status, stderr } = runModule(blocks.map((block) => block[1]).join("\n"));
  assert.equal(status, 0, stderr);
});

test("the examples run", () => {
  copyExampleJob();
  const env = { ...process.env, ROOT_DIR: process.cwd() };
  const run = (name) => execFileSync(process.execPath, [path.join(CHECKOUT, "examples", name)], { env }).toString();
  assert.match(run("csv.mjs"), /"id":9007199254740993,.*"tenant":"acme"/);
  assert.match(run("parquet.mjs"), /invoices, keyed by id:.*A-002/s);
});
