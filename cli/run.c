/* mfmasim run: simulates one workload on one GPU, in this process. */
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/load.h"
#include "cli/options.h"
#include "cli/report.h"
#include "cli/run_progress.h"
#include "schema/npy.h"
#include "sim/mfmasim.h"

struct run {
    char *gpu, *mode;
    char **sets, **params, **dumps;
    gboolean verify, json;

    struct config config;
    struct loaded_workload loaded;
    struct plan plan;
    struct settings dump_paths; /* by buffer */
    bool keep[PLAN_BUFFERS_MAX];
    struct result result;
};

static bool resolve(struct run *run, const char *workload, struct error *err)
{
    struct settings params = {0};
    const bool ok =
        load_check_places(run->sets, run->params, err) && load_config(run->gpu, run->sets, &run->config, err) &&
        load_assignments(run->params, "--param", &params, err) && load_workload(workload, NULL, &run->loaded, err) &&
        (workload_resolve(run->loaded.workload, &run->config, &params, &run->loaded.assets, &run->plan, err) ||
         error_prefix(err, "%s", workload));
    settings_free(&params);
    return ok;
}

/* Checks the names and paths now, so that a typo costs no simulation. */
static bool prepare_dumps(struct run *run, struct error *err)
{
    if (!load_assignments(run->dumps, "--dump", &run->dump_paths, err))
        return false;
    for (size_t i = 0; i < run->dump_paths.count; i++) {
        const struct setting *dump = &run->dump_paths.items[i];
        int buffer;
        if (!plan_find_buffer(&run->plan, dump->key, &buffer, err) || !file_check_writable(dump->value.text, err))
            return error_prefix(err, "--dump");
        run->keep[buffer] = true;
    }
    return true;
}

static bool write_dump(const struct run *run, const char *name, const char *path, struct error *err)
{
    int index;
    if (!plan_find_buffer(&run->plan, name, &index, err))
        return false;
    const struct plan_buffer *buffer = &run->plan.buffers[index];
    g_autoptr(GString) header = file_has_extension(path, ".npy") ? npy_header(buffer->type, buffer->count) : NULL;
    return file_write(path, header, run->result.buffers[index], buffer->count * scalar_bytes(buffer->type), err);
}

static bool simulate(struct run *run, struct error *err)
{
    struct sim_options options = {.mode = MODE_FAST, .verify = run->verify, .keep = run->dumps ? run->keep : NULL};
    struct run_progress progress;
    run_progress_start(&progress, &options);
    const bool ok = (!run->mode || mode_find(run->mode, &options.mode, err)) &&
                    sim_run(&run->config, &run->plan, &options, &run->result, err);
    run_progress_end(&progress);
    return ok;
}

static bool report(const struct run *run, struct error *err)
{
    /* First, since a reader that stops early ends the program. */
    bool dumped = true;
    for (size_t i = 0; dumped && i < run->dump_paths.count; i++)
        dumped = write_dump(run, run->dump_paths.items[i].key, run->dump_paths.items[i].value.text, err);
    g_autofree char *text = run->json ? result_print_json(&run->result, &run->plan, &run->config, true)
                                      : report_text(&run->result, &run->plan, &run->config);
    puts(g_strchomp(text));
    fflush(stdout); /* so that the warnings come after it where both go to one file */
    for (char **warning = run->result.warnings; warning && *warning; warning++)
        fprintf(stderr, "mfmasim: warning: %s\n", *warning);
    if (!dumped)
        return error_prefix(err, "--dump");
    return run->result.verified != VERIFY_FAILED || error_set(err, ERR_FAILED, "verification failed");
}

static void run_free(struct run *run)
{
    result_free(&run->result);
    settings_free(&run->dump_paths);
    plan_free(&run->plan);
    loaded_workload_free(&run->loaded);
    g_strfreev(run->dumps);
    g_strfreev(run->params);
    g_strfreev(run->sets);
    g_free(run->mode);
    g_free(run->gpu);
}

int command_run(int argc, char **argv)
{
    struct run run = {0};
    const GOptionEntry options[] = {
        {"gpu", 0, 0, G_OPTION_ARG_FILENAME, (void *)&run.gpu, "A preset or a GPU file (" CONFIG_DEFAULT_GPU ")",
         "NAME|FILE"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&run.sets, "Change the GPU; see `mfmasim params`",
         "KEY=VALUE"},
        {"param", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&run.params,
         "Set a parameter; see `mfmasim workloads WORKLOAD`", "KEY=VALUE"},
        {"mode", 0, 0, G_OPTION_ARG_FILENAME, (void *)&run.mode, "Time every instruction, or a sample (fast)",
         "exact|fast"},
        {"verify", 0, 0, G_OPTION_ARG_NONE, &run.verify, "Compute every value and check the results", NULL},
        {"dump", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&run.dumps, "Save a buffer, as .npy or raw bytes",
         "BUFFER=FILE"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &run.json, "Print the result as JSON", NULL},
        G_OPTION_ENTRY_NULL,
    };
    const struct usage usage = {"WORKLOAD", "Simulate a built-in workload or a workload file.", 1, 1, options};
    g_auto(GStrv) operands = NULL;
    int status = EXIT_SUCCESS;
    struct error err;
    if (options_parse(&usage, argc, argv, &operands, &status) &&
        !(resolve(&run, operands[0], &err) && prepare_dumps(&run, &err) && simulate(&run, &err) && report(&run, &err)))
        status = report_error(&err);
    run_free(&run);
    return status;
}
