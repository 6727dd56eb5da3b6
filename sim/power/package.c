#include "sim/power/package.h"

#include "sim/power/area.h"

#include <glib.h>
#include <math.h>

/* The wafer and the yield model are those of Yinxiao-Feng/chiplet-actuary's parameters. */
#define WAFER_RADIUS_MM 145.0 /* of 150, less the edge */
#define SCRIBE_MM 0.2
#define DIE_CLUSTERING 10.0
#define INTERPOSER_CLUSTERING 6.0
#define INTERPOSER_MARGIN 1.1 /* over what stands on it */

#define HOURS_PER_YEAR (365.25 * 24)

/* The usual count of dies on a wafer is the first two terms of this one, and turns negative for huge dies. */
static double good_die_usd(double mm2, double wafer_usd, double defects_per_cm2, double clustering)
{
    const double side = sqrt(mm2) + SCRIBE_MM;
    const double dies = G_PI * pow(WAFER_RADIUS_MM / side, 2) * exp(-G_SQRT2 * side / WAFER_RADIUS_MM);
    const double yield = pow(1 + defects_per_cm2 * mm2 / 100 / clustering, -clustering);
    return wafer_usd / (dies * yield);
}

struct package package_of(const struct config *c, const struct area *area)
{
    const double xcds = (double)c->chip_xcds, io_dies = (double)c->chip_io_dies, stacks = (double)c->hbm_stacks;
    const double total = area_total_mm2(area), compute = io_dies > 0 ? area_engine_mm2(area) : total,
                 io = total - compute;
    struct package package = {
        .compute_die_mm2 = compute / xcds,
        .io_die_mm2 = io_dies > 0 ? io / io_dies : 0,
        /* The compute dies lie on the I/O dies. */
        .interposer_mm2 = INTERPOSER_MARGIN * (fmax(compute, io) + stacks * c->area_hbm_footprint_mm2),
    };
    double *usd = package.usd;
    usd[COST_compute_dies] = xcds * good_die_usd(package.compute_die_mm2, c->cost_compute_wafer_usd,
                                                 c->cost_compute_defects_per_cm2, DIE_CLUSTERING);
    usd[COST_io_dies] =
        io_dies * good_die_usd(package.io_die_mm2, c->cost_io_wafer_usd, c->cost_io_defects_per_cm2, DIE_CLUSTERING);
    usd[COST_hbm] = c->cost_hbm_usd_per_gib * (double)c->hbm_size / GIB;
    usd[COST_interposer] = good_die_usd(package.interposer_mm2, c->cost_interposer_wafer_usd,
                                        c->cost_interposer_defects_per_cm2, INTERPOSER_CLUSTERING);
    usd[COST_bonding] = package_total_usd(&package) * (pow(c->cost_bond_yield, -(xcds + io_dies + stacks)) - 1);
    return package;
}

double package_total_usd(const struct package *package)
{
    double sum = 0;
    for (int part = 0; part < COST_COUNT; part++)
        sum += package->usd[part];
    return sum;
}

double usd_per_hour_of(const struct config *c, double cost_usd, double power_w)
{
    const double price_usd = c->cost_markup * cost_usd + c->cost_host_usd;
    return c->cost_overhead * price_usd / (c->cost_lifetime_years * HOURS_PER_YEAR) +
           c->cost_usd_per_kwh * power_w / 1000;
}

static bool check_die(const char *kind, double mm2, const char *count_key, const struct config *config,
                      struct error *err)
{
    return config->limit_reticle_mm2 == 0 || mm2 <= config->limit_reticle_mm2 ||
           error_set(err, ERR_INVALID,
                     "limit.reticle_mm2: %s die of %.0f mm2 is past the reticle of %g mm2; share it out with %s, or "
                     "set the limit to 0",
                     kind, ceil(mm2), config->limit_reticle_mm2, count_key);
}

bool package_check(const struct config *config, struct error *err)
{
    const struct area area = area_of(config);
    const struct package package = package_of(config, &area);
    if (!check_die("a compute", package.compute_die_mm2,
                   "more chip.xcds of fewer chip.cus_per_xcd, or with chip.io_dies", config, err) ||
        !check_die("an I/O", package.io_die_mm2, "more chip.io_dies", config, err))
        return false;
    return config->limit_interposer_mm2 == 0 || package.interposer_mm2 <= config->limit_interposer_mm2 ||
           error_set(err, ERR_INVALID,
                     "limit.interposer_mm2: the dies and %d stacks need an interposer of %.0f mm2, which is past the "
                     "largest of %g mm2; raise the limit, or set it to 0",
                     (int)config->hbm_stacks, ceil(package.interposer_mm2), config->limit_interposer_mm2);
}
