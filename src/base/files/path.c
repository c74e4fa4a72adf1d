#include "base/files/path.h"

#include <dirent.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

static const char *slash_after(const char *folder)
{
    return !*folder || gs_text_ends_with(gs_text_of(folder), GS_TEXT("/")) ? "" : "/";
}

gs_status gs_path_join(char **path, const char *folder, const char *name, gs_error *error)
{
    return gs_string_printf(path, error, "%s%s%s", folder, slash_after(folder), name);
}

gs_status gs_path_absolute(char **path, const char *name, const char *base, gs_error *error)
{
    char here[PATH_MAX];
    if (*name == '/')
        return gs_string_copy(path, name, error);
    if (!base && !(base = getcwd(here, sizeof here)))
        return gs_fail_errno(error, "cannot find the working directory");
    while (name[0] == '.' && name[1] == '/')
        name += 1 + strspn(name + 1, "/");
    return strcmp(name, ".") == 0 ? gs_string_copy(path, base, error) : gs_path_join(path, base, name, error);
}

static char in_file_name(char letter)
{
    return letter == '/' ? (char)'_' : letter;
}

void gs_path_to_file_name(char *name)
{
    for (; *name; name++)
        *name = in_file_name(*name);
}

int gs_path_compare_names(gs_text a, gs_text b)
{
    for (size_t i = 0; i < a.size && i < b.size; i++)
        if (in_file_name(a.data[i]) != in_file_name(b.data[i]))
            return (unsigned char)in_file_name(a.data[i]) - (unsigned char)in_file_name(b.data[i]);
    return (a.size > b.size) - (a.size < b.size);
}

static bool leads_out(const char *name, const char *suffix)
{
    gs_text text = gs_text_of(name);
    bool is_parent = gs_text_is(text, "..") || gs_text_ends_with(text, GS_TEXT("/.."));
    return *name == '/' || gs_text_starts_with(text, GS_TEXT("../")) || strstr(name, "/../") || (is_parent && !*suffix);
}

gs_status gs_path_inside(char **path, const char *folder, const char *name, const char *suffix, gs_error *error)
{
    if (!*name)
        return gs_fail(error, GS_ERROR_ARGUMENT, "a file in %s needs a name, and was given an empty one", folder);
    if (leads_out(name, suffix))
        return gs_fail(error, GS_ERROR_ARGUMENT, "the name %s would lead out of %s", GS_QUOTE_STRING(name), folder);
    GS_TRY(gs_string_printf(path, error, "%s%s%s%s", folder, slash_after(folder), name, suffix));
    gs_path_to_file_name(*path + strlen(folder) + strlen(slash_after(folder)));
    return GS_OK;
}

const char *gs_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

gs_status gs_path_folder(char **folder, const char *path, gs_error *error)
{
    const char *name = gs_path_name(path);
    return gs_text_copy(folder, name == path ? GS_TEXT(".") : gs_text_between(path, name), error);
}

bool gs_path_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(gs_path_name(path), '.');
    return dot && gs_text_equal_any_case(gs_text_of(dot), gs_text_of(extension));
}

bool gs_path_is_empty_file(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_size == 0;
}

gs_status gs_path_make_folders(const char *path, gs_error *error)
{
    char *folder;
    GS_TRY(gs_path_folder(&folder, path, error));
    gs_status status = GS_OK;
    struct stat found;
    char *slash = stat(folder, &found) == 0 ? NULL : folder;
    while (status == GS_OK && slash && (slash = strchr(slash + 1, '/'))) {
        *slash = '\0';
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            status = gs_fail_errno(error, "cannot create the folder %s", folder);
        *slash = '/';
    }
    free(folder);
    return status;
}

gs_short_path gs_path_format(const char *format, ...)
{
    gs_short_path path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

gs_short_path gs_path_parent(const char *path)
{
    int size = (int)(gs_path_name(path) - path);
    return size == 0 ? gs_path_format(".") : gs_path_format("%.*s", size > 1 ? size - 1 : 1, path);
}

gs_status gs_path_list(gs_strings *names, const char *folder, gs_error *error)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return errno == ENOENT || errno == ENOTDIR ? GS_OK : gs_fail_errno(error, "cannot list %s", folder);
    gs_status status = GS_OK;
    const struct dirent *entry;
    while (status == GS_OK && (errno = 0, entry = readdir(listing)))
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            status = gs_strings_add(names, gs_text_of(entry->d_name), error);
    if (status == GS_OK && errno)
        status = gs_fail_errno(error, "cannot list %s", folder);
    closedir(listing);
    return status;
}
