/* Each allocation fails in turn in the calls beyond the main job, whose own are in test_main_job.c. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "csv_port.h"
#include "faults.h"

#define MOST_PARTITIONS 4

static const char orders[] =
    "id,name,at,cf_1,cf_2,L,F\n"
    "1,Ada,2024-03-01,7,x,\"[{'ref': {'v': 'x'}, 'n': 1}, {'n': 2.5, 'ref': None}]\",\"[{'k': 'a', 'v': 1}]\"\n"
    "2,a name that is longer than a view,,,,[],\"[{'k': 'b', 'v': [2]}, {'k': 'a', 'v': 3}]\"\n"
    "3,,2024-03-02,,y,\"[{\"\"n\"\": 3, \"\"t\"\": [\"\"\\u00e9\"\"]}]\",\n";

static const char catalog[] =
    "{'streams': [{'stream': 't', 'key_properties': ['id'], 'schema': {'properties': {"
    "'id': {'type': 'number'}, 'cf_1': {'type': 'string'}, 'cf_2': {'type': 'boolean'},"
    "'at': {'anyOf': [{'type': 'string', 'format': 'date-time'}, {'type': 'null'}]},"
    "'L': {'type': 'array', 'items': {'properties': {'n': {'type': 'number'}, 'i': {'type': 'integer'}}}}}}}]}";

/* In memory, so that no file is needed once the faults start. */
static struct ArrowArrayStream table_of(const char *csv, gs_read_options options)
{
    gs_error error;
    const char *path = "scratch/rows.csv";
    struct ArrowArrayStream rows;
    put_file(path, csv);
    options.paths = &path;
    options.path_count = 1;
    assert_ok(gs_read(&rows, NULL, NULL, &options, &error));
    return rows;
}

static struct ArrowArrayStream plain_table_of(const char *csv)
{
    return table_of(csv, (gs_read_options){0});
}

/* The orders with nested values as text, as arrow.json, or as lists and structs. */
#define NESTING_COUNT 3
static struct ArrowArrayStream orders_nested_as(size_t nesting)
{
    return table_of(orders,
                    (gs_read_options){
                        .schema = "{\"properties\": {\"L\": {\"type\": \"array\"}, \"F\": {\"type\": \"array\"}}}",
                        .parse_nested = nesting > 0,
                        .dialect = nesting == 2 ? GS_DIALECT_POLARS : GS_DIALECT_ARROW,
                    });
}

static gs_status save(struct ArrowArrayStream *rows, gs_error *error)
{
    return gs_export("out", "rows", rows, &(gs_export_options){.format = "jsonl"}, error);
}

/* Takes the text. Its file is no work of the library's, so it needs no allocation. */
static gs_status save_text(char *text)
{
    FILE *file = fopen("text", "w");
    fputs(text, file);
    fclose(file);
    gs_free(text);
    return GS_OK;
}

static gs_status attempt_mapping(size_t variant, gs_error *error)
{
    static const char mapping[] =
        "{\"who\": {\"n\": \"name\", \"lines\": \"L\"}, \"both\": [\"cf_1\", \"cf_2\", {\"x\": \"id\"}], \"ref\": "
        "\"id\","
        "\"custom\": {\"pickregex\": {\"regex_field\": \"cf_\\\\d\", \"return_as_cf\": true}},"
        "\"deep\": [\"L.k\", \"name.x\"], \"one\": {\"const\": [1.5]},"
        "\"state\": {\"lookup\": {\"src\": \"id\", \"map\": {\"1\": \"a\", \"True\": \"b\"}}},"
        "\"fields\": {\"pickregex\": {\"regex_field\": \"cf_\"}},"
        "\"title\": {\"pick\": {\"objects\": \"accounts\", \"id_field\": \"code\", \"filter_ids\": \"rec.id\","
        "\"target_fields\": \"title\"}},"
        "\"all\": {\"pick\": {\"objects\": \"accounts\", \"id_field\": \"code\", \"filter_ids\": \"rec.id\","
        "\"target_fields\": [\"title\", \"name\"], \"partition_key\": \"name\", \"is_list\": true}}}";
    struct ArrowArrayStream rows = orders_nested_as(variant), mapped;
    struct ArrowArrayStream accounts = plain_table_of("code,name,title\n1,Ada,Cash\n2,Bo,Bank\n1,Ada,Till\n");
    gs_map_options options = {.tables = &(gs_lookup_table){"accounts", &accounts},
                              .table_count = 1,
                              .keep_columns = variant == 1,
                              .infer_types = variant == 1};
    start_faults();
    GS_TRY(gs_map_rows(&mapped, &rows, mapping, &options, error));
    return save(&mapped, error);
}

static gs_status attempt_explode(size_t variant, gs_error *error)
{
    struct ArrowArrayStream rows = orders_nested_as(variant % NESTING_COUNT), exploded, result;
    gs_transform_options options = {.dialect = variant % 2 ? GS_DIALECT_POLARS : GS_DIALECT_PANDAS,
                                    .keep_values = variant % 2,
                                    .reduce_arrays = true,
                                    .key_field = "k",
                                    .value_field = "v"};
    start_faults();
    switch (variant / NESTING_COUNT) {
    case 0:
        GS_TRY(gs_explode_to_rows(&exploded, &rows, "L", &options, error));
        GS_TRY(gs_compress_rows(&result, &exploded, "L", (const char *[]){"L:row"}, 1, &options, error));
        break;
    case 1:
        GS_TRY(gs_explode_to_columns(&result, &rows, "F", &options, error));
        break;
    case 2:
        GS_TRY(gs_pick_to_columns(&result, &rows, "F", (gs_pair[]){{"k", "K"}, {"v", "V"}}, 2, &options, error));
        break;
    default:
        GS_TRY(gs_parse_column(&result, &rows, "L", &options, error));
    }
    return save(&result, error);
}

static gs_status attempt_cast(size_t variant, gs_error *error)
{
    struct ArrowArrayStream rows = orders_nested_as(variant % NESTING_COUNT), typed;
    gs_reader *reader;
    put_file("catalog.json", catalog);
    assert_int_equal(gs_reader_open(&reader, NULL, NULL, NULL, error), GS_OK);
    gs_read_options options = {.catalog_types = true,
                               .parse_nested = variant < NESTING_COUNT,
                               .on_bad_cell = GS_BAD_CELL_NULL,
                               .dialect = variant % 2 ? GS_DIALECT_ARROW : GS_DIALECT_POLARS};
    start_faults();
    gs_status status = gs_cast(&typed, &rows, reader, "t", &options, true, error);
    gs_reader_free(reader);
    return status == GS_OK ? save(&typed, error) : status;
}

static gs_status attempt_schema(size_t variant, gs_error *error)
{
    char *text;
    struct ArrowArrayStream rows = variant == 0 ? orders_nested_as(1) : (struct ArrowArrayStream){0};
    put_file("catalog.json", catalog);
    start_faults();
    if (variant == 0)
        GS_TRY(gs_schema_of_rows(&text, &rows, &(gs_schema_options){0}, error));
    else if (variant == 1)
        GS_TRY(gs_schema_of_value(&text, "{\"a\": [{\"b\": 1}, {\"b\": \"x\", \"c\": [null]}]}", error));
    else if (variant == 2)
        GS_TRY(gs_catalog_schema(&text, ".", "t", error));
    else
        GS_TRY(gs_exploded_schema(&text, ".", "t", "L", error));
    return save_text(text);
}

static gs_status attempt_merge(size_t variant, gs_error *error)
{
    static const char *const id[] = {"id"}, *const group[] = {"group"};
    gs_snapshot_options options = {.keys = id, .key_count = 1, .use_csv = true};
    struct ArrowArrayStream rows = plain_table_of("id,group,n,at\n1,a,1,2024-03-01\n2,a,2,\n3,b,3,\n");
    assert_int_equal(gs_snapshot_merge(NULL, "snapshots", "t", &rows, &options, error), GS_OK);

    rows = plain_table_of("id,group,n,gone,more\n2,a,2.5,false,x\n4,c,4,false,\n4,c,5,false,y\n3,b,,true,\n");
    options.deleted = variant == 1 ? "gone" : NULL;
    options.replace_by = group;
    options.replace_by_count = variant == 1;
    options.coerce_types = variant == 2;
    gs_snapshot merged = {0};
    start_faults();
    gs_status status = gs_snapshot_merge(variant ? &merged : NULL, "snapshots", "t", &rows, &options, error);
    gs_snapshot_free(&merged);
    return status;
}

/* The port's own allocations are none of the library's. */
static struct ArrowArrayStream parse_without_faults(const char *csv)
{
    pause_faults(true);
    struct ArrowArrayStream rows = rows_of_csv(csv);
    remove("scratch/rows.csv");
    pause_faults(false);
    return rows;
}

/* Copies row groups, or nests JSON and rewrites the file. */
static gs_status attempt_parquet_merge(size_t variant, gs_error *error)
{
    gs_host host = {
        .parquet = {.context = &(csv_port){parse_without_faults}, .read = csv_port_read, .write = csv_port_write},
        .threads = 1};
    gs_snapshot_options options = {
        .host = &host, .keys = (const char *[]){"id"}, .key_count = 1, .row_group_size = 2, .store_nested = true};
    struct ArrowArrayStream rows = plain_table_of("id,name\n1,a\n8,b\n4,c\n5,d\n6,e\n7,f\n");
    assert_int_equal(gs_snapshot_merge(NULL, "snapshots", "t", &rows, &options, error), GS_OK);
    rows = variant ? orders_nested_as(1) : plain_table_of("id,name\n4,C\n9,g\n");
    remove("scratch/rows.csv");
    start_faults();
    return gs_snapshot_merge(NULL, "snapshots", "t", &rows, &options, error);
}

static gs_status attempt_snapshot_read(size_t variant, gs_error *error)
{
    gs_snapshot_options options = {0};
    gs_snapshot found = {0};
    struct ArrowArrayStream wanted = variant ? plain_table_of("id\n2\n01\n9\n") : (struct ArrowArrayStream){0};
    put_file("snapshots/t.snapshot.csv", "id,remote\n1,a\n2,b\n2,c\n");
    start_faults();
    GS_TRY(variant ? gs_snapshot_look_up(&found, "snapshots", "t", "id", "remote", &wanted, &options, error)
                   : gs_snapshot_read(&found, "snapshots", "t", &options, error));
    gs_status status = save(&found.rows, error);
    gs_snapshot_free(&found);
    return status;
}

/* Takes the rows, and exports those that changed, all or nothing. */
static gs_status send_changes(struct ArrowArrayStream *rows, gs_error *error)
{
    gs_snapshot_options options = {.keys = (const char *[]){"id"}, .key_count = 1, .use_csv = true};
    struct ArrowArrayStream changed;
    gs_job *job;
    gs_status status = gs_job_begin(&job, NULL, NULL, error);
    if (status != GS_OK) {
        rows->release(rows);
        return status;
    }
    status = gs_drop_redundant(&changed, "snapshots", "t", rows, true, &options, error);
    if (status == GS_OK)
        status = gs_export("etl-output", "t", &changed, &(gs_export_options){0}, error);
    if (status == GS_OK)
        status = gs_job_commit(job, NULL, error);
    gs_job_free(job);
    return status;
}

static gs_status attempt_job(size_t variant, gs_error *error)
{
    (void)variant;
    struct ArrowArrayStream rows = plain_table_of("id,name\n1,Ada\n7,Bo\n");
    assert_int_equal(send_changes(&rows, error), GS_OK);
    rows = orders_nested_as(1);
    allow_finished_files();
    start_faults();
    return send_changes(&rows, error);
}

/* Fingerprints that are not final yet must count all the same. */
static gs_status attempt_pending(size_t variant, gs_error *error)
{
    (void)variant;
    gs_snapshot_options options = {.keys = (const char *[]){"id"}, .key_count = 1, .use_csv = true};
    struct ArrowArrayStream rows = plain_table_of("id\n1\n"), changed;
    assert_int_equal(gs_drop_redundant(&changed, "snapshots", "a/t", &rows, false, &options, error), GS_OK);
    changed.release(&changed);
    rows = plain_table_of("id\n1\n2\n");
    start_faults();
    GS_TRY(gs_drop_redundant(&changed, "snapshots", "a/t", &rows, false, &options, error));
    return save(&changed, error);
}

/* The first variant maps, and the others load and export. */
static gs_status attempt_steps(size_t variant, gs_error *error)
{
    static const gs_pair steps[] = {
        {"config", "{'drop': ['t.o.e'], 'hash': ['*.id'], 'set': {'a': 'b'}, 'flatten': 2, 'as': {'*': 'x*'}}"},
        {"map", "{'u': {'Id': 'id', 'w': {'v': 'v'}, 'n': 'new'}}"}};
    put_file("tap.singer",
             "{\"type\":\"SCHEMA\",\"stream\":\"t\",\"key_properties\":[\"id\"],\"schema\":{\"properties\":{"
             "\"id\":{},\"o\":{\"type\":\"object\",\"properties\":{\"e\":{},\"f\":{\"type\":\"string\"}}}}}}\n"
             "{\"type\":\"RECORD\",\"stream\":\"t\",\"record\":{\"id\":[\"a\\n\"],\"o\":{\"e\":3,\"new\":1}}}\n"
             "{\"type\":\"RECORD\",\"stream\":\"t\",\"record\":{\"id\":1.50,\"o\":\"{'e':3,'f':4}\"}}\n"
             "{\"type\":\"SCHEMA\",\"stream\":\"u\",\"key_properties\":[\"id\"],\"schema\":{\"properties\":{"
             "\"id\":{},\"v\":{},\"_sdc_deleted_at\":{}}}}\n"
             "{\"type\":\"RECORD\",\"stream\":\"u\",\"record\":{\"id\":1,\"v\":[1],\"new\":2}}\n");
    gs_singer_report report = {0};
    if (variant > 0) {
        if (access("sync-output", F_OK) != 0 || access("catalog.json", F_OK) != 0)
            assert_int_equal(gs_singer_load(&report, "tap.singer", NULL, error), GS_OK);
        gs_singer_report_free(&report);
    }
    FILE *output = tmpfile();
    gs_singer_input_options mapping = {.steps = steps, .step_count = GS_COUNT(steps), .output = fileno(output)};
    gs_sync_export_options exporting = {.steps = steps, .step_count = GS_COUNT(steps), .descriptor = fileno(output)};
    allow_finished_files();
    start_faults();
    gs_status status =
        variant ? gs_sync_export(NULL, &exporting, error) : gs_singer_map(&report, "tap.singer", &mapping, error);
    gs_singer_report_free(&report);
    char text[4096] = "", *copy;
    assert_true(pread(fileno(output), text, sizeof text - 1, 0) >= 0);
    fclose(output);
    GS_TRY(status);
    if (variant > 0) {
        /* Not in a file, which an export that fails after its commit would lack. */
        static char first_export[sizeof text];
        if (!*first_export)
            memcpy(first_export, text, sizeof text);
        assert_string_equal(text, first_export);
        return GS_OK;
    }
    GS_TRY(gs_string_copy(&copy, text, error));
    save_text(copy);
    return GS_OK;
}

static gs_status attempt_singer_input(size_t variant, gs_error *error)
{
    put_file("catalog.json", catalog);
    put_file("tap.singer",
             "a line of plain text\n"
             "{\"type\":\"SCHEMA\",\"stream\":\"t\",\"key_properties\":[\"id\"],\"schema\":{\"properties\":{"
             "\"id\":{\"type\":\"integer\"},\"at\":{\"type\":\"string\",\"format\":\"date-time\"},"
             "\"o\":{\"type\":\"object\",\"properties\":{\"e\":{\"enum\":[1,2]}},\"required\":[\"e\"]}}}}\n"
             "{\"type\":\"RECORD\",\"stream\":\"t\",\"record\":{\"id\":1,\"at\":\"2024-03-01T00:00:00Z\",\"o\":{}}}\n"
             "{\"type\":\"RECORD\",\"stream\":\"t\",\"record\":{\"id\":7.5,\"new\":\"a\\n\\\"b\",\"o\":{\"e\":3}}}\n"
             "{\"type\":\"SCHEMA\",\"stream\":\"u\",\"key_properties\":[],\"schema\":{\"properties\":{\"v\":{}}}}\n"
             "{\"type\":\"RECORD\",\"stream\":\"u\",\"record\":{\"v\":[1,{\"a\":\"\"}]}}\n"
             "{\"type\":\"STATE\",\"value\":{\"at\":1}}\n");
    gs_singer_report report = {0};
    if (variant == 0)
        allow_finished_files();
    start_faults();
    gs_status status =
        (variant ? gs_singer_check : gs_singer_load)(&report, "tap.singer", &(gs_singer_input_options){0}, error);
    char *counts;
    if (status == GS_OK && variant == 1) {
        status = gs_string_printf(&counts, error, "%" PRId64 " %" PRId64 " %" PRId64, report.record_count,
                                  report.error_count, report.warning_count);
        if (status == GS_OK)
            save_text(counts);
    }
    gs_singer_report_free(&report);
    return status;
}

/* Has every partition's types inferred, and opens the stream again with the stats. */
static gs_status infer(gs_partitioned_stream **stream, const gs_reader *reader, const gs_read_options *options,
                       const gs_partition *partitions, size_t count, gs_error *error)
{
    char *parts[MOST_PARTITIONS] = {0}, *stats = NULL;
    gs_status status = GS_OK;
    for (size_t i = 0; i < count && status == GS_OK; i++)
        status = gs_partitioned_infer(&parts[i], *stream, partitions[i], error);
    if (status == GS_OK)
        status = gs_partitioned_merge(&stats, *stream, (const char *const *)parts, count, error);
    gs_partitioned_free(*stream);
    *stream = NULL;
    if (status == GS_OK)
        status = gs_partitioned_open(stream, reader, "t", options, stats, error);
    for (size_t i = 0; i < count; i++)
        gs_free(parts[i]);
    gs_free(stats);
    return status;
}

static gs_status partition_rows(struct ArrowArrayStream *rows, const gs_partitioned_stream *stream,
                                const gs_partition *partition, gs_error *error)
{
    gs_scan *scan;
    GS_TRY(gs_partitioned_scan(&scan, stream, partition, error));
    gs_status status = gs_scan_rows(rows, scan, NULL, 0, error);
    gs_scan_free(scan);
    return status;
}

static gs_status export_partitions(const gs_partitioned_stream *stream, const gs_partition *partitions, size_t count,
                                   gs_error *error)
{
    struct ArrowArrayStream rows;
    gs_partitioned_export *begun;
    char *receipts[MOST_PARTITIONS] = {0};
    GS_TRY(partition_rows(&rows, stream, NULL, error));
    GS_TRY(gs_partitioned_export_begin(&begun, "etl-output", NULL, "t", &rows, NULL, error));
    gs_status status = GS_OK;
    for (size_t i = 0; i < count && status == GS_OK; i++)
        if ((status = partition_rows(&rows, stream, &partitions[i], error)) == GS_OK)
            status =
                gs_partitioned_export_write(&receipts[i], gs_partitioned_export_ticket(begun), i, &rows, NULL, error);
    if (status == GS_OK)
        status = gs_partitioned_export_commit(begun, (const char *const *)receipts, count, error);
    for (size_t i = 0; i < count; i++)
        gs_free(receipts[i]);
    gs_partitioned_export_free(begun);
    return status;
}

static gs_status attempt_partitions(size_t variant, gs_error *error)
{
    gs_read_options options = {
        .catalog_types = true, .parse_nested = true, .dialect = variant ? GS_DIALECT_ARROW : GS_DIALECT_POLARS};
    gs_reader *reader;
    gs_partitioned_stream *stream = NULL;
    gs_partition *partitions = NULL;
    size_t count = 0;
    put_file("catalog.json", catalog);
    put_file("sync-output/t.csv", "id,L\n1,[{'n': 1}]\n2,[{'m': 'x'}]\n");
    assert_int_equal(gs_reader_open(&reader, NULL, NULL, NULL, error), GS_OK);
    start_faults();
    gs_status status = gs_partitioned_open(&stream, reader, "t", &options, NULL, error);
    if (status == GS_OK)
        status = gs_partitioned_split(&partitions, &count, stream, 0, 16, error);
    assert_true(count <= MOST_PARTITIONS);
    while (status == GS_OK && !gs_partitioned_is_settled(stream))
        status = infer(&stream, reader, &options, partitions, count, error);
    if (status == GS_OK)
        status = export_partitions(stream, partitions, count, error);
    gs_free(partitions);
    gs_partitioned_free(stream);
    gs_reader_free(reader);
    return status;
}

static gs_status attempt_join(size_t variant, gs_error *error)
{
    (void)variant;
    struct ArrowArrayStream rows = plain_table_of("id\n1\n2\n");
    gs_parquet_write_options options = {&(gs_pair){"kept", "yes"}, 1, .group_rows = 1};
    assert_int_equal(csv_port_write(NULL, "part", &rows, &options, error), GS_OK);
    start_faults();
    gs_parquet_join *join = NULL;
    gs_status status = gs_parquet_join_open(&join, "joined", error);
    for (int i = 0; i < 2 && status == GS_OK; i++)
        status = gs_parquet_join_add(join, "part", error);
    if (status == GS_OK)
        status = gs_parquet_join_finish(join, &(gs_pair){"added", "yes"}, 1, error);
    gs_parquet_join_free(join);
    if (status != GS_OK)
        remove("joined");
    return status;
}

#define ALLOCATION_TEST(name, attempt, variant_count)                                                                  \
    static void name(void **state)                                                                                     \
    {                                                                                                                  \
        (void)state;                                                                                                   \
        fail_each_allocation(attempt, variant_count);                                                                  \
    }

ALLOCATION_TEST(in_mappings, attempt_mapping, NESTING_COUNT)
ALLOCATION_TEST(in_reshaping, attempt_explode, 4 * NESTING_COUNT)
ALLOCATION_TEST(in_casts, attempt_cast, NESTING_COUNT + 1)
ALLOCATION_TEST(in_schemas, attempt_schema, 4)
ALLOCATION_TEST(in_merges, attempt_merge, 3)
ALLOCATION_TEST(in_parquet_merges, attempt_parquet_merge, 2)
ALLOCATION_TEST(in_snapshot_reads, attempt_snapshot_read, 2)
ALLOCATION_TEST(in_jobs, attempt_job, 1)
ALLOCATION_TEST(in_pending_changes, attempt_pending, 1)
ALLOCATION_TEST(in_joins, attempt_join, 1)
ALLOCATION_TEST(in_partitions, attempt_partitions, 2)
ALLOCATION_TEST(in_steps, attempt_steps, 2)
ALLOCATION_TEST(in_singer_input, attempt_singer_input, 2)

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        job_test(in_mappings),       job_test(in_reshaping), job_test(in_casts),
        job_test(in_schemas),        job_test(in_merges),    job_test(in_parquet_merges),
        job_test(in_snapshot_reads), job_test(in_jobs),      job_test(in_pending_changes),
        job_test(in_partitions),     job_test(in_joins),     job_test(in_singer_input),
        job_test(in_steps),
    };
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
