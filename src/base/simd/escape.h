/* The kernels that write text as JSON and as CSV, over the primitives of vector.h.
 *
 * Text is copied as if it were plain until an escape shows up. From there on every vector is expanded by shuffles,
 * needed or not, which costs less than guessing wrongly where the next escape is. */
#ifndef GS_BASE_SIMD_ESCAPE_H
#define GS_BASE_SIMD_ESCAPE_H

#include "base/simd/vector.h"

typedef enum dialect { AS_JSON, AS_CSV } dialect;

PRIMITIVE lane special_bytes(lane text, dialect written)
{
    return written == AS_JSON ? (lane)GS_NEEDS_ESCAPE(text) : (lane)GS_NEEDS_QUOTES(text);
}

PRIMITIVE size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

PRIMITIVE uint32_t copy_word(char *out, const char *bytes, size_t at)
{
    uint32_t word;
    memcpy(&word, bytes + at, sizeof word);
    memcpy(out + at, &word, sizeof word);
    return word;
}

PRIMITIVE lane copy_lane(char *out, const char *bytes, size_t at, dialect written)
{
    lane text = lane_load(bytes + at);
    lane_store(out + at, text);
    return special_bytes(text, written);
}

/* Copies 4 to GS_BLOCK_BYTES bytes and tells whether none is special. Four moves that overlap cover any size
 * without a loop. */
PRIMITIVE bool copy_short(char *out, const char *bytes, size_t size, dialect written)
{
    if (size < LANE_BYTES) {
        typedef uint32_t words __attribute__((vector_size(LANE_BYTES)));
        size_t last = size - 4;
        lane text = (lane)(words){copy_word(out, bytes, 0), copy_word(out, bytes, smaller(4, last)),
                                  copy_word(out, bytes, smaller(8, last)), copy_word(out, bytes, last)};
        return !lane_any(special_bytes(text, written));
    }
    size_t last = size - LANE_BYTES;
    return !lane_any(copy_lane(out, bytes, 0, written) | copy_lane(out, bytes, smaller(LANE_BYTES, last), written) |
                     copy_lane(out, bytes, smaller(2 * LANE_BYTES, last), written) |
                     copy_lane(out, bytes, last, written));
}

#if CAN_SHUFFLE
/* Writes the first `end` bytes of `text` with `filler` before each marked one. Those before `start` are the ones that
 * were written last, since writing them again is cheaper than shifting them out. */
PRIMITIVE char *insert_before(char *out, vector text, uint64_t marked, char filler, size_t start, size_t end)
{
    out -= start + (size_t)__builtin_popcountll(marked & low_bits(start));
    lane pieces[VECTOR_PIECES];
    vector_split(pieces, text, vector_of(filler));
    UNROLLED
    for (size_t i = 0; i < VECTOR_PIECES; i++) {
        size_t first = i * GS_PIECE_BYTES;
        lane order = lane_load(gs_simd_orders.insert[marked >> first & 0xff]);
        lane_store(out + first + __builtin_popcountll(marked & low_bits(first)), lane_shuffle(pieces[i], order));
    }
    return out + end + __builtin_popcountll(marked);
}
#endif

/* Writes bytes `start` to `end` of `text`, visiting each escape in turn. */
static TARGET char *escape_one_by_one(char *out, vector text, size_t start, size_t end)
{
    uint8_t bytes[2 * VECTOR_BYTES] = {0};
    vector_store(bytes, text);
    uint64_t escapes = vector_bits((vector)GS_NEEDS_ESCAPE(text)) & low_bits(end) & ~low_bits(start);
    for (; escapes; escapes &= escapes - 1) {
        size_t at = (size_t)__builtin_ctzll(escapes);
        vector_store(out, vector_load(bytes + start));
        out = gs_escape_byte(out + (at - start), bytes[at]);
        start = at + 1;
    }
    vector_store(out, vector_load(bytes + start));
    return out + (end - start);
}

/* Writes bytes `start` to `end` of `text`. Those before `start` must be the ones that were written last. */
PRIMITIVE char *escape_vector(char *out, vector text, size_t start, size_t end)
{
    uint64_t escapes = vector_bits((vector)GS_NEEDS_ESCAPE(text)) & low_bits(end);
#if CAN_SHUFFLE
    vector controls = (vector)(text < ' ');
    vector letters = vector_look_up(lane_load(gs_escape_letters), text & 0xf) & (vector)(text < 0x10);
    vector escaped = letters | (text & ~controls);
    if (GS_UNLIKELY(vector_bits((vector)(escaped == 0)) & low_bits(end)))
        return escape_one_by_one(out, text, start, end);
    return insert_before(out, escaped, escapes, '\\', start, end);
#else
    if (escapes)
        return escape_one_by_one(out, text, start, end);
    vector_store(out - start, text);
    return out - start + end;
#endif
}

/* For text that fills at least a vector, or that copy_short has put at `out`, where it can be read as one. Kept apart
 * so that short, plain text does not pay for its registers. */
static TARGET __attribute__((noinline)) char *escape_vectors(char *out, const char *bytes, size_t size)
{
    if (size < VECTOR_BYTES)
        return escape_vector(out, vector_load(out), 0, size);

    size_t last = size - VECTOR_BYTES;
    size_t done = 0;
    for (; done < last; done += VECTOR_BYTES, out += VECTOR_BYTES) {
        vector text = vector_load(bytes + done);
        if (vector_bits((vector)GS_NEEDS_ESCAPE(text)))
            break;
        vector_store(out, text);
    }
    for (; done < last; done += VECTOR_BYTES)
        out = escape_vector(out, vector_load(bytes + done), 0, VECTOR_BYTES);
    return escape_vector(out, vector_load(bytes + last), done - last, VECTOR_BYTES);
}

static TARGET char *escape_json(char *out, const char *bytes, size_t size)
{
    if (size < 4)
        return gs_simd_scalar.escape_json(out, bytes, size);
    if (size <= GS_BLOCK_BYTES && GS_LIKELY(copy_short(out, bytes, size, AS_JSON)))
        return out + size;
    return escape_vectors(out, bytes, size);
}

/* As escape_vector, for the inside of a quoted cell. */
PRIMITIVE char *double_quotes(char *out, vector text, size_t start, size_t end)
{
    uint64_t quotes = vector_bits((vector)(text == '"')) & low_bits(end);
#if CAN_SHUFFLE
    return insert_before(out, text, quotes, '"', start, end);
#else
    if (!quotes) {
        vector_store(out - start, text);
        return out - start + end;
    }
    for (size_t i = start; i < end; i++) {
        out[0] = out[1] = (char)text[i];
        out += 1 + (quotes >> i & 1);
    }
    return out;
#endif
}

/* Takes the same text as escape_vectors. */
static TARGET __attribute__((noinline)) char *quote_vectors(char *out, const char *bytes, size_t size)
{
    size_t last = size < VECTOR_BYTES ? 0 : size - VECTOR_BYTES, done = 0;
    vector tail = vector_load(size < VECTOR_BYTES ? out : bytes + last);
    for (; done < last; done += VECTOR_BYTES) {
        vector text = vector_load(bytes + done);
        if (vector_bits((vector)GS_NEEDS_QUOTES(text)))
            break;
        vector_store(out + done, text);
    }
    if (size >= VECTOR_BYTES && done >= last && !vector_bits((vector)GS_NEEDS_QUOTES(tail))) {
        vector_store(out + last, tail);
        return out + size;
    }
    *out++ = '"';
    for (done = 0; done < last; done += VECTOR_BYTES)
        out = double_quotes(out, vector_load(bytes + done), 0, VECTOR_BYTES);
    out = double_quotes(out, tail, done - last, size - last);
    *out = '"';
    return out + 1;
}

static TARGET char *quote_csv(char *out, const char *bytes, size_t size)
{
    if (size < 4)
        return gs_simd_scalar.quote_csv(out, bytes, size);
    if (size <= GS_BLOCK_BYTES && GS_LIKELY(copy_short(out, bytes, size, AS_CSV)))
        return out + size;
    return quote_vectors(out, bytes, size);
}

#endif
