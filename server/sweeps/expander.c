/* A sweep is expanded only a window ahead of the workers. */
#include "server/sweeps/expander.h"

#include "server/store/expansion.h"
#include "server/store/workloads.h"
#include "server/sweeps/search/survey.h"
#include "server/sweeps/view.h"

enum { STEP_JOBS = 256, WINDOW_JOBS = 2048 };

struct expander {
    struct store *store;
    struct study study;
    struct explorer *explorer;
    struct catalog *catalog;
    size_t step_designs;
};

struct expansion_step {
    struct expansion next;
    GArray *picks;
    enum mode mode;
};

/* Each part of a workload takes as long to resolve as a job does, and workers get nothing of a step until it ends. */
static bool size_steps(struct expander *expander, struct error *err)
{
    const struct sweep *sweep = expander->study.sweep;
    size_t plans = 0;
    for (size_t i = 0; i < sweep->workload_count; i++) {
        const struct workload *workload = catalog_workload(expander->catalog, sweep->workloads[i].workload, err);
        if (!workload)
            return false;
        plans += MAX(cJSON_GetArraySize(json_get(workload_json(workload), "parts")), 1);
    }
    expander->step_designs = MAX(STEP_JOBS / MAX(plans, 1), 1);
    return true;
}

struct expander *expander_new(struct store *store, int64_t id, struct error *err)
{
    struct expander *expander = g_new0(struct expander, 1);
    expander->store = store;
    expander->catalog = workloads_catalog(store);
    if (!study_load_whole(store, id, &expander->study, err) || !size_steps(expander, err)) {
        expander_free(expander);
        return NULL;
    }
    expander->explorer = explorer_new(expander->study.goals, SWEEP_JOBS_MAX);
    return expander;
}

void expander_free(struct expander *expander)
{
    g_clear_pointer(&expander->explorer, explorer_free);
    study_free(&expander->study);
    catalog_free(expander->catalog);
    g_free(expander);
}

static bool refines(const struct sweep *sweep)
{
    return sweep->criteria.refine && sweep->options.mode != MODE_EXACT;
}

int64_t expected_jobs(const struct goals *goals, int64_t designs)
{
    const struct sweep *sweep = goals->sweep;
    if (sweep->robustness.draws)
        return robustness_job_count(sweep);
    const int64_t reruns = refines(sweep) ? MIN(MAX(sweep->criteria.refine_top, 1), designs) : 0;
    const int64_t baselines = explorer_has_baseline(goals) ? 1 + (reruns > 0) : 0;
    return (baselines + designs + reruns) * (int64_t)sweep->workload_count;
}

static void lead_with_baseline(GArray *picks)
{
    const struct pick baseline = {.number = BASELINE_DESIGN, .design = sweep_baseline_design(0)};
    g_array_prepend_val(picks, baseline);
}

static bool pick_designs(const struct expander *expander, struct expansion_step *step, struct error *err)
{
    const struct explorer *explorer = expander->explorer;
    struct expansion *next = &step->next;
    struct progress progress = {next->place, next->designs, {next->unsolved, next->excluded}};
    struct view *view = NULL;
    if (!next->jobs && explorer_has_baseline(explorer->goals))
        lead_with_baseline(step->picks);
    if (explorer_awaits(explorer, progress))
        view = view_open(expander->store, &expander->study);
    if (!view || view->table.rows)
        explorer_step(explorer, &progress, view ? &view->table : NULL, expander->step_designs, step->picks);
    const bool through = explorer_is_through(explorer, progress);
    next->place = progress.place;
    next->designs = progress.designs;
    next->unsolved = progress.dropped.unsolved;
    next->excluded = progress.dropped.excluded;
    next->awaited = through ? 0 : explorer_awaits(explorer, progress);
    next->unfinished_max = through ? 0 : next->awaited ? SWEEP_JOBS_MAX : WINDOW_JOBS;
    next->total = expected_jobs(explorer->goals, through ? next->designs : MAX(next->expected, next->designs + 1));
    next->over = through && !refines(explorer->sweep);
    return (!view || view_close(view, err)) && (!through || next->designs || survey_refuse(explorer->goals, err));
}

/* The choice needs all of the first results, and a retry may have taken some back. */
static bool pick_reruns(const struct expander *expander, struct expansion_step *step, struct error *err)
{
    const struct sweep *sweep = expander->study.sweep;
    const bool has_baseline = explorer_has_baseline(expander->study.goals);
    const int64_t first_jobs = (has_baseline + step->next.designs) * (int64_t)sweep->workload_count;
    bool ready = false;
    if (!store_first_jobs_finished(expander->store, expander->study.id, first_jobs, &ready, err))
        return false;
    if (!ready || !refines(sweep)) {
        step->next.total = MAX(step->next.jobs, expected_jobs(expander->study.goals, step->next.designs));
        step->next.over = !refines(sweep);
        return true;
    }
    struct view *view = view_open(expander->store, &expander->study);
    explorer_refine(expander->explorer, &view->table, step->next.designs, step->picks);
    if (has_baseline && step->picks->len && step->next.jobs == first_jobs)
        lead_with_baseline(step->picks);
    step->mode = MODE_EXACT;
    step->next.total = step->next.jobs + (int64_t)(step->picks->len * sweep->workload_count);
    step->next.unfinished_max = WINDOW_JOBS;
    step->next.over = step->picks->len <= expander->step_designs;
    g_array_set_size(step->picks, MIN(step->picks->len, expander->step_designs));
    return view_close(view, err);
}

/* Keys are solved anew in each draw, since what fits in an area or a price depends on the guesses. */
static void pick_draws(struct expander *expander, struct expansion_step *step)
{
    const struct sweep *sweep = expander->study.sweep;
    const size_t per_draw = robustness_trials_per_draw(&sweep->robustness);
    step->next.total = robustness_job_count(sweep);
    const size_t first = step->next.jobs / sweep->workload_count, trials = step->next.total / sweep->workload_count,
                 end = MIN(first + expander->step_designs, trials);
    for (size_t trial = first; trial < end; trial++) {
        const int64_t draw = (int64_t)(trial / per_draw);
        struct pick pick = {.number = BASELINE_DESIGN, .design = sweep_baseline_design(draw)};
        if (trial % per_draw) {
            pick.number = sweep->robustness.designs[trial % per_draw - 1];
            pick.design = sweep_grid_design(sweep, trial % per_draw - 1);
            pick.design.draw = draw;
            goals_move_to_draw(expander->study.goals, draw);
            pick.obstacle = screen_design(expander->study.goals, &pick.design);
        }
        g_array_append_val(step->picks, pick);
    }
    step->next.designs = (int64_t)sweep->robustness.design_count;
    step->next.unfinished_max = WINDOW_JOBS;
    step->next.over = end == trials;
}

static bool add_jobs(const struct expander *expander, struct expansion_step *step, struct error *err)
{
    const size_t width = expander->study.sweep->workload_count, count = step->picks->len * width;
    g_autofree struct new_job *jobs = g_new0(struct new_job, count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const struct pick *pick = &g_array_index(step->picks, struct pick, i / width);
        ok = pick->obstacle
                 ? study_dropped_job(&expander->study, expander->catalog, &pick->design, i % width, pick->obstacle,
                                     &jobs[i], err)
                 : study_job(&expander->study, expander->catalog, &pick->design, i % width, step->mode, &jobs[i], err);
        jobs[i].design = pick->number;
    }
    step->next.jobs += (int64_t)count;
    ok = ok && store_take_step(expander->store, expander->study.id, jobs, count, &step->next, err);
    for (size_t i = 0; i < count; i++)
        new_job_free(&jobs[i]);
    return ok;
}

static bool pick_next(struct expander *expander, struct expansion_step *step, struct error *err)
{
    if (expander->study.sweep->robustness.draws) {
        pick_draws(expander, step);
        return true;
    }
    const bool through = explorer_is_through(
        expander->explorer, (struct progress){.place = step->next.place, .designs = step->next.designs});
    return (through ? pick_reruns : pick_designs)(expander, step, err);
}

bool expander_step(struct expander *expander, bool *over, struct error *err)
{
    g_autoptr(GArray) picks = g_array_new(false, false, sizeof(struct pick));
    struct expansion_step step = {.picks = picks, .mode = expander->study.sweep->options.mode};
    if (!store_read_expansion(expander->store, expander->study.id, &step.next, err))
        return false;
    const bool ok = pick_next(expander, &step, err) && add_jobs(expander, &step, err);
    *over = step.next.over;
    return ok;
}
