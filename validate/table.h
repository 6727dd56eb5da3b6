/* The figures that other people measured on real GPUs, each with the simulation that should give the same. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum group_id {
#define GROUP(name, ...) GROUP_##name,
#include "validate/groups.def"
#undef GROUP
    GROUP_COUNT
};

enum figure_kind {
    FIGURE_SPEED, /* a time or a rate */
    FIGURE_SHARE, /* from 0 to 1; its errors are in points */
    FIGURE_GAIN,  /* of either sign; each case must meet the target, not only their mean */
    FIGURE_OTHER,
};

struct group {
    const char *name, *title, *unit;
    double target_percent, slack, quick_bound_percent;
    enum figure_kind kind;
    bool tested_fast; /* exact mode would take the tests too long */
};

extern const struct group table_groups[GROUP_COUNT];

struct source {
    const char *name, *authors, *where;
};

/* What was timed: launches in a full queue, each launch between two events, or all of them between two. */
enum timer { TIMER_QUEUED, TIMER_EACH, TIMER_ALL };

struct method {
    const char *name, *settings;
    enum timer timer;
    double gcds;
};

/* Cases that differ in a few words. A word is KEY=VALUE: a configuration key if it has a dot, else a parameter. */
struct series {
    const char *gpu, *workload, *words, *metric;
    const struct method *method;
    const struct source *source;
    /* The figure may be the difference from a second run, or the percentage by which it exceeds that. The second run
     * has these words as well. */
    const char *minus, *gain_with;
};

enum mark {
    FIT = 0,      /* open to fitting */
    HELD_OUT = 1, /* of a program that no fit may use */
    QUICK = 2,    /* in the subset that the tests run */
};

struct measurement {
    const struct series *series;
    const char *words;
    double value;
    unsigned marks;
    enum group_id group;
};

/* Every struct measurement, group by group. */
GArray *table_read(void);

/* "mi300x mixbench fmas=16 block=256 bytes=16MiB". Free with g_free. */
char *measurement_name(const struct measurement *measurement);
