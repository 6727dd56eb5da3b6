/* A sweep's results as a table for people. It rounds; CSV and JSON do not. */
#pragma once

#include "cli/sweep/rows.h"

/* `sweep` is the JSON that the API gives for the sweep `id`. The results' warnings go to standard error. */
bool sweep_table_print(struct client *client, const cJSON *sweep, const struct row_choice *choice, struct error *err);
