/* Fits the objective's logarithm as a sum of one function of each dimension, by backfitting, and compares the variances
 * of those functions and of what is left. On a full grid these are the first-order Sobol indices. Backfitting keeps a
 * dimension from taking credit for another that a search moved with it. */
#include "server/search/importance.h"

#include "server/search/portable.h"

#include <math.h>

enum { ROUNDS = 12, TRIALS_MAX = 1 << 17, TRIALS_PER_BIN = 3 };

struct fit {
    GArray *trials;
    double *residuals;
};

struct effect {
    uint16_t *bins; /* of each trial */
    size_t bin_count;
    double *means;
};

static double sum_of_squares(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sum;
}

static GArray *choose_trials(const struct scores *scores)
{
    GArray *trials = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t t = 0; t < scores->count; t++)
        if ((scores->states[t] == TRIAL_FEASIBLE || scores->states[t] == TRIAL_INFEASIBLE) &&
            portable_mix(0, t) % scores->count < TRIALS_MAX)
            g_array_append_val(trials, t);
    return trials;
}

/* An objective that reaches or crosses zero has no logarithm, and is taken as it is. False if it is constant. */
static bool start_residuals(struct fit *fit, const struct scores *scores, size_t objective)
{
    const size_t count = fit->trials->len;
    double least = INFINITY, most = -INFINITY, mean = 0;
    for (size_t i = 0; i < count; i++) {
        fit->residuals[i] = scores->costs[g_array_index(fit->trials, uint32_t, i) * scores->objectives + objective];
        least = fmin(least, fit->residuals[i]);
        most = fmax(most, fit->residuals[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (least > 0 || most < 0)
            fit->residuals[i] = portable_log(fabs(fit->residuals[i]));
        mean += fit->residuals[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        fit->residuals[i] -= mean;
    return least < most;
}

/* With a bin for each value that occurs, in order. */
static struct effect effect_new(const struct dimension *dimension, const uint16_t *levels, const GArray *trials)
{
    struct effect effect = {g_new(uint16_t, trials->len), 0, g_new0(double, dimension->count)};
    uint16_t bin_of_rank[AXIS_VALUES_MAX] = {0};
    for (size_t i = 0; i < trials->len; i++) {
        effect.bins[i] = dimension->rank[levels[g_array_index(trials, uint32_t, i)]];
        bin_of_rank[effect.bins[i]] = 1;
    }
    for (size_t rank = 0; rank < dimension->count; rank++)
        if (bin_of_rank[rank])
            bin_of_rank[rank] = effect.bin_count++;
    for (size_t i = 0; i < trials->len; i++)
        effect.bins[i] = bin_of_rank[effect.bins[i]];
    return effect;
}

/* A sample with about as many values as trials would fit anything, so unless they make a full grid, neighbouring values
 * share a bin. */
static void merge_bins(const struct space *space, struct effect *effects, size_t trials)
{
    const size_t affordable = MAX(2, trials / (TRIALS_PER_BIN * space->count + 1));
    double grid = 1;
    for (size_t d = 0; d < space->count; d++)
        grid *= (double)effects[d].bin_count;
    for (size_t d = 0; (double)trials < grid && d < space->count; d++) {
        if (!space->dimensions[d].ordered || effects[d].bin_count <= affordable)
            continue;
        for (size_t i = 0; i < trials; i++)
            effects[d].bins[i] = effects[d].bins[i] * affordable / effects[d].bin_count;
        effects[d].bin_count = affordable;
    }
}

/* Moves what the dimension explains of the residuals into its effect, and returns the effect's sum of squares. */
static double absorb(struct effect *effect, struct fit *fit)
{
    double sums[AXIS_VALUES_MAX] = {0}, counts[AXIS_VALUES_MAX] = {0}, squares = 0;
    for (size_t i = 0; i < fit->trials->len; i++) {
        sums[effect->bins[i]] += fit->residuals[i];
        counts[effect->bins[i]]++;
    }
    for (size_t bin = 0; bin < effect->bin_count; bin++) {
        effect->means[bin] += sums[bin] /= fmax(counts[bin], 1);
        squares += counts[bin] * effect->means[bin] * effect->means[bin];
    }
    for (size_t i = 0; i < fit->trials->len; i++)
        fit->residuals[i] -= sums[effect->bins[i]];
    return squares;
}

bool importance_of(const struct space *space, uint16_t *const *levels, const struct scores *scores, size_t objective,
                   double shares[SWEEP_AXES_MAX + 1])
{
    g_autoptr(GArray) trials = choose_trials(scores);
    g_autoptr(GArray) residuals = g_array_set_size(g_array_new(false, true, sizeof(double)), trials->len);
    struct fit fit = {trials, (double *)residuals->data};
    struct effect effects[SWEEP_AXES_MAX];
    if (!start_residuals(&fit, scores, objective))
        return false;
    for (size_t d = 0; d < space->count; d++)
        effects[d] = effect_new(&space->dimensions[d], levels[d], trials);
    merge_bins(space, effects, trials->len);
    for (int round = 0; round < ROUNDS; round++)
        for (size_t d = 0; d < space->count; d++)
            shares[d] = absorb(&effects[d], &fit);
    double total = shares[space->count] = sum_of_squares(fit.residuals, trials->len);
    for (size_t d = 0; d < space->count; d++) {
        total += shares[d];
        g_free(effects[d].bins);
        g_free(effects[d].means);
    }
    for (size_t d = 0; d <= space->count; d++)
        shares[d] /= total;
    return total > 0;
}
