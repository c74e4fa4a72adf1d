/* The kernel that escapes JSON strings, over the primitives of simd_vector.h.
 *
 * Text is copied as if it were plain until an escape shows up. From there on every vector is expanded by shuffles,
 * needed or not, which costs less than guessing wrongly where the next escape is. */
#ifndef GS_BASE_SIMD_ESCAPE_H
#define GS_BASE_SIMD_ESCAPE_H

#include "base/simd_vector.h"

/* A macro, since it serves both lanes and vectors. */
#define NEEDS_ESCAPE(text) (((text) < ' ') | ((text) == '"') | ((text) == '\\'))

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

PRIMITIVE lane copy_lane(char *out, const char *bytes, size_t at)
{
    lane text = lane_load(bytes + at);
    lane_store(out + at, text);
    return (lane)NEEDS_ESCAPE(text);
}

/* Copies 4 to GS_BLOCK_BYTES bytes and tells whether they need no escape. Four moves that overlap cover any size
 * without a loop. */
PRIMITIVE bool copy_short(char *out, const char *bytes, size_t size)
{
    if (size < LANE_BYTES) {
        typedef uint32_t words __attribute__((vector_size(LANE_BYTES)));
        size_t last = size - 4;
        lane text = (lane)(words){copy_word(out, bytes, 0), copy_word(out, bytes, smaller(4, last)),
                                  copy_word(out, bytes, smaller(8, last)), copy_word(out, bytes, last)};
        return !lane_any((lane)NEEDS_ESCAPE(text));
    }
    size_t last = size - LANE_BYTES;
    return !lane_any(copy_lane(out, bytes, 0) | copy_lane(out, bytes, smaller(LANE_BYTES, last)) |
                     copy_lane(out, bytes, smaller(2 * LANE_BYTES, last)) | copy_lane(out, bytes, last));
}

/* Writes bytes `start` to `end` of `text`, visiting each escape in turn. */
static TARGET char *escape_one_by_one(char *out, vector text, size_t start, size_t end)
{
    uint8_t bytes[2 * VECTOR_BYTES] = {0};
    vector_store(bytes, text);
    uint64_t escapes = vector_bits((vector)NEEDS_ESCAPE(text)) & low_bits(end) & ~low_bits(start);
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
    uint64_t escapes = vector_bits((vector)NEEDS_ESCAPE(text)) & low_bits(end);
#if CAN_SHUFFLE
    vector controls = (vector)(text < ' ');
    vector letters = vector_look_up(lane_load(gs_escape_letters), text & 0xf) & (vector)(text < 0x10);
    vector spelled = letters | (text & ~controls);
    if (GS_UNLIKELY(vector_bits((vector)(spelled == 0)) & low_bits(end)))
        return escape_one_by_one(out, text, start, end);

    /* Writing the earlier bytes again is cheaper than shifting them out. */
    out -= start + (size_t)__builtin_popcountll(escapes & low_bits(start));
    lane pieces[VECTOR_PIECES];
    vector_split(pieces, spelled, vector_of('\\'));
    UNROLLED
    for (size_t i = 0; i < VECTOR_PIECES; i++) {
        size_t first = i * GS_PIECE_BYTES;
        lane order = lane_load(gs_simd_orders.insert[escapes >> first & 0xff]);
        lane_store(out + first + __builtin_popcountll(escapes & low_bits(first)), lane_shuffle(pieces[i], order));
    }
    return out + end + __builtin_popcountll(escapes);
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
        if (vector_bits((vector)NEEDS_ESCAPE(text)))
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
    if (size <= GS_BLOCK_BYTES && GS_LIKELY(copy_short(out, bytes, size)))
        return out + size;
    return escape_vectors(out, bytes, size);
}

#endif
