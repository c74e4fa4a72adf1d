/* Writing one partition into the hidden folder of its export. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/memory.h"
#include "partition/export.h"
#include "partition/stats_json.h"
#include "publish/publish.h"
#include "text/json/write.h"

typedef struct attempt {
    gs_singer_writer singer; /* First, since the encoder gets its address. */
    gs_ticket ticket;
    gs_input input;
    gs_export_rows rows;
    gs_draft file;
    gs_buffer receipt;
} attempt;

static gs_status create_file(attempt *a, size_t index, gs_error *error)
{
    char *path;
    GS_TRY(gs_string_printf(&path, error, "%s/%zu-%s", a->ticket.folder, index, gs_unique_name_new().text));
    /* The folder is not created here: without it, no one would come for the file. */
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0) {
        a->file = (gs_draft){.path = path, .fd = fd};
        return GS_OK;
    }
    gs_status status = errno == ENOENT ? gs_fail(error, GS_ERROR_NOT_FOUND,
                                                 "this worker cannot see %s; workers must share the output folder, at "
                                                 "the same path",
                                                 a->ticket.folder)
                                       : gs_fail_errno(error, "cannot write %s", path);
    free(path);
    return status;
}

static gs_status consume(void *context, gs_task *task, gs_error *error)
{
    attempt *a = context;
    GS_TRY(gs_singer_add_rows(&a->singer, task->state, error));
    return gs_file_write(a->file.fd, gs_buffer_text(&task->text), a->file.path, error);
}

static gs_status write_records(attempt *a, gs_error *error)
{
    gs_singer_writer *w = &a->singer;
    *w = gs_ticket_singer_writer(&a->ticket);
    GS_TRY(gs_singer_prepare(w, &a->input.type, error));
    GS_TRY(gs_singer_encode(w, &a->rows, consume, error));

    gs_json_write_key(&a->receipt, GS_TEXT(GS_RECEIPT_STATS));
    gs_stats_write(&a->receipt, &w->records);
    gs_json_write_key(&a->receipt, GS_TEXT(GS_RECEIPT_VALUES));
    gs_buffer_append_char(&a->receipt, '[');
    for (size_t i = 0; i < w->format.field_count; i++) {
        gs_json_write_comma(&a->receipt);
        gs_buffer_printf(&a->receipt, "%" PRId64, gs_singer_column_at(w, i)->value_count);
    }
    gs_buffer_append_char(&a->receipt, ']');
    return GS_OK;
}

/* Leaves the file for the coordinator. */
static gs_status hand_over(attempt *a, gs_error *error)
{
    struct stat written;
    /* A network file system reports a failed write when a descriptor is closed. */
    if (close(dup(a->file.fd)) != 0 || fstat(a->file.fd, &written) != 0)
        return gs_fail_errno(error, "cannot write %s", a->file.path);
    gs_json_write_key(&a->receipt, GS_TEXT(GS_RECEIPT_FILE));
    gs_json_write_string(&a->receipt, gs_text_of(gs_path_name(a->file.path)));
    gs_buffer_printf(&a->receipt, ",\"" GS_RECEIPT_SIZE "\":%" PRId64 "}", (int64_t)written.st_size);
    close(a->file.fd);
    free(a->file.path);
    a->file = (gs_draft){0};
    return GS_OK;
}

static gs_status write_partition(attempt *a, size_t index, gs_error *error)
{
    const gs_ticket *t = &a->ticket;
    a->rows = gs_export_rows_of(&a->input, t->source, &t->keys, &t->options);
    GS_TRY(create_file(a, index, error));
    gs_buffer_printf(&a->receipt, "{\"" GS_RECEIPT_INDEX "\":%zu", index);
    GS_TRY(t->format == GS_EXPORT_SINGER ? write_records(a, error)
                                         : gs_export_file(&a->file, a->file.path, t->format, &a->rows, error));
    gs_buffer_printf(&a->receipt, ",\"" GS_RECEIPT_ROWS "\":%" PRId64 ",\"" GS_RECEIPT_REJECTED "\":%" PRId64,
                     a->rows.count, a->rows.rejects.count);
    return hand_over(a, error);
}

gs_status gs_partitioned_export_write(char **receipt, const char *ticket, size_t index, struct ArrowArrayStream *rows,
                                      const gs_host *host, gs_error *error)
{
    attempt a = {0};
    gs_status status = gs_input_open_table(&a.input, rows, error);
    if (status == GS_OK)
        status = gs_ticket_read(&a.ticket, ticket, host, error);
    if (status == GS_OK)
        status = write_partition(&a, index, error);
    if (status == GS_OK)
        status = gs_buffer_take_string(receipt, &a.receipt, error);
    gs_buffer_free(&a.receipt);
    gs_rejects_free(&a.rows.rejects);
    gs_draft_close(&a.file);
    gs_singer_writer_free(&a.singer);
    gs_input_close(&a.input);
    gs_ticket_free(&a.ticket);
    return gs_error_locate(error, status, "partition %zu", index);
}
