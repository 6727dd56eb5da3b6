/* Transactions, for the files of this folder alone. */
#pragma once

#include "server/store/db.h"
#include "server/store/store.h"

/* A snapshot on a connection of its own, which holds up nobody. */
struct db *read_begin(struct store *store);
bool read_end(struct store *store, struct db *db, struct error *err);

/* Takes the one writing connection. If it has failed by write_end, all that was done since write_begin is undone. */
struct db *write_begin(struct store *store);
bool write_end(struct store *store, struct error *err);

/* Moves the log into the database, so that it starts again, unless a long read holds it. `shrink` also frees its room.
 */
void write_checkpoint(struct store *store, bool shrink);
