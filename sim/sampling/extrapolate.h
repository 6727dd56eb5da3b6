/* Counts for work that was skipped, from a window of like work that was timed. */
#pragma once

#include "sim/exec/tally.h"
#include "sim/timing/counters.h"

/* Adds the counts of the skipped instructions, which would have taken `windows` times as long as the window did. */
void extrapolate(struct counters *total, const struct counters *window, const struct tally *skipped, double windows);
