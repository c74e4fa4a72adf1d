/* Any bytes as a Parquet file: its footer is read or refused, and a file joined from it has the same rows and pairs. */
#include <fcntl.h>
#include <unistd.h>

#include "parquet/join.h"
#include "parquet/logical.h"
#include "scratch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Writes all groups of the file `from` to the file `to`. */
static gs_status rejoin(const char *to, const char *from, const gs_footer *footer, gs_error *error)
{
    int source = open(scratch_path(from), O_RDONLY);
    gs_join join = {.fd = open(scratch_path(to), O_WRONLY | O_CREAT | O_TRUNC, 0600), .path = to};
    REQUIRE(source >= 0 && join.fd >= 0);
    gs_status status = gs_join_add(&join, footer, source, from, 0, footer->group_count, error);
    if (status == GS_OK)
        status = gs_join_finish(&join, footer, &(gs_pair){"added", "yes"}, 1, error);
    close(source);
    close(join.fd);
    gs_join_free(&join);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gs_footer given, joined = {0};
    gs_error error;
    scratch_put("given", data, size);
    gs_status status = gs_footer_read(&given, scratch_path("given"), &error);
    if (status == GS_OK) {
        gs_type column = {.name = "id", .kind = GS_KIND_BYTES, .width = 12};
        gs_parquet_find_rare_types(&(gs_type){.kind = GS_KIND_STRUCT, .child_count = 1, .children = &column}, &given);
        status = rejoin("joined", "given", &given, &error);
    }
    REQUIRE(status == GS_OK || status == GS_ERROR_DATA);
    if (status == GS_OK) {
        REQUIRE(gs_footer_read(&joined, scratch_path("joined"), &error) == GS_OK);
        REQUIRE(joined.row_count == given.row_count && gs_join_is_possible(&joined, &joined));
        REQUIRE(gs_text_equal(gs_footer_value(&joined, "key_properties"), gs_footer_value(&given, "key_properties")));
        REQUIRE(gs_text_is(gs_footer_value(&joined, "added"), "yes"));
        REQUIRE(rejoin("again", "joined", &joined, &error) == GS_OK);
    }
    gs_footer_free(&given);
    gs_footer_free(&joined);
    return 0;
}
