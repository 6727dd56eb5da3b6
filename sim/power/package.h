/* The dies and stacks of a design on their interposer, and what they cost to make. It leaves out design and masks,
 * testing, the board, and the dies that spare CUs save. */
#pragma once

#include "schema/result/result.h"

struct package package_of(const struct config *config, const struct area *area);

double package_total_usd(const struct package *package);

/* What it costs to rent a GPU with such a package while it draws that power. */
double usd_per_hour_of(const struct config *config, double cost_usd, double power_w);

/* Fails with ERR_INVALID, and the sizes, where a die passes the reticle or the package its interposer. */
bool package_check(const struct config *config, struct error *err);
