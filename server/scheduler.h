/* The server's background thread: it turns stored sweeps into jobs, and takes back leases that have run out. */
#pragma once

#include "server/store/store.h"

struct scheduler;

struct scheduler *scheduler_start(struct store *store, int64_t lease_us);

/* Call store_end_waits first. */
void scheduler_join(struct scheduler *scheduler);
