/* The aligned tables of display.h. */
#include "base/memory.h"
#include "display.h"

#define GAP 2

typedef struct cell {
    size_t start, size; /* In the table's text. */
    size_t width;
    cli_alignment alignment;
} cell;

void cli_table_add(cli_table *table, gs_text text, cli_alignment alignment)
{
    cell added = {.start = table->text.size, .alignment = alignment};
    added.width = cli_show(&table->text, text, table->most_cell_width ? table->most_cell_width : SIZE_MAX);
    added.size = table->text.size - added.start;
    gs_buffer_append(&table->cells, &added, sizeof added);
}

/* At least one. */
static size_t count_fitting(const cli_table *table, const size_t *widths)
{
    size_t used = widths[0], count = 1;
    for (; count < table->column_count; count++) {
        used += GAP + widths[count];
        if (table->most_width && used > table->most_width)
            break;
    }
    return count;
}

/* Spaces are written only when text follows them. */
static void print_row(FILE *file, const char *text, const cell *cells, const size_t *widths, size_t count)
{
    size_t spaces = 0;
    for (size_t i = 0; i < count; i++) {
        size_t spare = widths[i] - cells[i].width;
        spaces += cells[i].alignment == CLI_RIGHT ? spare : 0;
        if (cells[i].size > 0) {
            fprintf(file, "%*s%.*s", (int)spaces, "", (int)cells[i].size, text + cells[i].start);
            spaces = 0;
        }
        spaces += GAP + (cells[i].alignment == CLI_LEFT ? spare : 0);
    }
    fputc('\n', file);
}

gs_status cli_table_print(cli_table *table, FILE *file, gs_error *error)
{
    GS_TRY(gs_buffer_check(&table->text, error));
    GS_TRY(gs_buffer_check(&table->cells, error));
    const cell *cells = (const cell *)(const void *)table->cells.data;
    size_t cell_count = table->cells.size / sizeof *cells, *widths;
    if (cell_count == 0)
        return GS_OK;
    GS_TRY(gs_allocate(widths, table->column_count, error));
    for (size_t i = 0; i < cell_count; i++)
        if (cells[i].width > widths[i % table->column_count])
            widths[i % table->column_count] = cells[i].width;

    size_t shown = count_fitting(table, widths);
    for (size_t i = 0; i < cell_count && !ferror(file); i += table->column_count)
        print_row(file, table->text.data, cells + i, widths, shown);
    table->column_count = shown;
    free(widths);
    return GS_OK;
}

void cli_table_free(cli_table *table)
{
    gs_buffer_free(&table->text);
    gs_buffer_free(&table->cells);
}
