/* Rates are taken as logarithms, as most axes are. */
#include "server/predict/features.h"

#include "base/series.h"
#include "schema/params.h"
#include "server/sweeps/search/covariance.h"

enum { DERIVED_FEATURES = 2 };

G_STATIC_ASSERT(SWEEP_AXES_MAX + SWEEP_SOLVED_MAX + DERIVED_FEATURES <= PLACE_DIMENSIONS_MAX);

size_t features_count(const struct sweep *sweep)
{
    return sweep->axis_count + sweep->criteria.solved_count + DERIVED_FEATURES;
}

bool features_is_unordered(const struct sweep *sweep, const struct ruler *rulers, size_t feature)
{
    return feature < sweep->axis_count && !rulers[feature].numbers;
}

void features_of(const struct sweep *sweep, const struct ruler *rulers, const bool *applies,
                 const struct axis_place *places, const struct config *config, double *features)
{
    for (size_t i = 0; i < sweep->axis_count; i++)
        *features++ = applies[i] ? ruler_feature(&rulers[i], places[i]) : 0;
    for (size_t i = 0; i < sweep->criteria.solved_count; i++) {
        size_t offset;
        const struct param_def *def = param_find(sweep->criteria.solved[i].key, &offset);
        const double value = param_load(def, config, offset);
        *features++ = def->min > 0 ? series_log(value) : value;
    }
    const double cu_rate = (double)config->mfma_cores_per_cu / config->mfma_scale;
    const double cus = (double)(config->chip_xcds * config->chip_cus_per_xcd);
    features[0] = series_log(cu_rate);
    features[1] = series_log(cu_rate * cus * config->chip_clock_mhz / config->hbm_gb_per_s);
}
