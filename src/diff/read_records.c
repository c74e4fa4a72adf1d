/* The records of a JSON or JSON Lines file. A JSON file is first rewritten as lines, a piece at a time. */
#include <inttypes.h>
#include <pthread.h>

#include "base/files/decoder.h"
#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "base/pipeline.h"
#include "base/simd/simd.h"
#include "base/utf8.h"
#include "diff/comparison.h"
#include "singer/lines.h"

#define CHUNK_BYTES ((size_t)256 << 10)

typedef struct chunk {
    gs_buffer text;
    gs_skimmer skimmer;
    size_t skimmed_size; /* The lines after this are parsed in their turn. */
    int64_t skimmed_count;
} chunk;

/* Where the rewriting of a JSON file stands. */
typedef struct nesting {
    int64_t depth;
    bool is_in_array, is_in_string, is_escaped;
} nesting;

typedef struct reading {
    gs_comparison *comparison;
    gs_diff_stream *stream;
    gs_decoder decoder;
    gs_buffer rest;
    bool is_lines, has_begun;
    nesting nesting;
    pthread_rwlock_t lock; /* Of the stream's fields. */
    gs_json_parser parser;
    int64_t done; /* Lines, or the records of a JSON file. */
} reading;

/* Blanks the outer array's brackets and all line ends, and makes a line end of each comma between its items. */
static void rewrite_as_lines(nesting *state, char *at, const char *end)
{
    nesting n = *state;
    for (; at < end; at++) {
        if (n.is_in_string) {
            n.is_in_string = n.is_escaped || *at != '"';
            n.is_escaped = !n.is_escaped && *at == '\\';
        } else if (*at == '"') {
            n.is_in_string = true;
        } else if (n.depth == 0 && *at == (n.is_in_array ? ']' : '[')) {
            n.is_in_array = !n.is_in_array;
            *at = ' ';
        } else if (*at == '{' || *at == '[' || *at == '}' || *at == ']') {
            n.depth += *at == '{' || *at == '[' ? 1 : -1;
        } else if (*at == ',' && n.depth == 0 && n.is_in_array) {
            *at = '\n';
        } else if (*at == '\n' && (n.depth > 0 || n.is_in_array)) {
            *at = ' ';
        }
    }
    *state = n;
}

/* Reads on until the text has a line end or the file ends, and gives the size of the whole lines. */
static gs_status read_lines(size_t *whole, gs_buffer *text, reading *r, gs_error *error)
{
    for (size_t start = text->size;; start = text->size) {
        if (start > GS_MAX_ROW_BYTES)
            return gs_fail(error, GS_ERROR_LIMIT, "%s: a record is longer than the limit of %zu MiB", r->decoder.path,
                           GS_MAX_ROW_BYTES >> 20);
        GS_TRY(gs_decoder_read(text, &r->decoder, CHUNK_BYTES, error));
        if (!r->has_begun)
            memset(text->data, ' ', text->size - gs_utf8_without_bom(gs_buffer_text(text)).size);
        r->has_begun = true;
        if (!r->is_lines)
            rewrite_as_lines(&r->nesting, text->data + start, text->data + text->size);
        *whole = text->size;
        while (!r->decoder.at_end && *whole > start && text->data[*whole - 1] != '\n')
            --*whole;
        if (r->decoder.at_end && r->nesting.is_in_array)
            return gs_fail(error, GS_ERROR_DATA, "%s: the file ends inside its array", r->decoder.path);
        if (r->decoder.at_end || *whole > start)
            return GS_OK;
    }
}

static gs_status read_chunk(void *context, void *slot, bool *finished, gs_error *error)
{
    reading *r = context;
    gs_buffer *text = &((chunk *)slot)->text;
    if ((*finished = r->decoder.at_end))
        return GS_OK;
    size_t whole;
    text->size = 0;
    gs_buffer_append_text(text, gs_buffer_text(&r->rest));
    GS_TRY(read_lines(&whole, text, r, error));
    r->rest.size = 0;
    gs_buffer_append_text(&r->rest, gs_text_from(gs_buffer_text(text), whole));
    text->size = whole;
    if (!gs_text_ends_with(gs_buffer_text(text), GS_TEXT("\n")))
        gs_buffer_append_char(text, '\n');
    if (!gs_buffer_reserve(text, 0) || text->failed || r->rest.failed)
        return gs_fail_memory(error);
    memset(text->data + text->size, 0, GS_SLACK);
    return GS_OK;
}

static gs_status skim_chunk(void *context, void *slot, gs_error *error)
{
    (void)error;
    reading *r = context;
    chunk *c = slot;
    c->skimmer.output.size = c->skimmed_size = 0;
    c->skimmed_count = 0;
    if (!gs_simd_best()->utf8_is_valid(c->text.data, c->text.size))
        return GS_OK;
    pthread_rwlock_rdlock(&r->lock);
    for (; c->skimmed_size < c->text.size; c->skimmed_count++) {
        size_t before = c->skimmer.output.size;
        const char *at = gs_skim_space(c->text.data + c->skimmed_size);
        at = *at == '{' ? gs_row_skim(&r->stream->shape, at, &c->skimmer) : at;
        if (!at || *(at = gs_skim_space(at)) != '\n') {
            c->skimmer.output.size = before;
            break;
        }
        c->skimmed_size = (size_t)(at + 1 - c->text.data);
    }
    pthread_rwlock_unlock(&r->lock);
    return GS_OK;
}

static gs_status parse_record(const gs_json **record, gs_json_parser *parser, gs_text line, gs_error *error)
{
    if (gs_utf8_valid_size(line) < line.size)
        return gs_fail(error, GS_ERROR_DATA, "the text is not UTF-8");
    GS_TRY(gs_error_locate(error, gs_json_parse(record, parser, line, GS_JSON_STRICT, error), "its text is no JSON"));
    return (*record)->kind == GS_JSON_OBJECT ? GS_OK : gs_fail(error, GS_ERROR_DATA, "a record is a JSON object");
}

static gs_status take_other_lines(reading *r, chunk *c, gs_error *error)
{
    for (gs_text rest = gs_text_from(gs_buffer_text(&c->text), c->skimmed_size); rest.size > 0; r->done++) {
        gs_text line = gs_text_trim(gs_take_line(&rest));
        const gs_json *record;
        if (line.size == 0)
            continue;
        gs_status status = parse_record(&record, &r->parser, line, error);
        if (status == GS_OK)
            status = gs_diff_take_record(r->comparison, r->stream, record, &c->skimmer, error);
        GS_TRY(gs_error_locate(error, status, "%s: %s %" PRId64, r->decoder.path, r->is_lines ? "line" : "record",
                               r->done + 1));
    }
    return GS_OK;
}

static gs_status take_chunk(void *context, void *slot, gs_error *error)
{
    reading *r = context;
    chunk *c = slot;
    GS_TRY(gs_diff_take_rows(r->comparison, r->stream, gs_buffer_text(&c->skimmer.output), error));
    r->done += c->skimmed_count;
    if (c->skimmed_size == c->text.size)
        return GS_OK;
    pthread_rwlock_wrlock(&r->lock);
    gs_status status = take_other_lines(r, c, error);
    pthread_rwlock_unlock(&r->lock);
    return status;
}

gs_status gs_diff_read_records(gs_comparison *c, const gs_diff_file *file, gs_error *error)
{
    reading r = {.comparison = c,
                 .stream = file->stream,
                 .is_lines = !gs_path_has_extension(file->path, ".json"),
                 .lock = PTHREAD_RWLOCK_INITIALIZER};
    gs_pipeline pipeline = {.host = c->options.host,
                            .context = &r,
                            .slot_size = sizeof(chunk),
                            .produce = read_chunk,
                            .work = skim_chunk,
                            .consume = take_chunk,
                            .produce_calls_host = true};
    if (!r.is_lines && file->pin.size == 0)
        return gs_fail(error, GS_ERROR_DATA, "%s: the file is empty, which JSON cannot be", file->path);
    chunk *chunks;
    GS_TRY(gs_host_threads(&pipeline.threads, pipeline.host, error));
    GS_TRY(gs_allocate(chunks, gs_pipeline_slot_count(pipeline.threads), error));
    pipeline.slots = chunks;
    gs_status status = gs_decoder_open(&r.decoder, file->path, &file->pin, NULL, pipeline.host, error);
    if (status == GS_OK)
        status = gs_pipeline_run(&pipeline, error);
    for (size_t i = 0; i < gs_pipeline_slot_count(pipeline.threads); i++) {
        gs_buffer_free(&chunks[i].text);
        gs_skimmer_free(&chunks[i].skimmer);
    }
    free(chunks);
    gs_decoder_close(&r.decoder);
    gs_buffer_free(&r.rest);
    gs_json_parser_free(&r.parser);
    pthread_rwlock_destroy(&r.lock);
    return status;
}
