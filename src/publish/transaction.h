/* The earlier names, until all callers use publish/publish.h. */
#ifndef GS_PUBLISH_TRANSACTION_H
#define GS_PUBLISH_TRANSACTION_H

#include "publish/files.h"
#include "publish/publish.h"

#define gs_transaction_replace gs_publish_replace
#define gs_transaction_remove gs_publish_remove
#define gs_transaction_lock gs_publish_lock
#define gs_transaction_find(current, path, error) gs_publish_resolve(current, path, NULL, error)

#endif
