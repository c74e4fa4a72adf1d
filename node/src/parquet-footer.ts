/** What nodejs-polars cannot reach in a Parquet file: its row groups and its key-value metadata. */
import fs from "node:fs";
import { encodeStringStructs, fieldHead, Kind, malformed, ThriftReader } from "./thrift";

export type Pair = readonly [key: string, value: string];

export interface Footer {
  /** Where it starts in the file. */
  readonly start: number;
  readonly bytes: Buffer;
  readonly groupRows: number[];
  readonly pairs: Pair[];
  /** Where the list of pairs lies in `bytes`, if there is one. */
  pairsAt?: { start: number; end: number };
  hasInt96: boolean;
}

const MAGIC = "PAR1";
/** The footer's size, then the magic. */
const TAIL_BYTES = 8;
// The ids of parquet.thrift.
const FILE = { schema: 2, rowGroups: 4, pairs: 5 };
const COLUMN_TYPE = 1;
const INT96 = 3;
const GROUP_ROWS = 3;

function readBytes(file: number, start: number, size: number): Buffer {
  const bytes = Buffer.alloc(size);
  return bytes.subarray(0, fs.readSync(file, bytes, 0, size, start));
}

function parse(bytes: Buffer, start: number): Footer {
  const footer: Footer = { start, bytes, groupRows: [], pairs: [], hasInt96: false };
  const thrift = new ThriftReader(bytes);
  const eachInteger = (wanted: number, use: (value: number) => void) =>
    thrift.list(() =>
      thrift.struct((id) => {
        if (id === wanted) use(thrift.integer());
        return id === wanted;
      }),
    );
  const readPair = () => {
    const pair: [string, string] = ["", ""];
    thrift.struct((id) => {
      if (id === 1 || id === 2) pair[id - 1] = thrift.string();
      return id === 1 || id === 2;
    });
    footer.pairs.push(pair);
  };

  thrift.struct((id) => {
    const from = thrift.position;
    if (id === FILE.schema) {
      eachInteger(COLUMN_TYPE, (type) => {
        footer.hasInt96 ||= type === INT96;
      });
    } else if (id === FILE.rowGroups) {
      eachInteger(GROUP_ROWS, (rows) => footer.groupRows.push(rows));
    } else if (id === FILE.pairs) {
      thrift.list(readPair);
      footer.pairsAt = { start: from, end: thrift.position };
    }
    return thrift.position > from;
  });
  if (!footer.groupRows.every((rows) => rows >= 0)) throw malformed();
  return { ...footer, bytes: bytes.subarray(0, thrift.position) };
}

export function readFooter(path: string): Footer {
  const file = fs.openSync(path, "r");
  try {
    const end = fs.fstatSync(file).size - TAIL_BYTES;
    const tail = readBytes(file, Math.max(end, 0), TAIL_BYTES);
    if (tail.toString("latin1", 4) !== MAGIC) throw new Error("the file is cut short, or is not Parquet");
    const size = tail.readUInt32LE();
    if (size > end - MAGIC.length) throw malformed();
    return parse(readBytes(file, end - size, size), end - size);
  } finally {
    fs.closeSync(file);
  }
}

/** The end of the file from `footer.start` on, with further pairs. */
export function withPairs({ bytes, pairs, pairsAt }: Footer, more: readonly Pair[]): Buffer {
  const list = encodeStringStructs([...new Map([...pairs, ...more])]);
  const parts = pairsAt
    ? [bytes.subarray(0, pairsAt.start), list, bytes.subarray(pairsAt.end)]
    : [bytes.subarray(0, -1), fieldHead(FILE.pairs, Kind.List), list, bytes.subarray(-1)];
  const ending = Buffer.concat([...parts, Buffer.alloc(4), Buffer.from(MAGIC)]);
  ending.writeUInt32LE(ending.length - TAIL_BYTES, ending.length - TAIL_BYTES);
  return ending;
}
