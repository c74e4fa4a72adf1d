/* libgluestick: reads what a Singer tap synced, and exports it for a target.
 *
 *     gs_reader *reader;
 *     struct ArrowArrayStream rows;
 *     gs_error error;
 *     if (gs_reader_open(&reader, NULL, NULL, NULL, &error) == GS_OK &&
 *         gs_read(&rows, reader, "users", &(gs_read_options){.catalog_types = true}, &error) == GS_OK)
 *         gs_export("etl-output", "users", &rows, NULL, &error);
 *
 * Rules that hold for every call:
 * - Results come first and the error last. Results are set only on GS_OK.
 * - Text is UTF-8 and ends with a zero byte. Arguments are borrowed for the call alone, unless it says otherwise.
 * - NULL options, like zeroed ones, give the defaults. Environment variables are read at the call.
 * - Tables are Arrow C streams of structs. A call that takes one releases it, also on failure.
 * - Calls may run on any threads at once. A handle that is passed as const may be shared between them.
 * - Every free function accepts NULL. */
#ifndef GLUESTICK_H
#define GLUESTICK_H

#include "gluestick/base.h"
#include "gluestick/changes.h"
#include "gluestick/commands.h"
#include "gluestick/diff.h"
#include "gluestick/job.h"
#include "gluestick/join.h"
#include "gluestick/mapping.h"
#include "gluestick/partition.h"
#include "gluestick/read.h"
#include "gluestick/schema.h"
#include "gluestick/singer.h"
#include "gluestick/snapshot.h"
#include "gluestick/transform.h"
#include "gluestick/write.h"

#endif
