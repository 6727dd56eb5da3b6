/* What would help: the workload's figures with each resource of the GPU made twice as good in turn. */
#pragma once

#include "base/json.h"
#include "schema/result/result.h"

enum { SENSITIVITY_FACTOR = 2 };

/* A smaller share of the time counts as no change. */
#define SENSITIVITY_CHANGE_MIN 0.01

/* One resource; several at once; or what speeds up nearly any kernel, and so names no bottleneck. */
#define LEVER_SCOPES(X) X(resources) X(together) X(whole_chip)

enum lever_scope {
#define X(name) SCOPE_##name,
    LEVER_SCOPES(X)
#undef X
};

/* EFFECT(name, its heading in a report, what it means) */
#define LEVER_EFFECTS(EFFECT)                                                                                          \
    EFFECT(none, "no effect", NULL)                                                                                    \
    EFFECT(helps, "helps", NULL)                                                                                       \
    EFFECT(no_more, "needless", "fewer of these resources give as much")                                               \
    EFFECT(unclear, "unclear", "within time_error; --mode exact settles these")                                        \
    EFFECT(costs_clock, "no help", "these draw more power, so the cap lowers the clock")                               \
    EFFECT(slows, "slower", NULL)                                                                                      \
    EFFECT(needs_rebuild, "rebuild", "the compiler padded the registers to match the LDS; unpadded, see registers+lds")

enum lever_effect {
#define X(name, ...) EFFECT_##name,
    LEVER_EFFECTS(X)
#undef X
};

/* One rerun. */
struct lever_trial {
    const char *key, *change; /* static; the first key that it moves or the name of a set, and the move in words */
    enum lever_scope scope;
    char *skipped; /* why it was not run, or NULL; then nothing below is set */
    struct settings set;
    struct metrics metrics;
    struct settings workload_metrics;
    enum bottleneck bottleneck;
    enum lever_effect effect;
    double speedup;    /* the unchanged time over this one's */
    bool within_error; /* the two times differ by less than the larger time_error */
};

struct sensitivity {
    double error;               /* the unchanged run's time_error */
    struct lever_trial *trials; /* by falling speedup, the skipped ones last */
    size_t count;
};

cJSON *sensitivity_to_json(const struct sensitivity *sensitivity);
void sensitivity_free(struct sensitivity *sensitivity);
