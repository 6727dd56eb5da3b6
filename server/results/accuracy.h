/* The comparison with real GPUs, for the model that this server runs. */
#pragma once

#include "base/json.h"
#include "server/store/store.h"

/* What `validate --json` prints, over the cases that have figures. Those come from `stored`, an earlier print, if that
 * is of this model, and else from the store's jobs. A case that is not in `stored` lists the jobs that it takes.
 * `match` is NULL, or text that the cases' names must hold. */
cJSON *accuracy_of(struct store *store, int64_t user, const char *stored, const char *match, struct error *err);
