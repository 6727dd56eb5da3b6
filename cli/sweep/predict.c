/* mfmasim predict: the figures of a design in a sweep's space, without simulating it. */
#include "base/printable.h"
#include "cli/commands.h"
#include "cli/listing.h"
#include "cli/remote.h"
#include "cli/sweep/figures.h"
#include "cli/sweep/operand.h"
#include "cli/sweep/progress.h"

static void print_design(const cJSON *columns, const cJSON *workload)
{
    g_autoptr(GString) line = g_string_new(listing_text(workload, "workload"));
    const char *between = " with ";
    for (const cJSON *column = columns->child; column; column = column->next) {
        char number[SIZE_TEXT_MAX];
        const cJSON *value = json_get(json_get(workload, "set"), listing_text(column, "name"));
        if (!value)
            continue;
        g_string_append_printf(line, "%s%s=%s", between, value->string,
                               listing_value(value, g_str_equal(listing_text(column, "unit"), "bytes"), number));
        between = " ";
    }
    g_autofree char *text = service_printable(line->str);
    puts(text);
}

static char *error_text(double error)
{
    if (!error)
        return g_strdup("");
    return error < 0.001 ? g_strdup("+-0.1%") : g_strdup_printf("+-%.1f%%", 100 * error);
}

static void print_figures(const cJSON *sweep, const cJSON *workload)
{
    static const struct table_column headings[] = {
        {"figure", "name", cell_plain}, {"value", "value", cell_plain}, {"error", "error", cell_plain}, {0}};
    g_autoptr(cJSON) lines = cJSON_CreateArray();
    for (const cJSON *column = json_get(sweep, "columns")->child; column; column = column->next) {
        const char *name = listing_text(column, "name");
        const cJSON *figure = json_get(json_get(workload, "metrics"), name);
        if (!figure || !(sweep_figure_is_shown(sweep, column) || json_get(column, "direction")))
            continue;
        g_autofree char *value = sweep_figure_text(figure->valuedouble, listing_text(column, "unit"));
        g_autofree char *error = error_text(json_number(json_get(workload, "errors"), name));
        cJSON *line = json_append_object(lines);
        cJSON_AddStringToObject(line, "name", name);
        cJSON_AddStringToObject(line, "value", value);
        cJSON_AddStringToObject(line, "error", error);
    }
    remote_print_table(lines, headings);
}

static void print_prediction(const cJSON *sweep, const cJSON *prediction)
{
    for (const cJSON *workload = json_get(prediction, "workloads")->child; workload; workload = workload->next) {
        g_autofree char *reason = service_printable(listing_text(workload, "reason"));
        print_design(json_get(sweep, "columns"), workload);
        if (*reason)
            printf("No figures: %s.\n", reason);
        else if (cJSON_IsTrue(json_get(workload, "simulated")))
            printf("Simulated already, in %s mode.\n", listing_text(prediction, "mode"));
        else
            printf("Predicted from %.0f designs, with the mean error to expect.\n", json_number(workload, "designs"));
        for (const cJSON *axis = json_get(workload, "between")->child; axis; axis = axis->next) {
            g_autofree char *name = service_printable(axis->valuestring);
            printf("No design of the sweep has this %s, and a step between its values is not seen.\n", name);
        }
        if (!*reason)
            print_figures(sweep, workload);
        if (workload->next)
            putchar('\n');
    }
    for (const cJSON *constraint = json_get(prediction, "unmet")->child; constraint; constraint = constraint->next) {
        g_autofree char *text = service_printable(constraint->valuestring);
        printf("These figures fail the constraint \"%s\".\n", text);
    }
}

static cJSON *request_of(char **assignments, struct error *err)
{
    struct settings set = {0};
    bool ok = true;
    for (; ok && assignments && *assignments; assignments++)
        ok = settings_add_assignment(&set, *assignments, err) || error_prefix(err, "--set");
    cJSON *body = ok ? cJSON_CreateObject() : NULL;
    if (ok)
        cJSON_AddItemToObject(body, "set", json_from_settings(&set));
    settings_free(&set);
    return body;
}

static bool run_predict(const struct remote *remote, struct error *err)
{
    g_autoptr(cJSON) body = request_of(*(char ***)remote->context, err);
    g_autofree char *path = body ? sweep_operand_route(remote->operands[0], "", err) : NULL;
    g_autoptr(cJSON) sweep = path ? client_get(remote->client, path, err) : NULL;
    if (!sweep)
        return false;
    progress_warn_unfinished(sweep);
    g_autofree char *route = g_strconcat(path, "/predict", NULL);
    g_autoptr(cJSON) prediction = client_post(remote->client, route, body, err);
    if (prediction && remote->json)
        print_json(prediction);
    else if (prediction)
        print_prediction(sweep, prediction);
    return prediction != NULL;
}

int command_predict(int argc, char **argv)
{
    char **set = NULL;
    const GOptionEntry entries[] = {
        OPTION_LIST("set", &set, "The value of an axis; one that is left out stays at the baseline's", "KEY=VALUE"),
        G_OPTION_ENTRY_NULL,
    };
    const struct usage usage = {"SWEEP", "Predict the figures of any design in a sweep's space, from its results.", 1,
                                1, entries};
    return remote_command(&usage, argc, argv, run_predict, (void *)&set);
}
