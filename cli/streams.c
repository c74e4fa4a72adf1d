/* gluestick streams */
#include <inttypes.h>
#include <strings.h>

#include "command.h"
#include "display.h"
#include "text/json/write.h"

typedef struct stream {
    const char *name;
    const gs_strings *files;
    int64_t size;
    gs_strings keys;
} stream;

static gs_status print_json(const stream *s, gs_error *error)
{
    gs_buffer line = {0};
    gs_buffer_append_char(&line, '{');
    gs_json_write_key(&line, GS_TEXT("stream"));
    gs_json_write_string(&line, gs_text_of(s->name));
    gs_json_write_key(&line, GS_TEXT("files"));
    gs_json_write_strings(&line, s->files);
    gs_buffer_printf(&line, ",\"size\":%" PRId64 ",\"keys\":", s->size);
    gs_json_write_strings(&line, &s->keys);
    gs_buffer_append_char(&line, '}');
    gs_status status = gs_buffer_check(&line, error);
    if (status == GS_OK)
        cli_print_line(stdout, gs_buffer_text(&line));
    gs_buffer_free(&line);
    return status;
}

static const char *format_of(const gs_strings *files)
{
    size_t parquet_count = 0;
    for (size_t i = 0; i < files->count; i++)
        parquet_count += strcasecmp(strrchr(files->items[i], '.'), ".parquet") == 0;
    return parquet_count == 0 ? "csv" : parquet_count == files->count ? "parquet" : "csv, parquet";
}

static void add_header(cli_table *table)
{
    table->column_count = 5;
    cli_table_add_string(table, "stream", CLI_LEFT);
    cli_table_add_string(table, "format", CLI_LEFT);
    cli_table_add_string(table, "files", CLI_RIGHT);
    cli_table_add_string(table, "size", CLI_RIGHT);
    cli_table_add_string(table, "keys", CLI_LEFT);
}

static gs_status add_row(cli_table *table, const stream *s, gs_error *error)
{
    gs_buffer keys = {0};
    for (size_t i = 0; i < s->keys.count; i++)
        gs_buffer_printf(&keys, "%s%s", i > 0 ? ", " : "", s->keys.items[i]);
    cli_table_add_string(table, s->name, CLI_LEFT);
    cli_table_add_string(table, format_of(s->files), CLI_LEFT);
    cli_table_add_string(table, cli_count((int64_t)s->files->count).text, CLI_RIGHT);
    cli_table_add_string(table, cli_size(s->size).text, CLI_RIGHT);
    cli_table_add(table, gs_buffer_text(&keys), CLI_LEFT);
    gs_status status = gs_buffer_check(&keys, error);
    gs_buffer_free(&keys);
    return status;
}

static gs_status describe(stream *s, const gs_reader *reader, gs_error *error)
{
    s->files = gs_reader_files(reader, s->name);
    GS_TRY(gs_reader_size(&s->size, reader, s->name, error));
    return gs_reader_keys(&s->keys, reader, s->name, error);
}

static gs_status run(cli_console *console, const cli_arguments *arguments, gs_error *error)
{
    gs_reader *reader;
    GS_TRY(gs_sync_open(&reader, cli_value(arguments, "root"), &console->host, error));
    const gs_strings *names = gs_reader_streams(reader);
    bool as_json = cli_flag(arguments, "json");
    cli_table table = {0};
    if (!as_json)
        add_header(&table);

    gs_status status = GS_OK;
    for (size_t i = 0; i < names->count && status == GS_OK; i++) {
        stream s = {.name = names->items[i]};
        status = describe(&s, reader, error);
        if (status == GS_OK)
            status = as_json ? print_json(&s, error) : add_row(&table, &s, error);
        gs_strings_free(&s.keys);
    }
    if (status == GS_OK)
        status = cli_table_print(&table, stdout, error);
    cli_table_free(&table);
    gs_reader_free(reader);
    return status;
}

static const cli_option options[] = {
    CLI_ROOT_OPTION,
    {"json", NULL, "Print a JSON object for each stream", 0},
    CLI_HELP_OPTION,
    {0},
};

const cli_command cli_streams = {
    .name = "streams",
    .operands = "",
    .summary = "List the streams of a sync, with their files, sizes and keys",
    .description = "Lists the streams in sync-output, with their files, sizes and keys.\n",
    .examples = "  gluestick streams --root job\n"
                "  gluestick streams --json | jq -r .stream\n",
    .options = options,
    .run = run,
};
