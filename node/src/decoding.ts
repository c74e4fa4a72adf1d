/** Converts a file's pieces to UTF-8, one after another. An empty piece is the end. */
export function textConverter(encoding: string): (piece: Buffer) => Buffer {
  const decoder = new TextDecoder(encoding, { fatal: true });
  return (piece) => {
    try {
      return Buffer.from(decoder.decode(piece, { stream: piece.length > 0 }));
    } catch {
      throw new Error(`the text is not ${encoding}; pass the right encoding=`);
    }
  };
}
