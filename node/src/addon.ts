/** The functions of node/addon. Each takes one object, and throws a GluestickError on a member of the wrong type. */
import { AsyncLocalStorage } from "node:async_hooks";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { debuglog } from "node:util";
import type { DataFrame } from "nodejs-polars";
import { textConverter } from "./decoding";
import { type ErrorCode, GluestickError } from "./errors";
import { frameSink, type Pieces } from "./frames";
import { parquetSink, readParquet } from "./parquet";

export type ReaderHandle = { readonly handle: "reader" };
export type ScanHandle = { readonly handle: "scan" };
export type JobHandle = { readonly handle: "job" };
export type Rows = Pieces | ScanHandle;
type Json = string;
type Names = string | readonly string[] | null;

export interface CoreReadOptions {
  catalogTypes?: boolean;
  parseNested?: boolean;
  onBadCell?: "error" | "null";
  dayfirst?: boolean;
  schema?: Json;
  columns?: Names;
  nRows?: number;
  sep?: string;
  encoding?: string;
}

interface OfStream {
  reader: ReaderHandle;
  stream: string;
}

interface Typing {
  allowObjects: boolean;
  recursiveTyping: boolean;
}

export interface CoreExportOptions extends Typing {
  keys?: Names;
  schema?: Json;
  catalogStream?: string;
  keepNullFields?: boolean;
  trimNestedNulls?: boolean;
  coerceBooleanNulls?: boolean;
  xHotglue?: Json;
  /** Append Singer messages to this file, whatever the environment says. */
  filename?: string;
  exportFormat?: string;
  outputFilePrefix?: string;
  reservedVariables?: Json;
  stringifyObjects?: boolean;
  escapeFormulas?: boolean;
  formatAsPolars?: boolean;
  onBadRow?: string;
  dayfirst?: boolean | null;
  /** Gives each table after the first, and then undefined. */
  nextChunk?: () => Rows | undefined;
}

interface OfSnapshot {
  snapshotDir: string;
  stream: string;
  encoding?: string;
}

interface OfBatch extends OfSnapshot {
  rows: Rows;
  pk: Names;
  useCsv: boolean;
}

interface Merging {
  justNew: boolean;
  coerceTypes: boolean;
  localizeDatetimeTypes: boolean;
  overwrite: boolean;
  replaceBy?: Names;
  deleted?: string;
}

export interface OfColumn {
  rows: Rows;
  column: string;
  keepValues?: boolean;
  keyProp?: string;
  valueProp?: string;
}

interface Addon {
  openReader(call: { inputDir?: string; rootDir?: string }): ReaderHandle;
  readerFolders(call: { reader: ReaderHandle }): [input: string, root: string];
  readerStreams(call: { reader: ReaderHandle }): string[];
  readerFiles(call: OfStream): string[];
  readerKeys(call: OfStream): string[];
  readerMetadata(call: OfStream): Json;
  /** Undefined if the frame would be just what Polars reads from the Parquet files itself. */
  read(call: OfStream & CoreReadOptions): DataFrame | undefined;
  openScan(call: OfStream & CoreReadOptions): ScanHandle;
  cast(call: { rows: Rows; inferText?: boolean } & Partial<OfStream> & CoreReadOptions): DataFrame;
  catalogSchema(call: { stream: string }): Json;

  export(call: { rows: Rows; outputDir: string; name: string } & CoreExportOptions): void;
  schemaOfRows(call: { rows: Rows } & Typing): Json;
  schemaOfValue(call: { value: Json }): Json;
  prefixVariables(call: { given: Json; useTenantMetadata: boolean; subtenantDelimiter: string }): Json;
  fillVariables(call: { pattern: string; variables: Json }): string;

  readSnapshot(call: OfSnapshot & { asMerged?: boolean }): DataFrame | undefined;
  snapshotPath(call: OfSnapshot): string | undefined;
  snapshotEncoding(call: OfSnapshot & { encoding?: string }): string | undefined;
  /** Undefined with `justNew`, or if the snapshot's rows are now those of the batch. */
  mergeSnapshot(call: OfBatch & Merging & { dayfirst?: boolean }): DataFrame | undefined;
  /** Undefined if the snapshot is missing or empty. */
  lookUpInSnapshot(call: OfSnapshot & { rows: Rows; key: string; value: string }): DataFrame | undefined;
  dropRedundant(call: OfBatch & { updatedFlag: boolean; acknowledged?: string }): DataFrame;
  forgetRows(call: OfBatch): void;
  commitFingerprints(call: { atExit: boolean }): void;
  withdrawFingerprints(call: { cause: string; name?: string; everything?: boolean }): void;
  beginJob(call: { rootDir?: string }): JobHandle;
  endJob(call: { job: JobHandle; commits: boolean }): void;

  explodeToRows(call: OfColumn & { maxLevel: number }): DataFrame;
  explodeToColumns(call: OfColumn & { expectedKeys?: Names; reduceArrays: boolean }): DataFrame;
  parseColumn(call: OfColumn): DataFrame;
  pairToColumns(call: OfColumn & { keyColumn: string; valueColumn: string }): DataFrame;
  compressRows(call: OfColumn & { pk: Names }): DataFrame;
  nestedFields(call: { schema: Json }): string[];
  explodedSchema(call: { stream: string; column: string }): Json;
  mappingTables(call: { mapping: Json }): string[];
  mapRows(call: { rows: Rows; mapping: Json; tableNames: Names; tables: Rows[]; keepColumns: boolean }): DataFrame;

  /** Loads if it is given a format, and else checks. */
  readSinger(call: {
    path?: string;
    descriptor?: number;
    maxProblems: number | null;
    rootDir?: string;
    format?: string;
  }): Json;

  columnFormats(call: { rows: Rows }): string[];

  diff(call: {
    oldPath: string;
    newPath: string;
    ignore?: Names;
    key?: Names;
    nullIsAbsent?: boolean;
    examples?: number;
  }): [report: Json, text: string];

  parseValue(call: { text: string }): unknown;
  formatInstant(call: { milliseconds: number }): string;
}

/** The INFO lines. */
export const log: (format: string, ...values: unknown[]) => void = debuglog("gluestick");

/** Every call into the addon is part of this job. */
export const currentJob = new AsyncLocalStorage<JobHandle>();

/** What the addon calls back. */
const host = {
  makeError: (code: ErrorCode, message: string, errno: number) => new GluestickError(message, code, { errno: -errno }),
  warn: (message: string) => process.emitWarning(message, "GluestickWarning"),
  info: (message: string) => log("%s", message),
  currentJob: () => currentJob.getStore(),
  toBigInt: BigInt,
  parseJson: JSON.parse,
  startsWithMatch: (pattern: string, name: string) => new RegExp(pattern, "y").test(name),
  textConverter,
  frameSink,
  readParquet,
  parquetSink,
};

const BINARY = join(__dirname, "../../build/node/gluestick.node");
if (!existsSync(BINARY)) {
  throw new GluestickError(
    `${BINARY} is missing: allow this package's install script, and run npm rebuild`,
    "NOT_FOUND",
  );
}
const connect: (callbacks: typeof host) => Addon = require(BINARY);

export const addon: Addon = connect(host);
