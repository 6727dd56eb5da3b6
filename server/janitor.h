/* The server's housekeeping thread: it watches the disk, takes back leases that have run out, and finishes deletions.
 */
#pragma once

#include "server/store/store.h"

struct janitor;

struct janitor *janitor_start(struct store *store, int64_t lease_us);
void janitor_stop(struct janitor *janitor);
