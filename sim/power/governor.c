#include "sim/power/governor.h"

#include "sim/power/energy.h"
#include "sim/timing/chip/load.h"

#define LOWEST_CLOCK_MHZ 10.0
#define REAL_CLOCK_MIN_MHZ 500.0  /* MIN_CLK in the engine clocks that amd-smi lists for an MI300 */
#define PROJECTION_ERROR_MAX 0.15 /* the step in clock, times the share of time that may or may not follow it */

/* A launch begins at the highest clock, with about so many cycles of first misses, which a projection takes for work.
 */
#define FIRST_MISSES_CYCLES 2300.0
#define FIRST_MISSES_ERROR_MAX 0.04

/* Steering starts at the highest clock. What a launch waits for until then, and the memory side's queues, are held in
 * cycles, so a steep fall lengthens them. */
#define STEERING_RANGE 2.5

#define MEMORY_RAMP_US 1.0 /* for which the memory side idles as a launch starts */
#define AT_THE_CAP 0.99

enum { BISECTIONS = 32 };

bool governor_check(const struct config *config, struct error *err)
{
    const double idle_w = energy_idle_w(config);
    return config->power_cap_w == 0 || config->power_cap_w > idle_w ||
           error_set(err, ERR_INVALID,
                     "power.cap_w: %g W is below this design's idle power of %.1f W; 0 pins the clock",
                     config->power_cap_w, idle_w);
}

/* The load of the busiest unit of each kind. */
struct peaks {
    double per_cu, engine, memory;
};

static struct peaks peaks_of(const struct counters *c, const struct config *config)
{
    const struct load load = load_of(c, config);
    struct peaks peaks = {0};
    for (int kind = 0; kind < BOTTLENECK_COUNT; kind++) {
        double *peak = load_is_memory_side(kind) ? &peaks.memory : &peaks.engine;
        *peak = fmax(*peak, load.of[kind]);
        peaks.per_cu = fmax(peaks.per_cu, load_is_per_cu(kind) ? load.of[kind] : 0);
    }
    return peaks;
}

/* A smooth maximum: the fourth root of the sum of fourth powers. */
static double blend(double a, double b)
{
    return sqrt(sqrt(a * a * a * a + b * b * b * b));
}

struct counters governor_project(const struct counters *c, const struct config *config, double clock_mhz)
{
    if (c->instructions == 0) {
        struct counters wait = *c;
        wait.elapsed = c->elapsed_us * clock_mhz * CYCLE;
        return wait;
    }
    /* The engine's work keeps its cycles, and the memory side's its time. */
    const struct peaks peaks = peaks_of(c, config);
    const double faster = clock_mhz / counters_clock_mhz(c), before = blend(peaks.engine, peaks.memory);
    const double blended = before > 0 ? blend(peaks.engine, peaks.memory * faster) / before : 1;
    /* Neither side can take less time than its own work. A part of a launch also counts work that is still queued. */
    const double booked = fmax(fmax(peaks.engine, peaks.memory), 1);
    const double stretch = fmax(blended, fmax(peaks.engine, peaks.memory * faster) / booked);
    struct counters at = *c;
    at.elapsed *= stretch;
    at.cu_time *= stretch;
    at.elapsed_us *= stretch / faster;
    at.startup_us /= faster;
    at.overhead_us += at.startup_us - c->startup_us;
    for (int stall = 0; stall < STALL_COUNT; stall++)
        at.stall[stall] *= stretch;
    return at;
}

/* Chips lower their clock somewhat under load, whatever the power. */
static double ceiling_mhz(const struct counters *c, const struct config *config)
{
    const double load = fmin(peaks_of(c, config).per_cu, 1) * (double)config_xcds(config) / (double)config->chip_xcds;
    return config->chip_clock_mhz * (1 - config->power_droop * load);
}

double governor_limit_w(const struct config *config)
{
    return config->power_cap_w * (config->power_regime == REGIME_BURST ? config->power_burst_factor : 1);
}

static double power_share(const struct counters *c, const struct config *config)
{
    const struct energy energy = energy_of(c, config);
    return energy_total_j(&energy) / counters_time_us(c) * 1e6 / governor_limit_w(config);
}

static bool fits(const struct counters *each, size_t count, double other_j, const struct config *config,
                 double clock_mhz)
{
    double joules = other_j, us = 0;
    for (size_t i = 0; i < count; i++) {
        const struct counters at = governor_project(&each[i], config, clock_mhz);
        const struct energy energy = energy_of(&at, config);
        joules += energy_total_j(&energy);
        us += counters_time_us(&at);
    }
    return joules / us * 1e6 / governor_limit_w(config) <= 1;
}

bool governor_check_fit(const struct counters *c, const struct config *config, struct error *err)
{
    if (config->power_cap_w == 0 || fits(c, 1, 0, config, LOWEST_CLOCK_MHZ))
        return true;
    const struct counters slowest = governor_project(c, config, LOWEST_CLOCK_MHZ);
    return error_set(err, ERR_FAILED,
                     "power.cap_w: the design cannot fit under %g W: it idles at %.1f W, and draws %.1f W for this "
                     "launch even at the lowest clock of %g MHz",
                     governor_limit_w(config), energy_idle_w(config),
                     power_share(&slowest, config) * governor_limit_w(config), LOWEST_CLOCK_MHZ);
}

double governor_solve_together(const struct counters *each, size_t count, double other_j, const struct config *config)
{
    if (config->power_cap_w == 0)
        return config->chip_clock_mhz;
    struct counters sum = {0};
    for (size_t i = 0; i < count; i++)
        counters_add(&sum, &each[i]);
    double low = LOWEST_CLOCK_MHZ, high = ceiling_mhz(&sum, config);
    if (fits(each, count, other_j, config, high))
        return high;
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (low + high) / 2;
        *(fits(each, count, other_j, config, middle) ? &low : &high) = middle;
    }
    return low;
}

double governor_solve(const struct counters *c, const struct config *config)
{
    return governor_solve_together(c, 1, 0, config);
}

/* Its counts include requests that are still queued, which would overstate the power and stall the clock. */
double governor_steer(const struct counters *so_far, const struct config *config)
{
    const double longer = fmax(peaks_of(so_far, config).memory + MEMORY_RAMP_US / so_far->elapsed_us, 1);
    struct counters served = *so_far;
    served.elapsed *= longer;
    served.elapsed_us *= longer;
    served.cu_time *= longer;
    served.overhead_us += config->dispatch_launch_us + config->dispatch_latency / counters_clock_mhz(so_far);
    return governor_solve(&served, config);
}

void governor_warn(const struct config *config, struct result *result)
{
    const double clock_mhz = result->total.metrics.clock_mhz;
    if (result->total.bottleneck == BOTTLENECK_power && clock_mhz > 0 && clock_mhz < REAL_CLOCK_MIN_MHZ)
        result_warn(result,
                    "power.cap_w: this design idles at %.1f W, so a limit of %g W holds its clock at %.0f MHz. A real "
                    "MI300 does not work below %g MHz, so these figures are an extrapolation",
                    energy_idle_w(config), governor_limit_w(config), clock_mhz, REAL_CLOCK_MIN_MHZ);
}

/* The share of the wavefronts' time that is the latency of the MALL and of HBM, which no engine clock shortens. */
static double memory_latency_share(const struct counters *c, const struct config *config)
{
    const double read_bytes = c->fabric_bytes - c->fabric_write_bytes;
    if (read_bytes <= 0)
        return 0;
    const double reads = fmax(c->l2_requests - c->l2_writes, 1), misses = read_bytes / (double)config->l2_line;
    const double mall = config->mall_size ? config->mall_latency : 0,
                 hbm = config->hbm_latency * fmin(c->hbm_bytes / read_bytes, 1);
    const double beyond = misses / reads * (mall + hbm) * counters_clock_mhz(c) / config->chip_latency_mhz;
    return counters_memory_wait(c) * beyond / (beyond + config->l1_latency + config->l2_latency);
}

bool governor_too_far(const struct counters *c, const struct config *config, double clock_mhz)
{
    const struct peaks peaks = peaks_of(c, config);
    const double in_doubt =
        fmin(1, fmin(3 * (1 - fmin(fmax(peaks.engine, peaks.memory), 1)), 2 * memory_latency_share(c, config)) +
                    fmin(peaks.engine, peaks.memory));
    const double of_first_misses = (config->chip_clock_mhz / clock_mhz - 1) * FIRST_MISSES_CYCLES * CYCLE / c->elapsed;
    return fabs(clock_mhz / counters_clock_mhz(c) - 1) * in_doubt > PROJECTION_ERROR_MAX ||
           of_first_misses > FIRST_MISSES_ERROR_MAX || config->chip_clock_mhz > STEERING_RANGE * clock_mhz;
}

double governor_cap_cost(const struct counters *c, const struct config *config)
{
    if (config->power_cap_w == 0 || power_share(c, config) < AT_THE_CAP)
        return 0;
    const double quicker = counters_clock_mhz(c) / ceiling_mhz(c, config), waiting = memory_latency_share(c, config);
    const double left = fmin(blend(peaks_of(c, config).memory, waiting + (1 - waiting) * quicker), 1);
    return (c->elapsed_us * (1 - left) + c->startup_us * (1 - quicker)) / counters_time_us(c);
}
