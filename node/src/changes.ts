/** Change detection. */
import type { DataFrame } from "nodejs-polars";
import { addon } from "./addon";
import { refuseUnknown } from "./errors";
import { type Table, toRows } from "./rows";
import type { Keys } from "./snapshots";

export interface ChangeOptions {
  /** A snapshot in the same folder, such as `Invoices_<flow>`. Rows whose key is no `InputId` there count as new. */
  acknowledged?: string;
}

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
  options: ChangeOptions = {},
): DataFrame {
  refuseUnknown("dropRedundant", options, { acknowledged: true });
  const batch = { rows: toRows(table), stream: name, snapshotDir: outputDir, pk, useCsv };
  return addon.dropRedundant({ ...batch, updatedFlag, acknowledged: options.acknowledged });
}

/**
 * Makes rows new again for `dropRedundant` under this name, at once or with the `job`. The table needs only the key's
 * columns. With an empty `pk`, it holds the whole rows.
 */
export function forgetRows(table: Table, name: string, outputDir: string, pk: Keys): void {
  addon.forgetRows({ rows: toRows(table), stream: name, snapshotDir: outputDir, pk, useCsv: false });
}
