/** Comparing what two runs wrote. */
import { addon } from "./addon";
import { GluestickError } from "./errors";
import { parseObjs } from "./values";

export interface DiffOptions {
  /** Fields to leave out, as "stream.field", or for every stream as "field". */
  ignore?: string | readonly string[];
  /** Fields that pair rows, in place of the streams' own keys. */
  key?: string | readonly string[];
  nullIsAbsent?: boolean;
  /** How many to keep of each difference. The default is 3. */
  examples?: number;
}

/** A member `old` or `new` is left out where the field is absent. */
export interface DiffExample {
  kind: "changed" | "null_or_absent" | "removed" | "added";
  key: Record<string, unknown>;
  field?: string;
  old?: unknown;
  new?: unknown;
  row?: Record<string, unknown>;
}

/** With the names of the command's JSON. */
export interface StreamDiff {
  agree: boolean;
  only_in: "old" | "new" | null;
  old_rows: number;
  new_rows: number;
  same: number;
  changed: number;
  null_or_absent: number;
  removed: number;
  added: number;
  key: string[];
  fields: Record<string, { changed: number; null_or_absent: number }>;
  schema: { field: string | null; old: string | string[] | null; new: string | string[] | null }[];
  examples: DiffExample[];
}

export interface Diff {
  agree: boolean;
  streams: Record<string, StreamDiff>;
  /** The command's report. */
  text: string;
}

/**
 * Compares two files, folders or job folders by stream and key, whatever the order of rows and the formatting.
 * A path that is missing or a file that is corrupt throws.
 */
export function diff(oldPath: string, newPath: string, options: DiffOptions = {}): Diff {
  const { ignore, key, nullIsAbsent, examples, ...others } = options;
  for (const name of Object.keys(others)) {
    throw new GluestickError(`diff has no option ${JSON.stringify(name)}`, "ARGUMENT");
  }
  const [report, text] = addon.diff({ oldPath, newPath, ignore, key, nullIsAbsent, examples });
  return { ...parseObjs(report), text };
}
