"""Python's gzip and codecs, as the core's source of bytes."""

from __future__ import annotations

import codecs
import gzip
import zlib
from collections.abc import Iterator

_PIECE_BYTES = 64 << 10


def pieces(descriptor: int, is_gzip: bool, encoding: str | None) -> Iterator[bytes]:
    """An open file's text as UTF-8, in pieces that are not empty. Raises LookupError at once for a wrong encoding."""
    raw = _raw_pieces(descriptor, is_gzip)
    if encoding is None:
        return raw
    try:
        "".encode(encoding)  # Unlike codecs.lookup, this refuses "hex" and "rot13".
    except LookupError:
        raise LookupError(f'the encoding "{encoding}" is unknown') from None
    return _converted(raw, encoding)


def _raw_pieces(descriptor: int, is_gzip: bool) -> Iterator[bytes]:
    with open(descriptor, "rb", closefd=False) as file:
        source = gzip.GzipFile(fileobj=file) if is_gzip else file
        try:
            while piece := source.read(_PIECE_BYTES):
                yield piece
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"the gzip data is broken: {error}") from None


def _converted(raw: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    decoder, done = codecs.getincrementaldecoder(encoding)(), 0
    while True:
        piece = next(raw, b"")
        done += len(piece)
        try:
            text = decoder.decode(piece, final=not piece)
        except UnicodeError as error:
            place = done - len(error.object) + error.start if isinstance(error, UnicodeDecodeError) else 0
            raise ValueError(f"byte {place} is not {encoding}; pass the right encoding=") from None
        if text:
            yield text.encode(errors="surrogatepass")
        if not piece:
            return
