#include "parquet/logical.h"

#define MOST_USUAL_PRECISION 38
#define INTERVAL_BYTES 12
#define ARROW_SCHEMA_KEY "ARROW:schema"

static unsigned rare_type_of(const gs_thrift *element)
{
    gs_thrift_cursor logical = gs_thrift_fields(element[GS_ELEMENT_LOGICAL]);
    gs_thrift_next_field(&logical);
    if (logical.id == GS_LOGICAL_UUID)
        return GS_PARQUET_UUID;
    if (logical.id == GS_LOGICAL_JSON || gs_thrift_integer(element[GS_ELEMENT_CONVERTED]) == GS_CONVERTED_JSON)
        return GS_PARQUET_JSON;
    if (gs_thrift_integer(element[GS_ELEMENT_TYPE]) == GS_PHYSICAL_INT96)
        return GS_PARQUET_INT96;
    if (gs_thrift_integer(element[GS_ELEMENT_CONVERTED]) == GS_CONVERTED_INTERVAL)
        return GS_PARQUET_INTERVAL;
    return gs_thrift_integer(element[GS_ELEMENT_PRECISION]) > MOST_USUAL_PRECISION ? GS_PARQUET_WIDE_DECIMAL : 0;
}

/* The schema is in base64, where the key "ARROW:extension:name" has one of three forms, by where it starts. */
static bool names_extension(gs_text arrow_schema)
{
    static const char *const forms[] = {"QVJST1c6ZXh0ZW5zaW9uOm5h", "UlJPVzpleHRlbnNpb246bmFt",
                                        "Uk9XOmV4dGVuc2lvbjpuYW1l"};
    for (size_t i = 0; i < GS_COUNT(forms); i++)
        if (memmem(arrow_schema.data, arrow_schema.size, forms[i], strlen(forms[i])))
            return true;
    return false;
}

/* Arrow and Parquet nest differently, but have the same leaves in the same order. Counts `leaf` down to find one. */
static gs_type *find_leaf(gs_type *type, size_t *leaf)
{
    if (type->child_count == 0)
        return (*leaf)-- == 0 ? type : NULL;
    gs_type *found = NULL;
    for (size_t i = 0; i < type->child_count && !found; i++)
        found = find_leaf(&type->children[i], leaf);
    return found;
}

static void mark(gs_type *table, gs_text column, size_t leaf, unsigned rare_type)
{
    for (size_t i = 0; i < table->child_count; i++) {
        if (!gs_text_is(column, gs_type_name(&table->children[i])))
            continue;
        gs_type *type = find_leaf(&table->children[i], &leaf);
        if (!type || (type->kind != GS_KIND_BYTES && type->kind != GS_KIND_TEXT))
            return;
        if (rare_type == GS_PARQUET_JSON && type->layout != GS_LAYOUT_FIXED)
            type->kind = GS_KIND_JSON;
        else if (rare_type == GS_PARQUET_UUID && type->kind == GS_KIND_BYTES)
            type->foreign = GS_FOREIGN_UUID;
        else if (rare_type == GS_PARQUET_INTERVAL && type->width == INTERVAL_BYTES)
            type->foreign = GS_FOREIGN_INTERVAL;
        return;
    }
}

/* The schema lists a tree depth first, from its root. */
unsigned gs_parquet_find_rare_types(gs_type *table, const gs_footer *footer)
{
    unsigned all = names_extension(gs_footer_value(footer, ARROW_SCHEMA_KEY)) ? GS_PARQUET_EXTENSION : 0;
    gs_text column = {0};
    uint64_t elements_left = 0; /* Of that column. */
    size_t leaf = 0;
    gs_thrift_cursor item = gs_thrift_items(footer->fields[GS_FILE_SCHEMA]);
    for (gs_thrift_next_item(&item); gs_thrift_next_item(&item); elements_left--) {
        gs_thrift element[GS_ELEMENT_FIELDS];
        gs_thrift_unpack(element, GS_ELEMENT_FIELDS, item.value);
        if (elements_left == 0) {
            column = gs_thrift_text(element[GS_ELEMENT_NAME]);
            elements_left = 1;
            leaf = 0;
        }
        int64_t child_count = gs_thrift_integer(element[GS_ELEMENT_CHILDREN]);
        if (child_count > 0) {
            elements_left += (uint64_t)child_count;
            continue;
        }
        unsigned rare_type = rare_type_of(element);
        if (table && rare_type & (GS_PARQUET_UUID | GS_PARQUET_INTERVAL | GS_PARQUET_JSON))
            mark(table, column, leaf, rare_type);
        all |= rare_type;
        leaf++;
    }
    return all;
}

bool gs_parquet_types_agree(const gs_footer *a, const gs_footer *b)
{
    if (!gs_text_equal(a->fields[GS_FILE_SCHEMA].bytes, b->fields[GS_FILE_SCHEMA].bytes) ||
        !gs_text_equal(gs_footer_value(a, ARROW_SCHEMA_KEY), gs_footer_value(b, ARROW_SCHEMA_KEY)))
        return false;
    /* Polars stores its 128-bit integers as plain fixed bytes. Arrow has no such type, so their values decide one. */
    for (gs_thrift_cursor item = gs_thrift_items(a->fields[GS_FILE_SCHEMA]); gs_thrift_next_item(&item);) {
        gs_thrift element[GS_ELEMENT_FIELDS];
        gs_thrift_unpack(element, GS_ELEMENT_FIELDS, item.value);
        if (gs_thrift_integer(element[GS_ELEMENT_TYPE]) == GS_PHYSICAL_FIXED_BYTES && !element[GS_ELEMENT_LOGICAL].type)
            return false;
    }
    return true;
}
