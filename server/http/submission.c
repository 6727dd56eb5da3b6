/* The routes that make sweeps. */
#include "server/http/submission.h"

#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/http/sweeps.h"
#include "server/store/expansion.h"
#include "server/submit.h"

bool sweep_add_details(struct store *store, int64_t id, cJSON *sweep, struct error *err)
{
    struct sweep_text text;
    const bool ok = store_read_sweep_text(store, id, &text, err);
    if (ok) {
        cJSON_AddRawToObject(sweep, "definition", text.definition);
        cJSON_AddRawToObject(sweep, "columns", text.columns);
    }
    sweep_text_free(&text);
    return ok;
}

static bool submit_text(struct request *request, const char *text, size_t size, struct error *err)
{
    struct sweep *sweep = sweep_parse(text, size, err);
    if (!sweep)
        return false;
    int64_t id = 0;
    const bool ok = submit_sweep(request->server->store, &request->submitter, sweep, &id, err);
    sweep_free(sweep);
    if (!ok || !reply_sweep(request, MHD_HTTP_CREATED, id, err))
        return blame_body(err);
    reply_location(request, "sweeps", id);
    return true;
}

bool sweep_submit(struct request *request, struct error *err)
{
    return submit_text(request, (const char *)request->body->data, request->body->len, err);
}

bool sweep_rerun(struct request *request, struct error *err)
{
    int64_t id = 0;
    struct sweep_text text = {0};
    const bool ok = request_number(request, "sweep", &id, err) &&
                    store_read_sweep_text(request->server->store, id, &text, err) &&
                    submit_text(request, text.definition, strlen(text.definition), err);
    sweep_text_free(&text);
    return ok;
}
