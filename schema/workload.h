/* A workload file, read and checked once, then resolved into a plan for each GPU and set of parameters. */
#pragma once

#include "base/json.h"
#include "schema/plan.h"

/* Of a "local" argument: that of double16, OpenCL's widest type. */
enum { LOCAL_ALIGN_BYTES = 128 };

enum { WORKLOAD_OBJECTIVES_MAX = 6 };

struct workload;

/* `fallback_name` serves where the file has no "name". NULL on error. */
struct workload *workload_read(const cJSON *json, const char *fallback_name, struct error *err);
struct workload *workload_parse(const char *text, size_t size, const char *fallback_name, struct error *err);

/* As workload_read, but a Hugging Face model's config.json stands for the built-in `llm` with that model. */
struct workload *workload_open(const cJSON *json, const char *fallback_name, const struct asset_source *builtins,
                               struct error *err);
void workload_free(struct workload *workload);

/* The file's content, always with a "name". The workload owns it. */
const cJSON *workload_json(const struct workload *workload);

/* What to store or send: the same, or the config.json that it stands for, with that "name". */
const cJSON *workload_source(const struct workload *workload);

const char *workload_name(const struct workload *workload);
bool workload_has_param(const struct workload *workload, const char *name);

/* Whether a part's "workload" is a path, and not a built-in's name. */
static inline bool workload_names_file(const char *name)
{
    return strpbrk(name, "/.") != NULL;
}

/* Name, description, and each parameter's default, range or choices, and help. */
cJSON *workload_describe(const struct workload *workload);

/* Fails with ERR_INVALID. `params` may be NULL. The plan does not point into the workload. */
bool workload_resolve(const struct workload *workload, const struct config *config, const struct settings *params,
                      const struct asset_source *assets, struct plan *plan, struct error *err);
