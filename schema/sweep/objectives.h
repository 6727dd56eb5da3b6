/* What a sweep is looking for: the members "let", "objectives", "constraints", "solve", "refine" and "baseline".
 * Expressions stay text here, since only the workloads can say what their names mean. */
#pragma once

#include "schema/sweep/lets.h"

enum { SWEEP_OBJECTIVES_MAX = 6, SWEEP_CONSTRAINTS_MAX = 32, SWEEP_SOLVED_MAX = 4 };

struct objective {
    char *name; /* an expression */
    bool maximize;
};

struct solved_key {
    char *key, *condition;
};

enum refine { REFINE_NONE, REFINE_TOP, REFINE_PARETO };

struct sweep_criteria {
    struct lets lets;
    struct objective objectives[SWEEP_OBJECTIVES_MAX]; /* at least one */
    size_t objective_count;
    bool has_default_objectives; /* the file names none */
    char *constraints[SWEEP_CONSTRAINTS_MAX];
    size_t constraint_count;
    struct solved_key solved[SWEEP_SOLVED_MAX];
    size_t solved_count;
    enum refine refine;
    int64_t refine_top;
    bool baseline; /* simulate the unchanged GPU even if no expression needs it */
};

extern const char *const sweep_refine_keys[], *const sweep_directions[];

/* Free the criteria even after a failure. */
bool sweep_criteria_read(const struct field *object, struct sweep_criteria *criteria, struct error *err);

/* Where the file names no objectives, takes those of a workload, whose JSON this is. */
void sweep_criteria_adopt(struct sweep_criteria *criteria, const cJSON *workload);
void sweep_criteria_add_to_json(const struct sweep_criteria *criteria, cJSON *object);
void sweep_criteria_free(struct sweep_criteria *criteria);
