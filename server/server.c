/* Starts and stops the server's parts, and picks up where the last server on this database left off. */
#include "server/server.h"

#include "base/secret.h"
#include "server/http/daemon.h"
#include "server/http/gate.h"
#include "server/http/metrics.h"
#include "server/janitor.h"
#include "server/predict/model.h"
#include "server/store/control.h"
#include "server/store/leases.h"
#include "server/sweeps/scheduler.h"
#include "sim/mfmasim.h"

bool server_release_local_worker(const struct server *server, bool crashed, struct error *err)
{
    return store_release_worker(server->store, LOCAL_WORKER, crashed, err);
}

void server_drain(struct server *server)
{
    server->draining = true;
    store_wake(server->store);
}

static bool recover(struct server *server, struct error *err)
{
    return store_retire_other_models(server->store, sim_model_version(), err) &&
           server_release_local_worker(server, false, err);
}

struct server *server_start(struct store *store, const struct server_options *options, struct error *err)
{
    struct server *server = g_new0(struct server, 1);
    server->options = *options;
    server->store = store;
    server->counters = counters_new();
    server->models = model_shelf_new();
    server->local_token = service_new_secret();
    const bool recovered = recover(server, err);
    store_check_room(store);
    if (!recovered || !daemon_start(server, err)) {
        server_stop(server);
        return NULL;
    }
    server->scheduler = scheduler_start(store);
    server->janitor = janitor_start(store, options->lease_us);
    return server;
}

void server_stop(struct server *server)
{
    server_drain(server);
    store_end_waits(server->store);
    if (server->gate)
        gate_close(server->gate);
    g_clear_pointer(&server->daemon, MHD_stop_daemon);
    g_clear_pointer(&server->local_daemon, MHD_stop_daemon);
    g_clear_pointer(&server->gate, gate_free);
    g_clear_pointer(&server->scheduler, scheduler_join);
    g_clear_pointer(&server->janitor, janitor_stop);
    model_shelf_free(server->models);
    g_free(server->counters);
    g_free(server->local_token);
    g_free(server->local_url);
    g_free(server->url);
    g_free(server);
}
