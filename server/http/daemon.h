/* The HTTP server. Each connection has a thread, so a handler may simply wait for the store. */
#pragma once

#include "server/server.h"

#include <microhttpd.h>

/* Sets server->daemon and server->url. */
bool daemon_start(struct server *server, struct error *err);
