/* Text, numbers and tables for people to read. Data never reaches a terminal as a control character. */
#ifndef GS_CLI_DISPLAY_H
#define GS_CLI_DISPLAY_H

#include <stdio.h>

#include "base/buffer.h"

/* Appends text in at most `most_width` columns, ending in "…" if it was cut, and returns its width.
 *
 * Control characters, those that reorder text and bytes that are not UTF-8 get JSON's escapes, so JSON stays valid. */
size_t cli_show(gs_buffer *out, gs_text text, size_t most_width);

/* Writes text as cli_show does, uncut, and a line end. */
void cli_print_line(FILE *file, gs_text text);

typedef struct cli_figure {
    char text[64];
} cli_figure;

/* 1.5 MB */
cli_figure cli_size(int64_t bytes);
/* 12,500 */
cli_figure cli_count(int64_t count);
/* 1 row, 12,500 rows */
cli_figure cli_count_of(int64_t count, const char *noun);

typedef enum cli_alignment { CLI_LEFT, CLI_RIGHT } cli_alignment;

/* Set `column_count`, zero the rest, and add the cells row by row. */
typedef struct cli_table {
    size_t column_count;
    size_t most_cell_width; /* 0 cuts no cell. */
    size_t most_width;      /* Columns that would pass it are left out. 0 keeps all. */
    gs_buffer text, cells;
} cli_table;

void cli_table_add(cli_table *table, gs_text text, cli_alignment alignment);

static inline void cli_table_add_string(cli_table *table, const char *string, cli_alignment alignment)
{
    cli_table_add(table, gs_text_of(string), alignment);
}

/* Prints the table, and lowers `column_count` to the columns that were shown. */
gs_status cli_table_print(cli_table *table, FILE *file, gs_error *error);
void cli_table_free(cli_table *table);

/* The width of the terminal behind a descriptor, or 0 if it is none. */
size_t cli_terminal_width(int descriptor);

#endif
