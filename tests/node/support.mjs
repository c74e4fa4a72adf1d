import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterEach, beforeEach } from "node:test";
import { fileURLToPath } from "node:url";
import { GluestickError } from "gluestick-c";
import pl from "nodejs-polars";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

const SETTINGS = /^(ROOT|ROOT_DIR|DEFAULT_EXPORT_FORMAT|OUTPUT_FILE_PREFIX|USE_CATALOG_SCHEMA|TENANT|HG_.*)$/;

/** Runs each test of the file in an empty folder, with none of the library's settings. */
export function inJobFolders() {
  let folder;
  beforeEach(() => {
    for (const name of Object.keys(process.env)) if (SETTINGS.test(name)) delete process.env[name];
    folder = fs.mkdtempSync(path.join(os.tmpdir(), "gluestick-node-"));
    process.chdir(folder);
  });
  afterEach(() => {
    process.chdir(CHECKOUT);
    fs.rmSync(folder, { recursive: true });
  });
}

export const copyExampleJob = () => fs.cpSync(path.join(CHECKOUT, "examples/job"), ".", { recursive: true, filter });
const filter = (source) => !["etl-output", "snapshots"].includes(path.basename(source));

export function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
}

export function writeCatalog(stream, properties) {
  write("catalog.json", JSON.stringify({ streams: [{ stream, schema: { type: "object", properties } }] }));
}

export const text = (file) => fs.readFileSync(file, "utf8");
export const lines = (file) => text(file).trimEnd().split("\n").map(JSON.parse);
export const records = (file = "out/data.singer") => lines(file).flatMap((message) => message.record ?? []);
export const frameOf = (...rows) => pl.readJSON(Buffer.from(JSON.stringify(rows)), { inferSchemaLength: rows.length });

/** Enough for three row groups of a Parquet export. */
export const largeFrame = () =>
  pl
    .DataFrame({ id: pl.intRange(0, 40_000, 1, pl.Int64, true) })
    .withColumns(pl.col("id").cast(pl.String).str.padEnd(1000, "x").alias("text"));

export function assertRefused(call, code, message) {
  assert.throws(call, (error) => {
    assert.ok(error instanceof GluestickError, error.stack);
    assert.match(error.message, message);
    assert.equal(error.code, code);
    return true;
  });
}

/** Runs a module in another process, where the two packages are found from any folder. */
export function runModule(source) {
  const located = source.replace(/"(gluestick-c|nodejs-polars)"/g, (_, name) => `"${import.meta.resolve(name)}"`);
  return spawnSync(process.execPath, ["--input-type=module", "-e", located], { encoding: "utf8" });
}

export const runScript = (body) =>
  runModule(`import * as gs from "gluestick-c"; import pl from "nodejs-polars"; ${body}`);
