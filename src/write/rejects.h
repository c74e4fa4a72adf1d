/* The rows that an export leaves out: a line of etl-rejects/{name}.jsonl for each, and a copy for change detection. */
#ifndef GS_WRITE_REJECTS_H
#define GS_WRITE_REJECTS_H

#include "gluestick/write.h"

#include "arrow/builder.h"
#include "text/json/json.h"

/* The caller sets `name` and `options`, and zeroes the rest. One thread at a time may use it. */
typedef struct gs_rejects {
    const char *name;
    const gs_export_options *options;
    int64_t count;

    /* Those since the last flush. */
    gs_buffer lines;
    gs_type type;
    gs_builder rows;
    gs_json_parser parser;
} gs_rejects;

/* `number` is the row's in the whole table. Flush before a row of another type. */
gs_status gs_rejects_add(gs_rejects *rejects, gs_cell row, int64_t number, const char *problem, gs_error *error);

/* Whether enough is held to be worth a sync of the file. */
static inline bool gs_rejects_are_many(const gs_rejects *rejects)
{
    return rejects->lines.size > (size_t)4 << 20;
}

/* Appends the lines to the file, and sees that the rows do not count as sent. Only on the calling thread. */
gs_status gs_rejects_flush(gs_rejects *rejects, gs_error *error);

void gs_rejects_free(gs_rejects *rejects);

#endif
