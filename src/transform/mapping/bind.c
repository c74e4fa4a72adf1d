/* Which columns a mapping's rules read, and which fields they add. Only names count here. */
#include <inttypes.h>
#include <stdio.h>

#include "base/host.h"
#include "base/memory.h"
#include "transform/mapping/mapping.h"
#include "transform/mapping/pattern.h"

typedef struct binder {
    gs_bound_mapping *bound;
    const gs_names *columns, *tables;
    const gs_map_options *options;
    gs_names names;  /* Of the columns that rules can read, */
    size_t *sources; /* and the number of each. */
    gs_error *error;
} binder;

/* Warns of what `problem` says. */
static void warn_at(const gs_host *host, gs_error *problem, const gs_mapping *mapping, const gs_map_rule *rule)
{
    gs_mapping_locate(problem, problem->status, mapping, rule);
    gs_host_warn(host, "%s", problem->message);
}

static gs_status bind_field(gs_bound_rule *field, const gs_map_rule *rule, const binder *b)
{
    const gs_mapping *mapping = b->bound->mapping;
    gs_text source = gs_mapping_word(mapping, rule->source), name = source;
    size_t at = gs_names_find(&b->names, name);
    while (at == GS_NO_INDEX && !rule->value && (name = gs_path_shorten(name)).size > 0)
        at = gs_names_find(&b->names, name);
    field->has_source = at != GS_NO_INDEX || rule->value;
    if (at != GS_NO_INDEX) {
        field->column = b->sources[at];
        field->path = name.size < source.size ? gs_text_from(source, name.size + 1) : (gs_text){0};
    }
    if (field->has_source)
        return GS_OK;
    gs_error_set(b->error, GS_ERROR_ARGUMENT, "there is no column %s", GS_QUOTE(source));
    /* hotglue's frames refuse such a pick too. */
    if (rule->parent->kind == GS_MAP_PICK && b->options->keep_columns)
        return gs_mapping_locate(b->error, GS_ERROR_ARGUMENT, mapping, rule);
    warn_at(b->options->host, b->error, mapping, rule);
    return GS_OK;
}

static gs_status bind_rule(const gs_map_rule *rule, const binder *b)
{
    const gs_mapping *mapping = b->bound->mapping;
    gs_bound_rule *own = gs_bound(b->bound, rule);
    own->column = GS_NO_INDEX;
    if (rule->kind == GS_MAP_FIELD)
        return bind_field(own, rule, b);
    if (rule->kind == GS_MAP_PICK_REGEX) {
        const char *pattern = gs_mapping_word(mapping, rule->source).data;
        gs_status status = gs_pattern_match(&own->matches, pattern, b->columns, b->options, b->error);
        own->has_source = own->matches.size > 0;
        return gs_mapping_locate(b->error, status, mapping, rule);
    }
    bool is_pick = rule->kind == GS_MAP_PICK;
    if (is_pick && gs_names_find(b->tables, gs_mapping_word(mapping, rule->source)) == GS_NO_INDEX) {
        gs_error_set(b->error, GS_ERROR_ARGUMENT, "the table %s is absent or empty",
                     GS_QUOTE(gs_mapping_word(mapping, rule->source)));
        warn_at(b->options->host, b->error, mapping, rule);
        return GS_OK;
    }
    /* A pick needs all of its fields, and the others any. */
    own->has_source = is_pick || rule->kind == GS_MAP_CONST;
    GS_EACH_RULE (part, rule) {
        GS_TRY(bind_rule(part, b));
        if (!is_pick)
            own->has_source |= gs_bound(b->bound, part)->has_source;
        else if (part->kind == GS_MAP_FIELD)
            own->has_source &= gs_bound(b->bound, part)->has_source;
    }
    return GS_OK;
}

/* Lets rules read a column, unless an earlier one has its name, and gives it that name's place in the result. */
static gs_status add_column(binder *b, gs_text name, size_t column)
{
    size_t count = b->names.count, at;
    GS_TRY(gs_names_add(&at, &b->names, name, b->error));
    if (at == count)
        b->sources[at] = column;
    b->bound->outputs[at] = column;
    return GS_OK;
}

static gs_status add_field(binder *b, const gs_map_rule *rule)
{
    gs_bound_mapping *bound = b->bound;
    GS_TRY(bind_rule(rule, b));
    if (!gs_bound(bound, rule)->has_source)
        return GS_OK;
    size_t at = bound->field_count++, column = b->columns->count + at;
    bound->fields[at] = rule;
    if (b->options->keep_columns)
        return add_column(b, gs_mapping_word(bound->mapping, rule->target), column);
    bound->outputs[at] = column;
    return GS_OK;
}

static gs_status bind_fields(binder *b)
{
    gs_bound_mapping *bound = b->bound;
    const gs_map_rule *root = bound->mapping->rules;
    bool keeps = b->options->keep_columns;
    GS_TRY(gs_allocate(bound->rules, root->span, b->error));
    GS_TRY(gs_allocate(bound->fields, root->size, b->error));
    GS_TRY(gs_allocate(bound->outputs, b->columns->count + root->size, b->error));
    GS_TRY(gs_allocate(b->sources, b->columns->count + root->size, b->error));
    for (size_t i = 0; i < b->columns->count; i++)
        GS_TRY(add_column(b, b->columns->items[i], i));

    /* As hotglue's frames have them, added columns start with those that are plain copies. */
    GS_EACH_RULE (rule, root)
        if (!keeps || rule->kind == GS_MAP_FIELD)
            GS_TRY(add_field(b, rule));
    GS_EACH_RULE (rule, root)
        if (keeps && rule->kind != GS_MAP_FIELD)
            GS_TRY(add_field(b, rule));
    bound->output_count = keeps ? b->names.count : bound->field_count;
    if (bound->output_count <= GS_MAX_COLUMNS)
        return GS_OK;
    return gs_fail(b->error, GS_ERROR_LIMIT, "mapping: %zu columns are more than the limit of %d", bound->output_count,
                   GS_MAX_COLUMNS);
}

gs_status gs_mapping_bind(gs_bound_mapping *bound, const gs_mapping *mapping, const gs_names *columns,
                          const gs_names *tables, const gs_map_options *options, gs_error *error)
{
    *bound = (gs_bound_mapping){.mapping = mapping, .started = gs_clock_now()};
    gs_error problem; /* Also holds warnings, which the caller's error must not. */
    binder b = {bound, columns, tables, options, .error = &problem};
    gs_status status = bind_fields(&b);
    if (status != GS_OK)
        *error = problem;
    gs_names_free(&b.names);
    free(b.sources);
    return status;
}

void gs_bound_mapping_free(gs_bound_mapping *bound)
{
    for (size_t i = 0; bound->rules && i < bound->mapping->rule_count; i++)
        gs_buffer_free(&bound->rules[i].matches);
    free(bound->rules);
    free((void *)bound->fields);
    free(bound->outputs);
    *bound = (gs_bound_mapping){0};
}

void gs_bound_mapping_report(const gs_bound_mapping *bound, int64_t row_count, const gs_host *host)
{
    const gs_mapping *mapping = bound->mapping;
    for (const gs_map_rule *rule = mapping->rules; rule < mapping->rules + mapping->rule_count; rule++) {
        const gs_bound_rule *run = gs_bound(bound, rule);
        gs_error problem;
        if (run->misses == 0 || (rule->kind == GS_MAP_FIELD && run->hits > 0))
            continue;
        if (rule->kind == GS_MAP_FIELD)
            gs_error_set(&problem, GS_ERROR_DATA, "no row has %s", GS_QUOTE(gs_mapping_word(mapping, rule->source)));
        else
            gs_error_set(&problem, GS_ERROR_DATA, "the map has no entry for %" PRId64 " of %" PRId64 " values",
                         run->misses, run->hits + run->misses);
        warn_at(host, &problem, mapping, rule);
    }
    char rows[32] = "";
    if (row_count > 0) /* A lazy frame is bound before it has any. */
        snprintf(rows, sizeof rows, "%" PRId64 " rows, ", row_count);
    gs_host_info(host, bound->started, "mapping: %s%zu of %zu fields have a source", rows, bound->field_count,
                 mapping->rules->size);
}
