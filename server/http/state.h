/* What a running server is made of, which every request can reach. server/server.h starts and stops it. */
#pragma once

#include "server/store/store.h"

#include <stdatomic.h>

/* The name of the worker that lives and dies with the server. */
#define LOCAL_WORKER "local"

/* The strings must outlive the server. */
struct server_options {
    const char *listen; /* HOST:PORT; port 0 picks a free one */
    const char *token;  /* the administrator's */
    const char *secret; /* proves to clients that this is the server whose token they found */
    int64_t lease_us;
    const char *certificate, *key; /* PEM text for TLS, or NULL */
};

struct server {
    struct server_options options;
    struct store *store;
    char *url;                     /* reaches it from this machine */
    char *local_url, *local_token; /* for its own worker */
    atomic_bool draining;
    struct scheduler *scheduler;
    struct janitor *janitor;
    struct route_counters *counters;
    struct model_shelf *models;
    struct gate *gate;
    struct MHD_Daemon *daemon, *local_daemon;
};
