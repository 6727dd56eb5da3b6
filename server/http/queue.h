/* The queue as the API shows it. */
#pragma once

#include "server/http/request.h"

/* NULL on error. */
cJSON *queue_describe(struct store *store, struct error *err);
