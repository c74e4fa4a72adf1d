/* The rows of one export, as every format takes them: a table or several chunks, less the rows that are skipped. */
#ifndef GS_WRITE_ROWS_H
#define GS_WRITE_ROWS_H

#include "write/encode.h"
#include "write/rejects.h"

typedef struct gs_export_rows {
    gs_input *input; /* The chunk at hand. It has the columns of all earlier ones first, in their places. */
    const char *name;
    const gs_export_options *options;
    const gs_strings *keys; /* May be NULL. */
    int64_t count;          /* Of those taken so far, skipped ones included. */
    gs_rejects rejects;     /* The one member to free. */
} gs_export_rows;

/* Borrows all. `name` is the output's as the caller gave it, or NULL for rows that are no export. */
gs_export_rows gs_export_rows_of(gs_input *input, const char *name, const gs_strings *keys,
                                 const gs_export_options *options);

/* Moves on to the next chunk, or sets `has_ended`. */
gs_status gs_export_rows_advance(bool *has_ended, gs_export_rows *rows, gs_error *error);

/* Whether a failure to write a row is one that the caller has asked to skip. */
static inline bool gs_export_rows_skip(const gs_export_rows *rows, gs_status status)
{
    return rows->options->on_bad_row == GS_BAD_ROW_SKIP && (status == GS_ERROR_DATA || status == GS_ERROR_LIMIT);
}

/* Puts the row's key before a failure. */
gs_status gs_export_rows_blame(gs_error *error, gs_status status, const gs_export_rows *rows, gs_cell row);

/* A text format. */
typedef struct gs_encoder {
    void *context;
    /* Adds the task's rows to its text and its state. May be called for several parts of a task in turn. */
    gs_task_step encode;
    gs_task_step consume;
    size_t state_size;
    void (*free_state)(void *state);
} gs_encoder;

/* Encodes the chunk at hand in parallel. `consume` gets no task that has only skipped rows. */
gs_status gs_export_rows_encode(gs_export_rows *rows, const gs_encoder *encoder, gs_error *error);

#endif
