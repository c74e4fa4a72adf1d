#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/path.h"
#include "base/host.h"

static gs_buffer last_text;
static char *job;

int enter_job(void **state)
{
    (void)state;
    unsetenv("ROOT_DIR");
    gs_error error;
    assert_ok(gs_path_join(&job, gs_setting("TMPDIR", "/tmp"), "gluestick-test-XXXXXX", &error));
    return mkdtemp(job) ? chdir(job) : -1;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

int leave_job(void **state)
{
    (void)state;
    int result = chdir("/") || nftw(job, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(job);
    gs_buffer_free(&last_text);
    return result;
}

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("<%s> is not in <%s>", part, text ? text : "nothing");
}

void put_bytes(const char *path, gs_text bytes)
{
    gs_error error;
    assert_ok(gs_path_make_folders(path, &error));
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
    assert_int_equal(fclose(file), 0);
}

void put_file(const char *path, const char *text)
{
    put_bytes(path, gs_text_of(text));
}

const char *file_text(const char *path)
{
    gs_error error;
    last_text.size = 0;
    if (gs_file_read_whole(&last_text, path, &error) != GS_OK)
        return NULL;
    gs_buffer_append_char(&last_text, '\0');
    return last_text.data;
}

const char *rows_as_lines(struct ArrowArrayStream *rows)
{
    gs_error error;
    assert_ok(gs_export("scratch", "rows", rows, &(gs_export_options){.format = "jsonl"}, &error));
    return file_text("scratch/rows.jsonl");
}

struct ArrowArrayStream rows_of_csv(const char *text)
{
    const char *path = "scratch/rows.csv";
    struct ArrowArrayStream rows;
    gs_error error;
    put_file(path, text);
    assert_ok(gs_read(&rows, NULL, NULL, &(gs_read_options){.paths = &path, .path_count = 1}, &error));
    return rows;
}
