/* Who owns what, and whether they may add to it. For the files of this folder alone. */
#pragma once

#include "server/store/db.h"
#include "server/store/jobs.h"

/* `sql` selects the owner of `what` number ?1. Fails with ERR_NOT_FOUND. */
bool read_owner(struct store *store, const char *sql, const char *what, int64_t id, int64_t *owner, struct error *err);

/* Why the user may not store `bytes` more, or NULL if they may. Free with g_free. */
char *storage_refusal(struct db *db, int64_t owner, int64_t bytes);

/* Fails the transaction with that reason. */
void storage_require(struct db *db, int64_t owner, int64_t bytes);

/* The sweep or job that an earlier submission with this key made, or 0. Fails the transaction if its body differed. */
int64_t submission_find(struct db *db, const struct submitter *submitter);

/* One of `sweep` and `job` is 0. */
void submission_keep(struct db *db, const struct submitter *submitter, int64_t sweep, int64_t job);
