/* Skimming agrees with the full parser: `check` counts the same when no record can be skimmed, and what `load`
 * accepts can be read back, with a row for each record. */
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "gluestick.h"

#include "base/files/file.h"
#include "base/host.h"
#include "base/utf8.h"
#include "singer/reader.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const gs_host host = {.threads = 1};

static gs_status run(gs_singer_report *report, gs_text input, const char *root)
{
    gs_error error;
    FILE *file = tmpfile();
    REQUIRE(file && gs_file_write(fileno(file), input, "input", &error) == GS_OK);
    REQUIRE(lseek(fileno(file), 0, SEEK_SET) == 0);
    gs_singer_input_options options = {.host = &host, .descriptor = fileno(file), .root = root};
    gs_status status = (root ? gs_singer_load : gs_singer_check)(report, NULL, &options, &error);
    fclose(file);
    return status;
}

/* Returns whether the line is a JSON object. */
static bool compare_grammars(gs_text line, gs_json_parser *parser)
{
    gs_error error;
    const gs_json *root;
    if (gs_utf8_valid_size(line) < line.size)
        return false;
    gs_buffer padded = {0};
    gs_buffer_append_text(&padded, line);
    gs_buffer_append_char(&padded, '\n');
    REQUIRE(gs_buffer_append_zeros(&padded, GS_SLACK));
    const char *end = gs_skim_value(gs_skim_space(padded.data), 0);
    bool is_json = gs_json_parse(&root, parser, line, GS_JSON_STRICT, &error) == GS_OK;
    REQUIRE(is_json == (end && *gs_skim_space(end) == '\n'));
    gs_buffer_free(&padded);
    return is_json && root->kind == GS_JSON_OBJECT;
}

/* Only the full parser takes a member that a later one replaces. */
static void make_unskimmable(gs_buffer *out, gs_text input)
{
    gs_json_parser parser = {0};
    while (input.size > 0) {
        gs_text line = gs_take_line(&input);
        if (compare_grammars(line, &parser) && gs_text_starts_with(line, GS_TEXT("{\""))) {
            gs_buffer_append_text(out, GS_TEXT("{\"type\":0,"));
            line = gs_text_from(line, 1);
        }
        gs_buffer_append_text(out, line);
    }
    gs_json_parser_free(&parser);
}

static void compare_checks(gs_text input)
{
    gs_buffer slow_input = {0};
    gs_singer_report quick, slow;
    make_unskimmable(&slow_input, input);
    REQUIRE(run(&quick, input, NULL) == GS_OK && run(&slow, gs_buffer_text(&slow_input), NULL) == GS_OK);
    REQUIRE(quick.line_count == slow.line_count && quick.record_count == slow.record_count);
    REQUIRE(quick.error_count == slow.error_count && quick.warning_count == slow.warning_count);
    gs_singer_report_free(&quick);
    gs_singer_report_free(&slow);
    gs_buffer_free(&slow_input);
}

static void read_back(const gs_singer_tally *tally, const char *root)
{
    gs_error error;
    gs_reader *reader;
    struct ArrowArrayStream rows;
    struct ArrowArray batch;
    REQUIRE(gs_reader_open(&reader, NULL, root, &host, &error) == GS_OK);
    gs_read_options options = {.paths = (const char *const *)&tally->path,
                               .path_count = 1,
                               .catalog_types = true,
                               .parse_nested = true,
                               .on_bad_cell = GS_BAD_CELL_NULL};
    REQUIRE(gs_read(&rows, reader, tally->name, &options, &error) == GS_OK);
    int64_t count = 0;
    while (rows.get_next(&rows, &batch) == 0 && batch.release) {
        count += batch.length;
        batch.release(&batch);
    }
    REQUIRE(count == tally->record_count);
    rows.release(&rows);
    gs_reader_free(reader);
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    return remove(path);
}

static bool names_files(gs_text input)
{
    gs_error error;
    gs_singer_reader reader = {.sink.reads_nan_as_null = true};
    bool found = false;
    for (const gs_json *root; input.size > 0 && !found;) {
        gs_text line = gs_utf8_without_bom(gs_take_line(&input));
        found = gs_line_parse(&root, &reader, &line, &error) == GS_OK && gs_json_get(root, "manifest");
    }
    gs_json_parser_free(&reader.parser);
    gs_buffer_free(&reader.mended);
    return found;
}

static void load(gs_text input)
{
    char root[PATH_MAX];
    snprintf(root, sizeof root, "%s/fuzz-singer-XXXXXX", gs_setting("TMPDIR", "/tmp"));
    gs_singer_report report;
    REQUIRE(mkdtemp(root));
    gs_status status = run(&report, input, root);
    if (status != GS_OK) {
        REQUIRE(status != GS_ERROR_MEMORY && rmdir(root) == 0);
        return;
    }
    for (size_t i = 0; i < report.stream_count; i++)
        if (report.streams[i].path)
            read_back(&report.streams[i], root);
    gs_singer_report_free(&report);
    REQUIRE(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Random bytes would seldom get as far as a SCHEMA and its records. */
    static const char opening[] =
        "{\"type\":\"SCHEMA\",\"stream\":\"s\",\"key_properties\":[\"k\"],\"schema\":{\"properties\":{"
        "\"k\":{\"type\":\"integer\",\"minimum\":0},\"t\":{\"type\":[\"string\",\"null\"],\"format\":\"date-time\"},"
        "\"s\":{\"type\":[\"string\",\"null\"],\"maxLength\":4},\"n\":{\"type\":[\"number\",\"boolean\",\"null\"]},"
        "\"o\":{\"type\":[\"object\",\"null\"],\"required\":[\"a\"],\"properties\":{\"a\":{\"items\":{\"enum\":[1]}}}}}"
        "}}\n"
        "{\"type\":\"RECORD\",\"stream\":\"s\",\"record\":{\"k\":1,\"s\":\"x\",\"n\":0.5,\"o\":{\"a\":[]}}}\n"
        "{\"type\":\"RECORD\",\"stream\":\"s\",\"record\":{\"k\":2}}\n"
        "{\"type\":\"RECORD\",\"stream\":\"s\",\"record\":{\"k\":3,";
    gs_text text = {size > 0 ? (const char *)data : "", size};
    gs_buffer input = {0};
    bool is_whole = gs_text_starts_with(text, GS_TEXT("{"));
    gs_buffer_append_string(&input, is_whole ? "" : opening);
    gs_buffer_append_text(&input, text);
    gs_buffer_append_string(&input, is_whole ? "" : "}}\n");
    compare_checks(gs_buffer_text(&input));
    /* A BATCH would have it open files outside its folder. */
    if (!names_files(gs_buffer_text(&input)))
        load(gs_buffer_text(&input));
    gs_buffer_free(&input);
    return 0;
}
