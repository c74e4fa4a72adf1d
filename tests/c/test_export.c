/* Exports of chunks, of bad rows and of foreign types, also with each allocation failing in turn. */
#include "arrow/stream.h"
#include "faults.h"

static const char *const formats[] = {"singer", "csv", "json", "jsonl"};

static const char schema[] = "{\"properties\": {\"code\": {\"type\": \"string\", \"maxLength\": 3},"
                             "\"due\": {\"type\": \"string\", \"format\": \"date\"},"
                             "\"o\": {\"anyOf\": [{\"type\": \"array\", \"prefixItems\": [{\"type\": \"integer\"}]},"
                             "{\"type\": \"object\", \"patternProperties\": {\"^x\": {\"type\": \"boolean\"}}}]}}}";

static bool has_faults;

static gs_status next_chunk(struct ArrowArrayStream *rows, void *context, gs_error *error)
{
    (void)error;
    struct ArrowArrayStream *waiting = context;
    *rows = *waiting;
    waiting->release = NULL;
    return GS_OK;
}

static gs_status attempt_chunks(size_t variant, gs_error *error)
{
    struct ArrowArrayStream first = rows_of_csv("id,code,o,due\n1,ok,['7'],03/04/2024\n2,long,,25/04/2024\n");
    struct ArrowArrayStream second = rows_of_csv("late,id,o\ninf,3,\n0.5,4,{'x': 'no'}\n");
    gs_export_options options = {.root = "scratch",
                                 .keys = (const char *[]){"id", "remote"},
                                 .key_count = 2,
                                 .chunks = {&second, next_chunk},
                                 .on_bad_row = GS_BAD_ROW_SKIP,
                                 .schema = schema,
                                 .format = formats[variant]};
    if (has_faults)
        start_faults();
    gs_status status = gs_export("out", "t", &first, &options, error);
    gs_stream_release(&second);
    return status;
}

static void chunks_are_one_table(void **state)
{
    (void)state;
    gs_error error;
    assert_ok(attempt_chunks(0, &error));
    assert_contains(file_text("out/data.singer"), "{\"id\":1,\"code\":\"ok\",\"o\":[7],\"due\":\"2024-04-03\"}}\n"
                                                  "{\"type\":\"RECORD\",\"stream\":\"t\",\"record\":"
                                                  "{\"id\":4,\"o\":{\"x\":false},\"late\":0.5}}\n");
    assert_contains(file_text("scratch/etl-rejects/t.jsonl"), "{\"row\":1,");
    assert_contains(file_text("scratch/etl-rejects/t.jsonl"), "\"late\":\"inf\"}}\n");
    assert_ok(attempt_chunks(1, &error));
    assert_string_equal(file_text("out/t.csv"), "id,code,o,due,late\n1,ok,['7'],03/04/2024,\n2,long,,25/04/2024,\n"
                                                "3,,,,inf\n4,,{'x': 'no'},,0.5\n");
}

static gs_status attempt_declared(size_t variant, gs_error *error)
{
    put_file("sync-output/t.csv", "id,o\n1,\n");
    put_file("catalog.json", "{'streams': [{'stream': 't', 'schema': {'properties': {'id': {'type': 'number'},"
                             "'o': {'type': 'object', 'properties': {'l': {'type': 'array'}}}}}}]}");
    gs_reader *reader;
    struct ArrowArrayStream rows;
    assert_int_equal(gs_reader_open(&reader, NULL, NULL, NULL, error), GS_OK);
    gs_read_options options = {
        .catalog_types = true, .parse_nested = true, .dialect = variant ? GS_DIALECT_POLARS : GS_DIALECT_ARROW};
    if (has_faults)
        start_faults();
    gs_status status = gs_read(&rows, reader, "t", &options, error);
    gs_reader_free(reader);
    return status == GS_OK ? gs_singer_append("out", "data.singer", "other", &rows, NULL, error) : status;
}

/* An interval of days and milliseconds, which pyarrow cannot make. */
static gs_status next_interval(struct ArrowArray *batch, void *is_sent, gs_error *error)
{
    static const int32_t values[] = {2, -1500};
    if (*(bool *)is_sent)
        return GS_OK;
    *(bool *)is_sent = true;
    GS_TRY(gs_batch_init(batch, 1, 1, error));
    GS_TRY(gs_array_init(batch->children[0], 1, 2, 0, NULL, NULL, error));
    batch->children[0]->buffers[1] = values;
    return GS_OK;
}

static void keep(void *state)
{
    (void)state;
}

static gs_status attempt_foreign(size_t variant, gs_error *error)
{
    (void)variant;
    gs_type column = {.name = "v", .kind = GS_KIND_BYTES, .width = 8};
    gs_type table = {.kind = GS_KIND_STRUCT, .child_count = 1, .children = &column};
    struct ArrowArrayStream rows;
    gs_input input;
    assert_int_equal(gs_stream_new(&rows, &table, (gs_source){&(bool){false}, next_interval, keep}, error), GS_OK);
    assert_int_equal(gs_input_open(&input, &rows, error), GS_OK);
    input.type.children->foreign = GS_FOREIGN_INTERVAL;
    if (has_faults)
        start_faults();
    gs_status status = gs_input_adapt(&input, error);
    if (status == GS_OK)
        status = gs_input_to_stream(&rows, &input, error);
    gs_input_close(&input);
    return status == GS_OK ? gs_export("out", "t", &rows, &(gs_export_options){.format = "csv"}, error) : status;
}

static void an_interval_keeps_the_sign_of_each_part(void **state)
{
    (void)state;
    gs_error error;
    assert_ok(attempt_foreign(0, &error));
    assert_string_equal(file_text("out/t.csv"), "v\nP2DT-1.5S\n");
}

static void a_schema_can_give_way(void **state)
{
    (void)state;
    gs_error error;
    struct ArrowArrayStream rows = rows_of_csv("code,due\nlong,1 Mar 2024\n");
    gs_export_options options = {
        .schema = schema, .widen_schema = true, .declare_only_columns = true, .version = "5", .activate_version = "5"};
    assert_ok(gs_export("out", "t", &rows, &options, &error));
    assert_contains(file_text("out/data.singer"), "{\"code\":{\"type\":\"string\"},\"due\":{\"type\":\"string\"}}}");
    assert_contains(file_text("out/data.singer"), "{\"code\":\"long\",\"due\":\"1 Mar 2024\"},\"version\":5}\n"
                                                  "{\"type\":\"ACTIVATE_VERSION\",\"stream\":\"t\",\"version\":5}\n");
    rows = rows_of_csv("id\n1\n");
    assert_int_equal(gs_export("out", "t", &rows, &(gs_export_options){.version = "5}"}, &error), GS_ERROR_DATA);
}

static void allocations_fail(void **state)
{
    (void)state;
    has_faults = true;
    fail_each_allocation(attempt_chunks, GS_COUNT(formats));
    fail_each_allocation(attempt_declared, 2);
    fail_each_allocation(attempt_foreign, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        job_test(chunks_are_one_table),
        job_test(an_interval_keeps_the_sign_of_each_part),
        job_test(a_schema_can_give_way),
        job_test(allocations_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
