/* Each place is its numbers, then the name and place of each field, then its items and its other members. */
#include "partition/stats_json.h"

#include <inttypes.h>

#include "text/json/write.h"
#include "text/number/number.h"

enum { KINDS, FORMAT, FLAGS, FACTS, WHOLE_DIGITS, PLACES, COUNT, OBJECT_COUNT, FIELD_COUNT, NUMBER_COUNT };
enum { LISTS_ALL_FIELDS = 1, IS_MAP = 2, HAS_ITEMS = 4, HAS_OTHERS = 8 };

/* A record and a column lie above the deepest value. */
#define MOST_DEPTH (GS_MAX_DEPTH + 2)

static void write_place(gs_buffer *out, const gs_stats *stats)
{
    const int64_t numbers[NUMBER_COUNT] = {
        [KINDS] = stats->kinds,
        [FORMAT] = stats->format,
        [FLAGS] = (stats->lists_all_fields ? LISTS_ALL_FIELDS : 0) | (stats->is_map ? IS_MAP : 0) |
                  (stats->items ? HAS_ITEMS : 0) | (stats->others ? HAS_OTHERS : 0),
        [FACTS] = stats->facts,
        [WHOLE_DIGITS] = stats->whole_digits,
        [PLACES] = stats->places,
        [COUNT] = stats->count,
        [OBJECT_COUNT] = stats->object_count,
        [FIELD_COUNT] = (int64_t)stats->names.count,
    };
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        gs_json_write_comma(out);
        gs_buffer_printf(out, "%" PRId64, numbers[i]);
    }
    for (size_t i = 0; i < stats->names.count; i++) {
        gs_json_write_item(out, stats->names.items[i]);
        write_place(out, gs_stats_field_at(stats, i));
    }
    if (stats->items)
        write_place(out, stats->items);
    if (stats->others)
        write_place(out, stats->others);
}

void gs_stats_write(gs_buffer *out, const gs_stats *stats)
{
    gs_buffer_append_char(out, '[');
    write_place(out, stats);
    gs_buffer_append_char(out, ']');
}

typedef struct cursor {
    const gs_json *next, *end;
} cursor;

static const gs_json *take(cursor *c)
{
    return c->next < c->end ? c->next++ : NULL;
}

static gs_status read_place(gs_stats *stats, cursor *c, int depth, gs_error *error)
{
    int64_t numbers[NUMBER_COUNT];
    for (size_t i = 0; i < NUMBER_COUNT; i++)
        if (!gs_json_to_count(&numbers[i], take(c)))
            return gs_fail_foreign(error);
    if (!stats || depth > MOST_DEPTH || numbers[FORMAT] > GS_FORMAT_DECIMAL)
        return gs_fail_foreign(error);
    stats->kinds = (unsigned)numbers[KINDS];
    stats->format = (gs_format)numbers[FORMAT];
    stats->facts = (unsigned)numbers[FACTS];
    stats->whole_digits = (uint16_t)numbers[WHOLE_DIGITS];
    stats->places = (uint16_t)numbers[PLACES];
    stats->lists_all_fields = numbers[FLAGS] & LISTS_ALL_FIELDS;
    stats->is_map = numbers[FLAGS] & IS_MAP;
    stats->count = numbers[COUNT];
    stats->object_count = numbers[OBJECT_COUNT];

    size_t guess = 0;
    for (int64_t i = 0; i < numbers[FIELD_COUNT]; i++) {
        const gs_json *name = take(c);
        gs_stats *field;
        if (!gs_json_is(name, GS_JSON_STRING))
            return gs_fail_foreign(error);
        GS_TRY(gs_stats_field(&field, stats, gs_json_text(name), &guess, error));
        GS_TRY(read_place(field, c, depth + 1, error));
    }
    if (numbers[FLAGS] & HAS_ITEMS) {
        GS_TRY(gs_stats_ensure(&stats->items, error));
        GS_TRY(read_place(stats->items, c, depth + 1, error));
    }
    if (numbers[FLAGS] & HAS_OTHERS) {
        GS_TRY(gs_stats_ensure(&stats->others, error));
        GS_TRY(read_place(stats->others, c, depth + 1, error));
    }
    return GS_OK;
}

gs_status gs_stats_read(gs_stats *stats, const gs_json *written, gs_error *error)
{
    if (!gs_json_is(written, GS_JSON_ARRAY))
        return gs_fail_foreign(error);
    return read_place(stats, &(cursor){written + 1, written + written->span}, 0, error);
}
