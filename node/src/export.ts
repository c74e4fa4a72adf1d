/** Exporting frames and scans. */
import pl, { type DataFrame } from "nodejs-polars";
import { addon, type CoreExportOptions, type Rows } from "./addon";
import { columnsOfFormat } from "./casts";
import { refuseUnknown } from "./errors";
import { columnsOf, kindOf, withColumns } from "./frames";
import { reportingFailure } from "./jobs";
import { Scan } from "./reader";
import { collected, type Table, toRows } from "./rows";
import type { JsonSchema } from "./types";
import { toJson } from "./values";

export type ExportFormat = "singer" | "csv" | "json" | "jsonl" | "parquet";

interface SharedOptions {
  /** The columns that identify a row. */
  keys?: readonly string[] | string | null;
  /** Keep nested values as JSON values, not as JSON text. The default is true for `toExport`, false for `toSinger`. */
  allowObjects?: boolean;
  /** Convert the values to this schema, instead of inferring one from all rows. */
  schema?: JsonSchema | null;
  /** Write the nulls at the top level of a record. By default they are omitted. */
  keepNullFields?: boolean;
  /** Where those are omitted, omit nested ones too. */
  trimNestedNulls?: boolean;
  /** Write false for a null in a boolean field of the given schema. */
  coerceBooleanNulls?: boolean;
  /** For hotglue's targets: the fields to keep in their state, and whether to keep a hash. */
  targetStateFields?: readonly string[] | string;
  targetStateIncludeHash?: boolean;
  /** With "skip", a row that cannot be written goes to `etl-rejects/`. Defaults to GLUESTICK_ON_BAD_ROW, else "error". */
  onBadRow?: "error" | "skip";
  /** Whether 03/04/2026 is in April, where the schema makes it a date. Defaults to GLUESTICK_DAYFIRST. */
  dayfirst?: boolean | null;
}

export interface SingerOptions extends SharedOptions {
  /** Defaults to `data.singer`. */
  filename?: string;
  /** Take the schema from this stream's catalog entry. */
  catalogStream?: string | null;
  /** Describe the fields of objects in arrays. The default is true. */
  recursiveTyping?: boolean;
}

export interface ExportOptions extends SharedOptions {
  /** Defaults to DEFAULT_EXPORT_FORMAT, else "singer". */
  exportFormat?: ExportFormat;
  /** Put before the name, with its `{variables}` filled. Defaults to OUTPUT_FILE_PREFIX. */
  outputFilePrefix?: string;
  /** Further variables for the prefix. */
  reservedVariables?: Readonly<Record<string, string>>;
  /** Parquet: write nested values as JSON text. */
  stringifyObjects?: boolean;
  /** CSV: put an apostrophe before text that a spreadsheet would run. */
  escapeFormulas?: boolean;
}

const SHARED = {
  keys: true,
  allowObjects: true,
  schema: true,
  keepNullFields: true,
  trimNestedNulls: true,
  coerceBooleanNulls: true,
  targetStateFields: true,
  targetStateIncludeHash: true,
  onBadRow: true,
  dayfirst: true,
} as const;
const OF_SINGER = { ...SHARED, filename: true, catalogStream: true, recursiveTyping: true } as const;
const OF_EXPORT = {
  ...SHARED,
  exportFormat: true,
  outputFilePrefix: true,
  reservedVariables: true,
  stringifyObjects: true,
  escapeFormulas: true,
} as const;

type ExportCall = Omit<Parameters<typeof addon.export>[0], "rows">;

/** Anything else that can be iterated over holds tables. A DataFrame iterates over its columns. */
function isChunked(data: Table | Iterable<Table>): data is Iterable<Table> {
  const isTable = data instanceof Scan || kindOf(data).endsWith("DataFrame");
  return !isTable && typeof data === "object" && data !== null && Symbol.iterator in data;
}

function run(data: Table | Iterable<Table>, rowsOf: (table: Table) => Rows, call: ExportCall): void {
  if (!isChunked(data)) {
    addon.export({ ...call, rows: rowsOf(data) });
    return;
  }
  const chunks = data[Symbol.iterator]();
  // The addon keeps only the message of an exception, and the caller's own should reach the caller.
  const thrown: unknown[] = [];
  const nextChunk = () => {
    try {
      const chunk = chunks.next();
      return chunk.done ? undefined : rowsOf(chunk.value);
    } catch (error) {
      thrown.push(error);
      throw error;
    }
  };
  try {
    addon.export({ ...call, rows: nextChunk() ?? toRows(pl.DataFrame()), nextChunk });
  } catch (error) {
    chunks.return?.();
    throw thrown.length > 0 ? thrown[0] : error;
  }
}

function sharedOptions(options: SharedOptions): Partial<CoreExportOptions> {
  const { keys, schema, keepNullFields, trimNestedNulls, coerceBooleanNulls, onBadRow, dayfirst } = options;
  const fields = [options.targetStateFields ?? []].flat();
  const xHotglue = toJson({
    target_state_fields: fields.length > 0 ? fields : undefined,
    target_state_include_hash: options.targetStateIncludeHash || undefined,
  });
  return {
    keys,
    keepNullFields,
    trimNestedNulls,
    coerceBooleanNulls,
    onBadRow,
    dayfirst,
    schema: schema && Object.keys(schema).length > 0 ? toJson(schema) : undefined,
    xHotglue: xHotglue === "{}" ? undefined : xHotglue,
  };
}

/** For CSV, where Polars writes date-times in their own zone. */
function zonesAsText(frame: DataFrame): DataFrame {
  const formatted = columnsOfFormat(frame, /^ts(.):(?!UTC$)./).flatMap(([column, unit]) => {
    const digits = unit === "m" ? 3 : unit === "u" ? 6 : 9;
    const text = pl.nth(0).dt.strftime(`%Y-%m-%dT%H:%M:%S%.${digits}f%z`);
    return columnsOf(pl.DataFrame([column.alias("at")]).select(text)).map((cells) => cells.alias(column.name));
  });
  return withColumns(frame, formatted);
}

/** Appends one SCHEMA, a RECORD for each row and one STATE to a Singer file. A call that fails adds nothing. */
export function toSinger(
  table: Table | Iterable<Table>,
  stream: string,
  outputDir: string,
  options: SingerOptions = {},
): void {
  reportingFailure(stream, () => appendSinger(table, stream, outputDir, options));
}

function appendSinger(table: Table | Iterable<Table>, stream: string, outputDir: string, options: SingerOptions): void {
  refuseUnknown("toSinger", options, OF_SINGER);
  run(table, toRows, {
    ...sharedOptions(options),
    name: stream,
    outputDir,
    filename: options.filename ?? "data.singer",
    catalogStream: options.catalogStream || undefined,
    allowObjects: options.allowObjects ?? false,
    recursiveTyping: options.recursiveTyping ?? true,
  });
}

/**
 * Exports in one of five formats. Singer is appended to `data.singer`; the others replace `{prefix}{name}.{format}` in
 * one step. An iterable of tables is exported as one. `keys` default to those of the input stream of the same name.
 */
export function toExport(
  table: Table | Iterable<Table>,
  name: string,
  outputDir: string,
  options: ExportOptions = {},
): void {
  reportingFailure(name, () => exportTable(table, name, outputDir, options));
}

function exportTable(table: Table | Iterable<Table>, name: string, outputDir: string, options: ExportOptions): void {
  refuseUnknown("toExport", options, OF_EXPORT);
  const exportFormat = options.exportFormat || process.env.DEFAULT_EXPORT_FORMAT || undefined;
  const isCsv = String(exportFormat).toLowerCase() === "csv";
  const rowsOf = (chunk: Table) => {
    const ready = collected(chunk);
    return toRows(isCsv && !(ready instanceof Scan) ? zonesAsText(ready) : ready);
  };
  run(table, rowsOf, {
    ...sharedOptions(options),
    name,
    outputDir,
    exportFormat,
    formatAsPolars: isCsv,
    outputFilePrefix: options.outputFilePrefix,
    reservedVariables: options.reservedVariables && toJson(options.reservedVariables),
    stringifyObjects: options.stringifyObjects,
    escapeFormulas: options.escapeFormulas,
    allowObjects: options.allowObjects ?? true,
    recursiveTyping: true,
  });
}
