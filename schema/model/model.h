/* Reads a language model's config.json, as Hugging Face ships it, into the constants of the workload `llm`. */
#pragma once

#include "base/json.h"

/* Whether the JSON is such a file, and not a workload's. */
bool model_is_config(const cJSON *json);

/* json_parse for text that may be such a file. Python writes Infinity and NaN there, which are read as null. */
cJSON *model_parse_json(const char *text, size_t size, struct error *err);

/* A flat object that has every member, whatever the model; docs/configs.md lists them. Warnings are appended, to be
 * freed with g_free. NULL, with ERR_INVALID and the key, for a model that the constants cannot describe. */
cJSON *model_constants(const cJSON *config, GPtrArray *warnings, struct error *err);
