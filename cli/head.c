/* gluestick head */
#include <inttypes.h>
#include <unistd.h>

#include "arrow/cell_format.h"
#include "arrow/stream.h"
#include "base/host.h"
#include "base/memory.h"
#include "command.h"
#include "display.h"

#define USUAL_ROWS 10
#define MOST_CELL_WIDTH 40

typedef struct preview {
    gs_input input;
    bool as_json;
    cli_table table;
    gs_buffer text;
} preview;

static cli_alignment alignment(const gs_type *type)
{
    gs_kind kind = gs_type_values(type)->kind;
    bool is_number = kind == GS_KIND_INT || kind == GS_KIND_UINT || kind == GS_KIND_FLOAT || kind == GS_KIND_DECIMAL;
    return is_number ? CLI_RIGHT : CLI_LEFT;
}

static void add_header(cli_table *table, const gs_type *type)
{
    *table = (cli_table){.column_count = type->child_count,
                         .most_cell_width = MOST_CELL_WIDTH,
                         .most_width = cli_terminal_width(STDOUT_FILENO)};
    for (size_t i = 0; i < type->child_count; i++)
        cli_table_add_string(table, gs_type_name(&type->children[i]), alignment(&type->children[i]));
    for (size_t i = 0; i < type->child_count; i++)
        cli_table_add_string(table, gs_type_describe(&type->children[i]), alignment(&type->children[i]));
}

/* Null is blank, so that it differs from the text "null"; empty text is a pair of quotes. */
static gs_status add_cell(preview *p, gs_cell cell, gs_error *error)
{
    p->text.size = 0;
    if (!gs_cell_is_null(cell)) {
        GS_TRY(gs_cell_write_text(&p->text, cell, error));
        if (p->text.size == 0)
            gs_buffer_append_text(&p->text, GS_TEXT("\"\""));
    }
    cli_table_add(&p->table, gs_buffer_text(&p->text), alignment(cell.type));
    return gs_buffer_check(&p->text, error);
}

static gs_status show_row(preview *p, gs_cell row, gs_error *error)
{
    if (!p->as_json) {
        for (size_t i = 0; i < row.type->child_count; i++)
            GS_TRY(add_cell(p, gs_cell_field(row, i), error));
        return GS_OK;
    }
    p->text.size = 0;
    GS_TRY(gs_cell_write_json(&p->text, row, false, error));
    GS_TRY(gs_buffer_check(&p->text, error));
    cli_print_line(stdout, gs_buffer_text(&p->text));
    return ferror(stdout) ? cli_flush(error) : GS_OK;
}

static gs_status show_rows(preview *p, cli_console *console, gs_error *error)
{
    gs_input *input = &p->input;
    if (!p->as_json)
        add_header(&p->table, &input->type);
    for (int64_t number = 0;; number++) {
        int64_t ready;
        GS_TRY(gs_host_check(&console->host, error));
        GS_TRY(gs_input_peek(&ready, input, error));
        if (ready == 0)
            break;
        gs_cell row = gs_cell_at(&input->type, gs_shared_array(input->batch), input->taken++);
        gs_status status = show_row(p, row, error);
        if (status != GS_OK)
            return gs_error_locate(error, status, "row %" PRId64, number);
    }
    GS_TRY(cli_table_print(&p->table, stdout, error));
    GS_TRY(cli_flush(error));
    if (!p->as_json && p->table.column_count < input->type.child_count)
        cli_say(console, "%s did not fit; see --columns and --json.",
                cli_count_of((int64_t)(input->type.child_count - p->table.column_count), "more column").text);
    return GS_OK;
}

static gs_status split_names(gs_strings *names, const char *list, gs_error *error)
{
    for (const char *start = list; start;) {
        size_t size = strcspn(start, ",");
        GS_TRY(gs_strings_add(names, (gs_text){start, size}, error));
        start = start[size] ? start + size + 1 : NULL;
    }
    return GS_OK;
}

static gs_status open_rows(gs_input *input, const gs_reader *reader, const cli_arguments *arguments,
                           const gs_strings *columns, gs_error *error)
{
    const char *stream = arguments->operands[0];
    gs_read_options reading = {
        .catalog_types = true,
        .parse_nested = true,
        .columns = (const char *const *)columns->items,
        .column_count = columns->count,
        .has_row_limit = true,
        .row_limit = USUAL_ROWS,
        .encoding = cli_value(arguments, "encoding"),
        .date_order = cli_flag(arguments, "dayfirst") ? GS_DAY_FIRST : GS_ORDER_UNKNOWN,
        .exact_numbers = cli_flag(arguments, "json"),
    };
    GS_TRY(cli_number(&reading.row_limit, arguments, "rows", 0, error));
    GS_TRY(gs_reader_require(reader, stream, error));
    gs_scan *scan;
    struct ArrowArrayStream rows;
    GS_TRY(gs_scan_open(&scan, reader, stream, &reading, error));
    gs_status status = gs_scan_rows(&rows, scan, reading.columns, reading.column_count, error);
    gs_scan_free(scan);
    return status == GS_OK ? gs_input_open_table(input, &rows, error) : status;
}

static gs_status run(cli_console *console, const cli_arguments *arguments, gs_error *error)
{
    gs_reader *reader;
    GS_TRY(gs_sync_open(&reader, cli_value(arguments, "root"), &console->host, error));
    preview p = {.as_json = cli_flag(arguments, "json")};
    gs_strings columns = {0};
    gs_status status = split_names(&columns, cli_value(arguments, "columns"), error);
    if (status == GS_OK)
        status = open_rows(&p.input, reader, arguments, &columns, error);
    if (status == GS_OK)
        status = show_rows(&p, console, error);
    gs_input_close(&p.input);
    cli_table_free(&p.table);
    gs_buffer_free(&p.text);
    gs_strings_free(&columns);
    gs_reader_free(reader);
    return status;
}

static const cli_option options[] = {
    CLI_ROOT_OPTION,
    {"rows", "N", "How many rows to show (default: 10)", 'n'},
    {"columns", "A,B", "Show only these columns", 0},
    {"json", NULL, "Print each row whole, as a JSON object", 0},
    CLI_DAYFIRST_OPTION,
    CLI_ENCODING_OPTION,
    CLI_HELP_OPTION,
    {0},
};

const cli_command cli_head = {
    .name = "head",
    .operands = "STREAM",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Show the first rows of a stream, with their types",
    .description = "Shows the first rows of a stream with their catalog types. Nulls are blank.\n",
    .examples = "  gluestick head orders --root job\n"
                "  gluestick head orders -n 100 --columns id,total\n"
                "  gluestick head orders --json | jq .address\n",
    .options = options,
    .run = run,
};
