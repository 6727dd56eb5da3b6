/* Runs a blocking request on libuv's thread pool. */
#include "worker/lane.h"

enum { REST_US = G_USEC_PER_SEC / 2 };

bool lane_is_ready(const struct lane *lane)
{
    return !lane->busy && g_get_monotonic_time() >= lane->resume_us;
}

static void send_request(uv_work_t *work)
{
    struct lane *lane = work->data;
    lane->reply = client_post(lane->client, lane->path, lane->body, &lane->err);
}

static void take_reply(uv_work_t *work, int status)
{
    (void)status;
    struct lane *lane = work->data;
    g_autoptr(cJSON) reply = g_steal_pointer(&lane->reply);
    const struct error err = lane->err;
    g_clear_pointer(&lane->body, cJSON_Delete);
    lane->busy = false;
    if (!reply)
        lane->resume_us = g_get_monotonic_time() + REST_US;
    lane->done(lane->context, reply, &err);
}

void lane_post(struct lane *lane, const char *path, cJSON *body)
{
    lane->busy = true;
    lane->path = path;
    lane->body = body;
    lane->work.data = lane;
    uv_queue_work(lane->loop, &lane->work, send_request, take_reply);
}
