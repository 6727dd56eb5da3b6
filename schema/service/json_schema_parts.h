/* What the three schemas are made of. Each function returns a new schema. */
#pragma once

#include "schema/params.h"
#include "schema/service/json_schema.h"

/* From JSON text that has ' for each ". */
cJSON *schema_literal(const char *quoted);

/* One of the names, in any letter case. */
cJSON *schema_choice(const char *const *names);

/* An object with no keys but those that the caller adds to *properties. */
cJSON *schema_object(cJSON **properties);

cJSON *schema_preset_name(void);

/* A value of a configuration key. */
cJSON *schema_param_value(const struct param_def *def);

/* An object of configuration keys. It refers to definitions, which it adds to `defs` under names that start with
 * `prefix`: one for each row of the table, made by `value_of`. */
cJSON *schema_config_keys(cJSON *defs, const char *prefix, cJSON *(*value_of)(const struct param_def *def));

/* The files. Each adds to `defs` what it refers to as #/$defs/NAME. */
cJSON *schema_gpu_file(cJSON *defs);
cJSON *schema_workload_file(cJSON *defs);
cJSON *schema_sweep_file(cJSON *defs);
