#include "sim/sampling/extrapolate.h"

static double ratio(double skipped, double timed, double otherwise)
{
    return timed > 0 ? skipped / timed : otherwise;
}

/* A window seldom holds a whole number of laps, so each count follows the kind of instruction that causes it. */
void extrapolate(struct counters *total, const struct counters *window, const struct tally *skipped, double windows)
{
    const double memory = ratio(skipped->of[TALLY_VMEM], window->vmem_instructions, windows),
                 mfma = ratio(skipped->of[TALLY_MFMA], window->mfma_instructions, 0),
                 valu = ratio(skipped->of[TALLY_VALU], window->valu_instructions, 0),
                 salu = ratio(skipped->of[TALLY_SALU], window->salu_instructions, windows),
                 lds = ratio(skipped->of[TALLY_LDS], window->lds_instructions, windows);
    struct counters part = {0};
    counters_add_times(&part, window, memory);
#define FOLLOW(field, factor) part.field = window->field * (factor)
    FOLLOW(mfma_instructions, mfma);
    FOLLOW(mfma_flops, mfma);
    FOLLOW(mfma_work, mfma);
    FOLLOW(mfma_busy, mfma);
    FOLLOW(valu_instructions, valu);
    FOLLOW(vector_flops, valu);
    FOLLOW(valu_busy, windows);
    FOLLOW(salu_instructions, salu);
    FOLLOW(salu_busy, salu);
    FOLLOW(lds_instructions, lds);
    FOLLOW(lds_busy, lds);
    FOLLOW(lds_conflict_cycles, lds);
    FOLLOW(dispatch_busy, windows);
    FOLLOW(elapsed, windows);
    FOLLOW(elapsed_us, windows);
    FOLLOW(cu_time, windows);
    for (int stall = 0; stall < STALL_COUNT; stall++)
        FOLLOW(stall[stall], windows);
#undef FOLLOW
    part.instructions = skipped->all;
    part.timed_instructions = 0;
    counters_add(total, &part);
}
