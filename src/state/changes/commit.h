/* When pending fingerprints become final, and when they are withdrawn. */
#ifndef GS_STATE_CHANGES_COMMIT_H
#define GS_STATE_CHANGES_COMMIT_H

/* Has jobs and exports report here from now on. */
void gs_fingerprints_watch(void);

#endif
