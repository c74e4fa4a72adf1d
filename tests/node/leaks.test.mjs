import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { CHECKOUT, inJobFolders } from "./support.mjs";

inJobFolders();

test("no call keeps a reference, memory or a descriptor, whether it succeeds or fails", () => {
  // glibc then maps each large value on its own, so that memory which was freed earlier cannot hide it.
  const env = { ...process.env, MALLOC_MMAP_THRESHOLD_: "32768" };
  const script = `${CHECKOUT}/tests/node/leaks.mjs`;
  const printed = execFileSync(process.execPath, ["--expose-gc", script], { env, encoding: "utf8" });
  assert.equal(printed, "leak on purpose: heap,resident,descriptors\n");
});
