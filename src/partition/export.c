/* The coordinator of a partitioned export. */
#include "partition/export.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/host.h"
#include "base/memory.h"
#include "partition/folder.h"
#include "partition/stats_json.h"
#include "publish/publish.h"

#define COPY_BYTES ((size_t)1 << 20)

struct gs_partitioned_export {
    gs_export_target target;
    gs_partition_folder folder;
    char *ticket_text;
    gs_ticket ticket;
    int64_t started;
};

/* A bad schema or state is refused before any partition is computed. */
static gs_status try_singer_options(const gs_ticket *ticket, gs_type *type, gs_error *error)
{
    gs_singer_writer w = gs_ticket_singer_writer(ticket);
    gs_status status = gs_singer_prepare(&w, type, error);
    gs_singer_writer_free(&w);
    return status;
}

static gs_status begin(gs_partitioned_export *e, const char *folder, const char *filename, const char *name,
                       gs_input *sample, const gs_export_options *options, gs_error *error)
{
    e->started = gs_clock_now();
    GS_TRY(gs_export_target_find(&e->target, folder, filename, name, sample, options, error));
    GS_TRY(gs_partition_folder_create(&e->folder, e->target.path, options->host, error));
    gs_ticket ticket = {
        .folder = e->folder.path,
        .name = e->target.name,
        .source = name,
        .format = e->target.format,
        .options = *options,
        .settings = gs_singer_settings_read(),
        .keys = e->target.keys,
    };
    GS_TRY(gs_export_options_resolve(&ticket.options, error));
    /* A root that is missing has no catalog, under either name. */
    gs_short_path root;
    ticket.options.root = realpath(gs_root(options->root), root.text) ? root.text : gs_root(options->root);
    GS_TRY(gs_ticket_write(&e->ticket_text, &ticket, error));
    GS_TRY(gs_ticket_read(&e->ticket, e->ticket_text, options->host, error));
    return ticket.format == GS_EXPORT_SINGER ? try_singer_options(&e->ticket, &sample->type, error) : GS_OK;
}

gs_status gs_partitioned_export_begin(gs_partitioned_export **begun, const char *folder, const char *filename,
                                      const char *name, struct ArrowArrayStream *sample,
                                      const gs_export_options *options, gs_error *error)
{
    gs_partitioned_export *e = NULL;
    gs_input input;
    gs_status status = gs_input_open_table(&input, sample, error);
    if (status == GS_OK)
        status = gs_allocate(e, 1, error);
    if (status == GS_OK)
        status = begin(e, folder, filename, name, &input, options ? options : &(gs_export_options){0}, error);
    gs_input_close(&input);
    if (status == GS_OK)
        *begun = e;
    else
        gs_partitioned_export_free(e);
    return status;
}

void gs_partitioned_export_free(gs_partitioned_export *begun)
{
    if (!begun)
        return;
    gs_partition_folder_remove(&begun->folder);
    gs_export_target_free(&begun->target);
    gs_ticket_free(&begun->ticket);
    free(begun->ticket_text);
    free(begun);
}

const char *gs_partitioned_export_ticket(const gs_partitioned_export *begun)
{
    return begun->ticket_text;
}

/* All that a commit holds. */
typedef struct commit {
    const gs_partitioned_export *begun;
    gs_strings files;
    gs_singer_writer singer;
    /* The columns as typed where they hold only nulls. A frame library has nothing to go by there, so this counts only
     * for those that have no value in any partition. */
    gs_stats blank;
    gs_buffer value_counts; /* An int64_t for each field of the records. */
    gs_buffer block;
    int64_t row_count, rejected_count;
} commit;

static int64_t *value_count(const commit *c, size_t field)
{
    return (int64_t *)(void *)c->value_counts.data + field;
}

static gs_status merge_field(commit *c, gs_text name, const gs_stats *later, int64_t values, gs_error *error)
{
    gs_stats *field, *blank;
    size_t after = 0;
    GS_TRY(gs_stats_field(&blank, &c->blank, name, &(size_t){0}, error));
    GS_TRY(gs_stats_field(&field, &c->singer.records, name, &after, error));
    if (after * sizeof values > c->value_counts.size && !gs_buffer_append_zeros(&c->value_counts, sizeof values))
        return gs_fail_memory(error);
    *value_count(c, after - 1) += values;
    return gs_stats_merge(values > 0 ? field : blank, later, error);
}

static gs_status merge_records(commit *c, const gs_stats *later, const gs_json *value_counts, gs_error *error)
{
    if (!gs_json_is(value_counts, GS_JSON_ARRAY) || value_counts->size != later->names.count)
        return gs_fail_foreign(error);
    c->singer.records.object_count += later->object_count;
    for (size_t i = 0; i < later->names.count; i++) {
        int64_t values;
        if (!gs_json_to_count(&values, value_counts + 1 + i))
            return gs_fail_foreign(error);
        GS_TRY(merge_field(c, later->names.items[i], gs_stats_field_at(later, i), values, error));
    }
    return GS_OK;
}

static gs_status merge_blanks(commit *c, gs_error *error)
{
    for (size_t i = 0; i < c->blank.names.count; i++) {
        const gs_stats *blank = gs_stats_field_at(&c->blank, i);
        gs_stats nulls = {.kinds = blank->kinds & GS_HAS(GS_JSON_NULL), .count = blank->count};
        GS_TRY(
            gs_stats_merge(gs_stats_field_at(&c->singer.records, i), *value_count(c, i) > 0 ? &nulls : blank, error));
    }
    return GS_OK;
}

static gs_status find_file(commit *c, const gs_json *receipt, size_t index, gs_error *error)
{
    int64_t own_index, size, rows, rejected;
    const gs_json *name = gs_json_get(receipt, GS_RECEIPT_FILE);
    if (!gs_json_to_count(&own_index, gs_json_get(receipt, GS_RECEIPT_INDEX)) ||
        !gs_json_to_count(&rows, gs_json_get(receipt, GS_RECEIPT_ROWS)) ||
        !gs_json_to_count(&rejected, gs_json_get(receipt, GS_RECEIPT_REJECTED)) ||
        !gs_json_to_count(&size, gs_json_get(receipt, GS_RECEIPT_SIZE)) || !gs_json_is(name, GS_JSON_STRING) ||
        memchr(name->text, '/', name->size))
        return gs_fail_foreign(error);
    if ((size_t)own_index != index)
        return gs_fail(error, GS_ERROR_ARGUMENT, "the receipt is that of partition %zu", (size_t)own_index);
    gs_short_path path = gs_path_format("%s/%.*s", c->begun->folder.path, (int)name->size, name->text);
    struct stat found;
    if (stat(path.text, &found) != 0)
        return gs_fail_errno(error, "cannot read %s", path.text);
    if (found.st_size != size)
        return gs_fail(error, GS_ERROR_DATA, "%s is not as its worker wrote it", path.text);
    c->row_count += rows;
    c->rejected_count += rejected;
    return gs_strings_add(&c->files, gs_text_of(path.text), error);
}

static gs_status take_receipt(commit *c, const char *text, size_t index, gs_error *error)
{
    gs_document receipt = {0};
    gs_stats records = {0};
    gs_status status = gs_document_parse(&receipt, gs_text_of(text), "the receipt", error);
    if (status == GS_OK)
        status = find_file(c, receipt.root, index, error);
    if (status == GS_OK && c->begun->target.format == GS_EXPORT_SINGER) {
        status = gs_stats_read(&records, gs_json_get(receipt.root, GS_RECEIPT_STATS), error);
        if (status == GS_OK)
            status = merge_records(c, &records, gs_json_get(receipt.root, GS_RECEIPT_VALUES), error);
    }
    gs_stats_free(&records);
    gs_document_free(&receipt);
    return gs_error_locate(error, status, "partition %zu", index);
}

/* Removes the file afterwards, so that the export needs little more room than its result. */
static gs_status move_records(commit *c, const char *path, gs_error *error)
{
    int fd;
    GS_TRY(gs_file_open_to_read(&fd, path, error));
    gs_status status;
    do {
        c->block.size = 0;
        status = gs_file_read(&c->block, fd, COPY_BYTES, path, error);
        if (status == GS_OK)
            status = gs_append_write(&c->singer.append, gs_buffer_text(&c->block), error);
        if (status == GS_OK)
            status = gs_host_check(c->singer.options->host, error);
    } while (status == GS_OK && c->block.size == COPY_BYTES);
    close(fd);
    unlink(path);
    return status;
}

static gs_status append_singer(commit *c, gs_error *error)
{
    gs_singer_writer *w = &c->singer;
    GS_TRY(merge_blanks(c, error));
    GS_TRY(gs_singer_open(w, c->begun->target.path, error));
    GS_TRY(gs_singer_write_head(w, error));
    for (size_t i = 0; i < c->files.count; i++)
        GS_TRY(move_records(c, c->files.items[i], error));
    GS_TRY(gs_singer_finish(w, error));
    for (size_t i = 0; i < w->stream.keys->count; i++) {
        const char *key = w->stream.keys->items[i];
        size_t field = gs_names_find(&w->records.names, gs_text_of(key));
        gs_singer_warn_of_null_key(w, key,
                                   w->records.object_count - (field == GS_NO_INDEX ? 0 : *value_count(c, field)));
    }
    return GS_OK;
}

/* Readers take such files for the parts of one stream. */
static gs_short_path numbered_path(const commit *c, size_t index)
{
    const char *path = c->begun->target.path, *extension = strrchr(path, '.');
    return gs_path_format("%.*s-%05zu%s", (int)(extension - path), path, index, extension);
}

static gs_status publish_file(const char *from, const char *target, gs_error *error)
{
    gs_draft draft = {.fd = open(from, O_RDONLY | O_CLOEXEC)};
    if (draft.fd < 0)
        return gs_fail_errno(error, "cannot read %s", from);
    gs_status status = gs_string_copy(&draft.path, from, error);
    if (status == GS_OK)
        status = gs_draft_publish(&draft, target, error);
    else
        close(draft.fd);
    gs_draft_close(&draft);
    return status;
}

static gs_status publish_files(const commit *c, gs_error *error)
{
    GS_TRY(gs_host_check(c->begun->ticket.options.host, error));
    for (size_t i = 0; i < c->files.count; i++)
        GS_TRY(publish_file(c->files.items[i], numbered_path(c, i).text, error));
    size_t end = c->files.count;
    for (bool exists = true; exists; end += exists)
        GS_TRY(gs_file_exists(&exists, numbered_path(c, end).text, error));
    /* From the last, so that a kill leaves no gap for the next export to stop at. */
    while (end > c->files.count)
        GS_TRY(gs_publish_remove(numbered_path(c, --end).text, error));
    return GS_OK;
}

static gs_status run_commit(commit *c, const char *const *receipts, size_t count, gs_error *error)
{
    bool is_singer = c->begun->target.format == GS_EXPORT_SINGER;
    if (is_singer) /* The receipts bring the columns. */
        GS_TRY(gs_singer_prepare(&c->singer, &(gs_type){.kind = GS_KIND_STRUCT}, error));
    for (size_t i = 0; i < count; i++)
        GS_TRY(take_receipt(c, receipts[i], i, error));
    const gs_ticket *ticket = &c->begun->ticket;
    if (c->rejected_count > 0) /* The rows themselves stayed with the workers. */
        gs_publish_note_skipped(ticket->source, NULL, ticket->options.host);
    GS_TRY(is_singer ? append_singer(c, error) : publish_files(c, error));
    gs_export_report(ticket->source, c->begun->target.path, c->row_count, c->rejected_count, c->begun->started,
                     ticket->options.host);
    return GS_OK;
}

gs_status gs_partitioned_export_commit(gs_partitioned_export *begun, const char *const *receipts, size_t count,
                                       gs_error *error)
{
    commit c = {.begun = begun, .singer = gs_ticket_singer_writer(&begun->ticket), .blank.lists_all_fields = true};
    gs_status status = run_commit(&c, receipts, count, error);
    gs_export_outcome outcome = {.name = begun->ticket.source, .row_count = c.row_count};
    gs_publish_note_export(&outcome, status, begun->ticket.options.host);
    gs_singer_writer_free(&c.singer);
    gs_strings_free(&c.files);
    gs_stats_free(&c.blank);
    gs_buffer_free(&c.value_counts);
    gs_buffer_free(&c.block);
    return status;
}
