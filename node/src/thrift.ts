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

export class ThriftReader {
  position = 0;
  #depth = 0;

  constructor(private readonly bytes: Buffer) {}

  /** Calls `read` with each field's id. It returns whether it has read the value; others are skipped. */
  struct(read: (id: number) => boolean): void {
    if (++this.#depth > MAX_DEPTH) throw malformed();
    for (let id = 0, head = this.#byte(); head !== Kind.Stop; head = this.#byte()) {
      id = head >> 4 ? id + (head >> 4) : this.integer();
      const kind = head & 15;
      // A boolean field is all in its head.
      if (kind !== Kind.True && kind !== Kind.False && !read(id)) this.#skip(kind);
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

/** The long form, which is valid after any other field. */
export function fieldHead(id: number, kind: Kind): Buffer {
  return Buffer.from([kind, ...varint(2 * id)]);
}

/** A list of structs whose fields, from id 1 on, are the strings. */
export function encodeStringStructs(structs: readonly (readonly string[])[]): Buffer {
  const field = (text: string) => [
    Buffer.from([(1 << 4) | Kind.Binary, ...varint(Buffer.byteLength(text))]),
    Buffer.from(text),
  ];
  return Buffer.concat([
    Buffer.from([(LONG_LIST << 4) | Kind.Struct, ...varint(structs.length)]),
    ...structs.flatMap((strings) => [...strings.flatMap(field), Buffer.from([Kind.Stop])]),
  ]);
}
