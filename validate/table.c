/* The files of cases/ are lists of these rows:
 *
 *   CASES(group)                                          starts a group
 *   SERIES(gpu, workload, words, metric, method, source)  starts a series; .minus or .gain_with may follow
 *   POINT(words, measured, marks)                         is one case of it */
#include "validate/table.h"

const struct group table_groups[GROUP_COUNT] = {
#define GROUP(id, ...) {.name = #id, __VA_ARGS__},
#include "validate/groups.def"
};

#define SOURCE(name, ...) static const struct source source_##name = {#name, __VA_ARGS__};
#include "validate/sources.def"

#define METHOD(name, ...) static const struct method method_##name = {#name, __VA_ARGS__};
#include "validate/methods.def"

#define CASES(name) {.group = GROUP_##name},
#define SERIES(gpu, workload, words, metric, method, who, ...)                                                         \
    {.series = &(const struct series){gpu, workload, words, metric, &method_##method, .source = &source_##who,         \
                                      __VA_ARGS__}},
#define POINT(text, measured, marked) {.words = text, .value = measured, .marks = marked},

#define GAIN(without, with) (100 * ((double)(without) / (with) - 1))

static const struct measurement rows[] = {
#include "validate/cases/kernels.def"

#include "validate/cases/bandwidth.def"
#include "validate/cases/latency.def"

#include "validate/cases/issue.def"
#include "validate/cases/mfma.def"

#include "validate/cases/clock.def"
#include "validate/cases/counters.def"

#include "validate/cases/serving.def"

#include "validate/cases/cliffs.def"
#include "validate/cases/hits.def"
#include "validate/cases/mi355x.def"
#include "validate/cases/stencil.def"
#include "validate/cases/strides.def"

#include "validate/cases/links.def"
#include "validate/cases/llm.def"
};

GArray *table_read(void)
{
    GArray *measurements = g_array_new(false, false, sizeof(struct measurement));
    struct measurement next = {0};
    for (const struct measurement *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        if (row->words) {
            next = (struct measurement){next.series, row->words, row->value, row->marks, next.group};
            g_array_append_val(measurements, next);
        } else if (row->series) {
            next.series = row->series;
        } else {
            next.group = row->group;
        }
    }
    return measurements;
}

char *measurement_name(const struct measurement *measurement)
{
    const struct series *series = measurement->series;
    GString *name = g_string_new(series->gpu);
    const char *parts[] = {series->workload, series->words, measurement->words};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (*parts[i])
            g_string_append_printf(name, " %s", parts[i]);
    if (series->minus || series->gain_with)
        g_string_append_printf(name, " %s %s", series->minus ? "minus" : "over", series->minus ?: series->gain_with);
    return g_string_free(name, false);
}
