/** Finding the streams of a job folder, and reading them. */
import fs from "node:fs";
import { resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import pl, { type DataFrame, type ReadCsvOptions, type ReadParquetOptions } from "nodejs-polars";
import { addon, type CoreReadOptions, log, type ReaderHandle, type ScanHandle } from "./addon";
import { choosesSecond, columnsOfFormat, TEXT } from "./casts";
import { blamingData, GluestickError } from "./errors";
import { toPieces, withColumns } from "./frames";
import { readWhole } from "./parquet";

export interface ScanOptions {
  /** Give columns the catalog's types. The default is false for `get` and true for `scan`. */
  catalogTypes?: boolean;
  /** With catalog types, parse object and array fields instead of leaving them as text. */
  parseNested?: boolean;
  /** With "null", a cell that does not fit its type becomes null and is recorded in `etl-rejects/`. */
  onBadCell?: "error" | "null";
  /** How to read 03/04/2024. By default GLUESTICK_DAYFIRST says, or else the column's other dates must show it. */
  dayfirst?: boolean;
  columns?: string[];
  nRows?: number;
  /** Between the cells of CSV. By default it is found from the file. */
  sep?: string;
  /** Of CSV that is not UTF-8: a name that `TextDecoder` knows, such as "windows-1252". */
  encoding?: string;
}

/** Options that the library does not have itself are those of `pl.readCSV` and `pl.readParquet`. */
export interface ReadOptions
  extends Omit<ScanOptions, "columns">,
    Partial<Omit<ReadCsvOptions, keyof ScanOptions | "startRows" | "endRows">>,
    ReadParquetOptions {
  /** Another name for `nRows`. */
  numRows?: number;
}

/** A stream that the exports read from its files in flat memory, each time it is used. */
export class Scan {
  /** Without a private member, the compiler would take any object for a scan. */
  declare private readonly isScan: true;
  /** @internal */
  constructor(/** @internal */ readonly handle: ScanHandle) {}
}

type PolarsOptions = Omit<ReadOptions, "catalogTypes" | "parseNested" | "onBadCell" | "dayfirst">;

/** Options that only tune Polars' own reader. */
const TUNING = ["batchSize", "chunkSize", "lowMemory", "numThreads", "parallel", "rechunk"];
/** Its others, from nodejs-polars 0.24 to 0.26. It also declares `startRows` and `endRows`, but ignores them. */
const POLARS_ONLY = [
  ...["commentPrefix", "decimalComma", "dtypes", "eolChar", "hasHeader", "ignoreErrors", "missingIsNull", "nullValues"],
  ...["projection", "quoteChar", "raiseIfEmpty", "rowCount", "rowIndexName", "rowIndexOffset", "schema", "skipLines"],
  ...["skipRows", "skipRowsAfterHeader", "truncateRaggedLines", "tryParseDates"],
];
const TEMPORAL = ["Date", "Datetime", "Time"];

const isParquet = (path: string) => path.toLowerCase().endsWith(".parquet");
const isSeparator = (sep: unknown) => typeof sep === "string" && Buffer.byteLength(sep) === 1;
const areNames = (names: unknown): names is string[] =>
  Array.isArray(names) && names.every((name) => typeof name === "string");

/** Null if an option needs Polars' own reader, which would ignore one that it does not know. */
function forCore(options: PolarsOptions): CoreReadOptions | null {
  const { columns, nRows, numRows, sep, encoding, inferSchemaLength, ...others } = options;
  const given = Object.entries(others).flatMap(([name, value]) => (value == null || TUNING.includes(name) ? [] : name));
  const unknown = given.find((name) => !POLARS_ONLY.includes(name));
  if (unknown !== undefined) {
    const advice = unknown === "chunksize" ? "; to export in flat memory, use scan" : "";
    throw new GluestickError(`there is no reading option ${JSON.stringify(unknown)}${advice}`, "ARGUMENT");
  }
  if (given.length > 0) return null;
  if ((columns != null && !areNames(columns)) || (sep != null && !isSeparator(sep))) return null;
  if (encoding === "utf8-lossy") return null;
  return {
    columns,
    sep,
    nRows: nRows ?? numRows,
    encoding: encoding === "utf8" ? undefined : encoding,
    schema: inferSchemaLength === 0 ? JSON.stringify({ additionalProperties: TEXT }) : undefined,
  };
}

function readWithPolars(path: string, options: PolarsOptions): DataFrame {
  const rows = options.nRows ?? options.numRows;
  const limited = { ...options, nRows: rows, numRows: rows };
  if (isParquet(path)) return pl.readParquet(fs.readFileSync(path), limited);
  // Left alone, Polars would drop leading zeros, cells that do not fit and the ends of long rows.
  const careful = { inferSchemaLength: 0, ignoreErrors: false, truncateRaggedLines: false, raiseIfEmpty: false };
  const byPlace = options.columns && !areNames(options.columns) && { columns: undefined, projection: options.columns };
  const all = { ...careful, ...limited, ...byPlace } as Partial<ReadCsvOptions>;
  const stored = fs.readFileSync(path);
  const bytes = stored[0] === 0x1f && stored[1] === 0x8b ? gunzipSync(stored) : stored;
  const text = pl.readCSV(bytes, all);
  if (!options.tryParseDates || text.height === 0) return text;
  // Polars finds dates only as it infers every column, and reserves memory for as many rows as it may look at.
  const inferred = pl.readCSV(bytes, { ...all, inferSchemaLength: text.height });
  const dates = inferred.getColumns().filter((column) => TEMPORAL.includes(column.dtype.variant));
  return dates.length === 0 ? text : withColumns(text, dates);
}

/** JavaScript has no use for the nanoseconds that the core keeps where a cell has them. */
function inMicroseconds(frame: DataFrame): DataFrame {
  const fine = columnsOfFormat(frame, /^tsn:UTC$/).map(([column]) => column.cast(pl.Datetime("us", "UTC")));
  return fine.length === 0 ? frame : withColumns(frame, fine);
}

/** The streams that a tap synced into a folder. */
export class Reader {
  readonly inputDir: string;
  readonly rootDir: string;
  readonly #reader: ReaderHandle;
  /** Where the paths of its files start. */
  readonly #base = process.cwd();

  /**
   * @param inputDir The folder, or one file. Defaults to `sync-output` under the root.
   * @param rootDir Holds `catalog.json`. Defaults to ROOT_DIR, else ".".
   */
  constructor(inputDir?: string, rootDir?: string) {
    this.#reader = addon.openReader({ inputDir: inputDir || undefined, rootDir: rootDir || undefined });
    [this.inputDir, this.rootDir] = addon.readerFolders({ reader: this.#reader });
  }

  /** The names of the streams, sorted. */
  keys(): string[] {
    return addon.readerStreams({ reader: this.#reader });
  }

  toString(): string {
    return JSON.stringify(this.keys());
  }

  #paths(stream: string): string[] {
    const paths = addon.readerFiles({ reader: this.#reader, stream });
    if (paths.length === 0) log("%s: no file in %s", stream, this.inputDir);
    return paths.map((path) => resolve(this.#base, path));
  }

  /** Reads all files of a stream into a frame, or returns null if it has none. */
  get(stream: string, options: ReadOptions = {}): DataFrame | null {
    const started = Date.now();
    const paths = this.#paths(stream);
    if (paths.length === 0) return null;
    const { catalogTypes, parseNested, onBadCell, dayfirst, ...others } = options;
    choosesSecond("onBadCell", onBadCell, "error", "null");
    const typing = { reader: this.#reader, stream, catalogTypes, parseNested, onBadCell, dayfirst };
    const own = forCore(others);
    if (own) {
      const read = () => addon.read({ ...typing, ...own });
      return paths.every(isParquet) ? readWhole(stream, paths, read) : inMicroseconds(read() as DataFrame);
    }

    // Polars cuts the files into text, and the core gives that its types.
    const parts = paths.map((path) => blamingData(path, () => readWithPolars(path, others)));
    const whole = blamingData(stream, () => pl.concat(parts, { how: "diagonalRelaxed" }));
    const text = whole.head(others.nRows ?? others.numRows ?? whole.height);
    log("%s: %d rows read from %d file(s) (%d ms)", stream, text.height, paths.length, Date.now() - started);
    // A type that the caller gave wins over the catalog.
    const given = Object.keys({ ...others.schema, ...others.dtypes });
    const open = text.columns.filter((name) => !given.includes(name));
    if (open.length === 0) return text;
    const inferText = !paths.every(isParquet) && others.inferSchemaLength !== 0;
    const rows = toPieces(pl.DataFrame(open.map((name) => text.getColumn(name))));
    return withColumns(text, addon.cast({ ...typing, rows, inferText }).getColumns());
  }

  /** A stream for the exports, which read it in flat memory without making a frame, or null if it has no files. */
  scan(stream: string, options: ScanOptions = {}): Scan | null {
    const reader = this.#reader;
    if (this.#paths(stream).length === 0) return null;
    const { catalogTypes = true, parseNested, onBadCell, dayfirst, ...others } = options;
    choosesSecond("onBadCell", onBadCell, "error", "null");
    const own = forCore(others);
    if (!own) throw new GluestickError("a scan takes none of the options that need Polars; use get", "ARGUMENT");
    return new Scan(addon.openScan({ reader, stream, catalogTypes, parseNested, onBadCell, dayfirst, ...own }));
  }

  /** The stream's key columns, from its Parquet metadata or else the catalog. */
  getPk(stream: string): string[] {
    return addon.readerKeys({ reader: this.#reader, stream });
  }

  /** The key-value metadata of the stream's first file. CSV has none. */
  getMetadata(stream: string): Record<string, string> {
    return JSON.parse(addon.readerMetadata({ reader: this.#reader, stream }));
  }
}
