/* Arrow types, parsed once from their format strings. A table's type is a struct of its columns. */
#ifndef GS_ARROW_TYPES_TYPE_H
#define GS_ARROW_TYPES_TYPE_H

#include "base/error.h"
#include "base/names.h"

#define GS_NANOS_PER_SECOND INT64_C(1000000000)
#define GS_MICROS_PER_SECOND INT64_C(1000000)

typedef enum gs_kind {
    GS_KIND_NULL,
    GS_KIND_BOOLEAN,
    GS_KIND_INT,
    GS_KIND_UINT,
    GS_KIND_FLOAT,
    GS_KIND_DECIMAL,
    GS_KIND_DATE,
    GS_KIND_TIME,
    GS_KIND_TIMESTAMP,
    GS_KIND_DURATION,
    GS_KIND_TEXT,
    GS_KIND_JSON, /* Text that holds any JSON value: the extension type arrow.json. */
    GS_KIND_BYTES,
    GS_KIND_LIST,       /* One child. */
    GS_KIND_MAP,        /* One child: a struct of a key and a value. */
    GS_KIND_STRUCT,     /* A child a field. */
    GS_KIND_DICTIONARY, /* One child: the type of the values. */
    GS_KIND_EXTENSION,  /* Laid out as its `storage`, but no value of that kind. A pandas period alone has a text. */
} gs_kind;

/* What the rest of the library never meets, because an input turns it into an ordinary type (see adapt.h). */
typedef enum gs_foreign {
    GS_FOREIGN_NONE,
    GS_FOREIGN_UUID,      /* Bytes, which become the usual text. */
    GS_FOREIGN_BOOL8,     /* Integers, which become booleans. */
    GS_FOREIGN_INTERVAL,  /* Bytes that count months, days and time, which become an ISO 8601 duration. */
    GS_FOREIGN_LIST_VIEW, /* A list with a buffer of sizes. */
    GS_FOREIGN_RUN_END,   /* A struct of run ends and values, which becomes the values. */
    GS_FOREIGN_AS_TEXT,   /* A value of any type, which becomes its text. */
} gs_foreign;

typedef enum gs_layout { GS_LAYOUT_FIXED, GS_LAYOUT_OFFSETS_32, GS_LAYOUT_OFFSETS_64, GS_LAYOUT_VIEWS } gs_layout;

/* Owns its strings and children. Zeroed is the null type, and safe to free. */
typedef struct gs_type {
    char *name; /* As a field. NULL reads as "". */
    gs_kind kind;
    gs_kind storage; /* Of an extension. */
    gs_foreign foreign;
    gs_layout layout;
    int32_t width; /* In a fixed layout: the bytes of a value or a dictionary index, or the items of a list. */
    int32_t precision, scale;
    bool is_unsigned_index;
    bool omits_nulls;    /* Of a struct: a null field is an absent one, which JSON leaves out. */
    bool is_optional;    /* The same for one field of a struct. */
    bool holds_decimals; /* Of text: it stands for decimal numbers that no one Arrow type holds as they are. */
    /* A writer sets these three on its own copy of the type. */
    uint32_t plain_name_size; /* Of a name that JSON need not escape, else 0. */
    bool is_json_number;      /* Of decimals, which JSON otherwise has as strings. */
    bool omits_point_zero;    /* Of floats: 7, not 7.0. */
    int64_t flags;            /* Arrow's, but for "nullable": every field may be null. */
    int64_t ticks_per_second; /* 0 for a date in days. */
    char *zone;               /* Of a timestamp, or NULL. */
    char *metadata;           /* As Arrow encodes it, or NULL. */
    size_t child_count;
    struct gs_type *children;
} gs_type;

#define GS_TYPE_BOOLEAN ((gs_type){.kind = GS_KIND_BOOLEAN})
#define GS_TYPE_INT64 ((gs_type){.kind = GS_KIND_INT, .width = 8})
#define GS_TYPE_DOUBLE ((gs_type){.kind = GS_KIND_FLOAT, .width = 8})
#define GS_TYPE_DATE ((gs_type){.kind = GS_KIND_DATE, .width = 4})
#define GS_TYPE_TEXT(text_layout) ((gs_type){.kind = GS_KIND_TEXT, .layout = (text_layout)})
#define GS_TYPE_JSON ((gs_type){.kind = GS_KIND_JSON, .layout = GS_LAYOUT_OFFSETS_64})
#define GS_TYPE_TIMESTAMP(ticks, zone_name)                                                                            \
    ((gs_type){.kind = GS_KIND_TIMESTAMP, .width = 8, .ticks_per_second = (ticks), .zone = (zone_name)})

/* These fill a zeroed type, which must be freed also after a failure. */
gs_status gs_type_import(gs_type *type, const struct ArrowSchema *schema, gs_error *error);
/* The same, but foreign types stay as they are. */
gs_status gs_type_import_foreign(gs_type *type, const struct ArrowSchema *schema, gs_error *error);
/* Under another name, unless that is NULL. */
gs_status gs_type_copy(gs_type *copy, const gs_type *type, const char *name, gs_error *error);
/* A copy that a builder can make: dictionaries give way to their values. */
gs_status gs_type_copy_plain(gs_type *copy, const gs_type *type, const char *name, gs_error *error);
/* A container with zeroed children. */
gs_status gs_type_nest(gs_type *type, gs_kind kind, size_t child_count, gs_error *error);
/* A list whose items are of the null type, and named as Arrow names them. */
gs_status gs_type_nest_list(gs_type *type, gs_error *error);

gs_status gs_type_export(struct ArrowSchema *schema, const gs_type *type, gs_error *error);

/* The JSON Schema that a catalog gave the field, or no text. It lies in the metadata, so it follows every copy of the
 * type, and survives in any host that keeps Arrow's metadata. It converts nothing: see gs_schema_write_stream. */
gs_text gs_type_declaration(const gs_type *type);

/* Sets that, or with no text removes it. */
gs_status gs_type_declare(gs_type *type, gs_text schema, gs_error *error);

/* The name of an extension type, such as pandas.period. */
gs_text gs_type_extension(const gs_type *type);

/* Whether arrays of one can stand for the other. The names of fields count, but not the types' own. */
bool gs_type_equal(const gs_type *a, const gs_type *b);

/* Whether the type or one inside it is of this kind. */
bool gs_type_holds(const gs_type *type, gs_kind kind);

/* The index of a struct's field, or SIZE_MAX. */
size_t gs_type_find(const gs_type *type, const char *name);

/* Adds a copy of `column` as the last field of a struct. */
gs_status gs_type_add_column(gs_type *type, const gs_type *column, const char *name, gs_error *error);

/* Adds the names of a struct's fields to a set. */
gs_status gs_type_list_names(gs_names *names, const gs_type *type, gs_error *error);

void gs_type_free(gs_type *type);

static inline const char *gs_type_name(const gs_type *type)
{
    return type->name ? type->name : "";
}

/* The type of the cells: a dictionary's is that of its values. */
static inline const gs_type *gs_type_values(const gs_type *type)
{
    while (type->kind == GS_KIND_DICTIONARY)
        type = type->children;
    return type;
}

/* The kind whose buffers the type has. */
static inline gs_kind gs_type_storage(const gs_type *type)
{
    return type->kind == GS_KIND_EXTENSION ? type->storage : type->kind == GS_KIND_JSON ? GS_KIND_TEXT : type->kind;
}

static inline bool gs_kind_is_nested(gs_kind kind)
{
    return kind == GS_KIND_LIST || kind == GS_KIND_MAP || kind == GS_KIND_STRUCT;
}

#endif
