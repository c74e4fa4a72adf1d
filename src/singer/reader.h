/* The parallel reader of Singer messages, on which loading and checking are built.
 *
 * What a RECORD means depends on the lines before it. Workers therefore only skim records against what is known of
 * their stream so far, and leave any other line alone. The chunks are then taken in order: a run of skimmed records
 * stands if its stream has not changed since, and all else is read again. So results never depend on the threads. */
#ifndef GS_SINGER_READER_H
#define GS_SINGER_READER_H

#include <pthread.h>

#include "gluestick/singer.h"

#include "base/names.h"
#include "singer/lines.h"
#include "singer/skim.h"

/* The first member of a sink's own struct for a stream. */
typedef struct gs_tap_stream {
    gs_singer_tally tally;
    /* A sink adds one to discard what was skimmed before. It need not where it only comes to accept more. */
    uint64_t generation;
    bool was_warned_of_nan;
} gs_tap_stream;

typedef enum gs_message_kind {
    GS_MESSAGE_SCHEMA,
    GS_MESSAGE_RECORD,
    GS_MESSAGE_STATE,
    GS_MESSAGE_ACTIVATE_VERSION,
    GS_MESSAGE_BATCH,
    GS_MESSAGE_UNKNOWN,
    GS_MESSAGE_BLANK,
    GS_MESSAGE_TEXT,
    GS_MESSAGE_BROKEN,
} gs_message_kind;

typedef struct gs_message {
    gs_message_kind kind;
    gs_text line; /* Without outer space. */
    bool has_bom;
    gs_error fault; /* Of a broken one. */

    const gs_json *root;
    gs_text type;
    bool is_upper_case;
    gs_tap_stream *stream; /* Of the known types but STATE, and of a broken one where it can be told. */
    const gs_json *body;   /* Its `schema` or `record`, an object; its `value`, `version` or `manifest`. */
} gs_message;

/* Members of a RECORD beside its record, each as its JSON. One that is absent or null is empty. */
typedef struct gs_record_extras {
    gs_text version, time_extracted;
} gs_record_extras;

/* The `take` functions run one at a time, in the order of the lines, on any thread. */
typedef struct gs_message_sink {
    void *context;
    size_t stream_size; /* A stream starts zeroed. */
    /* Skims the object at `at`, which ends before `limit`, and may append to the skimmer's output. Runs on many
     * threads at once. */
    const char *(*skim_record)(const gs_tap_stream *stream, const char *at, const char *limit, gs_skimmer *skimmer);
    /* May be NULL. Gets the parts of the line before and after the record, each in its turn, to append to the output.
     * `name` is the stream's, in quotes, and lies in one of them. */
    void (*skim_envelope)(const gs_tap_stream *stream, gs_text part, gs_text name, gs_skimmer *skimmer);
    gs_status (*take_skimmed)(void *context, gs_tap_stream *stream, gs_text output, gs_error *error);
    gs_status (*take_message)(void *context, const gs_message *message, gs_error *error);
    gs_status (*take_chunk_end)(void *context, gs_error *error); /* May be NULL. More input may be long in coming. */
    void (*free_stream)(gs_tap_stream *stream);
    /* Unless NULL, says whether a skimmed record may stand with these. Runs as `skim_record` does. */
    bool (*skims_extras)(const gs_tap_stream *stream, gs_record_extras extras);
    bool opens_batches;     /* The sink gets a RECORD for each record of a BATCH's files, in place of the BATCH. */
    bool reads_nan_as_null; /* With a warning. A message's `line` then has null in its place. */
} gs_message_sink;

typedef struct gs_singer_reader {
    gs_singer_input_options options;
    gs_message_sink sink;
    bool warns_host; /* Of problems, if the options have no callback. */
    gs_lines lines;
    int64_t line;            /* The one being taken, or the first of a run. */
    gs_singer_report counts; /* Without the streams. */

    gs_names names;
    gs_buffer streams; /* A gs_tap_stream pointer for each name. */
    pthread_rwlock_t lock;
    bool is_paused;

    gs_json_parser parser;
    gs_buffer mended;    /* A line without its NaN. */
    gs_buffer *problems; /* Where they wait for the calling thread. NULL on that thread itself. */
} gs_singer_reader;

/* Close the reader also after a failure. */
gs_status gs_singer_reader_open(gs_singer_reader *reader, const char *path, const gs_singer_input_options *options,
                                gs_message_sink sink, gs_error *error);

/* Hands all of the input to the sink. A failure to take a line gets that line's number. */
gs_status gs_singer_reader_run(gs_singer_reader *reader, gs_error *error);

/* Holds the workers back until the end of the chunk. A sink calls it before changing what `skim_record` reads. */
static inline void gs_singer_reader_pause(gs_singer_reader *reader)
{
    if (!reader->is_paused)
        pthread_rwlock_wrlock(&reader->lock);
    reader->is_paused = true;
}

/* Moves the counts and the streams' tallies into a report. */
gs_status gs_singer_reader_report(gs_singer_report *report, gs_singer_reader *reader, gs_error *error);

void gs_singer_reader_close(gs_singer_reader *reader);

static inline gs_tap_stream *gs_singer_reader_stream(const gs_singer_reader *reader, size_t index)
{
    return ((gs_tap_stream *const *)(const void *)reader->streams.data)[index];
}

/* message.c */

/* Reads any line in full, and adds its stream if that is new. The message lasts until the next. */
gs_status gs_message_parse(gs_message *message, gs_singer_reader *reader, gs_text line, gs_error *error);

/* Parses a line as a JSON object, which lasts until the next. A failure gives the cause and its column. Where NaN is
 * read as null, `line` is replaced with one that says so. */
gs_status gs_line_parse(const gs_json **root, gs_singer_reader *reader, gs_text *line, gs_error *error);

/* envelope.c */

/* How the last RECORD began, up to its record. The next one nearly always begins alike. Zeroed is none. */
typedef struct gs_envelope {
    gs_text opening;
    gs_text name; /* The stream's, within the opening. */
    gs_tap_stream *stream;
    gs_record_extras extras; /* Those within the opening. */
} gs_envelope;

/* Skims the first of the lines as a RECORD, whose stream the envelope then has. Returns the start of the next line,
 * or NULL with the output as it was. */
const char *gs_skim_line(gs_envelope *envelope, const gs_singer_reader *reader, gs_text lines, gs_skimmer *skimmer);

/* problems.c */

typedef enum gs_gravity { GS_PROBLEM_ERROR, GS_PROBLEM_WARNING } gs_gravity;

/* Counts a problem of the reader's line, and has it told. `stream` and `field` may be NULL. */
void gs_problem(gs_singer_reader *reader, gs_gravity gravity, gs_tap_stream *stream, const char *field,
                const char *format, ...) GS_PRINTF(5, 6);

/* Tells the problems that have waited, on the calling thread, and empties the buffer. */
void gs_problems_tell(gs_buffer *problems, const gs_singer_reader *reader);

#endif
