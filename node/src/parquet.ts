/** The core's Parquet port, on Polars. */
import fs from "node:fs";
import { resolve } from "node:path";
import pl, { type DataFrame } from "nodejs-polars";
import { discard, nativeOf, type Pieces, piecesOf, type Sink, selectColumns, toPieces } from "./frames";
import { type Footer, joinFooters, type Pair, readFooter, withPairs } from "./parquet-footer";

const ARROW_SCHEMA = "ARROW:schema";
/** Smaller row groups are read together. */
const FEWEST_VALUES_AT_ONCE = 1 << 20;

/** Gives the Arrow schema of some rows with their nanoseconds as microseconds. */
type Int96Schema = (call: { rows: Pieces }) => string;

/** Polars reads INT96 as nanoseconds, in which far dates wrap around, unless the file's Arrow schema says otherwise. */
function readUnderSchema(path: string, footer: Footer, schema: string): DataFrame {
  const body = fs.readFileSync(path).subarray(0, footer.start);
  return pl.readParquet(Buffer.concat([body, withPairs(footer, [[ARROW_SCHEMA, schema]])]));
}

/** Yields an empty frame, which gives the types, and only then decodes rows. */
function* readFrames(path: string, columns: string[] | undefined, int96Schema: Int96Schema): Generator<DataFrame> {
  const footer = readFooter(path);
  // Absolute, or Polars could take the path for a URL.
  const file = pl.scanParquet(resolve(path), { glob: false, hivePartitioning: false, cache: false });
  const empty = file.slice(0, 0).collectSync();
  if (footer.hasInt96 && !footer.pairs.some(([key]) => key === ARROW_SCHEMA)) {
    yield readUnderSchema(path, footer, int96Schema({ rows: toPieces(empty) }));
    return;
  }

  const names = nativeOf(empty).columns;
  const wanted = columns?.length ? columns : names;
  const rows = wanted === names ? file : file.select(wanted.map((name) => pl.nth(names.indexOf(name))));
  yield selectColumns(empty, wanted);
  let start = 0;
  let length = 0;
  for (const [index, groupRows] of footer.groupRows.entries()) {
    length += groupRows;
    if (length * wanted.length < FEWEST_VALUES_AT_ONCE && index < footer.groupRows.length - 1) continue;
    yield rows.slice(start, length).collectSync();
    start += length;
    length = 0;
  }
}

export function readParquet(path: string, columns: string[] | undefined, int96Schema: Int96Schema): Pieces {
  return piecesOf(readFrames(path, columns, int96Schema), true);
}

export function readParquetMetadata(path: string): { keys: string[]; values: string[] } {
  // The core's strings end at a zero byte, which only binary values have.
  const pairs = readFooter(path).pairs.filter((pair) => !pair.join().includes("\0"));
  return { keys: pairs.map(([key]) => key), values: pairs.map(([, value]) => value) };
}

/** Leaves the rows of a chunk at `path` as a Parquet file without its footer, and returns that. */
function writeBody(path: string, chunk: Buffer): Footer {
  const frame = nativeOf(pl.readIPCStream(chunk));
  frame.writeParquet(path, "zstd");
  discard(frame);
  const footer = readFooter(path);
  fs.truncateSync(path, footer.start);
  return footer;
}

function appendBody(path: string, chunk: Buffer): Footer {
  const scratch = `${path}.rows`;
  try {
    const footer = writeBody(scratch, chunk);
    fs.appendFileSync(path, fs.readFileSync(scratch));
    return footer;
  } finally {
    fs.rmSync(scratch, { force: true });
  }
}

/** Polars writes only whole files, so each chunk becomes one. Their bodies are put end to end, under one footer. */
export function parquetSink(path: string, pairs: Pair[]): Sink<void> {
  const footers: Footer[] = [];
  return (chunk) => {
    if (chunk) footers.push(footers.length === 0 ? writeBody(path, chunk) : appendBody(path, chunk));
    else fs.appendFileSync(path, withPairs(joinFooters(footers), pairs));
  };
}
