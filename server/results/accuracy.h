/* The comparison with real GPUs, for the model that this server runs. */
#pragma once

#include "base/json.h"
#include "server/store/store.h"

/* The figures in an earlier print of `validate --json`, or none unless that is of this model. The caller owns them. */
GHashTable *accuracy_figures(const cJSON *stored);

/* What `validate --json` prints, over the cases that have figures. Those come from `stored`, which is NULL or from
 * accuracy_figures, and else from the store's jobs. A case that is not in `stored` lists the jobs that it takes.
 * `match` is NULL, or text that the cases' names must hold. */
cJSON *accuracy_of(struct store *store, int64_t user, GHashTable *stored, const char *match, struct error *err);
