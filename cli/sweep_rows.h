/* Fetches a sweep's rows. `sort` is NULL or as the API takes it. */
#pragma once

#include "worker/client.h"

typedef void sweep_row_visitor(void *context, const cJSON *row);
bool sweep_rows_visit(struct client *client, const char *id, const char *sort, sweep_row_visitor *visit, void *context,
                      struct error *err);

/* Both print to standard output. The JSON is an array with a row on each line. */
bool sweep_rows_print_json(struct client *client, const char *id, const char *sort, struct error *err);
bool sweep_rows_print_csv(struct client *client, const char *id, const char *sort, struct error *err);
