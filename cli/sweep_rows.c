/* Pages through the results route. */
#include "cli/sweep_rows.h"

#include "schema/service/protocol.h"

static void add_parameter(GString *path, const char *key, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(path, "&%s=", key);
    g_string_append_uri_escaped(path, value, NULL, false);
}

static GString *results_path(const char *id, const char *format, const char *sort)
{
    GString *path = g_string_new(NULL);
    g_string_printf(path, "/sweeps/%s/results?format=%s", id, format);
    add_parameter(path, "sort", sort);
    return path;
}

bool sweep_rows_visit(struct client *client, const char *id, const char *sort, sweep_row_visitor *visit, void *context,
                      struct error *err)
{
    g_autofree char *cursor = NULL;
    do {
        g_autoptr(GString) path = results_path(id, "json", sort);
        g_string_append_printf(path, "&limit=%d", PAGE_ITEMS_MAX);
        add_parameter(path, "cursor", cursor);
        g_autoptr(cJSON) page = client_get(client, path->str, err);
        if (!page)
            return false;
        const cJSON *rows = json_get(page, "items");
        for (const cJSON *row = rows ? rows->child : NULL; row; row = row->next)
            visit(context, row);
        g_free(cursor);
        cursor = g_strdup(cJSON_GetStringValue(json_get(page, "next")));
    } while (cursor);
    return true;
}

static void print_row(void *context, const cJSON *row)
{
    bool *started = context;
    g_autofree char *text = json_print(row, false);
    printf("%s\n%s", *started ? "," : "[", text);
    *started = true;
}

bool sweep_rows_print_json(struct client *client, const char *id, const char *sort, struct error *err)
{
    bool started = false;
    if (!sweep_rows_visit(client, id, sort, print_row, &started, err))
        return false;
    puts(started ? "\n]" : "[]");
    return true;
}

bool sweep_rows_print_csv(struct client *client, const char *id, const char *sort, struct error *err)
{
    g_autoptr(GString) path = results_path(id, "csv", sort);
    return client_download(client, path->str, stdout, err);
}
