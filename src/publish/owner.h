/* A process's temporary files in a folder, however many, under one lock: .gluestick-{id}.owner.
 *
 * The lock shows that their owner lives. The next process to come removes the files of one that does not. */
#ifndef GS_PUBLISH_OWNER_H
#define GS_PUBLISH_OWNER_H

#include "base/files/path.h"

typedef struct gs_owner gs_owner;

/* Shares the process's lock in the folder of `neighbour`, which is created. */
gs_status gs_owner_take(gs_owner **owner, const char *neighbour, gs_error *error);

/* Accepts NULL. */
void gs_owner_release(gs_owner *owner);

const char *gs_owner_id(const gs_owner *owner);

/* An absolute path for a temporary file, which was not used before. */
gs_short_path gs_owner_new_path(gs_owner *owner);

/* Whether the process that had this id in the folder still holds its lock. */
bool gs_owner_lives(const char *folder, const char *id);

#endif
