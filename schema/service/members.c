/* Readers for the members of the service's requests. */
#include "schema/service/members.h"

#include "schema/service/protocol.h"

#include <inttypes.h>
#include <math.h>

const cJSON *member_get(const cJSON *object, const char *key)
{
    const cJSON *member = json_get(object, key);
    return cJSON_IsNull(member) ? NULL : member;
}

bool member_require(const cJSON *object, const char *key, struct error *err)
{
    return member_get(object, key) || error_set(err, ERR_INVALID, "%s: is required", key);
}

bool member_text(const cJSON *object, const char *key, char **text, struct error *err)
{
    const cJSON *member = member_get(object, key);
    if (!member)
        return true;
    if (!cJSON_IsString(member))
        return error_set(err, ERR_INVALID, "%s: must be a string", key);
    *text = g_strdup(member->valuestring);
    return true;
}

bool member_name(const cJSON *object, const char *key, char **name, struct error *err)
{
    g_autofree char *text = NULL;
    if (!member_text(object, key, &text, err))
        return false;
    if (text && g_utf8_strlen(text, -1) > NAME_CHARACTERS_MAX)
        return error_set(err, ERR_INVALID, "%s: may have at most %d characters", key, NAME_CHARACTERS_MAX);
    if (text && *text)
        *name = g_steal_pointer(&text);
    return true;
}

bool member_integer(const cJSON *object, const char *key, int64_t min, int64_t max, int64_t *number, struct error *err)
{
    const cJSON *member = member_get(object, key);
    if (!member)
        return true;
    double value = member->valuedouble;
    const bool numeric =
        cJSON_IsNumber(member) ||
        (cJSON_IsString(member) && value_number((struct value){.text = member->valuestring}, &value, err));
    if (!numeric || value != floor(value) || value < (double)min || value > (double)max)
        return error_set(err, ERR_INVALID, "%s: must be a whole number in %" PRId64 "..%" PRId64, key, min, max);
    *number = (int64_t)value;
    return true;
}

bool member_settings(const cJSON *object, const char *key, struct settings *settings, struct error *err)
{
    return json_read_settings(member_get(object, key), settings, err) || error_prefix(err, "%s", key);
}
