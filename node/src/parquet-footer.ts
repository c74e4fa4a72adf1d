/** What nodejs-polars cannot reach in a Parquet file: its row groups and its key-value metadata. */
import fs from "node:fs";
import {
  decodeStruct,
  decodeStructs,
  encodeInteger,
  encodeString,
  encodeStruct,
  encodeStructs,
  type Fields,
  Kind,
  malformed,
  ThriftReader,
} from "./thrift";

export type Pair = readonly [key: string, value: string];

export interface Footer {
  /** Where it starts in the file. */
  readonly start: number;
  readonly bytes: Buffer;
  readonly groupRows: number[];
  readonly pairs: Pair[];
  hasInt96: boolean;
}

const MAGIC = "PAR1";
/** The footer's size, then the magic. */
const TAIL_BYTES = 8;
// The ids of parquet.thrift.
const FILE = { schema: 2, rows: 3, rowGroups: 4, pairs: 5 };
const GROUP = { columns: 1, rows: 3, offsets: [5], ordinal: 7 };
const CHUNK = { offsets: [2], facts: 3, pageIndexes: [4, 5, 6, 7] };
const FACTS = { offsets: [9, 10, 11, 14] };
const COLUMN_TYPE = 1;
const INT96 = 3;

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
      eachInteger(GROUP.rows, (rows) => footer.groupRows.push(rows));
    } else if (id === FILE.pairs) {
      thrift.list(readPair);
    }
    return thrift.position > from;
  });
  if (!footer.groupRows.every((rows) => rows >= 0)) throw malformed();
  return footer;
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

function required(fields: Fields, id: number): Buffer {
  const field = fields.get(id);
  if (!field) throw malformed();
  return field[1];
}

function moveOffsets(fields: Fields, ids: readonly number[], distance: number): Fields {
  for (const id of ids.filter((id) => fields.has(id))) {
    const offset = new ThriftReader(required(fields, id)).integer();
    // Zero stands for none.
    if (offset > 0) fields.set(id, [Kind.Int64, encodeInteger(offset + distance)]);
  }
  return fields;
}

function moveChunk(chunk: Fields, distance: number): Fields {
  // These are optional, and hold offsets outside the footer.
  for (const id of CHUNK.pageIndexes) chunk.delete(id);
  const facts = moveOffsets(decodeStruct(required(chunk, CHUNK.facts)), FACTS.offsets, distance);
  return moveOffsets(chunk, CHUNK.offsets, distance).set(CHUNK.facts, [Kind.Struct, encodeStruct(facts)]);
}

function moveGroup(group: Fields, distance: number): Fields {
  group.delete(GROUP.ordinal);
  const chunks = decodeStructs(required(group, GROUP.columns)).map((chunk) => moveChunk(chunk, distance));
  return moveOffsets(group, GROUP.offsets, distance).set(GROUP.columns, [Kind.List, encodeStructs(chunks)]);
}

/** The footer for the bodies of some files of one schema, put end to end. There is at least one. */
export function joinFooters(footers: readonly Footer[]): Footer {
  const [first] = footers as [Footer];
  if (footers.length === 1) return first;
  let start = 0;
  const groups = footers.flatMap((footer) => {
    const distance = start;
    start += footer.start;
    return decodeStructs(required(decodeStruct(footer.bytes), FILE.rowGroups)).map((group) =>
      moveGroup(group, distance),
    );
  });
  const groupRows = footers.flatMap((footer) => footer.groupRows);
  const file = decodeStruct(first.bytes)
    .set(FILE.rows, [Kind.Int64, encodeInteger(groupRows.reduce((sum, rows) => sum + rows, 0))])
    .set(FILE.rowGroups, [Kind.List, encodeStructs(groups)]);
  return { ...first, start, groupRows, bytes: encodeStruct(file) };
}

/** The end of the file from `footer.start` on, with further pairs. */
export function withPairs({ bytes, pairs }: Footer, more: readonly Pair[]): Buffer {
  const structs = [...new Map([...pairs, ...more])].map(
    (pair): Fields => new Map(pair.map((text, index) => [index + 1, [Kind.Binary, encodeString(text)]])),
  );
  const file = decodeStruct(bytes).set(FILE.pairs, [Kind.List, encodeStructs(structs)]);
  const ending = Buffer.concat([encodeStruct(file), Buffer.alloc(4), Buffer.from(MAGIC)]);
  ending.writeUInt32LE(ending.length - TAIL_BYTES, ending.length - TAIL_BYTES);
  return ending;
}
