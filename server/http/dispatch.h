/* libmicrohttpd's callbacks: they find the route, enforce its row, gather the body and send the reply. */
#pragma once

#include "server/http/request.h"

enum MHD_Result dispatch(void *server, struct MHD_Connection *connection, const char *path, const char *method,
                         const char *version, const char *data, size_t *data_size, void **state);

void dispatch_completed(void *unused, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode reason);
