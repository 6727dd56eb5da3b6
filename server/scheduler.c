/* Sweeps are expanded in turn, a batch at a time, and only a window ahead of the workers. So no write is long, however
 * large the sweep, and since the store knows where each one stands, a restart goes on from there. */
#include "server/scheduler.h"

#include "schema/service/log.h"
#include "server/search/grid.h"
#include "server/store/control.h"
#include "server/store/expansion.h"
#include "server/submit.h"
#include "server/workloads.h"

enum { BATCH_JOBS = 256, TICK_US = G_USEC_PER_SEC / 2 };

struct scheduler {
    struct store *store;
    GThread *thread;
    struct catalog *catalog; /* NULL while there is nothing to expand */
};

static char *print_axes(const struct sweep *sweep, const struct design *design, const struct workload *workload)
{
    g_autoptr(cJSON) axes = cJSON_CreateObject();
    for (size_t i = 0; i < sweep->axis_count; i++)
        if (axis_applies(&sweep->axes[i], workload))
            cJSON_AddItemToObject(axes, sweep->axes[i].name, json_from_value(sweep->axes[i].values[design->at[i]]));
    return json_print(axes, false);
}

/* A design that the workload does not suit makes a failed job. Only trouble with the store is an error. */
static bool make_job(struct catalog *catalog, const struct sweep *sweep, int64_t number, struct new_job *job,
                     struct error *err)
{
    const size_t index = (size_t)number % sweep->workload_count;
    const struct workload *workload = catalog_workload(catalog, sweep->workloads[index].workload, err);
    if (!workload)
        return false;
    job->design = number / (int64_t)sweep->workload_count;
    const struct design design = grid_design(sweep, job->design);
    job->label = g_strdup(sweep->workloads[index].label);
    job->axes = print_axes(sweep, &design, workload);

    struct job_spec spec;
    struct plan plan;
    const bool runs =
        sweep_job(sweep, &design, index, workload, &spec, err) && catalog_resolve(catalog, &spec, &plan, err);
    if (runs) {
        describe_run(&spec, &plan, job);
        plan_free(&plan);
    } else {
        job->error = g_strdup(err->message);
    }
    job_spec_free(&spec);
    return runs || err->code != ERR_SYSTEM;
}

static bool add_batch(struct scheduler *scheduler, const struct stored_sweep *stored, const struct sweep *sweep,
                      struct error *err)
{
    const size_t count = MIN(BATCH_JOBS, stored->total - stored->added);
    struct new_job jobs[BATCH_JOBS] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = make_job(scheduler->catalog, sweep, stored->added + (int64_t)i, &jobs[i], err);
    ok = ok && store_add_sweep_jobs(scheduler->store, stored->id, stored->added, jobs, count, err);
    for (size_t i = 0; i < count; i++)
        new_job_free(&jobs[i]);
    return ok;
}

/* Trouble with the store may pass, and is tried again. Anything else would come back for ever, so it ends the sweep. */
static bool expand_sweep(struct scheduler *scheduler, int64_t id, struct error *err)
{
    struct stored_sweep stored;
    struct sweep *sweep = NULL;
    struct sweep_text text = {0};
    if (store_read_sweep(scheduler->store, id, &stored, err) && store_read_sweep_text(scheduler->store, id, &text, err))
        sweep = sweep_parse(text.definition, strlen(text.definition), err);
    sweep_text_free(&text);
    const bool ok = sweep && add_batch(scheduler, &stored, sweep, err);
    g_clear_pointer(&sweep, sweep_free);
    stored_sweep_free(&stored);
    if (ok || err->code == ERR_SYSTEM)
        return ok;
    g_autofree char *reason = g_strdup(err->message);
    return store_cancel_sweep(scheduler->store, id, reason, err);
}

static bool expand_sweeps(struct scheduler *scheduler, struct error *err)
{
    g_autoptr(GArray) ids = store_sweeps_to_expand(scheduler->store, err);
    if (!ids)
        return false;
    if (!ids->len)
        g_clear_pointer(&scheduler->catalog, catalog_free);
    else if (!scheduler->catalog)
        scheduler->catalog = workloads_catalog(scheduler->store);
    for (unsigned i = 0; i < ids->len; i++)
        if (!expand_sweep(scheduler, g_array_index(ids, int64_t, i), err))
            return false;
    return true;
}

static void *run(void *context)
{
    struct scheduler *scheduler = context;
    uint64_t revision = 0;
    do {
        struct error err;
        revision = store_revision(scheduler->store);
        if (!store_is_full(scheduler->store) && !expand_sweeps(scheduler, &err)) {
            service_log("%s", err.message);
            g_usleep(TICK_US);
        }
    } while (store_await(scheduler->store, revision, TICK_US));
    g_clear_pointer(&scheduler->catalog, catalog_free);
    return NULL;
}

struct scheduler *scheduler_start(struct store *store)
{
    struct scheduler *scheduler = g_new0(struct scheduler, 1);
    scheduler->store = store;
    scheduler->thread = g_thread_new("scheduler", run, scheduler);
    return scheduler;
}

void scheduler_join(struct scheduler *scheduler)
{
    g_thread_join(scheduler->thread);
    g_free(scheduler);
}
