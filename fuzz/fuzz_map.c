/* The first line is a config of steps, and the rest is Singer input. What `map` writes is JSON, holds no dropped field,
 * and is the same when every record must go through the full parser. */
#include <fcntl.h>
#include <unistd.h>

#include "gluestick.h"

#include "base/files/file.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "scratch.h"
#include "singer/lines.h"
#include "text/json/write.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const gs_json *parse_object(gs_text line, gs_json_parser *parser)
{
    const gs_json *root;
    bool is_json = gs_utf8_valid_size(line) == line.size &&
                   gs_json_parse(&root, parser, line, GS_JSON_STRICT, &(gs_error){0}) == GS_OK;
    return is_json && root->kind == GS_JSON_OBJECT ? root : NULL;
}

/* Writes the parts of each message in one form. */
static void summarize(gs_buffer *summary, gs_text output, bool may_make_secret)
{
    static const char *const parts[] = {"type", "stream", "schema", "key_properties", "record", "value"};
    gs_json_parser parser = {0};
    while (output.size > 0) {
        const gs_json *message = parse_object(gs_take_line(&output), &parser);
        REQUIRE(message);
        if (gs_json_is_string(gs_json_get(message, "type"), "RECORD"))
            REQUIRE(may_make_secret || !gs_json_get(gs_json_get(message, "record"), "secret"));
        for (size_t i = 0; i < GS_COUNT(parts); i++)
            if (gs_json_get(message, parts[i]))
                gs_json_write(summary, gs_json_get(message, parts[i]));
    }
    gs_json_parser_free(&parser);
}

static gs_status map(gs_buffer *summary, const char *config, gs_text input)
{
    gs_error error;
    scratch_put("input", input.data, input.size);
    gs_singer_input_options options = {
        .host = &(gs_host){.threads = 1},
        .steps = (gs_pair[]){{"config", config}, {"drop", "*.secret"}},
        .step_count = 2,
        .output = open(scratch_path("output"), O_WRONLY | O_CREAT | O_TRUNC, 0600),
    };
    REQUIRE(options.output > 0);
    gs_singer_report report = {0};
    gs_status status = gs_singer_map(&report, scratch_path("input"), &options, &error);
    gs_singer_report_free(&report);
    close(options.output);

    gs_buffer output = {0};
    REQUIRE(gs_file_read_whole(&output, scratch_path("output"), &error) == GS_OK);
    summarize(summary, gs_buffer_text(&output), strstr(config, "secret") || strchr(config, '\\'));
    gs_buffer_free(&output);
    return status;
}

/* Only the full parser takes a member that a later one replaces. */
static void make_unskimmable(gs_buffer *out, gs_text input)
{
    gs_json_parser parser = {0};
    while (input.size > 0) {
        gs_text line = gs_take_line(&input);
        if (gs_text_starts_with(line, GS_TEXT("{\"type\"")) && parse_object(line, &parser)) {
            gs_buffer_append_text(out, GS_TEXT("{\"type\":0,"));
            line = gs_text_from(line, 1);
        }
        gs_buffer_append_text(out, line);
    }
    gs_json_parser_free(&parser);
}

/* A repeated member is rewritten each time it comes, where the parser keeps only the last. */
static bool repeats_a_member(gs_text input)
{
    gs_json_parser parser = {0};
    gs_buffer written = {0};
    bool repeats = false;
    while (input.size > 0 && !repeats) {
        gs_text line = gs_take_line(&input);
        const gs_json *message = parse_object(line, &parser);
        written.size = 0;
        if (!message || !gs_json_write(&written, message))
            continue;
        size_t colons = 0;
        for (size_t i = 0; i < line.size; i++)
            colons += line.data[i] == ':';
        for (size_t i = 0; i < written.size; i++)
            colons -= written.data[i] == ':';
        repeats = colons != 0;
    }
    gs_buffer_free(&written);
    gs_json_parser_free(&parser);
    return repeats;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gs_text input = {(const char *)data, size};
    char *config;
    /* A BATCH would open the files that it names. */
    if (size == 0 || memmem(data, size, "manifest", strlen("manifest")))
        return 0;
    REQUIRE(gs_text_copy(&config, gs_take_line(&input), &(gs_error){0}) == GS_OK);
    gs_buffer slow_input = {0}, quick = {0}, slow = {0};
    make_unskimmable(&slow_input, input);
    gs_status quick_status = map(&quick, config, input), slow_status = map(&slow, config, gs_buffer_text(&slow_input));
    if (!repeats_a_member(input))
        REQUIRE(quick_status == slow_status && gs_text_equal(gs_buffer_text(&quick), gs_buffer_text(&slow)));
    gs_buffer_free(&slow_input);
    gs_buffer_free(&quick);
    gs_buffer_free(&slow);
    free(config);
    return 0;
}
