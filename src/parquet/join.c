#include "parquet/join.h"

#include "base/files/file.h"
#include "base/host.h"

/* Stays in the cache between its read and its write. */
#define BLOCK_BYTES ((int64_t)256 << 10)
#define FLUSH_BYTES ((int64_t)4 << 20)

/* Bytes of a file, up to `end`. */
typedef struct span {
    int64_t start, end;
} span;

bool gs_join_is_possible(const gs_footer *a, const gs_footer *b)
{
    /* Readers decide by the writer's name which of its statistics to trust. */
    static const int shared[] = {GS_FILE_SCHEMA, GS_FILE_WRITER, GS_FILE_COLUMN_ORDERS};
    for (size_t i = 0; i < GS_COUNT(shared); i++)
        if (!gs_text_equal(a->fields[shared[i]].bytes, b->fields[shared[i]].bytes))
            return false;
    return !a->fields[GS_FILE_ENCRYPTION].type && !b->fields[GS_FILE_ENCRYPTION].type;
}

/* Widens `all` to hold a column chunk's pages. False if those do not lie in this file, before `limit`. */
static bool cover_chunk(span *all, gs_thrift encoded, int64_t limit)
{
    gs_thrift chunk[GS_CHUNK_FIELDS], pages[GS_PAGES_FIELDS];
    gs_thrift_unpack(chunk, GS_CHUNK_FIELDS, encoded);
    gs_thrift_unpack(pages, GS_PAGES_FIELDS, chunk[GS_CHUNK_PAGES]);
    int64_t data = gs_thrift_integer(pages[GS_PAGES_DATA_OFFSET]),
            size = gs_thrift_integer(pages[GS_PAGES_STORED_SIZE]);
    int64_t dictionary = gs_thrift_integer(pages[GS_PAGES_DICTIONARY_OFFSET]);
    /* Some writers put 0 where there is no dictionary. */
    int64_t start = dictionary > 0 && dictionary < data ? dictionary : data;
    if (gs_thrift_text(chunk[GS_CHUNK_FILE]).size > 0 || start < GS_PARQUET_MAGIC_BYTES || size < 0 ||
        size > limit - start || data - start > size || dictionary > start + size)
        return false;
    all->start = start < all->start ? start : all->start;
    all->end = start + size > all->end ? start + size : all->end;
    return true;
}

/* Only fields that are known to hold no other offset are kept. */
static void write_chunk(gs_buffer *out, gs_thrift encoded, int64_t shift)
{
    gs_thrift chunk[GS_CHUNK_FIELDS], pages[GS_PAGES_FIELDS];
    gs_thrift_unpack(chunk, GS_CHUNK_FIELDS, encoded);
    gs_thrift_unpack(pages, GS_PAGES_FIELDS, chunk[GS_CHUNK_PAGES]);
    gs_thrift_writer outer = {out, 0}, inner = {out, 0};
    gs_thrift_write_i64(&outer, GS_CHUNK_OFFSET, 0); /* Required, but deprecated: the specification asks for 0. */
    gs_thrift_start_struct(&outer, GS_CHUNK_PAGES);
    for (int id = 1; id < GS_PAGES_FIELDS; id++) {
        if (id == GS_PAGES_DATA_OFFSET || id == GS_PAGES_DICTIONARY_OFFSET) {
            if (gs_thrift_integer(pages[id]) > 0)
                gs_thrift_write_i64(&inner, id, gs_thrift_integer(pages[id]) + shift);
        } else if (id != GS_PAGES_INDEX_OFFSET && id != GS_PAGES_BLOOM_OFFSET && id != GS_PAGES_BLOOM_SIZE) {
            gs_thrift_write(&inner, id, pages[id]);
        }
    }
    gs_thrift_end(&inner);
    gs_thrift_end(&outer);
}

static void write_group(gs_buffer *out, const gs_thrift *group, int64_t offset, int64_t shift)
{
    gs_thrift_writer writer = {out, 0};
    gs_thrift_cursor chunk = gs_thrift_items(group[GS_GROUP_CHUNKS]);
    gs_thrift_start_list(&writer, GS_GROUP_CHUNKS, (size_t)chunk.items_left);
    while (gs_thrift_next_item(&chunk))
        write_chunk(out, chunk.value, shift);
    for (int id = GS_GROUP_CHUNKS + 1; id < GS_GROUP_FIELDS; id++) {
        if (id == GS_GROUP_OFFSET)
            gs_thrift_write_i64(&writer, id, offset);
        else
            gs_thrift_write(&writer, id, group[id]);
    }
    gs_thrift_end(&writer);
}

static gs_status write_bytes(gs_join *join, gs_text bytes, gs_error *error)
{
    GS_TRY(gs_file_write(join->fd, bytes, join->path, error));
    join->size += (int64_t)bytes.size;
    gs_file_start_flush(&join->flushed, join->fd, join->size, FLUSH_BYTES);
    return GS_OK;
}

static gs_status begin(gs_join *join, gs_error *error)
{
    return join->size == 0 ? write_bytes(join, GS_TEXT(GS_PARQUET_MAGIC), error) : GS_OK;
}

static gs_status add_group(gs_join *join, const gs_footer *footer, size_t index, int from, const char *from_path,
                           gs_error *error)
{
    gs_thrift group[GS_GROUP_FIELDS];
    span pages = {footer->start, 0};
    gs_thrift_unpack(group, GS_GROUP_FIELDS, footer->encoded_groups[index]);
    for (gs_thrift_cursor chunk = gs_thrift_items(group[GS_GROUP_CHUNKS]); gs_thrift_next_item(&chunk);)
        if (!cover_chunk(&pages, chunk.value, footer->start))
            return gs_fail_footer(error, from_path);
    if (__builtin_add_overflow(join->row_count, footer->groups[index].row_count, &join->row_count))
        return gs_fail_footer(error, from_path);
    write_group(&join->groups, group, join->size, join->size - pages.start);
    join->group_count++;

    for (int64_t at = pages.start; at < pages.end; at += BLOCK_BYTES) {
        size_t size = (size_t)(pages.end - at < BLOCK_BYTES ? pages.end - at : BLOCK_BYTES);
        join->block.size = 0;
        GS_TRY(gs_parquet_read_bytes(&join->block, from, at, size, from_path, error));
        GS_TRY(write_bytes(join, gs_buffer_text(&join->block), error));
    }
    return gs_host_check(join->host, error);
}

gs_status gs_join_add(gs_join *join, const gs_footer *footer, int from, const char *from_path, size_t first,
                      size_t count, gs_error *error)
{
    GS_TRY(begin(join, error));
    for (size_t i = first; i < first + count; i++)
        if (footer->groups[i].row_count > 0)
            GS_TRY(add_group(join, footer, i, from, from_path, error));
    return GS_OK;
}

static void write_pair(gs_buffer *out, gs_text key, gs_text value)
{
    gs_thrift_writer writer = {out, 0};
    gs_thrift_write_text(&writer, GS_PAIR_KEY, key);
    gs_thrift_write_text(&writer, GS_PAIR_VALUE, value);
    gs_thrift_end(&writer);
}

/* Returns how many it wrote. */
static size_t write_pairs(gs_buffer *out, const gs_footer *model, const gs_pair *pairs, size_t pair_count)
{
    size_t count = pair_count;
    gs_text key, value;
    for (gs_thrift_cursor old = gs_footer_pairs(model); gs_footer_next_pair(&key, &value, &old);) {
        bool is_replaced = false;
        for (size_t i = 0; i < pair_count; i++)
            is_replaced |= gs_text_is(key, pairs[i].key);
        if (!is_replaced)
            write_pair(out, key, value);
        count += !is_replaced;
    }
    for (size_t i = 0; i < pair_count; i++)
        write_pair(out, gs_text_of(pairs[i].key), gs_text_of(pairs[i].value));
    return count;
}

gs_status gs_join_finish(gs_join *join, const gs_footer *model, const gs_pair *pairs, size_t pair_count,
                         gs_error *error)
{
    GS_TRY(begin(join, error));
    gs_buffer *out = &join->block, encoded_pairs = {0};
    gs_thrift_writer writer = {out, 0};
    out->size = 0;
    gs_thrift_write(&writer, GS_FILE_VERSION, model->fields[GS_FILE_VERSION]);
    gs_thrift_write(&writer, GS_FILE_SCHEMA, model->fields[GS_FILE_SCHEMA]);
    gs_thrift_write_i64(&writer, GS_FILE_ROWS, join->row_count);
    gs_thrift_start_list(&writer, GS_FILE_GROUPS, join->group_count);
    gs_buffer_append_text(out, gs_buffer_text(&join->groups));
    gs_thrift_start_list(&writer, GS_FILE_PAIRS, write_pairs(&encoded_pairs, model, pairs, pair_count));
    gs_buffer_append_text(out, gs_buffer_text(&encoded_pairs));
    gs_thrift_write(&writer, GS_FILE_WRITER, model->fields[GS_FILE_WRITER]);
    gs_thrift_write(&writer, GS_FILE_COLUMN_ORDERS, model->fields[GS_FILE_COLUMN_ORDERS]);
    gs_thrift_end(&writer);
    out->failed |= join->groups.failed || encoded_pairs.failed;
    gs_buffer_free(&encoded_pairs);

    if (out->size > INT32_MAX)
        return gs_fail(error, GS_ERROR_LIMIT, "%s: the Parquet footer would pass the format's limit", join->path);
    uint32_t size = (uint32_t)out->size;
    gs_buffer_append(out, &size, sizeof size);
    gs_buffer_append_string(out, GS_PARQUET_MAGIC);
    GS_TRY(gs_buffer_check(out, error));
    return write_bytes(join, gs_buffer_text(out), error);
}

void gs_join_free(gs_join *join)
{
    gs_buffer_free(&join->groups);
    gs_buffer_free(&join->block);
}
