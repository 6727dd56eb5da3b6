/* The database. Every function of this folder may be called from any thread, and is one transaction unless it says
 * otherwise. One that writes returns after its commit is on disk. */
#pragma once

#include "schema/error.h"

#include <stdint.h>

struct store;

/* Creates or migrates the file. Refuses one that another server has open, or that a newer program wrote. */
struct store *store_open(const char *path, struct error *err);
void store_close(struct store *store);

/* To wait for something to become true: take the revision, look, and if it is not so, await a later revision. */
uint64_t store_revision(struct store *store);

/* Returns at a later revision or after `timeout_us`. False once store_end_waits has been called. */
bool store_await(struct store *store, uint64_t revision, int64_t timeout_us);
void store_end_waits(struct store *store);
