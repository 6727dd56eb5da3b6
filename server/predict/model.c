/* Learns a regression for each workload, and shelves them by sweep. */
#include "server/predict/model.h"

#include "base/memo.h"
#include "server/predict/features.h"
#include "server/predict/sample.h"
#include "server/store/sweeps.h"
#include "sim/mfmasim.h"

#include <math.h>

enum { SHELF_LOCKS = 61, COUNTED_BITS = 5 };

#define SHELF_BYTES (64 * MIB)

struct model_shelf {
    struct memo *models;
    GMutex locks[SHELF_LOCKS]; /* by the sweep's number */
};

struct model_shelf *model_shelf_new(void)
{
    struct model_shelf *shelf = g_new(struct model_shelf, 1);
    shelf->models = memo_new(SHELF_BYTES);
    for (size_t i = 0; i < SHELF_LOCKS; i++)
        g_mutex_init(&shelf->locks[i]);
    return shelf;
}

void model_shelf_free(struct model_shelf *shelf)
{
    memo_free(shelf->models);
    for (size_t i = 0; i < SHELF_LOCKS; i++)
        g_mutex_clear(&shelf->locks[i]);
    g_free(shelf);
}

static void model_clear(void *value)
{
    struct sweep_model *model = value;
    for (size_t w = 0; w < model->width; w++) {
        regression_free(model->workloads[w].figures);
        regression_free(model->workloads[w].failures);
    }
    g_free(model->baseline);
}

void model_release(void *model)
{
    g_atomic_rc_box_release_full(model, model_clear);
}

/* Two metrics speak of a simulation, and not of a design. One that some design lacks cannot be told for another. */
static bool is_learned(const struct column *column, const double *cells, size_t count)
{
    bool learned = (column->kind == COLUMN_METRIC || column->kind == COLUMN_STALL) &&
                   !g_str_equal(column->name, "time_error") && !g_str_equal(column->name, "simulated_fraction");
    for (size_t i = 0; learned && i < count; i++)
        learned = isfinite(cells[i]);
    return learned;
}

/* A workload's own metrics have no unit. */
static enum figure_rank rank_of(const struct column *column)
{
    if (g_str_equal(column->name, "time_us") || g_str_equal(column->name, "power_w"))
        return FIGURE_FIRST;
    return column->kind == COLUMN_METRIC && (!*column->unit || g_str_equal(column->name, "l2_hit_rate")) ? FIGURE_SECOND
                                                                                                         : FIGURE_OTHER;
}

static size_t count_values(const double *values, size_t count)
{
    size_t different = 0;
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (values[first] != values[i])
            first++;
        different += first == i;
    }
    return different;
}

/* The designs that every combination of the sample's values would make, and how many dimensions the workload has. */
static double count_grid(const struct sweep *sweep, const struct row_sample *sample, size_t *dimensions)
{
    double size = 1;
    *dimensions = 0;
    for (size_t leader = 0; leader < sweep->axis_count; leader++) {
        size_t values = 1;
        bool varies = false;
        for (size_t i = leader; i < sweep->axis_count; i++)
            if (sweep->axes[i].leader == leader) {
                const size_t own = count_values(sample->done.at[i], sample->done.count);
                values = MAX(values, own);
                varies |= sweep->axes[i].count > 1 && (sample->applies[i] || !sample->tried.count);
            }
        size *= (double)values;
        *dimensions += varies;
    }
    return size;
}

static struct workload_model learn_workload(const struct study *study, const struct ruler *rulers,
                                            const struct row_sample *sample)
{
    size_t dimensions;
    const bool is_grid = count_grid(study->sweep, sample, &dimensions) == (double)sample->done.count;
    struct workload_model model = {.designs = sample->done.count, .designs_needed = 2 * MAX(dimensions, 1) + 1};
    memcpy(model.applies, sample->applies, sizeof model.applies);
    if (model.designs < model.designs_needed)
        return model;
    bool unordered[PLACE_DIMENSIONS_MAX];
    for (size_t i = 0; i < sample->done.dimensions; i++)
        unordered[i] = features_is_unordered(study->sweep, rulers, i);
    g_autofree struct regression_figure *figures = g_new0(struct regression_figure, study->columns.count);
    for (size_t c = 0; c < study->columns.count; c++)
        if (is_learned(&study->columns.items[c], sample->cells + c * PLACES_MAX, model.designs))
            figures[c] = (struct regression_figure){sample->cells + c * PLACES_MAX, rank_of(&study->columns.items[c])};
    model.figures =
        regression_new(&(struct regression_input){&sample->done, unordered, is_grid, figures, study->columns.count});
    const struct regression_figure failed = {sample->failed, FIGURE_FIRST};
    if (count_values(sample->failed, sample->tried.count) > 1)
        model.failures = regression_new(&(struct regression_input){&sample->tried, unordered, false, &failed, 1});
    return model;
}

static struct sweep_model *learn(struct store *store, const struct study *study, const struct ruler *rulers,
                                 struct error *err)
{
    const size_t width = study->sweep->workload_count;
    struct sweep_model *model = g_atomic_rc_box_alloc0(sizeof *model + width * sizeof *model->workloads);
    struct view *view = view_open(store, study);
    struct row_sampler *sampler = row_sampler_new(view, rulers);
    model->baseline = row_sampler_baseline(sampler);
    bool ok = true;
    for (; ok && model->width < width; model->width++) {
        struct row_sample *sample = row_sample_new(sampler, model->width);
        ok = view_pause(view, err);
        if (ok)
            model->workloads[model->width] = learn_workload(study, rulers, sample);
        row_sample_free(sample);
        view_resume(view);
    }
    row_sampler_free(sampler);
    if (view_close(view, err) && ok)
        return model;
    model_release(model);
    return NULL;
}

static int64_t leading_bits(int64_t count)
{
    const int dropped = MAX((int)g_bit_storage(count) - COUNTED_BITS, 0);
    return count >> dropped << dropped;
}

static GByteArray *key_of(const struct study *study)
{
    GByteArray *key = memo_key_new("sweep", NULL);
    MEMO_KEY_ADD(key, study->id);
    return key;
}

static size_t bytes_of(const struct study *study, const struct sweep_model *model)
{
    size_t bytes = study->columns.count * model->width * sizeof *model->baseline;
    for (const struct workload_model *each = model->workloads; each < model->workloads + model->width; each++)
        bytes += sizeof *each + regression_bytes(each->figures) + regression_bytes(each->failures);
    return bytes;
}

struct sweep_model *model_acquire(struct model_shelf *shelf, struct store *store, const struct study *study,
                                  const struct ruler *rulers, struct error *err)
{
    struct stored_sweep sweep;
    if (!store_read_sweep(store, study->id, &sweep, err))
        return NULL;
    const int64_t version[] = {sweep.created_us, sweep.finished_us, sweep.retries,
                               leading_bits(sweep.counts.done + sweep.counts.failed)};
    const bool is_current = g_str_equal(sweep.model_version, sim_model_version());
    stored_sweep_free(&sweep);
    g_autoptr(GByteArray) key = key_of(study);
    g_mutex_lock(&shelf->locks[study->id % SHELF_LOCKS]);
    struct sweep_model *model = memo_take(shelf->models, key);
    if (model && memcmp(model->version, version, sizeof version) != 0)
        g_clear_pointer(&model, model_release);
    const bool is_new = !model;
    model = model ?: learn(store, study, rulers, err);
    if (model && is_new) {
        memcpy(model->version, version, sizeof version);
        model->is_current = is_current;
    }
    if (model)
        memo_put(shelf->models, key, g_atomic_rc_box_acquire(model), bytes_of(study, model), model_release);
    g_mutex_unlock(&shelf->locks[study->id % SHELF_LOCKS]);
    return model;
}
