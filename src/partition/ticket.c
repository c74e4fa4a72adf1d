/* A ticket as a JSON array: the version, the keys, then its numbers, flags and strings in the order listed here. */
#include <inttypes.h>

#include "base/memory.h"
#include "partition/export.h"
#include "partition/stats_json.h"
#include "text/json/write.h"

#define AT(member) offsetof(gs_ticket, member)

static const size_t flags[] = {
    AT(options.schema_is_model),
    AT(options.objects_as_text),
    AT(options.trim_nested_nulls),
    AT(options.null_booleans_as_false),
    AT(options.loose_arrays),
    AT(options.omit_state),
    AT(options.stringify_objects),
    AT(options.escape_formulas),
    AT(options.omit_point_zero),
    AT(options.widen_schema),
    AT(options.declare_only_columns),
    AT(settings.uses_catalog),
    AT(settings.includes_all_unified_fields),
};

static const size_t strings[] = {
    AT(folder),
    AT(name),
    AT(source),
    AT(options.root),
    AT(options.schema),
    AT(options.catalog_stream),
    AT(options.x_hotglue),
    AT(options.state),
    AT(options.version),
    AT(options.activate_version),
};

enum { FORMAT, DIALECT, NULLS, GROUP_ROWS, BAD_ROW, DATE_ORDER, NUMBER_COUNT };

gs_status gs_ticket_write(char **text, const gs_ticket *ticket, gs_error *error)
{
    gs_buffer out = {0};
    gs_buffer_append_text(&out, GS_TEXT("[\"" GS_VERSION "\","));
    gs_json_write_strings(&out, &ticket->keys);
    gs_buffer_printf(&out, ",%d,%d,%d", (int)ticket->format, (int)ticket->options.dialect, (int)ticket->options.nulls);
    gs_buffer_printf(&out, ",%" PRId64, ticket->options.row_group_size > 0 ? ticket->options.row_group_size : 0);
    gs_buffer_printf(&out, ",%d,%d", (int)ticket->options.on_bad_row, (int)ticket->options.date_order);
    for (size_t i = 0; i < GS_COUNT(flags); i++)
        gs_buffer_append_string(&out, *(const bool *)((const char *)ticket + flags[i]) ? ",true" : ",false");
    for (size_t i = 0; i < GS_COUNT(strings); i++) {
        const char *string = *(const char *const *)(const void *)((const char *)ticket + strings[i]);
        gs_buffer_append_string(&out, string ? "," : ",null");
        if (string)
            gs_json_write_string(&out, gs_text_of(string));
    }
    gs_buffer_append_char(&out, ']');
    return gs_buffer_take_string(text, &out, error);
}

static gs_status read_items(gs_ticket *ticket, const gs_json *list, gs_error *error)
{
    if (list->kind != GS_JSON_ARRAY || list->size != 2 + NUMBER_COUNT + GS_COUNT(flags) + GS_COUNT(strings) ||
        !gs_json_is_string(list + 1, GS_VERSION))
        return gs_fail_foreign(error);
    const gs_json *item = list + 2;
    GS_TRY(gs_keys_from_json(&ticket->keys, item, error));
    item += item->span;

    int64_t numbers[NUMBER_COUNT];
    for (size_t i = 0; i < NUMBER_COUNT; i++)
        if (!gs_json_to_count(&numbers[i], item++))
            return gs_fail_foreign(error);
    ticket->format = (gs_export_format)numbers[FORMAT];
    ticket->options.dialect = (gs_dialect)numbers[DIALECT];
    ticket->options.nulls = (gs_nulls)numbers[NULLS];
    ticket->options.row_group_size = numbers[GROUP_ROWS];
    ticket->options.on_bad_row = (gs_bad_row)numbers[BAD_ROW];
    ticket->options.date_order = (gs_date_order)numbers[DATE_ORDER];
    for (size_t i = 0; i < GS_COUNT(flags); i++)
        *(bool *)((char *)ticket + flags[i]) = item++->flags & GS_JSON_TRUE;
    for (size_t i = 0; i < GS_COUNT(strings); i++, item++) {
        if (item->kind != GS_JSON_STRING)
            continue;
        GS_TRY(gs_strings_add(&ticket->texts, gs_json_text(item), error));
        *(const char **)(void *)((char *)ticket + strings[i]) = ticket->texts.items[ticket->texts.count - 1];
    }
    return ticket->folder && ticket->name && ticket->source ? GS_OK : gs_fail_foreign(error);
}

gs_status gs_ticket_read(gs_ticket *ticket, const char *text, const gs_host *host, gs_error *error)
{
    gs_document document = {0};
    ticket->options.host = host;
    gs_status status = gs_document_parse(&document, gs_text_of(text), "the ticket", error);
    if (status == GS_OK)
        status = read_items(ticket, document.root, error);
    gs_document_free(&document);
    return status;
}

void gs_ticket_free(gs_ticket *ticket)
{
    gs_strings_free(&ticket->keys);
    gs_strings_free(&ticket->texts);
}
