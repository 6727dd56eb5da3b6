/* The route that compares the server's model with real GPUs. */
#include "server/results/accuracy.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

extern const char web_accuracy_json[];

/* Read at the first request, and kept for as long as the program runs. */
static GHashTable *built_in_figures(void)
{
    static GHashTable *figures;
    if (g_once_init_enter(&figures)) {
        g_autoptr(cJSON) stored = cJSON_Parse(web_accuracy_json);
        g_once_init_leave(&figures, accuracy_figures(stored));
    }
    return figures;
}

bool accuracy_show(struct request *request, struct error *err)
{
    int64_t stored = 1;
    if (!request_query_integer(request, "stored", 0, 1, &stored, err))
        return false;
    cJSON *json = accuracy_of(request->server->store, request->caller.id, stored ? built_in_figures() : NULL,
                              request_query(request, "match"), err);
    return json && reply_json(request, MHD_HTTP_OK, json);
}
