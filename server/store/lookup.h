/* What the store already knows of jobs that have not been submitted. */
#pragma once

#include "server/store/store.h"

#include <glib.h>

/* *figures is the stored result's, to be freed with g_free, or NULL if there is none. */
bool store_find_figures(struct store *store, const char *input_hash, char **figures, struct error *err);

/* *error is why such a job of the sweep failed, to be freed with g_free, or NULL if none did. */
bool store_find_failure(struct store *store, int64_t sweep, const char *input_hash, char **error, struct error *err);

/* *id is such a job of the sweep that is done, or 0. */
bool store_find_row_job(struct store *store, int64_t sweep, const char *input_hash, int64_t *id, struct error *err);

/* *id is a job of a built-in workload with that input, or 0. The furthest along comes first, and then the user's. */
bool store_find_job(struct store *store, const char *input_hash, int64_t user, int64_t *id, struct error *err);

/* *cpu_us is what the stored result took, or -1 if there is none. */
bool store_find_cost(struct store *store, const char *input_hash, int64_t *cpu_us, struct error *err);

/* Visits those of the latest `count` runs that have a result. */
typedef void cost_visitor(void *context, const char *spec, int64_t cpu_us);
bool store_visit_costs(struct store *store, int64_t count, cost_visitor *visit, void *context, struct error *err);
