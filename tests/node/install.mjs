// Installs the package as users do. It needs `make dist` and the registry, so `npm test` leaves it out.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const run = (cwd, command, ...words) => execFileSync(command, words, { cwd, encoding: "utf8" });

function newProject(context) {
  const project = fs.mkdtempSync(path.join(os.tmpdir(), "gluestick-install-"));
  context.after(() => fs.rmSync(project, { recursive: true }));
  fs.writeFileSync(path.join(project, "package.json"), "{}");
  fs.cpSync(path.join(CHECKOUT, "examples/job"), path.join(project, "job"), { recursive: true });
  return project;
}

function assertRunsMainJob(project, name) {
  const script = fs.readFileSync(path.join(CHECKOUT, "examples/csv.mjs"), "utf8").replace("gluestick-c", name);
  fs.writeFileSync(path.join(project, "etl.mjs"), script);
  assert.match(run(project, process.execPath, "etl.mjs"), /"id":9007199254740993,.*"tenant":"acme"/);
  const streams = run(project, process.execPath, "-p", `String(new (require("${name}").Reader)("job/sync-output"))`);
  assert.equal(streams, '["customers","invoices"]\n');
}

const [TARBALL] = fs.readdirSync(path.join(CHECKOUT, "dist")).filter((name) => name.endsWith(".tgz"));

test("from the tarball with no compiler, which is only needed if its addon does not load", (context) => {
  const project = newProject(context);
  run(project, "env", "CC=false", "npm", "install", "--no-audit", path.join(CHECKOUT, "dist", TARBALL));
  assertRunsMainJob(project, "gluestick-c");

  const installed = path.join(project, "node_modules/gluestick-c");
  fs.writeFileSync(path.join(installed, "build/node/gluestick.node"), "for another platform");
  run(installed, "npm", "run", "install");
  assertRunsMainJob(project, "gluestick-c");
});

test("from a git URL, under hotglue's name", (context) => {
  const project = newProject(context);
  const commit = run(CHECKOUT, "git", "rev-parse", "HEAD").trim();
  const url = pathToFileURL(path.resolve(CHECKOUT));
  run(project, "npm", "install", "--no-audit", `@hotglue/gluestick-ts@git+${url}#${commit}`);
  assertRunsMainJob(project, "@hotglue/gluestick-ts");
});
