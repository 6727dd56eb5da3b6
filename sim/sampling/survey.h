/* What a launch's workgroups will do, from wavefronts that are run untimed: how much work there is, and how evenly it
 * is shared. A workgroup's work is judged by one of its wavefronts, against the same one of a reference workgroup. */
#pragma once

#include "sim/exec/scout.h"
#include "sim/timing/cu.h"

enum { GROUP_WAVES_MAX = PLAN_BLOCK_THREADS_MAX / WAVE_LANES };

struct survey {
    const struct launch *launch;
    unsigned xcds;
    struct tally reference; /* a whole workgroup; the unit of work */
    struct tally reference_waves[GROUP_WAVES_MAX];
    double effort;   /* the scout's steps through it */
    GArray *samples; /* of struct survey_sample */
    double mean, least, most;
    bool has_atomics;
    bool *reached; /* per op: it addressed device memory */
    bool *stored;  /* per region */
};

/* Where a scout is put for a wavefront. */
struct placement survey_placement(const struct cu_model *model, uint64_t group, uint32_t wave);

/* A first guess at the launch's instructions. Each of these two gives SCOUT_ENDED where all went well. */
enum scout_state survey_glance(struct scout *scout, const struct cu_model *model, double *instructions);
enum scout_state survey_take(struct survey *survey, struct scout *scout, const struct cu_model *model);

void survey_destroy(struct survey *survey);

/* Of the die's workgroups from `first` to before `end`. */
uint64_t survey_groups(const struct survey *survey, unsigned xcd, uint64_t first, uint64_t end);
struct tally survey_tally(const struct survey *survey, unsigned xcd, uint64_t first, uint64_t end);

/* Not every store will be executed, so all of each buffer that the launch was seen to write is made unknown before it.
 */
void survey_forget_stores(const struct survey *survey);

/* After it, so is every buffer that it was given, if it has a store that the survey never reached. */
void survey_forget_unseen_stores(const struct survey *survey);
