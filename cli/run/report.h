/* What `run` makes of a result, for people and for other tools. Free each text with g_free. */
#pragma once

#include "schema/result/profile.h"
#include "schema/result/roofline.h"
#include "schema/result/sensitivity.h"
#include "schema/result/timeline.h"

#define COUNTERS_CSV_START "Dispatch_ID,"
#define TRACE_START "{\"displayTimeUnit\":"

/* The report for a terminal, and two of its tables. */
char *report_text(const struct result *result, const struct plan *plan, const struct config *config);
void report_sensitivity(GString *out, const struct sensitivity *sensitivity, const struct metrics *unchanged);
void roofline_text(GString *out, const struct roofline *roofline);

/* The preset and its changed keys: "mi300x l2.size=8MiB". */
char *report_gpu(const struct config *config);

/* The annotated listings. Source files are quoted if they are found in `directory`, which may be NULL. */
char *profile_text(const struct profile *profile, const char *directory);

char *counters_csv(const struct profile *profile, const struct plan *plan);
char *trace_json(const struct timeline *timeline);
char *roofline_svg(const struct roofline *roofline, const struct plan *plan, const struct config *config);

/* Appends the time of each phase by kind, and of each part. */
void report_parts(GString *out, const struct result *result, const struct plan *plan);
