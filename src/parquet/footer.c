#include "parquet/footer.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/memory.h"

#define fail_cut(error, path) gs_fail(error, GS_ERROR_DATA, "%s: the file is cut short, or is not Parquet", path)

gs_status gs_parquet_read_bytes(gs_buffer *into, int fd, int64_t offset, size_t size, const char *path, gs_error *error)
{
    size_t end = into->size + size;
    if (lseek(fd, offset, SEEK_SET) < 0)
        return gs_fail_errno(error, "cannot read %s", path);
    GS_TRY(gs_file_read(into, fd, size, path, error));
    return into->size == end ? GS_OK : fail_cut(error, path);
}

static gs_status read_bytes(gs_footer *footer, int fd, const char *path, gs_error *error)
{
    struct stat found;
    if (fstat(fd, &found) != 0)
        return gs_fail_errno(error, "cannot read %s", path);
    int64_t end = found.st_size - GS_PARQUET_TAIL_BYTES;
    if (end < GS_PARQUET_MAGIC_BYTES)
        return fail_cut(error, path);
    GS_TRY(gs_parquet_read_bytes(&footer->bytes, fd, end, GS_PARQUET_TAIL_BYTES, path, error));
    if (gs_text_ends_with(gs_buffer_text(&footer->bytes), GS_TEXT("PARE")))
        return gs_fail(error, GS_ERROR_DATA, "%s: the Parquet file is encrypted", path);
    if (!gs_text_ends_with(gs_buffer_text(&footer->bytes), GS_TEXT(GS_PARQUET_MAGIC)))
        return fail_cut(error, path);

    uint32_t size;
    memcpy(&size, footer->bytes.data, sizeof size);
    footer->start = end - size;
    footer->bytes.size = 0;
    if (footer->start < GS_PARQUET_MAGIC_BYTES)
        return gs_fail_footer(error, path);
    return gs_parquet_read_bytes(&footer->bytes, fd, footer->start, size, path, error);
}

/* The file's own count of rows is not used: some writers leave it 0. */
static gs_status list_groups(gs_footer *footer, const char *path, gs_error *error)
{
    gs_thrift_cursor item = gs_thrift_items(footer->fields[GS_FILE_GROUPS]);
    GS_TRY(gs_allocate(footer->groups, item.items_left, error));
    GS_TRY(gs_allocate(footer->encoded_groups, item.items_left, error));
    for (size_t i = 0; gs_thrift_next_item(&item); footer->group_count = ++i) {
        gs_thrift group[GS_GROUP_FIELDS];
        gs_thrift_unpack(group, GS_GROUP_FIELDS, item.value);
        int64_t rows = gs_thrift_integer(group[GS_GROUP_ROWS]), size = gs_thrift_integer(group[GS_GROUP_SIZE]);
        if (rows < 0 || rows > INT64_MAX - footer->row_count)
            return gs_fail_footer(error, path);
        /* The size is only a hint, and is bounded so that sums of sizes cannot overflow. */
        footer->groups[i] = (gs_row_group){i, footer->row_count, rows,
                                           size < 0           ? 0
                                           : size < INT32_MAX ? size
                                                              : INT32_MAX};
        footer->encoded_groups[i] = item.value;
        footer->row_count += rows;
    }
    return GS_OK;
}

gs_status gs_footer_read_open(gs_footer *footer, int fd, const char *path, gs_error *error)
{
    *footer = (gs_footer){0};
    GS_TRY(read_bytes(footer, fd, path, error));
    gs_thrift *fields = footer->fields;
    gs_thrift_unpack(fields, GS_FILE_FIELDS, gs_thrift_parse(gs_buffer_text(&footer->bytes)));
    if (fields[GS_FILE_SCHEMA].type != GS_THRIFT_LIST || fields[GS_FILE_GROUPS].type != GS_THRIFT_LIST)
        return gs_fail_footer(error, path);
    return list_groups(footer, path, error);
}

gs_status gs_footer_read(gs_footer *footer, const char *path, gs_error *error)
{
    int fd;
    *footer = (gs_footer){0};
    GS_TRY(gs_file_open_to_read(&fd, path, error));
    gs_status status = gs_footer_read_open(footer, fd, path, error);
    close(fd);
    return status;
}

void gs_footer_free(gs_footer *footer)
{
    free(footer->groups);
    free(footer->encoded_groups);
    gs_buffer_free(&footer->bytes);
    *footer = (gs_footer){0};
}

gs_thrift_cursor gs_footer_pairs(const gs_footer *footer)
{
    return gs_thrift_items(footer->fields[GS_FILE_PAIRS]);
}

bool gs_footer_next_pair(gs_text *key, gs_text *value, gs_thrift_cursor *pairs)
{
    gs_thrift pair[GS_PAIR_FIELDS];
    if (!gs_thrift_next_item(pairs))
        return false;
    gs_thrift_unpack(pair, GS_PAIR_FIELDS, pairs->value);
    *key = gs_thrift_text(pair[GS_PAIR_KEY]);
    *value = gs_thrift_text(pair[GS_PAIR_VALUE]);
    return true;
}

gs_text gs_footer_value(const gs_footer *footer, const char *key)
{
    gs_text name, value, found = GS_TEXT("");
    for (gs_thrift_cursor pairs = gs_footer_pairs(footer); gs_footer_next_pair(&name, &value, &pairs);)
        if (gs_text_is(name, key))
            found = value;
    return found;
}
