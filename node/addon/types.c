/* The types of a frame's columns. nodejs-polars panics when it is asked for that of a column of bytes. */
#include "base/memory.h"
#include "binding.h"
#include "ipc.h"
#include "text/json/write.h"

static gs_status get_type(gs_type *type, gs_js_call *call)
{
    struct ArrowArrayStream rows;
    gs_input input;
    GS_TRY(gs_js_rows(&rows, call));
    gs_status status = gs_input_open(&input, &rows, &call->error);
    if (status == GS_OK)
        status = gs_type_copy(type, &input.type, NULL, &call->error);
    gs_input_close(&input);
    return status;
}

static gs_status column_formats(gs_js_call *call)
{
    gs_type type = {0};
    struct ArrowSchema schema;
    gs_status status = get_type(&type, call);
    if (status == GS_OK)
        status = gs_type_export(&schema, &type, &call->error);
    gs_type_free(&type);
    GS_TRY(status);

    gs_strings formats = {0};
    for (int64_t i = 0; i < schema.n_children && status == GS_OK; i++)
        status = gs_strings_add(&formats, gs_text_of(schema.children[i]->format), &call->error);
    schema.release(&schema);
    if (status == GS_OK)
        return gs_js_return_strings(call, &formats);
    gs_strings_free(&formats);
    return status;
}

static void use_microseconds(gs_type *type)
{
    if (type->kind == GS_KIND_TIMESTAMP && type->ticks_per_second == GS_NANOS_PER_SECOND && !type->zone)
        type->ticks_per_second = GS_MICROS_PER_SECOND;
    for (size_t i = 0; i < type->child_count; i++)
        use_microseconds(&type->children[i]);
}

/* The value for a Parquet file's ARROW:schema under which INT96 is read as microseconds. */
static gs_status int96_schema(gs_js_call *call)
{
    gs_type type = {0};
    gs_buffer message = {0}, base64 = {0};
    char *text;
    gs_status status = get_type(&type, call);
    if (status == GS_OK) {
        use_microseconds(&type);
        gs_ipc_write_schema(&message, &type);
        gs_base64_write(&base64, gs_buffer_text(&message));
        base64.failed |= message.failed;
        status = gs_buffer_take_string(&text, &base64, &call->error);
    }
    gs_buffer_free(&message);
    gs_type_free(&type);
    return status == GS_OK ? gs_js_return_string(call, text) : status;
}

const gs_js_function gs_js_type_functions[] = {{"columnFormats", column_formats}, {"int96Schema", int96_schema}, {0}};
