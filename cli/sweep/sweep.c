/* mfmasim sweep: submits a sweep file, and may wait for its results. */
#include "cli/commands.h"
#include "cli/listing.h"
#include "cli/remote.h"
#include "cli/server_option.h"
#include "cli/sweep/dry_run.h"
#include "cli/sweep/file.h"
#include "cli/sweep/interrupt.h"
#include "cli/sweep/notes.h"
#include "cli/sweep/progress.h"
#include "cli/sweep/share.h"
#include "cli/sweep/table.h"
#include "cli/sweep/wait.h"

struct sweep_flags {
    char **workloads;
    gboolean wait, json, dry_run, share;
};

/* The rows follow the sweep's own members as they arrive, since they may not fit in memory. */
static bool print_with_rows(struct client *client, const cJSON *sweep, const struct row_choice *choice,
                            struct error *err)
{
    g_autofree char *text = json_print(sweep, true);
    *strrchr(text, '}') = '\0';
    printf("%s,\n  \"results\": ", g_strchomp(text));
    if (!sweep_rows_print_json(client, choice, stdout, err))
        return false;
    puts("}");
    return true;
}

static bool submit(const struct remote *remote, const cJSON *file, struct error *err)
{
    const struct sweep_flags *flags = remote->context;
    struct client *client = remote->client;
    g_autoptr(cJSON) submitted = client_submit(client, "/sweeps", file, NULL, err);
    if (!submitted)
        return false;
    char number[SIZE_TEXT_MAX];
    const char *id = listing_value(json_get(submitted, "id"), false, number);
    const double jobs = json_number(submitted, "jobs");
    if (flags->wait)
        sweep_interrupt_arm(id, remote->server);
    fprintf(stderr, "Sweep %s has %.0f job%s: %s/sweeps/%s\n", id, jobs, jobs == 1 ? "" : "s", client_url(client), id);
    sweep_note_warnings(submitted);
    if (flags->share && !sweep_share_uploads(client, submitted, err))
        return false;
    if (!flags->wait) {
        if (flags->json)
            print_json(submitted);
        else
            puts(id);
        return true;
    }
    g_autoptr(cJSON) sweep = progress_follow(client, id, err);
    sweep_interrupt_disarm();
    sweep_note_dropped(sweep);
    sweep_note_unmet(client, sweep, id);
    const struct row_choice all = {.sweep = id};
    return sweep &&
           (flags->json ? print_with_rows(client, sweep, &all, err) : sweep_table_print(client, sweep, &all, err)) &&
           sweep_check_outcome(sweep, err);
}

static bool run_sweep(const struct remote *remote, struct error *err)
{
    const struct sweep_flags *flags = remote->context;
    struct sweep *sweep = sweep_file_upload(remote->client, remote->operands[0], flags->workloads, err);
    if (!sweep)
        return false;
    g_autoptr(cJSON) file = sweep_to_json(sweep);
    if (sweep->criteria.has_default_objectives) /* the server knows the workloads' own */
        cJSON_DeleteItemFromObjectCaseSensitive(file, "objectives");
    sweep_free(sweep);
    return flags->dry_run ? sweep_dry_run_print(remote->client, file, flags->json, err) : submit(remote, file, err);
}

int command_sweep(int argc, char **argv)
{
    struct sweep_flags flags = {0};
    struct remote remote = {.action = run_sweep, .context = &flags};
    const GOptionEntry entries[] = {
        SERVER_OPTION_ENTRY(&remote.server),
        OPTION_LIST("workload", &flags.workloads, "Sweep this in place of the file's workloads", "NAME|FILE"),
        OPTION_FLAG("wait", &flags.wait, "Show progress, then print the results"),
        OPTION_FLAG("dry-run", &flags.dry_run, "Count its designs and estimate its time instead"),
        OPTION_FLAG("share", &flags.share, "Let every user read and run its code and data"),
        OPTION_FLAG("json", &flags.json, "Print JSON"),
        G_OPTION_ENTRY_NULL,
    };
    const struct usage usage = {"FILE", "Submit a sweep file, and print the sweep's id.", 1, 1, entries};
    return options_run(&usage, argc, argv, remote_work, &remote);
}
