/* Merged rows move to the end, so those that change often gather in the last row groups, and most others are copied. */
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "base/pipeline.h"
#include "parquet/join.h"
#include "parquet/pandas.h"
#include "parquet/port.h"
#include "state/merge/rows.h"
#include "state/merge/write.h"

/* A group is what one changed row costs to rewrite. Each of its columns also costs every reader some time. */
#define GROUP_BYTES ((int64_t)4 << 20)
#define FEWEST_GROUP_ROWS 4096
#define MOST_GROUP_ROWS 65536
#define SAMPLE_ROWS 64

typedef struct writer {
    const gs_merge_plan *plan;
    const gs_footer *footer; /* The stored one. */
    const char *target;
    char *own, *pandas;
    int64_t group_rows;
} writer;

/* Neighbouring stored groups that are rewritten as one, or copied. */
typedef struct run {
    gs_span groups;
    int64_t row_count; /* That it will have. */
    bool is_rewritten, has_added;
} run;

static int64_t size_of(gs_cell cell)
{
    gs_kind kind = gs_type_storage(cell.type);
    int64_t size = 8;
    if (gs_cell_is_null(cell) || cell.type->kind == GS_KIND_EXTENSION)
        return size;
    if (kind == GS_KIND_TEXT || kind == GS_KIND_BYTES)
        return size + (int64_t)gs_cell_text(cell).size;
    if (kind == GS_KIND_STRUCT)
        for (size_t i = 0; i < cell.type->child_count; i++)
            size += size_of(gs_cell_field(cell, i));
    else if (gs_kind_is_nested(kind))
        for (gs_span items = gs_cell_span(cell); items.start < items.end; items.start++)
            size += size_of(gs_cell_item(cell, items.start));
    return size;
}

/* By the size of the added rows in memory, or of the stored ones if those are larger. */
static int64_t choose_group_rows(const gs_merge_plan *plan)
{
    const gs_stored *stored = plan->stored;
    int64_t size = stored->is_csv ? stored->found.st_size : 0, sampled = 0, count = 0;
    for (size_t i = 0; i < stored->footer.group_count; i++)
        size += stored->footer.groups[i].size;
    int64_t row_size = size / (plan->removed.row_count + 1);

    const struct ArrowArray *rows = plan->added.row_count > 0 ? gs_shared_array(gs_table_batch(&plan->added, 0)) : NULL;
    for (; rows && count < SAMPLE_ROWS && count < rows->length; count++)
        sampled += size_of(gs_cell_at(&plan->added.type, rows, count));
    if (count > 0 && sampled / count > row_size)
        row_size = sampled / count;
    int64_t fitting = GROUP_BYTES / (row_size + 1);
    /* Rows of megabytes would make even the fewest too much to hold. */
    int64_t fewest = 16 * fitting < FEWEST_GROUP_ROWS ? 16 * fitting + 1 : FEWEST_GROUP_ROWS;
    return fitting < fewest ? fewest : fitting < MOST_GROUP_ROWS ? fitting : MOST_GROUP_ROWS;
}

static gs_status prepare(writer *w, gs_error *error)
{
    const gs_merge_plan *plan = w->plan;
    GS_TRY(gs_snapshot_metadata_write(&w->own, &plan->metadata, &plan->type, false, error));
    GS_TRY(gs_pandas_metadata_write(&w->pandas, &plan->metadata.nullable, &plan->type, error));
    w->group_rows = plan->options->row_group_size > 0 ? plan->options->row_group_size : choose_group_rows(plan);
    return GS_OK;
}

/* The metadata names such columns. */
static void store_json_as_text(gs_type *type)
{
    if (type->kind == GS_KIND_JSON)
        type->kind = GS_KIND_TEXT;
    for (size_t i = 0; i < type->child_count; i++)
        store_json_as_text(&type->children[i]);
}

/* Takes the rows. They are shared evenly among the groups, so that none is small. */
static gs_status write_file(const char *path, struct ArrowArrayStream *rows, int64_t row_count, const writer *w,
                            gs_error *error)
{
    const gs_snapshot_options *options = w->plan->options;
    int64_t groups = (row_count - 1) / w->group_rows + 1;
    gs_pair pairs[] = {{GS_SNAPSHOT_METADATA_KEY, w->own}, {GS_PANDAS_KEY, w->pandas}};
    /* A snapshot is read whole, so it needs no statistics. */
    gs_parquet_write_options file = {
        .metadata = pairs,
        .metadata_count = w->pandas ? 2 : 1,
        .group_rows = options->row_group_size > 0 || row_count == 0 ? w->group_rows : (row_count - 1) / groups + 1,
        .omit_statistics = true};
    gs_input input;
    gs_status status = gs_input_open(&input, rows, error);
    store_json_as_text(&input.type);
    if (status == GS_OK)
        status = gs_input_to_stream(rows, &input, error);
    gs_input_close(&input);
    return status == GS_OK ? gs_parquet_write(path, w->target, rows, &file, options->host, error) : status;
}

static gs_status write_whole(const gs_draft *draft, const writer *w, const gs_table *result, gs_error *error)
{
    const gs_merge_plan *plan = w->plan;
    struct ArrowArrayStream rows;
    gs_input source = {0};
    gs_status status =
        result ? gs_table_stream(&rows, result, error) : gs_stored_rows(&source, plan->stored, (gs_key){0}, error);
    if (status == GS_OK && !result)
        status = gs_merged_rows(&rows, plan, &plan->type, &source, 0, true, error);
    gs_input_close(&source);
    return status == GS_OK ? write_file(draft->path, &rows, gs_merge_plan_row_count(plan), w, error) : status;
}

static int64_t rows_left(const writer *w, int64_t index)
{
    const gs_row_group *group = &w->footer->groups[index];
    return group->row_count -
           gs_matches_count(&w->plan->removed, (gs_span){group->first_row, group->first_row + group->row_count});
}

/* The last group takes added rows until it is nearly full, and a group that has shrunk to a third joins a neighbour. */
static bool needs_rewriting(const writer *w, int64_t index)
{
    int64_t left = rows_left(w, index);
    bool is_open = index + 1 == (int64_t)w->footer->group_count;
    return left < w->footer->groups[index].row_count ||
           (is_open ? w->plan->added.row_count > 0 && left < w->group_rows - w->group_rows / 4
                    : left < w->group_rows / 3);
}

/* Goes on from a zeroed run. The added rows come with the last one, or make one of their own. */
static bool next_run(run *r, const writer *w)
{
    int64_t count = (int64_t)w->footer->group_count, added = w->plan->added.row_count, at = r->groups.end;
    if (at == count && (r->has_added || added == 0))
        return false;
    *r = (run){.groups = {at, at}, .is_rewritten = at == count || needs_rewriting(w, at)};
    for (; at < count; at++) {
        bool is_short = r->is_rewritten && r->row_count > 0 && r->row_count < w->group_rows / 3;
        if (needs_rewriting(w, at) != r->is_rewritten && !is_short)
            break;
        r->row_count += rows_left(w, at);
    }
    r->groups.end = at;
    r->has_added = r->is_rewritten && at == count;
    r->row_count += r->has_added ? added : 0;
    return true;
}

static int64_t count_copied(const writer *w)
{
    int64_t count = 0;
    for (run r = {0}; next_run(&r, w);)
        count += r.is_rewritten ? 0 : r.row_count;
    return count;
}

/* One thread copies groups into the draft while the calling one has the port write the next. */
#define JOIN_THREADS 2

/* Row groups on their way to the draft: of the stored file, or of a part, which is a file that the port wrote. */
typedef struct piece {
    gs_span groups;
    bool is_part;
    int fd; /* These two are the part's. */
    gs_footer footer;
} piece;

typedef struct joiner {
    const writer *writer;
    gs_join join;
    int stored; /* The open file. */
    run run;
    bool has_begun, is_impossible;
    gs_footer last_part;
    piece pieces[2 * JOIN_THREADS];
} joiner;

static gs_status write_run(const char *path, const writer *w, run r, gs_error *error)
{
    const gs_merge_plan *plan = w->plan;
    struct ArrowArrayStream rows;
    gs_input source = {0};
    bool has_stored = r.groups.start < r.groups.end;
    gs_status status = has_stored ? gs_stored_groups(&source, plan->stored, r.groups, (gs_key){0}, error) : GS_OK;
    if (status == GS_OK)
        status = gs_merged_rows(&rows, plan, &plan->type, &source,
                                has_stored ? w->footer->groups[r.groups.start].first_row : 0, r.has_added, error);
    gs_input_close(&source);
    return status == GS_OK ? write_file(path, &rows, r.row_count, w, error) : status;
}

/* The part has no name by the time that this returns. */
static gs_status write_part(piece *p, const writer *w, run r, gs_error *error)
{
    gs_draft part = {0};
    gs_status status = gs_draft_open(&part, gs_path_format("%s.part", w->target).text, error);
    if (status == GS_OK)
        status = write_run(part.path, w, r, error);
    if (status == GS_OK)
        status = gs_file_open_to_read(&p->fd, part.path, error);
    if ((p->is_part = status == GS_OK))
        status = gs_footer_read_open(&p->footer, p->fd, part.path, error);
    p->groups.end = (int64_t)p->footer.group_count;
    gs_draft_close(&part);
    return status;
}

static void clear_piece(piece *p)
{
    if (p->is_part)
        close(p->fd);
    gs_footer_free(&p->footer);
    *p = (piece){0};
}

static gs_status make_piece(void *context, void *slot, bool *finished, gs_error *error)
{
    joiner *j = context;
    piece *p = slot;
    /* The first is empty, since a pipeline starts its threads with the second. */
    if (!j->has_begun) {
        j->has_begun = true;
        return GS_OK;
    }
    if ((*finished = !next_run(&j->run, j->writer)))
        return GS_OK;
    if (!j->run.is_rewritten) {
        p->groups = j->run.groups;
    } else if (j->run.row_count > 0) {
        GS_TRY(write_part(p, j->writer, j->run, error));
        *finished = j->is_impossible = !gs_join_is_possible(j->writer->footer, &p->footer);
    }
    return GS_OK;
}

static gs_status add_piece(void *context, void *slot, gs_error *error)
{
    joiner *j = context;
    piece *p = slot;
    const writer *w = j->writer;
    GS_TRY(gs_join_add(&j->join, p->is_part ? &p->footer : w->footer, p->is_part ? p->fd : j->stored,
                       w->plan->stored->path, (size_t)p->groups.start, (size_t)(p->groups.end - p->groups.start),
                       error));
    if (p->is_part) {
        gs_footer_free(&j->last_part);
        j->last_part = p->footer;
        p->footer = (gs_footer){0};
    }
    clear_piece(p);
    return GS_OK;
}

static gs_status join_runs(joiner *j, const gs_draft *draft, gs_error *error)
{
    const writer *w = j->writer;
    gs_pipeline pipeline = {.host = w->plan->options->host,
                            .context = j,
                            .slots = j->pieces,
                            .slot_size = sizeof(piece),
                            .produce = make_piece,

                            .consume = add_piece,
                            .produce_calls_host = true};
    GS_TRY(gs_host_threads(&pipeline.threads, pipeline.host, error));
    pipeline.threads = pipeline.threads < JOIN_THREADS ? pipeline.threads : JOIN_THREADS;
    GS_TRY(gs_pipeline_run(&pipeline, error));
    if (j->is_impossible)
        return ftruncate(draft->fd, 0) == 0 ? GS_OK : gs_fail_errno(error, "cannot write %s", w->target);
    if (j->join.row_count != gs_merge_plan_row_count(w->plan))
        return gs_fail(error, GS_ERROR_DATA, "%s: its row groups do not hold the rows that its footer counts",
                       w->plan->stored->path);
    return gs_join_finish(&j->join, j->last_part.group_count > 0 ? &j->last_part : w->footer,
                          &(gs_pair){GS_SNAPSHOT_METADATA_KEY, w->own}, 1, error);
}

/* Clears `is_done` if the port's groups cannot share a file with the stored ones, as when another library wrote those.
 * The draft is then empty again. */
static gs_status write_joined(bool *is_done, const gs_draft *draft, const writer *w, gs_error *error)
{
    joiner j = {.writer = w, .join = {.fd = draft->fd, .path = w->target}};
    GS_TRY(gs_file_open_to_read(&j.stored, w->plan->stored->path, error));
    gs_status status = join_runs(&j, draft, error);
    *is_done = !j.is_impossible;
    close(j.stored);
    for (size_t i = 0; i < GS_COUNT(j.pieces); i++)
        clear_piece(&j.pieces[i]);
    gs_footer_free(&j.last_part);
    gs_join_free(&j.join);
    return status;
}

bool gs_can_copy_groups(const gs_merge_plan *plan)
{
    const gs_stored *stored = plan->stored;
    return !stored->is_csv && !stored->is_stranded && !stored->is_loaded && stored->metadata.version > 1 &&
           stored->metadata.size == stored->footer.row_count && gs_type_equal(&stored->table.type, &plan->type);
}

gs_status gs_write_merged_parquet(const gs_draft *draft, const char *target, const gs_merge_plan *plan,
                                  const gs_table *result, gs_error *error)
{
    writer w = {.plan = plan, .footer = &plan->stored->footer, .target = target};
    bool is_done = false;
    gs_status status = prepare(&w, error);
    /* Joining copies the rewritten groups once more, and reads them again if the result is at hand. */
    if (status == GS_OK && gs_can_copy_groups(plan) && count_copied(&w) > gs_merge_plan_row_count(plan) / 4)
        status = write_joined(&is_done, draft, &w, error);
    if (status == GS_OK && !is_done)
        status = write_whole(draft, &w, result, error);
    free(w.own);
    free(w.pandas);
    return status;
}
