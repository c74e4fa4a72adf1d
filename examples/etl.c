/* The main job: export each stream of ROOT_DIR as Singer, with its catalog types and one more column.
 *
 *     cc etl.c $(pkg-config --cflags --libs gluestick) -o etl
 *     cc etl.c -DWITH_PARQUET $(pkg-config --cflags --libs gluestick-parquet) -o etl */
#include <inttypes.h>
#include <stdio.h>

#include <gluestick.h>
#ifdef WITH_PARQUET
#include <gluestick/parquet.h>
#endif

int main(void)
{
    gs_host host = {0};
#ifdef WITH_PARQUET
    host.parquet = gs_arrow_parquet();
#endif
    gs_pair tenant = {"tenant", "acme"};
    gs_sync_export_options options = {.host = &host, .constants = &tenant, .constant_count = 1};

    gs_sync_report report;
    gs_error error;
    if (gs_sync_export(&report, &options, &error) != GS_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (size_t i = 0; i < report.stream_count; i++)
        printf("%s: %" PRId64 " rows\n", report.streams[i].stream, report.streams[i].exported_count);
    gs_sync_report_free(&report);
    return 0;
}
