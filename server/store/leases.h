/* The queue as workers see it. A lease is one attempt at one run: it has a token, and runs out unless it is renewed. */
#pragma once

#include "schema/service/lease.h"
#include "server/store/store.h"

enum { ATTEMPTS_MAX = 3, WORKER_LISTED_SECONDS = 60 };

bool store_has_queued(struct store *store, bool *any, struct error *err);

/* Notes that the worker is alive, and leases it up to claim->count runs, highest priority first, then oldest.
 * Returns an array of struct lease. */
GPtrArray *store_claim(struct store *store, const struct claim *claim, int64_t lease_us, struct error *err);

/* Extends the leases, and returns the tokens of those that are no longer worth working on. They point into `renewal`.
 */
GPtrArray *store_renew(struct store *store, const struct renewal *renewal, int64_t lease_us, struct error *err);

/* Takes an array of struct report. A run keeps its first result, even from a lease that has run out. Reports on leases
 * that have ended are ignored, so that sending one twice is harmless. */
bool store_report(struct store *store, const GPtrArray *reports, struct error *err);

/* Ends the leases that ran out before `now_us`. Each costs its run an attempt. If the last check, at `checked_us`, is
 * long past, then the server was suspended and no worker could renew, so the leases get their full time again. */
bool store_expire_leases(struct store *store, int64_t checked_us, int64_t now_us, int64_t lease_us, struct error *err);

/* Ends the leases of a worker known to be gone. They cost an attempt only if it `crashed`. */
bool store_release_worker(struct store *store, const char *worker, bool crashed, struct error *err);

/* Gives every lease its full time again: no worker could renew while the server was down. */
bool store_extend_leases(struct store *store, int64_t lease_us, struct error *err);

struct stored_worker {
    const char *name;
    int64_t slots, leases, seen_us;
};

/* Visits the workers that were heard from lately, in order of name. */
typedef void worker_visitor(void *context, const struct stored_worker *worker);
bool store_visit_workers(struct store *store, worker_visitor *visit, void *context, struct error *err);
