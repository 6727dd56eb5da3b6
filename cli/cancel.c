/* mfmasim cancel: stops a sweep. Its finished rows stay. */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/server_option.h"
#include "cli/sweep_operand.h"

static bool cancel(struct client *client, const char *id, struct error *err)
{
    g_autofree char *path = sweep_operand_route(id, "/cancel", err);
    g_autoptr(cJSON) sweep = path ? client_post_bytes(client, path, "", 0, err) : NULL;
    if (!sweep)
        return false;
    g_autofree char *progress = progress_text(sweep);
    printf("Sweep %s %s: %s\n", id, sweep_count(sweep, "cancelled") ? "is cancelled" : "had already finished",
           progress);
    return true;
}

int command_cancel(int argc, char **argv)
{
    g_autofree char *server = NULL;
    const GOptionEntry entries[] = {SERVER_OPTION_ENTRY(&server), G_OPTION_ENTRY_NULL};
    const struct usage usage = {"SWEEP", "Cancel the jobs of a sweep that have not finished.", 1, 1, entries};
    g_auto(GStrv) operands = NULL;
    int status = EXIT_SUCCESS;
    if (options_parse(&usage, argc, argv, &operands, &status)) {
        struct error err;
        struct client *client = client_new(server, &err);
        if (!client || !cancel(client, operands[0], &err))
            status = report_error(&err);
        g_clear_pointer(&client, client_free);
    }
    return status;
}
