/* Readers for the members of the service's requests. An absent or null member leaves the output alone, and an error
 * starts with the key. */
#pragma once

#include "schema/json.h"

bool member_require(const cJSON *object, const char *key, struct error *err);

/* The member, or NULL if it is absent or null. */
const cJSON *member_get(const cJSON *object, const char *key);

/* A copy, to be freed with g_free. */
bool member_text(const cJSON *object, const char *key, char **text, struct error *err);

/* The same for text that has to fit on a line. Empty text counts as absent. */
bool member_name(const cJSON *object, const char *key, char **name, struct error *err);

bool member_integer(const cJSON *object, const char *key, int64_t min, int64_t max, int64_t *number, struct error *err);
bool member_settings(const cJSON *object, const char *key, struct settings *settings, struct error *err);
