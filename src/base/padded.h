/* Copying between places that are both followed by GS_SLACK spare bytes. */
#ifndef GS_BASE_PADDED_H
#define GS_BASE_PADDED_H

#include "base/buffer.h"

/* Moves whole vectors, since a call to memcpy costs more than most keys and cells. */
GS_ALWAYS_INLINE void gs_copy_padded(char *out, gs_text text)
{
    memcpy(out, text.data, GS_SLACK / 2);
    for (size_t done = GS_SLACK / 2; done < text.size; done += GS_SLACK)
        memcpy(out + done, text.data + done, GS_SLACK);
}

#endif
