/**
 * Frames to and from the core's tables.
 *
 * A DataFrame is a proxy on which a column hides the member of the same name, so a column "height" would break
 * `frame.height`. The library therefore works on the native frame inside it.
 */
import pl, { _DataFrame, _Series, type DataFrame, readIPCStream, type Series } from "nodejs-polars";
import { GluestickError } from "./errors";

interface NativeFrame {
  readonly height: number;
  readonly width: number;
  readonly columns: string[];
  slice(offset: number, length: number): NativeFrame;
  select(names: readonly string[]): NativeFrame;
  takeWithSeries(indices: unknown): NativeFrame;
  clone(): NativeFrame;
  getColumns(): unknown[];
  selectAtIdx(index: number): unknown;
  replaceAtIdx(index: number, series: unknown): void;
  vstackMut(other: NativeFrame): void;
  writeIpcStream(path: string, compression: "uncompressed"): void;
  writeParquet(path: string, compression: "zstd"): void;
}

/**
 * Writes the next rows of a table to `path` as an Arrow IPC stream, or returns false at the end. The first call always
 * writes, since it gives the types. `lastSize` is the number of bytes of the call before.
 */
export type Pieces = (path: string, lastSize: number) => boolean;

/**
 * Is lent each chunk of a table as an Arrow IPC stream, of which there is at least one. It is then called without a
 * chunk, and gives its result.
 */
export type Sink<Result> = (chunk?: Buffer) => Result | undefined;

/** Pieces stay in the cache, but are large enough for the cost of each column not to count. */
const PIECE_BYTES = 1 << 20;
const PIECE_BYTES_PER_COLUMN = 16 << 10;
const FIRST_PIECE_ROWS = 512;
const MOST_GROWTH = 8;
const MOST_PIECES_WITHOUT_COPY = 16;

export function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

export function nativeOf(frame: DataFrame): NativeFrame {
  if (kindOf(frame) !== "DataFrame") throw new GluestickError(`expected a DataFrame, not ${kindOf(frame)}`, "ARGUMENT");
  return frame._df;
}

export function columnsOf(frame: DataFrame): Series[] {
  return nativeOf(frame).getColumns().map(_Series);
}

export function columnAt(frame: DataFrame, index: number): Series {
  return _Series(nativeOf(frame).selectAtIdx(index));
}

export function withoutRows(frame: DataFrame): DataFrame {
  return _DataFrame(nativeOf(frame).slice(0, 0));
}

function noColumn(name: string): GluestickError {
  return new GluestickError(`the frame has no column ${JSON.stringify(String(name))}`, "ARGUMENT");
}

export function indexOfColumn(frame: DataFrame, name: string): number {
  const index = nativeOf(frame).columns.indexOf(name);
  if (index < 0) throw noColumn(name);
  return index;
}

export function selectColumns(frame: DataFrame, names: readonly string[]): DataFrame {
  return _DataFrame(nativeOf(frame).select(names));
}

/** Some columns as a table. A name that is no column is an error. */
export function piecesOfColumns(frame: DataFrame, names: readonly string[]): Pieces {
  const present = new Set(nativeOf(frame).columns);
  for (const name of names) if (!present.has(name)) throw noColumn(name);
  return toPieces(selectColumns(frame, names));
}

export function withoutColumns(frame: DataFrame, names: readonly string[]): DataFrame {
  const unwanted = new Set(names);
  const kept = nativeOf(frame).columns.filter((name) => !unwanted.has(name));
  return selectColumns(frame, kept);
}

/** A copy in which each of `columns` takes the place of the column of its name, or else comes last. */
export function withColumns(frame: DataFrame, columns: readonly Series[]): DataFrame {
  if (columns.length === 0) return _DataFrame(nativeOf(frame).clone());
  return pl.DataFrame([...new Map([...columnsOf(frame), ...columns].map((column) => [column.name, column])).values()]);
}

export function takeRows(frame: DataFrame, indices: Series): DataFrame {
  return _DataFrame(nativeOf(frame).takeWithSeries(indices.cast(pl.UInt32).inner()));
}

/** Frees a frame's memory now. The collector would do so only after the event loop turns, which no script waits for. */
export function discard(frame: NativeFrame): void {
  if (frame.width === 0) return;
  const blank = pl.Series("", new Uint8Array(frame.height)).cast(pl.Bool).inner();
  for (let index = frame.width - 1; index >= 0; index--) frame.replaceAtIdx(index, blank);
}

/** Goes by how Polars prints a column, since asking for a `dtype` such as binary makes it panic. */
function hasNestedColumn(frame: NativeFrame): boolean {
  const columns = frame.slice(0, 0).getColumns().map(_Series);
  return columns.some((column) => /' \[(list|struct|array)\[/.test(column.toString()));
}

/** Polars takes as long to write a slice of a list column as to write all of it. A copy costs only its own rows. */
function copyOf(slice: NativeFrame): NativeFrame {
  const places = new Uint32Array(slice.height).map((_, place) => place);
  const copy = slice.takeWithSeries(pl.Series("", places).inner());
  discard(slice);
  return copy;
}

/** One table from frames of one type, of which there is at least one. If they `areSpent`, each is freed once written. */
export function piecesOf(frames: Iterable<DataFrame>, areSpent = false): Pieces {
  const remaining = frames[Symbol.iterator]();
  let frame: NativeFrame | undefined;
  let isNested: boolean | undefined;
  let start = 0;
  let lastRows = 0;
  let rows = FIRST_PIECE_ROWS;
  return (path, lastSize) => {
    if (!frame || start >= frame.height) {
      if (frame && areSpent) discard(frame);
      const next = remaining.next();
      if (next.done) return false;
      frame = nativeOf(next.value);
      start = 0;
    }
    if (lastRows > 0) {
      const fitting = (lastRows * (PIECE_BYTES + PIECE_BYTES_PER_COLUMN * frame.width)) / lastSize;
      rows = Math.ceil(Math.min(fitting, rows * MOST_GROWTH));
    }
    let piece = frame.slice(start, rows);
    if (piece.height * MOST_PIECES_WITHOUT_COPY < frame.height) {
      isNested ??= hasNestedColumn(frame);
      if (isNested) piece = copyOf(piece);
    }
    piece.writeIpcStream(path, "uncompressed");
    lastRows = piece.height;
    start += rows;
    if (areSpent || isNested) discard(piece);
    return true;
  };
}

export function toPieces(frame: DataFrame): Pieces {
  nativeOf(frame);
  return piecesOf([frame]);
}

/** Joins the chunks without a copy. */
export function frameSink(): Sink<DataFrame> {
  let whole: DataFrame | undefined;
  return (chunk) => {
    if (!chunk) return whole;
    const frame = readIPCStream(chunk);
    if (whole) nativeOf(whole).vstackMut(nativeOf(frame));
    whole ??= frame;
    return undefined;
  };
}
