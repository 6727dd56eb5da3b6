/* Which of a sweep's figures the terminal shows, and how, in its results and in a prediction. */
#pragma once

#include "base/json.h"

/* Whether a table shows one of the sweep's columns unasked: a main one, or a metric that its goals name. */
bool sweep_figure_is_shown(const cJSON *sweep, const cJSON *column);

/* A figure as a table has it. Free with g_free. */
char *sweep_figure_text(double number, const char *unit);
