/* The design that a prediction is asked for: the values that the request sets, and the baseline's on the other axes. */
#pragma once

#include "server/predict/ruler.h"
#include "server/sweeps/study.h"

struct question {
    struct study *study;
    const struct ruler *rulers;
    struct catalog *catalog;
    bool is_set[SWEEP_AXES_MAX];
    struct axis_place places[SWEEP_AXES_MAX];
};

/* A design names its values by their indices, so this gives each of the study's axes and their columns room for one
 * more: the value that is asked for, where it lies between two. */
void question_make_room(struct study *study);

/* Reads the request's "set", and makes that room. */
bool question_read(struct question *question, const struct settings *set, struct error *err);

struct asked_design {
    struct design design; /* its indices hold until the next is asked for */
    struct axis_place places[SWEEP_AXES_MAX];
    bool is_outside; /* the baseline's value is, on some axis that then has AXIS_UNSET */
    struct error why_outside;
};

/* The design for one workload. Workloads may differ in the baseline's value of a parameter. */
void question_design(const struct question *question, size_t workload, struct asked_design *asked);

/* The baseline's value on an axis, as JSON. If another GPU is asked for, it is that GPU's own. For a parameter it is
 * this workload's, or else that of the first which has it. NULL if there is none. */
cJSON *question_baseline_value(const struct question *question, size_t axis, size_t workload);

/* Whether the design's configuration has that value on each axis that is outside. The sweep's "set" may give it
 * another. */
bool question_keeps_baseline(const struct question *question, const struct design *design, const struct config *config);

/* Whether the axis moves together with another. */
bool question_is_in_group(const struct sweep *sweep, size_t axis);
