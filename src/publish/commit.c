#include "publish/commit.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/memory.h"
#include "publish/append.h"
#include "publish/turn.h"
#include "publish/undo.h"

void gs_transaction_forget_removed(gs_transaction *t)
{
    for (size_t stage = t->folders.count; stage-- > 0;) {
        if (access(gs_locks_in(&t->stage_locks)[stage].path, F_OK) == 0 || errno != ENOENT)
            continue;
        gs_transaction_move_last(t, stage);
        free(t->folders.items[--t->folders.count]);
        gs_lock_abandon(&gs_locks_in(&t->stage_locks)[t->folders.count]);
        t->stage_locks.size -= sizeof(gs_lock);
    }
}

static gs_short_path staged_path(const gs_transaction *t, const char *part, const char *target)
{
    return gs_stage_path(gs_path_parent(target).text, t->id.text, part, gs_path_name(target));
}

/* Adds the files for which a stage holds lines back. */
static gs_status list_targets(gs_strings *targets, const gs_transaction *t, const char *folder, gs_error *error)
{
    gs_strings names = {0};
    gs_status status = gs_path_list(&names, gs_stage_path(folder, t->id.text, GS_STAGE_ADD, "").text, error);
    for (size_t i = 0; i < names.count && status == GS_OK; i++) {
        const char *name = names.items[i];
        status = *name == '.' && gs_path_has_extension(name, GS_UNDO_SUFFIX)
                     ? gs_fail(error, GS_ERROR_IO, "an export to %s is unfinished", folder)
                     : gs_strings_add(targets, gs_text_of(gs_path_format("%s/%s", folder, name).text), error);
    }
    gs_strings_free(&names);
    return status;
}

/* The undo file goes at the commit. If it comes to none, its name in the stage has the lines taken back. */
static gs_status claim(gs_transaction *t, const char *target, const gs_host *host, gs_error *error)
{
    gs_lock lock;
    GS_TRY(gs_turn_take(&lock, target, t, host, error));
    gs_lock_release(&lock);
    GS_TRY(gs_undo_apply(target, host, error));
    return gs_file_create(staged_path(t, GS_STAGE_GONE, gs_undo_path(target).text).text, GS_TEXT(""), error);
}

static gs_status add_lines(const gs_transaction *t, const char *target, gs_error *error)
{
    bool exists;
    gs_short_path lines = staged_path(t, GS_STAGE_ADD, target);
    GS_TRY(gs_file_exists(&exists, target, error));
    if (exists)
        return gs_append_claimed(target, lines.text, error);
    gs_short_path whole = staged_path(t, GS_STAGE_NEW, target);
    GS_TRY(gs_file_sync_path(lines.text, target, error));
    if (rename(lines.text, whole.text) != 0)
        return gs_fail_errno(error, "cannot write %s", target);
    gs_file_sync_folder(whole.text);
    return GS_OK;
}

static void end(gs_transaction *t)
{
    gs_transactions_lock();
    t->state = GS_TRANSACTION_ENDED;
    gs_transactions_unlock(GS_OK);
}

/* All that can run out of space comes before the commit point. Files are claimed in one order, and all waiting is over
 * before gs_stages_prepare makes others wait for us. */
static gs_status reach_commit_point(gs_strings *targets, gs_transaction *t, const gs_host *host, gs_error *error)
{
    for (size_t stage = 0; stage < t->folders.count; stage++)
        GS_TRY(list_targets(targets, t, t->folders.items[stage], error));
    gs_strings_sort(targets);
    for (size_t i = 0; i < targets->count; i++)
        GS_TRY(claim(t, targets->items[i], host, error));
    end(t);
    GS_TRY(gs_stages_prepare(&t->folders, t->id.text, error));
    for (size_t i = 0; i < targets->count; i++)
        GS_TRY(add_lines(t, targets->items[i], error));
    return t->folders.count > 0 ? gs_stage_mark_committed(t->folders.items[0], t->id.text, error) : GS_OK;
}

static gs_status settle(gs_transaction *t, gs_error *error)
{
    end(t);
    gs_status status = gs_stages_settle(&t->folders, t->id.text, gs_locks_in(&t->stage_locks), NULL, error);
    for (size_t i = 0; i < t->queue_locks.size / sizeof(gs_lock); i++)
        gs_lock_release(&gs_locks_in(&t->queue_locks)[i]);
    gs_buffer_free(&t->queue_locks);
    gs_names_free(&t->queued);
    gs_buffer_free(&t->stage_locks);
    gs_strings_free(&t->folders);
    return status;
}

gs_status gs_transaction_commit(bool *is_committed, gs_transaction *t, const gs_host *host, gs_error *error)
{
    gs_strings targets = {0};
    gs_status status = reach_commit_point(&targets, t, host, error);
    gs_strings_free(&targets);
    *is_committed = status == GS_OK;
    if (*is_committed)
        return gs_error_locate(error, settle(t, error), "committed, but left for the next call to finish");
    gs_transaction_abort(t);
    return status;
}

void gs_transaction_abort(gs_transaction *t)
{
    settle(t, &(gs_error){0});
}
