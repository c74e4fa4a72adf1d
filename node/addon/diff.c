/* Comparing two runs. The report crosses as its JSON and its text. */
#include "binding.h"

static gs_status diff(gs_js_call *call)
{
    const char *old = gs_js_string(call, "oldPath"), *new = gs_js_string(call, "newPath");
    gs_diff_options options = {.host = &call->js->host, .null_is_absent = gs_js_flag(call, "nullIsAbsent")};
    options.ignored = gs_js_strings(&options.ignored_count, call, "ignore");
    options.keys = gs_js_strings(&options.key_count, call, "key");
    options.has_example_limit = gs_js_integer(&options.example_limit, call, "examples", 0);
    gs_diff_report report;
    GS_TRY(call->status);
    GS_TRY(gs_diff(&report, old, new, &options, &call->error));
    call->result = gs_js_from_strings(call->js, (const char *[]){report.json, report.text}, 2);
    gs_diff_report_free(&report);
    return call->result ? GS_OK : gs_fail_memory(&call->error);
}

const gs_js_function gs_js_diff_functions[] = {{"diff", diff}, {0}};
