export { type ChangeOptions, dropRedundant, forgetRows } from "./changes";
export { type Diff, type DiffExample, type DiffOptions, diff, type StreamDiff } from "./diff";
export { type ErrorCode, GluestickError } from "./errors";
export { type ExportFormat, type ExportOptions, type SingerOptions, toExport, toSinger } from "./export";
export { commit, job } from "./jobs";
export { type LookupTable, mapFieldsDf } from "./mapping";
export { Reader, type ReadOptions, Scan, type ScanOptions } from "./reader";
export type { Table } from "./rows";
export {
  genSingerHeader,
  getCatalogSchema,
  localizeDatetime,
  toSingerSchema,
} from "./schemas";
export * from "./singer";
export { type IdOptions, type MergeOptions, mergeIdFromSnapshot, readSnapshots, snapshotRecords } from "./snapshots";
export {
  arrayToDictReducer,
  compressRowsToCol,
  type ExplodeToColsOptions,
  type ExplodeToRowsOptions,
  explodeJsonToCols,
  explodeJsonToRows,
  jsonTupleToCols,
  parseDfCols,
  type Reducer,
  type TupleConfig,
} from "./transform";
export type * from "./types";
export { buildStringFormatVariables, deepConvertDatetimes, formatStrSafely, getIndexSafely, parseObjs } from "./values";
