/* Starts and stops the server's parts, and picks up where the last server on this database left off. */
#include "server/server.h"

#include "server/http/daemon.h"
#include "server/scheduler.h"
#include "server/store/leases.h"
#include "server/store/sweeps.h"
#include "sim/mfmasim.h"

bool server_release_local_worker(const struct server *server, bool crashed, struct error *err)
{
    return store_release_worker(server->store, LOCAL_WORKER, crashed, err);
}

void server_end_waits(const struct server *server)
{
    store_end_waits(server->store);
}

static bool recover(struct server *server, struct error *err)
{
    return store_retire_other_models(server->store, sim_model_version(), err) &&
           server_release_local_worker(server, false, err) &&
           store_extend_leases(server->store, server->options.lease_us, err);
}

struct server *server_start(struct store *store, const struct server_options *options, struct error *err)
{
    struct server *server = g_new0(struct server, 1);
    server->options = *options;
    server->store = store;
    if (!recover(server, err) || !daemon_start(server, err)) {
        server_stop(server);
        return NULL;
    }
    server->scheduler = scheduler_start(server->store, options->lease_us);
    return server;
}

void server_stop(struct server *server)
{
    server_end_waits(server);
    g_clear_pointer(&server->daemon, MHD_stop_daemon);
    g_clear_pointer(&server->scheduler, scheduler_join);
    g_free(server->url);
    g_free(server);
}
