/* Which files a side has, and which streams they hold. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "diff/comparison.h"

#define FIRST_BYTES 4096
#define MOST_DEPTH 16

static const struct {
    const char *extension;
    gs_diff_format format;
} formats[] = {
    {".singer", GS_DIFF_SINGER}, {".jsonl", GS_DIFF_RECORDS}, {".ndjson", GS_DIFF_RECORDS},  {".json", GS_DIFF_RECORDS},
    {".csv", GS_DIFF_CSV},       {".csv.gz", GS_DIFF_CSV},    {".parquet", GS_DIFF_PARQUET},
};

/* Cuts a known extension off the name. */
static bool take_format(gs_diff_format *format, gs_text *name)
{
    for (size_t i = 0; i < GS_COUNT(formats); i++) {
        gs_text extension = gs_text_of(formats[i].extension);
        if (name->size > extension.size &&
            gs_text_equal_any_case(gs_text_from(*name, name->size - extension.size), extension)) {
            name->size -= extension.size;
            *format = formats[i].format;
            return true;
        }
    }
    return false;
}

/* Singer messages are often kept under the name of JSON Lines. A SCHEMA may be long, so only its start is looked at. */
static gs_status starts_as_singer(bool *is_singer, const char *path, gs_error *error)
{
    int fd;
    gs_buffer start = {0};
    GS_TRY(gs_file_open_to_read(&fd, path, error));
    gs_status status = gs_file_read(&start, fd, FIRST_BYTES, path, error);
    close(fd);
    size_t kept = 0;
    for (size_t i = 0; i < start.size && start.data[i] != '\n'; i++)
        if (start.data[i] != ' ')
            start.data[kept++] = start.data[i];
    gs_text line = {gs_buffer_text(&start).data, kept};
    *is_singer = gs_text_starts_with(line, GS_TEXT("{\"type\":\"SCHEMA\",\"stream\":")) ||
                 gs_text_starts_with(line, GS_TEXT("{\"type\":\"RECORD\",\"stream\":")) ||
                 gs_text_starts_with(line, GS_TEXT("{\"type\":\"STATE\",\"value\":"));
    gs_buffer_free(&start);
    return status;
}

static gs_status add_file(gs_comparison *c, gs_side side, const char *path, gs_text stream, gs_diff_format format,
                          gs_error *error)
{
    gs_diff_file *file = gs_buffer_append_zeros(&c->files[side], sizeof *file);
    if (!file)
        return gs_fail_memory(error);
    GS_TRY(gs_string_copy(&file->path, path, error));
    GS_TRY(gs_pin_file(&file->pin, file->path, NULL, error));
    bool is_singer = format == GS_DIFF_SINGER;
    if (format == GS_DIFF_RECORDS)
        GS_TRY(starts_as_singer(&is_singer, path, error));
    file->format = is_singer ? GS_DIFF_SINGER : format;
    if (is_singer)
        return GS_OK;
    /* How values are read depends on both sides' formats, so those are known before any row is. */
    GS_TRY(gs_diff_stream_of(&file->stream, c, stream, error));
    file->stream->is_on[side] = true;
    file->stream->formats[side] = format;
    file->stream->shape.is_untyped |= format == GS_DIFF_CSV;
    return GS_OK;
}

static gs_status add_folder(gs_comparison *c, gs_side side, const char *folder, size_t top_size, int depth,
                            gs_error *error);

/* A stream is named by its file's path below the top folder, which takes up `top_size` bytes of it. */
static gs_status add_entry(gs_comparison *c, gs_side side, const char *path, size_t top_size, int depth,
                           gs_error *error)
{
    struct stat found;
    gs_diff_format format;
    gs_text name = gs_text_of(path + top_size);
    if (stat(path, &found) != 0)
        return gs_fail_errno(error, "cannot read %s", path);
    if (S_ISDIR(found.st_mode))
        return add_folder(c, side, path, top_size, depth + 1, error);
    if (S_ISREG(found.st_mode) && take_format(&format, &name))
        return add_file(c, side, path, name, format, error);
    gs_host_warn(c->options.host, "%s is not compared: it is no Singer, JSON, CSV or Parquet file", path);
    return GS_OK;
}

static gs_status add_folder(gs_comparison *c, gs_side side, const char *folder, size_t top_size, int depth,
                            gs_error *error)
{
    if (depth > MOST_DEPTH)
        return gs_fail(error, GS_ERROR_LIMIT, "%s lies more than %d folders deep", folder, MOST_DEPTH);
    gs_strings names = {0};
    gs_status status = gs_path_list(&names, folder, error);
    gs_strings_sort(&names);
    for (size_t i = 0; i < names.count && status == GS_OK; i++) {
        char *path;
        if (*names.items[i] == '.' || (status = gs_path_join(&path, folder, names.items[i], error)) != GS_OK)
            continue;
        status = add_entry(c, side, path, depth > 0 ? top_size : strlen(path) - strlen(names.items[i]), depth, error);
        free(path);
    }
    gs_strings_free(&names);
    return status;
}

static bool has_folder(const char *root, const char *name)
{
    struct stat found;
    return stat(gs_path_format("%s/%s", root, name).text, &found) == 0 && S_ISDIR(found.st_mode);
}

static gs_status add_side(gs_comparison *c, gs_side side, const char *root, gs_error *error)
{
    static const char *const written[] = {"etl-output", "snapshots"};
    c->roots[side] = root;
    if (!has_folder(root, written[0]) && !has_folder(root, written[1]) && !has_folder(root, "sync-output"))
        return add_folder(c, side, root, 0, 0, error);
    for (size_t i = 0; i < GS_COUNT(written); i++) {
        char *folder;
        GS_TRY(gs_path_join(&folder, root, written[i], error));
        gs_status status = add_folder(c, side, folder, 0, 0, error);
        free(folder);
        GS_TRY(status);
    }
    return GS_OK;
}

/* Two files are one stream whatever their names, and a file of no known format is taken for Singer. */
static gs_status add_two_files(gs_comparison *c, const char *const paths[2], gs_error *error)
{
    gs_diff_format found[2] = {GS_DIFF_SINGER, GS_DIFF_SINGER};
    gs_text name = GS_TEXT("");
    for (gs_side side = GS_OLD; side <= GS_NEW; side++) {
        gs_text own = gs_text_of(gs_path_name(paths[side]));
        if (take_format(&found[side], &own) && found[side] != GS_DIFF_SINGER)
            name = own;
    }
    GS_TRY(add_file(c, GS_OLD, paths[GS_OLD], name, found[GS_OLD], error));
    return add_file(c, GS_NEW, paths[GS_NEW], name, found[GS_NEW], error);
}

gs_status gs_diff_list_files(gs_comparison *c, const char *const paths[2], gs_error *error)
{
    struct stat found[2];
    for (gs_side side = GS_OLD; side <= GS_NEW; side++) {
        if (stat(paths[side], &found[side]) != 0)
            return gs_fail_errno(error, "cannot read %s", paths[side]);
        if (!S_ISDIR(found[side].st_mode) && !S_ISREG(found[side].st_mode))
            return gs_fail(error, GS_ERROR_ARGUMENT, "%s is a pipe or a device; save it to a file first", paths[side]);
    }
    if (S_ISDIR(found[GS_OLD].st_mode) != S_ISDIR(found[GS_NEW].st_mode))
        return gs_fail(error, GS_ERROR_ARGUMENT, "of %s and %s, one is a folder and one a file", paths[GS_OLD],
                       paths[GS_NEW]);
    if (!S_ISDIR(found[GS_OLD].st_mode))
        return add_two_files(c, paths, error);
    for (gs_side side = GS_OLD; side <= GS_NEW; side++)
        GS_TRY(add_side(c, side, paths[side], error));
    /* A run with no news may write nothing, but its folders are there. */
    if (c->files[GS_OLD].size + c->files[GS_NEW].size == 0 &&
        !(has_folder(paths[GS_OLD], "etl-output") && has_folder(paths[GS_NEW], "etl-output")))
        return gs_fail(error, GS_ERROR_NOT_FOUND, "neither %s nor %s has an output or a snapshot", paths[GS_OLD],
                       paths[GS_NEW]);
    return GS_OK;
}
