/* File names and folders. Results are for free(). */
#ifndef GS_BASE_FILES_PATH_H
#define GS_BASE_FILES_PATH_H

#include <limits.h>

#include "base/error.h"

/* A path by value, for use within one expression or function. One that is too long stays too long for the system. */
typedef struct gs_short_path {
    char text[PATH_MAX + 1];
} gs_short_path;

gs_short_path gs_path_format(const char *format, ...) GS_PRINTF(1, 2);

/* The folder that holds `path`. */
gs_short_path gs_path_parent(const char *path);

gs_status gs_path_join(char **path, const char *folder, const char *name, gs_error *error);

/* A relative `name` joined to the folder `base` or, if that is NULL, to the working directory. */
gs_status gs_path_absolute(char **path, const char *name, const char *base, gs_error *error);

/* Turns a stream's name into its files': loaders write "_" for a slash. */
void gs_path_to_file_name(char *name);

/* Orders two names as strcmp would order their files'. */
int gs_path_compare_names(gs_text a, gs_text b);

/* {folder}/{name}{suffix} for a name that comes from users or data, changed to its file's. One that would lead out
 * of the folder is refused. */
gs_status gs_path_inside(char **path, const char *folder, const char *name, const char *suffix, gs_error *error);

gs_status gs_path_folder(char **folder, const char *path, gs_error *error);

/* What follows the last slash. */
const char *gs_path_name(const char *path);

bool gs_path_has_extension(const char *path, const char *extension);

/* Whether the file is there and has no bytes. */
bool gs_path_is_empty_file(const char *path);

/* Creates the folder that holds `path`, and those above it. */
gs_status gs_path_make_folders(const char *path, gs_error *error);

/* Adds the names in a folder, in no order. A missing folder has none. */
gs_status gs_path_list(gs_strings *names, const char *folder, gs_error *error);

#endif
