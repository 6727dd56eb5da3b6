/* Every route, one row each. The dispatcher enforces what a row says. */
#include "server/http/routes.h"

#include "server/store/sweeps.h"

#define PAGED "limit", "cursor"

const struct route routes[] = {
#define ROUTE(handler, verb, pattern, who, help, ...)                                                                  \
    {.name = #handler, .handle = handler, .method = verb, .path = pattern, .roles = who, .summary = help, __VA_ARGS__},
#include "server/http/api.def"
    {0},
};

/* A route that takes nothing still lets a client send "{}". */
int64_t route_body_bytes_max(const struct route *route)
{
    if (route->body_bytes_max)
        return route->body_bytes_max;
    return route->takes ? REQUEST_BYTES_MAX : KIB;
}
