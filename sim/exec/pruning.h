/* Finds the ops that a slice which was cut short holds in vain: on every path, they read a skipped result. */
#pragma once

#include "sim/exec/slice.h"

/* Marks them in `pruned`, which has an entry per op. Returns whether there are any. */
bool pruning_find(const struct program *program, const struct slice *slice, bool *pruned);
