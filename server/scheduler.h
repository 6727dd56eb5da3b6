/* The thread that turns stored sweeps into jobs. */
#pragma once

#include "server/store/store.h"

struct scheduler;

struct scheduler *scheduler_start(struct store *store);

/* Call store_end_waits first. */
void scheduler_join(struct scheduler *scheduler);
