/* The route table, and the handlers that it names. */
#pragma once

#include "server/http/request.h"

/* There is one token, which people and workers both use. */
enum role { ROLE_ANYONE, ROLE_USER };

/* Gives the request a response, or fails and leaves that to the dispatcher. */
typedef bool route_handler(struct request *request, struct error *err);

enum { QUERY_KEYS_MAX = 7 };

struct route {
    const char *method;
    const char *path; /* may have one part in braces, which becomes request->id */
    enum role role;
    int64_t body_bytes_max;
    route_handler *handle;
    const char *query[QUERY_KEYS_MAX + 1]; /* the parameters it takes; where a token is needed, others are refused */
};

/* Ends at a row without a path. */
extern const struct route routes[];

route_handler job_submit, job_show, job_cancel;
route_handler sweep_submit, sweep_list, sweep_show, sweep_cancel, sweep_results;
route_handler blob_upload, blob_download, workload_register, workload_list, workload_show;
route_handler gpu_list, param_list, health_show;
route_handler lease_claim, lease_renew, lease_report, worker_list;
route_handler dashboard_page, dashboard_asset;
