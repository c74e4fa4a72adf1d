#include "publish/stage.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/host.h"
#include "base/memory.h"
#include "publish/undo.h"

#define STAGES ".gluestick-jobs"

static const char *const parts[] = {GS_STAGE_NEW, GS_STAGE_ADD, GS_STAGE_GONE, GS_STAGE_CLAIMS};

gs_short_path gs_stage_path(const char *folder, const char *id, const char *part, const char *name)
{
    return gs_path_format("%s/" STAGES "/%s/%s%s%s", folder, id, part, *part && *name ? "/" : "", name);
}

static void remove_if_empty(const char *folder, const char *id)
{
    if (rmdir(gs_stage_path(folder, id, "", "").text) == 0)
        rmdir(gs_path_format("%s/" STAGES, folder).text);
}

gs_status gs_stage_create(gs_lock *lock, const char *folder, const char *id, gs_error *error)
{
    gs_short_path path = gs_stage_path(folder, id, "", "lock");
    /* Until it is locked, others take the stage for a leftover and may remove it. */
    for (*lock = (gs_lock){0}; !lock->path;) {
        gs_status status = gs_path_make_folders(path.text, error);
        if (status == GS_OK)
            status = gs_lock_try(lock, path.text, error);
        if (status != GS_OK && error->system_code != ENOENT) {
            remove_if_empty(folder, id);
            return status;
        }
    }
    for (size_t i = 0; i < GS_COUNT(parts); i++) {
        if (mkdir(gs_stage_path(folder, id, parts[i], "").text, 0777) != 0 && errno != EEXIST) {
            gs_status status = gs_fail_errno(error, "cannot write in %s", folder);
            gs_lock_release(lock);
            return status;
        }
    }
    return GS_OK;
}

/* Relative, since job folders are moved and copied between runs. */
static void write_relative(gs_buffer *out, const char *from, const char *to)
{
    size_t shared = 0;
    for (size_t i = 0;; i++) {
        if ((!from[i] || from[i] == '/') && (!to[i] || to[i] == '/'))
            shared = i;
        if (!from[i] || from[i] != to[i])
            break;
    }
    gs_buffer_append_char(out, '.');
    for (const char *c = from + shared; *c; c++)
        if (*c == '/' && c[1])
            gs_buffer_append_string(out, "/..");
    gs_buffer_append(out, to + shared, strlen(to + shared) + 1);
}

/* An empty part need not last, since a missing one is read as empty. */
static void sync_part(const char *folder, const char *id, const char *part)
{
    gs_strings names = {0};
    gs_short_path path = gs_stage_path(folder, id, part, ".");
    if (gs_path_list(&names, path.text, &(gs_error){0}) != GS_OK || names.count > 0)
        gs_file_sync_folder(path.text);
    gs_strings_free(&names);
}

gs_status gs_stages_prepare(const gs_strings *folders, const char *id, gs_error *error)
{
    gs_buffer paths = {0};
    gs_status status = GS_OK;
    for (size_t i = 0; i < folders->count && status == GS_OK; i++) {
        const char *folder = folders->items[i];
        paths.size = 0;
        for (size_t peer = 0; peer < folders->count; peer++)
            write_relative(&paths, folder, folders->items[peer]);
        gs_short_path peers = gs_stage_path(folder, id, "", "peers");
        status = gs_buffer_check(&paths, error);
        if (status == GS_OK)
            status = gs_file_create(peers.text, gs_buffer_text(&paths), error);
        sync_part(folder, id, GS_STAGE_NEW);
        sync_part(folder, id, GS_STAGE_GONE);
        gs_file_sync_folder(peers.text);
        gs_file_sync_folder(gs_path_format("%s/" STAGES "/.", folder).text);
        gs_file_sync_folder(gs_path_format("%s/.", folder).text);
    }
    gs_buffer_free(&paths);
    return status;
}

gs_status gs_stage_mark_committed(const char *folder, const char *id, gs_error *error)
{
    gs_short_path mark = gs_stage_path(folder, id, "", "committed");
    GS_TRY(gs_file_create(mark.text, GS_TEXT(""), error));
    gs_file_sync_folder(mark.text);
    return GS_OK;
}

typedef gs_status (*entry_step)(const char *entry, const char *folder, const char *name, gs_error *error);

static gs_status each_entry(const char *folder, const char *id, const char *part, entry_step step, gs_error *error)
{
    gs_strings names = {0};
    gs_status status = gs_path_list(&names, gs_stage_path(folder, id, part, "").text, error);
    for (size_t i = 0; i < names.count && status == GS_OK; i++)
        status = step(gs_stage_path(folder, id, part, names.items[i]).text, folder, names.items[i], error);
    gs_strings_free(&names);
    return status;
}

static gs_status move_in(const char *entry, const char *folder, const char *name, gs_error *error)
{
    gs_short_path target = gs_path_format("%s/%s", folder, name);
    return rename(entry, target.text) == 0 ? GS_OK : gs_fail_errno(error, "cannot replace %s", target.text);
}

static gs_status remove_namesake(const char *entry, const char *folder, const char *name, gs_error *error)
{
    GS_TRY(gs_file_remove(gs_path_format("%s/%s", folder, name).text, error));
    return gs_file_remove(entry, error);
}

/* Lines are appended before the commit point, which then has only their undo file to remove. */
static gs_status take_back_lines(const char *entry, const char *folder, const char *name, gs_error *error)
{
    (void)entry;
    if (*name != '.' || !gs_path_has_extension(name, GS_UNDO_SUFFIX))
        return GS_OK;
    int size = (int)(strlen(name) - strlen("." GS_UNDO_SUFFIX));
    return gs_undo_apply(gs_path_format("%s/%.*s", folder, size, name + 1).text, NULL, error);
}

static gs_status remove_entry(const char *entry, const char *folder, const char *name, gs_error *error)
{
    (void)folder;
    (void)name;
    return gs_file_remove(entry, error);
}

static gs_status carry_out(const char *folder, const char *id, gs_error *error)
{
    GS_TRY(each_entry(folder, id, GS_STAGE_NEW, move_in, error));
    GS_TRY(each_entry(folder, id, GS_STAGE_GONE, remove_namesake, error));
    gs_file_sync_folder(gs_path_format("%s/.", folder).text);
    return GS_OK;
}

static gs_status mark_and_carry_out(const char *folder, const char *id, gs_error *error)
{
    GS_TRY(gs_stage_mark_committed(folder, id, error));
    return carry_out(folder, id, error);
}

static gs_status clear(const char *folder, const char *id, gs_error *error)
{
    GS_TRY(each_entry(folder, id, GS_STAGE_GONE, take_back_lines, error));
    for (size_t i = 0; i < GS_COUNT(parts); i++) {
        GS_TRY(each_entry(folder, id, parts[i], remove_entry, error));
        rmdir(gs_stage_path(folder, id, parts[i], "").text);
    }
    GS_TRY(gs_file_remove(gs_stage_path(folder, id, "", GS_STAGE_WAITS).text, error));
    GS_TRY(gs_file_remove(gs_stage_path(folder, id, "", "peers").text, error));
    return gs_file_remove(gs_stage_path(folder, id, "", "committed").text, error);
}

/* Only one stage is locked at a time, so two who recover from different ends cannot block each other. */
static gs_status with_lock(gs_status (*step)(const char *, const char *, gs_error *), const char *folder,
                           const char *id, bool is_held, const gs_host *host, gs_error *error)
{
    gs_lock lock = {0};
    gs_status status = is_held ? GS_OK : gs_lock_take(&lock, gs_stage_path(folder, id, "", "lock").text, host, error);
    if (status == GS_ERROR_NOT_FOUND) /* Settled already, or not copied along. */
        return GS_OK;
    if (status == GS_OK)
        status = step(folder, id, error);
    gs_lock_release(&lock);
    return status;
}

gs_status gs_stages_settle(const gs_strings *folders, const char *id, gs_lock *locks, const gs_host *host,
                           gs_error *error)
{
    gs_status status = GS_OK;
    bool is_committed = false;
    for (size_t i = 0; i < folders->count && status == GS_OK && !is_committed; i++)
        status = gs_file_exists(&is_committed, gs_stage_path(folders->items[i], id, "", "committed").text, error);
    /* No mark goes before every folder has changed. The owner has just marked the first. */
    for (size_t i = 0; i < folders->count && status == GS_OK && is_committed; i++)
        status = with_lock(locks && i == 0 ? carry_out : mark_and_carry_out, folders->items[i], id, locks != NULL, host,
                           error);
    for (size_t i = 0; i < folders->count; i++) {
        if (status == GS_OK)
            status = with_lock(clear, folders->items[i], id, locks != NULL, host, error);
        if (locks)
            gs_lock_release(&locks[i]);
        if (status == GS_OK)
            remove_if_empty(folders->items[i], id);
    }
    return status;
}

static gs_status read_peers(gs_strings *folders, const char *folder, const char *id, gs_error *error)
{
    gs_buffer paths = {0};
    gs_status status = gs_file_read_whole(&paths, gs_stage_path(folder, id, "", "peers").text, error);
    if (status == GS_ERROR_NOT_FOUND)
        status = GS_OK;
    gs_text rest = gs_buffer_text(&paths);
    while (status == GS_OK && memchr(rest.data, '\0', rest.size)) {
        status = gs_strings_add(folders, gs_text_of(gs_path_format("%s/%s", folder, rest.data).text), error);
        rest = gs_text_from(rest, strlen(rest.data) + 1);
    }
    gs_buffer_free(&paths);
    /* In case the list was cut short, or the folder renamed. */
    return status == GS_OK ? gs_strings_add(folders, gs_text_of(folder), error) : status;
}

static gs_status recover(const char *folder, const char *id, const gs_host *host, gs_error *error)
{
    bool is_closing;
    gs_lock lock;
    gs_short_path path = gs_stage_path(folder, id, "", "lock");
    GS_TRY(gs_file_exists(&is_closing, gs_stage_path(folder, id, "", "peers").text, error));
    gs_status status = is_closing ? gs_lock_take(&lock, path.text, host, error) : gs_lock_try(&lock, path.text, error);
    /* A stage that never got as far as its commit has changed nothing, so it may stay. */
    if (!lock.path)
        return is_closing && status != GS_ERROR_NOT_FOUND ? status : GS_OK;

    gs_strings folders = {0};
    status = read_peers(&folders, folder, id, error);
    gs_lock_release(&lock);
    if (status == GS_OK)
        status = gs_stages_settle(&folders, id, NULL, host, error);
    gs_strings_free(&folders);
    return gs_error_locate(error, status, "cannot settle an interrupted job");
}

gs_status gs_stages_recover(const char *folder, const gs_host *host, gs_error *error)
{
    gs_strings ids = {0};
    gs_status status = gs_path_list(&ids, gs_path_format("%s/" STAGES, folder).text, error);
    for (size_t i = 0; i < ids.count && status == GS_OK; i++)
        status = recover(folder, ids.items[i], host, error);
    gs_strings_free(&ids);
    return status;
}

gs_status gs_stages_find_claim(gs_unique_name *holder, const char *folder, const char *name, const char *own_id,
                               gs_error *error)
{
    gs_strings ids = {0};
    *holder = (gs_unique_name){0};
    gs_status status = gs_path_list(&ids, gs_path_format("%s/" STAGES, folder).text, error);
    for (size_t i = 0; i < ids.count && status == GS_OK; i++) {
        bool has_claim = false;
        if (strcmp(ids.items[i], own_id) != 0)
            status = gs_file_exists(&has_claim, gs_stage_path(folder, ids.items[i], GS_STAGE_CLAIMS, name).text, error);
        if (has_claim)
            snprintf(holder->text, sizeof holder->text, "%s", ids.items[i]);
    }
    gs_strings_free(&ids);
    return status;
}
