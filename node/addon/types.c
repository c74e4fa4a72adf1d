/* The types of a frame's columns. nodejs-polars panics when it is asked for that of a column of bytes. */
#include "base/memory.h"
#include "binding.h"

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

const gs_js_function gs_js_type_functions[] = {{"columnFormats", column_formats}, {0}};
