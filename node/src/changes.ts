/** Change detection. */
import type { DataFrame } from "nodejs-polars";
import { addon } from "./addon";
import { type Table, toRows } from "./rows";
import type { Keys } from "./snapshots";

/**
 * Returns the rows that are new or changed since earlier runs, the last of each key.
 *
 * Their fingerprints go to the snapshot `{name}.hash`. They become final when the process exits with 0, at `commit()`
 * or at the end of a `job`, so after a failure the next run gets the rows again.
 *
 * @param updatedFlag Add the column `_updated`, which says whether the key was known.
 */
export function dropRedundant(
  table: Table,
  name: string,
  outputDir: string,
  pk: Keys = [],
  updatedFlag = false,
  useCsv = false,
): DataFrame {
  return addon.dropRedundant({ rows: toRows(table), stream: name, snapshotDir: outputDir, pk, updatedFlag, useCsv });
}
