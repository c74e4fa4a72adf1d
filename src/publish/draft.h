/* Replacing a file in one step: write a hidden draft beside it, then publish that under the file's name. */
#ifndef GS_PUBLISH_DRAFT_H
#define GS_PUBLISH_DRAFT_H

#include "publish/owner.h"

/* Zeroed is closed. */
typedef struct gs_draft {
    char *path; /* Of the draft itself, for writers that take a name. They must write into this file. */
    int fd;     /* -1 while it is paused. */
    gs_owner *owner;
} gs_draft;

/* Creates the folder if need be. The draft gets the permissions of the file that it will replace. */
gs_status gs_draft_open(gs_draft *draft, const char *target, gs_error *error);

/* For a caller with many drafts: gives up the descriptor, and opens it again at the end of the file. */
void gs_draft_pause(gs_draft *draft);
gs_status gs_draft_resume(gs_draft *draft, gs_error *error);

/* After a failure, a kill or a power cut the target is whole: the old one or the new. */
gs_status gs_draft_publish(gs_draft *draft, const char *target, gs_error *error);

/* Removes the draft unless it was published. */
void gs_draft_close(gs_draft *draft);

/* Replaces a small file in one step. */
gs_status gs_publish_text(const char *path, gs_text text, gs_error *error);

#endif
