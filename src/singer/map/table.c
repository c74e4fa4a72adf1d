/* The columns that a plan changes are written as a JSON record for each row, rewritten as `map` would, and cut into
 * columns again. The others are not copied. */
#include "singer/map/table.h"

#include "arrow/cell_format.h"
#include "arrow/driver.h"
#include "arrow/json_column.h"
#include "base/host.h"
#include "base/memory.h"
#include "text/json/write.h"

#define TASK_ROWS 8192

typedef struct rewriter {
    const gs_step_plan *plan;
    gs_input input;
    size_t *sources; /* For each column of the result, the input's that it is, or GS_NO_INDEX if it is built. */
    gs_type built;   /* The same columns, with no type where they are the input's. */
    gs_driver driver;
    gs_table done;
    size_t given; /* Of the batches that were last done. */
} rewriter;

typedef struct worker {
    gs_skimmer skimmer;
    gs_json_parser parser;
    gs_builder columns;
} worker;

/* The record's members are the table's columns, in their order, and then constants. */
static gs_status write_changed_columns(gs_buffer *out, const gs_step_plan *plan, gs_cell row, gs_error *error)
{
    out->size = 0;
    gs_buffer_append_char(out, '{');
    for (size_t i = 0; i < row.type->child_count; i++) {
        const gs_field *field = gs_field_member(&plan->record, i);
        if (field->action == GS_FIELD_KEEP || field->action == GS_FIELD_DROP || field->constant)
            continue;
        gs_json_write_key(out, plan->record.names.items[i]);
        gs_status status = gs_cell_write_json(out, gs_cell_field(row, i), false, error);
        GS_TRY(gs_error_locate(error, status, "column %s", GS_QUOTE_STRING(field->name)));
    }
    gs_buffer_append_char(out, '}');
    return gs_buffer_check(out, error);
}

static gs_status rewrite_row(const rewriter *r, worker *w, gs_task *task, int64_t row, gs_error *error)
{
    const gs_json *record;
    w->skimmer.output.size = 0;
    GS_TRY(write_changed_columns(&task->text, r->plan, gs_task_row(task, row), error));
    GS_TRY(gs_step_plan_rewrite_valid(r->plan, &task->text, &w->skimmer, error));
    GS_TRY(gs_json_parse(&record, &w->parser, gs_buffer_text(&w->skimmer.output), GS_JSON_STRICT, error));
    size_t column = GS_NO_INDEX;
    GS_JSON_EACH_MEMBER (key, record) {
        column = gs_names_find_near(&r->plan->outputs, gs_json_text(key), column + 1);
        if (column >= r->done.type.child_count || r->sources[column] != GS_NO_INDEX)
            continue; /* A constant. */
        gs_builder *builder = &w->columns.children[column];
        gs_builder_append_nulls(builder, (size_t)(row - gs_builder_length(builder)));
        GS_TRY(gs_builder_append_json(builder, key + 1, error));
    }
    return GS_OK;
}

static gs_status rewrite_task(void *context, gs_task *task, gs_error *error)
{
    const rewriter *r = context;
    worker *w = task->state;
    if (!w->columns.type)
        GS_TRY(gs_builder_init(&w->columns, &r->built, error));
    for (int64_t row = 0; row < task->count; row++)
        GS_TRY(rewrite_row(r, w, task, row, error));

    const struct ArrowArray *batch = gs_shared_array(task->batch);
    GS_TRY(gs_batch_init(&task->result, task->count, r->done.type.child_count, error));
    for (size_t i = 0; i < r->done.type.child_count; i++) {
        gs_builder *builder = &w->columns.children[i];
        if (r->sources[i] != GS_NO_INDEX) {
            GS_TRY(gs_shared_slice(task->result.children[i], task->batch, batch->children[r->sources[i]],
                                   batch->offset + task->start, task->count, error));
        } else {
            gs_builder_append_nulls(builder, (size_t)(task->count - gs_builder_length(builder)));
            GS_TRY(gs_builder_finish(task->result.children[i], builder, error));
        }
    }
    return GS_OK;
}

static void free_worker(void *state)
{
    worker *w = state;
    gs_skimmer_free(&w->skimmer);
    gs_json_parser_free(&w->parser);
    gs_builder_free(&w->columns);
}

static gs_status next_batch(struct ArrowArray *batch, void *state, gs_error *error)
{
    rewriter *r = state;
    while (r->given == gs_table_batch_count(&r->done)) {
        if (r->driver.has_ended)
            return GS_OK;
        for (; r->given > 0; r->given--)
            gs_shared_release(gs_table_batch(&r->done, r->given - 1));
        r->done.batches.size = 0;
        GS_TRY(gs_driver_advance(&r->driver, false, error));
    }
    gs_shared *next = gs_table_batch(&r->done, r->given++);
    return gs_shared_whole_batch(batch, next, error);
}

static void free_rewriter(void *state)
{
    rewriter *r = state;
    gs_driver_close(&r->driver);
    gs_table_free(&r->done);
    gs_type_free(&r->built);
    gs_input_close(&r->input);
    free(r->sources);
    free(r);
}

static gs_status open_rewriter(rewriter *r, struct ArrowArrayStream *rows, gs_error *error)
{
    const gs_step_plan *plan = r->plan;
    GS_TRY(gs_input_open_table(&r->input, rows, error));
    size_t count = plan->outputs.count;
    while (count > 0 && gs_step_plan_output(plan, count - 1)->constant &&
           gs_names_find(&plan->record.names, plan->outputs.items[count - 1]) >= r->input.type.child_count)
        count--;
    GS_TRY(gs_allocate(r->sources, count, error));
    GS_TRY(gs_type_nest(&r->done.type, GS_KIND_STRUCT, count, error));
    GS_TRY(gs_type_nest(&r->built, GS_KIND_STRUCT, count, error));
    for (size_t i = 0; i < count; i++) {
        const gs_field *field = gs_step_plan_output(plan, i);
        size_t source = gs_names_find(&plan->record.names, plan->outputs.items[i]);
        gs_type *column = &r->done.type.children[i];
        if (source < r->input.type.child_count && field == gs_field_member(&plan->record, source) &&
            (field->action == GS_FIELD_KEEP || field->constant)) {
            r->sources[i] = source;
            GS_TRY(gs_type_copy(column, &r->input.type.children[source], NULL, error));
            continue;
        }
        r->sources[i] = GS_NO_INDEX;
        r->built.children[i] = field->action == GS_FIELD_HASH ? GS_TYPE_TEXT(GS_LAYOUT_OFFSETS_64) : GS_TYPE_JSON;
        GS_TRY(gs_type_copy(column, &r->built.children[i], field->name, error));
        GS_TRY(gs_step_plan_declare(column, plan, i, error));
    }
    r->driver = (gs_driver){.host = plan->steps->host,
                            .input = &r->input,
                            .task_rows = TASK_ROWS,
                            .context = r,
                            .work = rewrite_task,
                            .into = &r->done,
                            .free_state = free_worker,
                            .state_size = sizeof(worker)};
    return GS_OK;
}

static gs_status rewrite_rows(struct ArrowArrayStream *rows, const gs_step_plan *plan, gs_error *error)
{
    rewriter *r;
    GS_TRY(gs_allocate(r, 1, error));
    r->plan = plan;
    gs_status status = open_rewriter(r, rows, error);
    if (status == GS_OK)
        return gs_stream_new(rows, &r->done.type, (gs_source){r, next_batch, free_rewriter}, error);
    free_rewriter(r);
    return status;
}

static gs_status widen_for_batch(gs_step_plan *plan, const gs_type *type, const struct ArrowArray *batch, worker *w,
                                 gs_error *error)
{
    GS_TRY(gs_host_check(plan->steps->host, error));
    for (int64_t row = 0; row < batch->length; row++) {
        const gs_json *record;
        GS_TRY(write_changed_columns(&w->skimmer.output, plan, gs_cell_at(type, batch, row), error));
        GS_TRY(gs_json_parse(&record, &w->parser, gs_buffer_text(&w->skimmer.output), GS_JSON_STRICT, error));
        GS_TRY(gs_step_plan_widen(&(bool){false}, plan, record, error));
    }
    return GS_OK;
}

/* A table's columns are fixed before its first row, and any row's object may hold more than its schema declares. */
static gs_status widen_for_all_rows(struct ArrowArrayStream *rows, gs_step_plan *plan, gs_error *error)
{
    gs_table table = {0};
    worker w = {0};
    gs_status status = gs_table_collect(&table, rows, error);
    for (size_t i = 0; i < gs_table_batch_count(&table) && status == GS_OK; i++)
        status = widen_for_batch(plan, &table.type, gs_shared_array(gs_table_batch(&table, i)), &w, error);
    if (status == GS_OK)
        status = gs_table_stream(rows, &table, error);
    free_worker(&w);
    gs_table_free(&table);
    return status;
}

static gs_status set_constants(struct ArrowArrayStream *rows, const gs_step_plan *plan, gs_error *error)
{
    const gs_assignments *given = &plan->steps->constants;
    gs_pair *constants;
    size_t count = 0;
    GS_TRY(gs_allocate(constants, given->names.count, error));
    for (size_t i = 0; i < given->names.count; i++)
        if (gs_names_find(&plan->outputs, given->names.items[i]) != GS_NO_INDEX)
            constants[count++] = (gs_pair){given->names.items[i].data, given->values.items[i]};
    gs_status status = gs_rows_set_constants(rows, constants, count, error);
    free(constants);
    return status;
}

static gs_status run_plan(struct ArrowArrayStream *rows, gs_step_plan *plan, gs_error *error)
{
    bool changes_columns = false;
    for (size_t i = 0; i < plan->record.names.count; i++) {
        const gs_field *field = gs_field_member(&plan->record, i);
        changes_columns |= field->is_declared && field->action != GS_FIELD_KEEP;
    }
    if (plan->flattens)
        GS_TRY(widen_for_all_rows(rows, plan, error));
    if (changes_columns)
        GS_TRY(rewrite_rows(rows, plan, error));
    return plan->constants.size > 0 ? set_constants(rows, plan, error) : GS_OK;
}

/* What taking the steps holds. Zeroed is safe to free. */
typedef struct schemas {
    gs_document given;
    gs_buffer text;
} schemas;

static gs_status describe(schemas *s, struct ArrowArrayStream *rows, const gs_json *given, gs_error *error)
{
    gs_input input = {0};
    s->text.size = 0;
    gs_status status = gs_input_open_table(&input, rows, error);
    if (status == GS_OK)
        status = gs_columns_write_schema(&s->text, &input.type, given, error);
    if (status == GS_OK)
        return gs_input_to_stream(rows, &input, error);
    gs_input_close(&input);
    return status;
}

/* The mapping engine gives each field the declaration of its source. */
static gs_status declare_columns(struct ArrowArrayStream *rows, const gs_step_plan *plan, gs_error *error)
{
    gs_input input = {0};
    gs_status status = gs_input_open_table(&input, rows, error);
    for (size_t i = 0; i < input.type.child_count && status == GS_OK; i++)
        status = gs_step_plan_declare(&input.type.children[i], plan, i, error);
    if (status == GS_OK)
        return gs_input_to_stream(rows, &input, error);
    gs_input_close(&input);
    return status;
}

static gs_status take_steps(struct ArrowArrayStream *rows, char **schema, gs_stream_steps *stream,
                            const gs_map_options *mapping, schemas *s, gs_error *error)
{
    if (*schema)
        GS_TRY(gs_document_parse(&s->given, gs_text_of(*schema), "the schema", error));
    GS_TRY(describe(s, rows, s->given.root, error));
    if (stream->mapping) {
        struct ArrowArrayStream mapped;
        GS_TRY(gs_stream_steps_bind_before_mapping(stream, gs_buffer_text(&s->text), error));
        GS_TRY(run_plan(rows, &stream->before_mapping, error));
        GS_TRY(declare_columns(rows, &stream->before_mapping, error));
        GS_TRY(gs_map_rows(&mapped, rows, stream->mapping, mapping, error));
        *rows = mapped;
        GS_TRY(describe(s, rows, NULL, error));
    }
    GS_TRY(gs_stream_steps_bind_last(stream, gs_buffer_text(&s->text), error));
    GS_TRY(run_plan(rows, &stream->last, error));
    if (!*schema || (!stream->mapping && !gs_step_plan_changes_schema(&stream->last)))
        return GS_OK;
    free(*schema);
    *schema = NULL;
    s->text.size = 0;
    GS_TRY(gs_step_plan_write_schema(&s->text, &stream->last, error));
    return gs_buffer_take_string(schema, &s->text, error);
}

gs_status gs_rows_hide_secrets(struct ArrowArrayStream *rows, gs_stream_steps *stream, gs_error *error)
{
    schemas s = {0};
    gs_status status = describe(&s, rows, NULL, error);
    if (status == GS_OK)
        status = gs_stream_steps_bind_before_mapping(stream, gs_buffer_text(&s.text), error);
    gs_buffer_free(&s.text);
    GS_TRY(status);
    return run_plan(rows, &stream->before_mapping, error);
}

gs_status gs_rows_take_steps(struct ArrowArrayStream *rows, char **schema, gs_stream_steps *stream,
                             const gs_map_options *mapping, gs_error *error)
{
    schemas s = {0};
    gs_status status = take_steps(rows, schema, stream, mapping, &s, error);
    gs_document_free(&s.given);
    gs_buffer_free(&s.text);
    if (status != GS_OK)
        gs_stream_release(rows);
    return status;
}
