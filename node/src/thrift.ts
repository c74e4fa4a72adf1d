/** As much of Thrift's compact protocol as a Parquet footer needs. */

export enum Kind {
  Stop = 0,
  True = 1,
  False = 2,
  Byte = 3,
  Int16 = 4,
  Int32 = 5,
  Int64 = 6,
  Double = 7,
  Binary = 8,
  List = 9,
  Struct = 12,
}

/** In the head of a list: the count follows on its own. */
const LONG_LIST = 15;
const MAX_DEPTH = 64;

export const malformed = (): Error => new Error("the Parquet footer is malformed");

/** Such a field is all in its head. */
const isBoolean = (kind: Kind) => kind === Kind.True || kind === Kind.False;

export class ThriftReader {
  position = 0;
  #depth = 0;

  constructor(private readonly bytes: Buffer) {}

  /** Calls `read` with each field. It returns whether it has read the value; others are skipped. */
  struct(read: (id: number, kind: Kind) => boolean): void {
    if (++this.#depth > MAX_DEPTH) throw malformed();
    for (let id = 0, head = this.#byte(); head !== Kind.Stop; head = this.#byte()) {
      id = head >> 4 ? id + (head >> 4) : this.integer();
      const kind = head & 15;
      if (!read(id, kind) && !isBoolean(kind)) this.#skip(kind);
    }
    this.#depth--;
  }

  list(readItem: (kind: Kind) => void): void {
    const head = this.#byte();
    for (let left = head >> 4 === LONG_LIST ? this.#varint() : head >> 4; left > 0; left--) readItem(head & 15);
  }

  integer(): number {
    const zigzag = this.#varint();
    return zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
  }

  string(): string {
    const start = this.#advance(this.#varint());
    return this.bytes.toString("utf8", start, this.position);
  }

  /** A field's value or a list's struct, still encoded. */
  raw(kind: Kind): Buffer {
    const start = this.position;
    if (!isBoolean(kind)) this.#skip(kind);
    return this.bytes.subarray(start, this.position);
  }

  #advance(size: number): number {
    if (!(size <= this.bytes.length - this.position)) throw malformed();
    this.position += size;
    return this.position - size;
  }

  #byte(): number {
    return this.bytes[this.#advance(1)] as number;
  }

  #varint(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.#byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  #skip(kind: Kind): void {
    if (kind >= Kind.True && kind <= Kind.Byte) this.#advance(1);
    else if (kind >= Kind.Int16 && kind <= Kind.Int64) this.#varint();
    else if (kind === Kind.Double) this.#advance(8);
    else if (kind === Kind.Binary) this.#advance(this.#varint());
    else if (kind === Kind.List) this.list((item) => this.#skip(item));
    else if (kind === Kind.Struct) this.struct(() => false);
    else throw malformed();
  }
}

function varint(value: number): number[] {
  return value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))];
}

/** One that is not negative. */
export const encodeInteger = (value: number): Buffer => Buffer.from(varint(2 * value));

export const encodeString = (text: string): Buffer =>
  Buffer.concat([Buffer.from(varint(Buffer.byteLength(text))), Buffer.from(text)]);

/** The fields of a struct by their ids, with values that are still encoded. */
export type Fields = Map<number, readonly [kind: Kind, value: Buffer]>;

export function decodeStruct(bytes: Buffer): Fields {
  const fields: Fields = new Map();
  const thrift = new ThriftReader(bytes);
  thrift.struct((id, kind) => Boolean(fields.set(id, [kind, thrift.raw(kind)])));
  return fields;
}

/** The heads take the long form, which is valid after any other field. */
export function encodeStruct(fields: Fields): Buffer {
  const parts = [...fields].flatMap(([id, [kind, value]]) => [Buffer.from([kind, ...varint(2 * id)]), value]);
  return Buffer.concat([...parts, Buffer.from([Kind.Stop])]);
}

export function decodeStructs(list: Buffer): Fields[] {
  const structs: Fields[] = [];
  const thrift = new ThriftReader(list);
  thrift.list((kind) => structs.push(decodeStruct(thrift.raw(kind))));
  return structs;
}

export function encodeStructs(structs: readonly Fields[]): Buffer {
  const head = Buffer.from([(LONG_LIST << 4) | Kind.Struct, ...varint(structs.length)]);
  return Buffer.concat([head, ...structs.map(encodeStruct)]);
}
