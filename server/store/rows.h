/* A sweep's finished jobs. They are chosen in one short read and fetched in others, so that a slow client holds no
 * transaction open. */
#pragma once

#include "server/store/store.h"

#include <glib.h>

enum row_order {
    ORDER_BY_JOB,    /* which is by design, then by workload */
    ORDER_BY_FINISH, /* a job that finishes later comes after every earlier one */
    ORDER_BY_FIELD,  /* rows that lack the field come last */
};

struct row_query {
    int64_t sweep;
    enum row_order order;
    const char *field;
    bool descending; /* with ORDER_BY_FIELD */
    int64_t after;   /* the job whose row precedes the first one wanted, or 0 */
    int64_t limit;   /* or -1 for all */
};

/* The jobs' ids, in order. */
GArray *store_select_rows(struct store *store, const struct row_query *query, struct error *err);

/* The strings last as long as the visit. */
struct stored_row {
    int64_t job, design;
    const char *label, *state;
    const char *error;   /* or NULL */
    const char *axes;    /* a JSON object */
    const char *figures; /* a JSON object, or NULL for a failed job */
};

typedef void row_visitor(void *context, const struct stored_row *row);
bool store_visit_rows(struct store *store, const int64_t *jobs, size_t count, row_visitor *visit, void *context,
                      struct error *err);
