#include "csv_port.h"

#include <fcntl.h>
#include <unistd.h>

#include "arrow/cell_format.h"
#include "arrow/stream.h"
#include "base/files/file.h"
#include "parquet/footer.h"

/* The schema is the root and an element for each column, with just its name. Cells hold no commas. */

static gs_thrift field(gs_thrift value, int id)
{
    gs_thrift fields[GS_PAGES_FIELDS];
    gs_thrift_unpack(fields, GS_PAGES_FIELDS, value);
    return fields[id];
}

static gs_status read_csv(gs_buffer *csv, const char *path, const gs_parquet_read_options *options, gs_error *error)
{
    gs_footer footer;
    gs_buffer file = {0};
    gs_status status = gs_footer_read(&footer, path, error);
    if (status == GS_OK)
        status = gs_file_read_whole(&file, path, error);
    gs_thrift_cursor element = gs_thrift_items(footer.fields[GS_FILE_SCHEMA]);
    for (gs_thrift_next_item(&element); gs_thrift_next_item(&element);) {
        gs_buffer_append_text(csv, gs_thrift_text(field(element.value, GS_ELEMENT_NAME)));
        gs_buffer_append_char(csv, element.items_left ? ',' : '\n');
    }
    for (size_t i = 0; i < options->group_count && status == GS_OK; i++) {
        gs_thrift_cursor chunk =
            gs_thrift_items(field(footer.encoded_groups[options->groups[i].index], GS_GROUP_CHUNKS));
        gs_thrift_next_item(&chunk);
        gs_thrift pages = field(chunk.value, GS_CHUNK_PAGES);
        gs_buffer_append(csv, file.data + gs_thrift_integer(field(pages, GS_PAGES_DATA_OFFSET)),
                         (size_t)gs_thrift_integer(field(pages, GS_PAGES_STORED_SIZE)));
    }
    gs_buffer_append_char(csv, '\0');
    gs_buffer_free(&file);
    gs_footer_free(&footer);
    return status == GS_OK ? gs_buffer_check(csv, error) : status;
}

gs_status csv_port_read(struct ArrowArrayStream *rows, void *port, const char *path,
                        const gs_parquet_read_options *options, gs_error *error)
{
    gs_buffer csv = {0};
    gs_status status = read_csv(&csv, path, options, error);
    if (status == GS_OK)
        *rows = ((const csv_port *)port)->parse(csv.data);
    gs_buffer_free(&csv);
    return status;
}

typedef struct output {
    gs_buffer file, groups;
    size_t group_count;
    int64_t row_count;
} output;

static gs_status write_group(output *out, gs_input *input, int64_t most, gs_error *error)
{
    int64_t start = (int64_t)out->file.size, rows = 0, ready;
    for (; rows < most; rows++, input->taken++) {
        GS_TRY(gs_input_peek(&ready, input, error));
        if (ready == 0)
            break;
        gs_cell row = gs_cell_at(&input->type, gs_shared_array(input->batch), input->taken);
        for (size_t i = 0; i < input->type.child_count; i++) {
            if (!gs_cell_is_null(gs_cell_field(row, i)))
                GS_TRY(gs_cell_write_text(&out->file, gs_cell_field(row, i), error));
            gs_buffer_append_char(&out->file, i + 1 < input->type.child_count ? ',' : '\n');
        }
    }
    if (rows == 0)
        return GS_OK;
    gs_thrift_writer group = {&out->groups, 0}, chunk = group, pages = group;
    gs_thrift_start_list(&group, GS_GROUP_CHUNKS, 1);
    gs_thrift_start_struct(&chunk, GS_CHUNK_PAGES);
    gs_thrift_write_i64(&pages, GS_PAGES_STORED_SIZE, (int64_t)out->file.size - start);
    gs_thrift_write_i64(&pages, GS_PAGES_DATA_OFFSET, start);
    gs_thrift_end(&pages);
    gs_thrift_end(&chunk);
    gs_thrift_write_i64(&group, GS_GROUP_SIZE, (int64_t)out->file.size - start);
    gs_thrift_write_i64(&group, GS_GROUP_ROWS, rows);
    gs_thrift_end(&group);
    out->group_count++;
    out->row_count += rows;
    return GS_OK;
}

static void write_footer(output *out, const gs_type *type, const gs_parquet_write_options *options)
{
    size_t start = out->file.size;
    gs_thrift_writer file = {&out->file, 0};
    gs_thrift_start_list(&file, GS_FILE_SCHEMA, type->child_count + 1);
    for (size_t i = 0; i <= type->child_count; i++) {
        gs_thrift_writer element = {&out->file, 0};
        gs_thrift_write_text(&element, GS_ELEMENT_NAME, gs_text_of(i ? gs_type_name(&type->children[i - 1]) : "root"));
        gs_thrift_end(&element);
    }
    gs_thrift_write_i64(&file, GS_FILE_ROWS, out->row_count);
    gs_thrift_start_list(&file, GS_FILE_GROUPS, out->group_count);
    gs_buffer_append_text(&out->file, gs_buffer_text(&out->groups));
    gs_thrift_start_list(&file, GS_FILE_PAIRS, options->metadata_count);
    for (size_t i = 0; i < options->metadata_count; i++) {
        gs_thrift_writer pair = {&out->file, 0};
        gs_thrift_write_text(&pair, GS_PAIR_KEY, gs_text_of(options->metadata[i].key));
        gs_thrift_write_text(&pair, GS_PAIR_VALUE, gs_text_of(options->metadata[i].value));
        gs_thrift_end(&pair);
    }
    gs_thrift_end(&file);
    gs_buffer_append(&out->file, &(uint32_t){(uint32_t)(out->file.size - start)}, 4);
    gs_buffer_append_string(&out->file, GS_PARQUET_MAGIC);
    out->file.failed |= out->groups.failed;
}

gs_status csv_port_write(void *port, const char *path, struct ArrowArrayStream *rows,
                         const gs_parquet_write_options *options, gs_error *error)
{
    (void)port;
    gs_input input;
    output out = {0};
    gs_buffer_append_string(&out.file, GS_PARQUET_MAGIC);
    gs_status status = gs_input_open(&input, rows, error);
    while (status == GS_OK && !input.ended)
        status = write_group(&out, &input, options->group_rows ? options->group_rows : INT64_MAX, error);
    if (status == GS_OK) {
        write_footer(&out, &input.type, options);
        status = gs_buffer_check(&out.file, error);
    }
    if (status == GS_OK) {
        int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
        status = gs_file_write(fd, gs_buffer_text(&out.file), path, error);
        close(fd);
    }
    gs_buffer_free(&out.file);
    gs_buffer_free(&out.groups);
    gs_input_close(&input);
    return status;
}
