/* A sweep's results as a table for people. It rounds; CSV and JSON do not. */
#pragma once

#include "cli/sweep/rows.h"

/* `sweep` is the JSON that the API gives for the sweep `id`. The results' warnings go to standard error. */
bool sweep_table_print(struct client *client, const cJSON *sweep, const struct row_choice *choice, struct error *err);

/* Whether a table shows one of the sweep's columns unasked: a main one, or a metric that its goals name. */
bool sweep_table_shows(const cJSON *sweep, const cJSON *column);

/* A figure as a table has it. Free with g_free. */
char *sweep_table_format(double number, const char *unit);
