/* Who may use a route. */
#pragma once

#include "server/http/routes.h"

/* Sets request->caller. If the route is not for them, gives the request its refusal and returns false. */
bool access_admit(struct request *request, const struct route *route);

/* For a request that has been open a while: whether its token has since been revoked, or its role changed. */
bool access_has_lapsed(const struct request *request);
