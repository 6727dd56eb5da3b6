/* Every route, one row each. The dispatcher enforces the role, the body's limit and the query's keys. */
#include "server/http/routes.h"

#include "schema/service/protocol.h"

#define PAGED "limit", "cursor"

/* clang-format off */
const struct route routes[] = {
    {"POST", SERVICE_API "/jobs",                ROLE_USER,   REQUEST_BYTES_MAX,  job_submit,        {0}},
    {"GET",  SERVICE_API "/jobs/{id}",           ROLE_USER,   0,                  job_show,          {"wait"}},
    {"POST", SERVICE_API "/jobs/{id}/cancel",    ROLE_USER,   KIB,                job_cancel,        {0}},
    {"POST", SERVICE_API "/sweeps",              ROLE_USER,   REQUEST_BYTES_MAX,  sweep_submit,      {0}},
    {"GET",  SERVICE_API "/sweeps",              ROLE_USER,   0,                  sweep_list,        {PAGED}},
    {"GET",  SERVICE_API "/sweeps/{id}",         ROLE_USER,   0,                  sweep_show,        {"wait"}},
    {"POST", SERVICE_API "/sweeps/{id}/cancel",  ROLE_USER,   KIB,                sweep_cancel,      {0}},
    {"GET",  SERVICE_API "/sweeps/{id}/results", ROLE_USER,   0,                  sweep_results,     {PAGED, "format", "sort", "where", "pareto"}},
    {"POST", SERVICE_API "/blobs",               ROLE_USER,   BLOB_BYTES_MAX,     blob_upload,       {0}},
    {"GET",  SERVICE_API "/blobs/{id}",          ROLE_USER,   0,                  blob_download,     {0}},
    {"POST", SERVICE_API "/workloads",           ROLE_USER,   WORKLOAD_BYTES_MAX, workload_register, {0}},
    {"GET",  SERVICE_API "/workloads",           ROLE_USER,   0,                  workload_list,     {PAGED}},
    {"GET",  SERVICE_API "/workloads/{id}",      ROLE_USER,   0,                  workload_show,     {0}},
    {"GET",  SERVICE_API "/gpus",                ROLE_USER,   0,                  gpu_list,          {PAGED}},
    {"GET",  SERVICE_API "/params",              ROLE_USER,   0,                  param_list,        {PAGED}},
    {"GET",  SERVICE_API "/workers",             ROLE_USER,   0,                  worker_list,       {PAGED}},
    {"POST", SERVICE_API "/leases",              ROLE_USER,   4 * KIB,            lease_claim,       {"wait"}},
    {"POST", SERVICE_API "/leases/renew",        ROLE_USER,   REQUEST_BYTES_MAX,  lease_renew,       {0}},
    {"POST", SERVICE_API "/leases/report",       ROLE_USER,   REPORT_BYTES_MAX,   lease_report,      {0}},
    {"GET",  "/healthz",                         ROLE_ANYONE, 0,                  health_show,       {"challenge"}},
    {"GET",  "/",                                ROLE_ANYONE, 0,                  dashboard_page,    {0}},
    {"GET",  "/sweeps/{id}",                     ROLE_ANYONE, 0,                  dashboard_page,    {0}},
    {"GET",  "/assets/{name}",                   ROLE_ANYONE, 0,                  dashboard_asset,   {0}},
    {0},
};
/* clang-format on */
