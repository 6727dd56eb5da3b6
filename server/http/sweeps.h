/* A sweep as the API shows it. */
#pragma once

#include "server/http/request.h"
#include "server/store/sweeps.h"

cJSON *sweep_summary(const struct stored_sweep *sweep);

/* Replies with the summary and the details. With ?wait=, that is once the sweep is done or the time is up. */
bool reply_sweep(struct request *request, unsigned status, int64_t id, struct error *err);
