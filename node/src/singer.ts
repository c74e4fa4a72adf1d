/** Loading a tap's Singer output into a job folder, and checking a Singer file for a target. */
import { addon } from "./addon";
import { GluestickError, refuseUnknown } from "./errors";
import { kindOf } from "./frames";

/** A path, a descriptor, or what has one, such as `process.stdin`. Nothing may have been read from it. */
export type SingerSource = string | number | { readonly fd: number };

export interface SingerProblem {
  line: number;
  stream: string | null;
  /** A path in the record, such as `Line[2].Amount`. */
  field: string | null;
  message: string;
  /** A warning troubles only some targets or readers. */
  isWarning: boolean;
}

/** The counts of one stream, and the file that `loadSinger` wrote for it. */
export interface SingerTally {
  records: number;
  errors: number;
  warnings: number;
  path: string | null;
}

export interface SingerReport {
  /** Whether there are no errors. */
  ok: boolean;
  streams: Record<string, SingerTally>;
  problems: SingerProblem[];
  lines: number;
  records: number;
  states: number;
  /** Lines of plain text, and messages of unknown types. */
  skipped: number;
  errors: number;
  warnings: number;
}

export interface CheckOptions {
  /** Problems past this many are only counted. The default is 1000, and null lists all. */
  maxProblems?: number | null;
}

export interface LoadOptions extends CheckOptions {
  /** Of the streams' files. The default is "csv". */
  format?: "csv" | "parquet";
  /** Remove the data files of earlier syncs, also those that `gluestick export` has not sent. */
  replace?: boolean;
}

function read(source: SingerSource, options: LoadOptions & { rootDir?: string }): SingerReport {
  const descriptor = typeof source === "object" ? source?.fd : source;
  if (typeof source !== "string" && typeof descriptor !== "number") {
    throw new GluestickError(`Singer input is a path, a descriptor or what has one, not ${kindOf(source)}`, "ARGUMENT");
  }
  const place = typeof descriptor === "number" ? { descriptor } : { path: descriptor };
  const { maxProblems = 1000 } = options;
  const report = JSON.parse(addon.readSinger({ ...options, ...place, maxProblems }));
  return { ok: report.errors === 0, ...report };
}

function describe({ line, stream, field, message }: SingerProblem): string {
  const names = Object.entries({ stream, field }).filter(([, name]) => name !== null);
  return `line ${line}${names.map(([kind, name]) => `, ${kind} ${JSON.stringify(name)}`).join("")}: ${message}`;
}

/**
 * Loads a tap's output into `sync-output/`, `catalog.json` and `state.json` under `rootDir`, else ROOT_DIR.
 *
 * The problems in the report are also given as warnings. A broken line is an error with its number, and any failure
 * leaves the folder as it was.
 */
export function loadSinger(source: SingerSource, rootDir?: string | null, options: LoadOptions = {}): SingerReport {
  refuseUnknown("loadSinger", options, { maxProblems: true, format: true, replace: true });
  const report = read(source, { ...options, format: options.format ?? "csv", rootDir: rootDir || undefined });
  for (const problem of report.problems) process.emitWarning(describe(problem), "GluestickWarning");
  return report;
}

/** Finds what would make a target refuse Singer messages or lose part of them. Problems are no error of the call. */
export function checkSinger(source: SingerSource, options: CheckOptions = {}): SingerReport {
  refuseUnknown("checkSinger", options, { maxProblems: true });
  return read(source, options);
}
