/* Which files of a folder make up which stream. */
#include <stdio.h>
#include <sys/stat.h>

#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "catalog/catalog.h"
#include "publish/publish.h"
#include "read/plan.h"
#include "read/reader.h"

#define STAMP_SIZE (sizeof "YYYYMMDDTHHMMSS" - 1)

/* The texts lie within the path. */
typedef struct input_file {
    char *path;
    gs_text stream, stamp, part;
} input_file;

typedef struct search {
    const gs_reader *reader;
    gs_catalog *catalog; /* Opened once a name needs it. */
    gs_buffer files;     /* Of input_file. */
    size_t unread_count; /* Of data files in other formats, and the least of their names. */
    char first_unread[NAME_MAX + 1];
} search;

static bool is_digits(gs_text text)
{
    for (size_t i = 0; i < text.size; i++)
        if (!gs_is_digit(text.data[i]))
            return false;
    return text.size > 0;
}

static bool is_stamp(gs_text text)
{
    return text.size == STAMP_SIZE && is_digits((gs_text){text.data, 8}) && text.data[8] == 'T' &&
           is_digits(gs_text_from(text, 9));
}

/* Cuts what follows the last hyphen off the name and returns it. Where that would leave no name, nothing is cut. */
static gs_text cut_last(gs_text *name)
{
    for (size_t at = name->size; at > 1; at--) {
        if (name->data[at - 1] == '-') {
            gs_text last = gs_text_from(*name, at);
            name->size = at - 1;
            return last;
        }
    }
    return GS_TEXT("");
}

/* The same for the last dot, which it returns too. */
static gs_text cut_extension(gs_text *name)
{
    for (size_t at = name->size; at > 1; at--) {
        if (name->data[at - 1] == '.') {
            gs_text extension = gs_text_from(*name, at - 1);
            name->size = at - 1;
            return extension;
        }
    }
    return GS_TEXT("");
}

static bool is_readable(const char *name)
{
    gs_text stem = gs_text_of(name), last = cut_extension(&stem);
    if (gs_text_equal_any_case(last, GS_TEXT(".gz")))
        return gs_text_equal_any_case(cut_extension(&stem), GS_TEXT(".csv"));
    return gs_text_equal_any_case(last, GS_TEXT(".csv")) || gs_text_equal_any_case(last, GS_TEXT(".parquet"));
}

/* Tables in other formats. A job's own JSON files are none, for a reader that is pointed at the root. */
static bool is_other_data(const char *name)
{
    static const char *const extensions[] = {".arrow", ".avro",   ".bz2", ".feather", ".gz",  ".json",
                                             ".jsonl", ".ndjson", ".orc", ".tsv",     ".xls", ".xlsx",
                                             ".xml",   ".xz",     ".zip", ".zst"};
    static const char *const own[] = {"catalog.json", "config.json", "job_metrics.json", "state.json"};
    for (size_t i = 0; i < GS_COUNT(own); i++)
        if (gs_text_ends_with(gs_text_of(name), gs_text_of(own[i])))
            return false;
    for (size_t i = 0; i < GS_COUNT(extensions); i++)
        if (gs_path_has_extension(name, extensions[i]))
            return true;
    return false;
}

/* Whether the stream's catalog entry declares all the file's columns. A file that cannot be read is a stream of its
 * own, and whoever asks for that learns why. */
static gs_status declares_columns(bool *declares, const search *s, gs_text stream, const char *path, gs_error *error)
{
    gs_short_path name = gs_path_format("%.*s", (int)stream.size, stream.data);
    gs_reader quiet = *s->reader;
    quiet.host.warn = NULL;
    gs_read_options options = {.catalog_types = true, .paths = &path, .path_count = 1};
    gs_shape declared = {0};
    gs_scan *plan = NULL;
    gs_status status = gs_catalog_shape(&declared, s->catalog, name.text, error);
    if (status == GS_OK)
        status = gs_plan_open(&plan, &quiet, name.text, &options, NULL, false, error);
    *declares = status == GS_OK;
    for (size_t i = 0; *declares && i < plan->names.count; i++)
        *declares = gs_shape_property(&declared, plan->names.items[i]) != NULL;
    gs_scan_free(plan);
    gs_shape_free(&declared);
    return status == GS_ERROR_MEMORY || status == GS_ERROR_HOST || status == GS_ERROR_CANCELLED ? status : GS_OK;
}

static gs_status name_stream(input_file *file, search *s, gs_error *error)
{
    gs_text stem = gs_text_of(gs_path_name(file->path));
    if (gs_text_equal_any_case(cut_extension(&stem), GS_TEXT(".gz")))
        cut_extension(&stem);
    gs_text shorter = stem, last = cut_last(&shorter);
    gs_text shortest = shorter, before_last = cut_last(&shortest);
    *file = (input_file){file->path, stem, GS_TEXT(""), GS_TEXT("")};

    if (is_stamp(last)) {
        *file = (input_file){file->path, shorter, last, GS_TEXT("")};
    } else if (is_stamp(before_last) && (is_digits(last) || gs_text_is(last, "latest"))) {
        *file = (input_file){file->path, shortest, before_last, last};
    } else if (last.size > 0) {
        if (!s->catalog)
            GS_TRY(gs_catalog_open(&s->catalog, s->reader->root, error));
        if (gs_catalog_entry(s->catalog, stem))
            return GS_OK;
        bool is_part = is_digits(last);
        if (!is_part && gs_catalog_entry(s->catalog, shorter))
            GS_TRY(declares_columns(&is_part, s, shorter, file->path, error));
        if (is_part)
            *file = (input_file){file->path, shorter, GS_TEXT(""), last};
    }
    return GS_OK;
}

static gs_status add_file(search *s, const char *path, gs_error *error)
{
    input_file *file = gs_buffer_append_zeros(&s->files, sizeof *file);
    if (!file)
        return gs_fail_memory(error);
    GS_TRY(gs_string_copy(&file->path, path, error));
    return name_stream(file, s, error);
}

static gs_status add_entry(search *s, const char *path, gs_error *error)
{
    const char *name = gs_path_name(path);
    /* Spreadsheets keep a lock file named "~$..." beside what they have open. */
    if (*name == '.' || strncmp(name, "~$", 2) == 0)
        return GS_OK;
    if (!is_readable(name)) {
        if (is_other_data(name) && (s->unread_count++ == 0 || strcmp(name, s->first_unread) < 0))
            snprintf(s->first_unread, sizeof s->first_unread, "%s", name);
        return GS_OK;
    }
    struct stat found;
    /* A broken link stays in, so that reading it fails and its rows are not skipped in silence. */
    return stat(path, &found) != 0 || S_ISREG(found.st_mode) ? add_file(s, path, error) : GS_OK;
}

static gs_status list_current_files(search *s, const gs_reader *reader, gs_error *error)
{
    struct stat found;
    if (stat(reader->input, &found) == 0 && !S_ISDIR(found.st_mode))
        return add_file(s, reader->input, error);
    gs_strings paths = {0};
    gs_status status = gs_publish_list(&paths, reader->input, &reader->host, error);
    for (size_t i = 0; i < paths.count && status == GS_OK; i++)
        status = add_entry(s, paths.items[i], error);
    gs_strings_free(&paths);
    return status;
}

/* No part comes first, then numbers by value, then words. */
static int compare_parts(gs_text a, gs_text b)
{
    if (!is_digits(a) || !is_digits(b))
        return gs_text_compare(a, b);
    while (a.size > 1 && a.data[0] == '0')
        a = gs_text_from(a, 1);
    while (b.size > 1 && b.data[0] == '0')
        b = gs_text_from(b, 1);
    return a.size == b.size ? gs_text_compare(a, b) : a.size < b.size ? -1 : 1;
}

static int compare_files(const void *left, const void *right)
{
    const input_file *a = left, *b = right;
    int order = gs_text_compare(a->stream, b->stream);
    if (!order)
        order = gs_text_compare(a->stamp, b->stamp);
    if (!order)
        order = compare_parts(a->part, b->part);
    return order ? order : strcmp(a->path, b->path);
}

static gs_status group_files(gs_reader *reader, input_file *files, size_t count, gs_error *error)
{
    if (count > 1)
        qsort(files, count, sizeof *files, compare_files);
    GS_TRY(gs_allocate(reader->files, count, error));
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !gs_text_equal(files[i].stream, files[i - 1].stream))
            GS_TRY(gs_strings_add(&reader->streams, files[i].stream, error));
        GS_TRY(gs_strings_add(&reader->files[reader->streams.count - 1], gs_text_of(files[i].path), error));
    }
    return GS_OK;
}

gs_status gs_discover_streams(gs_reader *reader, gs_error *error)
{
    search s = {.reader = reader};
    gs_status status = list_current_files(&s, reader, error);
    input_file *files = (input_file *)(void *)s.files.data;
    size_t count = s.files.size / sizeof *files;
    if (status == GS_OK)
        status = group_files(reader, files, count, error);
    if (status == GS_OK && s.unread_count > 0)
        gs_host_warn(&reader->host, "%s: %s%s not read; streams are .csv, .csv.gz and .parquet files", reader->input,
                     s.first_unread,
                     s.unread_count == 1 ? " is" : gs_path_format(" and %zu more are", s.unread_count - 1).text);
    for (size_t i = 0; i < count; i++)
        free(files[i].path);
    gs_buffer_free(&s.files);
    gs_catalog_close(s.catalog);
    return status;
}
