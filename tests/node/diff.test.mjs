import assert from "node:assert/strict";
import { test } from "node:test";
import * as gs from "gluestick-c";
import { assertRefused, inJobFolders, write } from "./support.mjs";

inJobFolders();

test("diff counts and shows what changed", () => {
  write("old/s.csv", "id,total,at\n9007199254740993,7.5,1\n2,5.0,1\n");
  write("new/s.jsonl", '{"id":2,"total":5,"at":2}\n{"id":9007199254740993,"total":7.25,"at":2}\n');
  const { agree, streams, text } = gs.diff("old", "new", { ignore: "s.at" });
  assert.deepEqual([agree, streams.s.same, streams.s.changed], [false, 1, 1]);
  const example = { kind: "changed", key: { id: 9007199254740993n }, field: "total", old: 7.5, new: 7.25 };
  assert.deepEqual(streams.s.examples, [example]);
  assert.match(text, /7\.5 -> 7\.25/);
  assert.equal(gs.diff("old", "new", { ignore: ["at", "total"] }).agree, true);
});

test("diff refuses a corrupt file and an unknown option", () => {
  write("old/s.jsonl", '{"id":');
  assertRefused(() => gs.diff("old", "old"), "DATA", /s\.jsonl: line 1/);
  assertRefused(() => gs.diff("old", "old", { keys: "id" }), "ARGUMENT", /"keys"/);
});
