/* What every built-in with a reference must satisfy. */
#pragma once

#include "tests/sim/running.h"

/* --verify passes; a timing run gives the same figures; and its first slice holds no MFMA and no load of data. */
void assert_right_and_sliced(const char *workload, const char *words);

struct refusal {
    const char *words, *message;
};

void assert_refusal(const char *workload, const struct refusal *refusal);

/* Runs the workload, which must read at least `bytes`, and gives the share of the HBM's peak at which it does. */
double share_of_peak_bandwidth(const char *workload, const char *words, double bytes);
