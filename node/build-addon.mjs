// Builds build/node/gluestick.node with a C compiler alone. CC, CFLAGS and LDFLAGS are honoured.
// The flags are those of the release build in CMakeLists.txt.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import headers from "node-api-headers";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const OUTPUT = "build/node";
const addon = path.resolve(OUTPUT, "gluestick.node");
const flagsFile = path.join(OUTPUT, "flags");

// A tarball carries an addon and none of what built it. One for another platform could crash the process that loads it.
const loads = () => spawnSync(process.execPath, ["-e", "require(process.argv[1])", addon]).status === 0;
if (!fs.existsSync(flagsFile) && loads()) process.exit(0);

const words = (text) => text?.split(/\s+/).filter(Boolean) ?? [];
const compiler = words(process.env.CC || "cc");
const compileFlags = [
  ...words("-std=c11 -O3 -DNDEBUG -fPIC -fvisibility=hidden -pthread -Wall -Wextra -Wshadow -Iinclude -Isrc"),
  ...words("-D_GNU_SOURCE -D_DARWIN_C_SOURCE -D_FILE_OFFSET_BITS=64"),
  "-DGS_HAS_ZLIB", // Node's own, which it exports for addons.
  ...(process.arch === "x64" ? ["-mpopcnt"] : []),
  ...["-isystem", headers.include_dir, "-Wno-unused-parameter"],
  ...words(process.env.CFLAGS),
];
const linkFlags = [
  // Without nodelete, the end of a worker thread could unload code that is to run at exit.
  ...words(process.platform === "darwin" ? "-undefined dynamic_lookup -liconv" : "-Wl,-z,nodelete"),
  ...words("-shared -pthread -lm"),
  ...words(process.env.LDFLAGS),
];

async function compile(...flags) {
  const [command, ...own] = compiler;
  const [code] = await once(spawn(command, [...own, ...flags], { stdio: "inherit" }), "close").catch((error) => {
    console.error(`gluestick-c needs a C compiler, and cannot run ${command}: ${error.message}`);
    return [1];
  });
  if (code !== 0) process.exit(1);
}

const modified = (file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? -1;
const objectOf = (source) => path.join(OUTPUT, `${source.replaceAll("/", "-")}.o`);

const files = ["include", "src", "node/addon"].flatMap((folder) =>
  fs.readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name)),
);
const sources = files.filter((file) => file.endsWith(".c"));

// An object is kept while it is newer than its source, every header and the flags.
const flagsText = JSON.stringify([compiler, compileFlags]);
fs.mkdirSync(OUTPUT, { recursive: true });
if (modified(flagsFile) < 0 || fs.readFileSync(flagsFile, "utf8") !== flagsText) fs.writeFileSync(flagsFile, flagsText);
const newestShared = Math.max(...[flagsFile, ...files.filter((file) => file.endsWith(".h"))].map(modified));
const stale = sources.filter((source) => modified(objectOf(source)) <= Math.max(modified(source), newestShared));

async function work() {
  for (let source = stale.pop(); source; source = stale.pop()) {
    await compile(...compileFlags, "-c", source, "-o", objectOf(source));
  }
}
await Promise.all(Array.from({ length: os.availableParallelism() }, work));
await compile(...sources.map(objectOf), ...linkFlags, "-o", addon);
