/* Reads and writes the messages between a worker and the server. */
#include "schema/service/lease.h"

#include "schema/service/members.h"
#include "schema/service/sweep_columns.h"
#include "schema/suggest.h"

static const char *const outcome_names[] = {"done", "failed", "crashed", "returned", NULL};

static bool required_name(const cJSON *json, const char *key, char **name, struct error *err)
{
    return member_name(json, key, name, err) && (*name || error_set(err, ERR_INVALID, "%s: is required", key));
}

static const cJSON *required_array(const cJSON *json, const char *key, struct error *err)
{
    const cJSON *array = json_get(json, key);
    if (cJSON_IsArray(array))
        return array;
    error_set(err, ERR_INVALID, "%s: must be a list", key);
    return NULL;
}

bool claim_read(const cJSON *json, struct claim *claim, struct error *err)
{
    static const char *const keys[] = {"worker", "model_version", "slots", "count", NULL};
    *claim = (struct claim){.slots = 1, .count = 1};
    return json_check_keys(json, keys, err) && required_name(json, "worker", &claim->worker, err) &&
           required_name(json, "model_version", &claim->model_version, err) &&
           member_integer(json, "slots", 1, WORKER_SLOTS_MAX, &claim->slots, err) &&
           member_integer(json, "count", 1, CLAIM_COUNT_MAX, &claim->count, err);
}

cJSON *claim_to_json(const struct claim *claim)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "worker", claim->worker);
    cJSON_AddStringToObject(json, "model_version", claim->model_version);
    cJSON_AddNumberToObject(json, "slots", (double)claim->slots);
    cJSON_AddNumberToObject(json, "count", (double)claim->count);
    return json;
}

void claim_free(struct claim *claim)
{
    g_free(claim->worker);
    g_free(claim->model_version);
}

struct lease *lease_read(const cJSON *json, struct error *err)
{
    struct lease *lease = g_new0(struct lease, 1);
    if (required_name(json, "token", &lease->token, err) && member_require(json, "job", err)) {
        lease->job = json_print(json_get(json, "job"), false);
        return lease;
    }
    lease_free(lease);
    return NULL;
}

cJSON *lease_to_json(const struct lease *lease)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "token", lease->token);
    cJSON_AddRawToObject(json, "job", lease->job);
    return json;
}

void lease_free(struct lease *lease)
{
    g_free(lease->token);
    g_free(lease->job);
    g_free(lease);
}

bool renewal_read(const cJSON *json, struct renewal *renewal, struct error *err)
{
    static const char *const keys[] = {"worker", "tokens", NULL};
    *renewal = (struct renewal){.tokens = g_ptr_array_new_with_free_func(g_free)};
    if (!json_check_keys(json, keys, err) || !required_name(json, "worker", &renewal->worker, err))
        return false;
    const cJSON *tokens = required_array(json, "tokens", err);
    if (!tokens)
        return false;
    for (const cJSON *token = tokens->child; token; token = token->next) {
        if (!cJSON_IsString(token))
            return error_set(err, ERR_INVALID, "tokens: must hold strings");
        g_ptr_array_add(renewal->tokens, g_strdup(token->valuestring));
    }
    return true;
}

cJSON *renewal_to_json(const struct renewal *renewal)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "worker", renewal->worker);
    cJSON *tokens = cJSON_AddArrayToObject(json, "tokens");
    for (unsigned i = 0; i < renewal->tokens->len; i++)
        cJSON_AddItemToArray(tokens, cJSON_CreateString(renewal->tokens->pdata[i]));
    return json;
}

void renewal_free(struct renewal *renewal)
{
    g_free(renewal->worker);
    g_ptr_array_unref(renewal->tokens);
}

struct report *report_new(const char *token, enum outcome outcome, const char *text)
{
    struct report *report = g_new0(struct report, 1);
    report->token = g_strdup(token);
    report->outcome = outcome;
    report->text = g_strdup(text);
    return report;
}

void report_free(struct report *report)
{
    g_free(report->token);
    g_free(report->text);
    g_free(report->figures);
    g_free(report);
}

static bool read_result(struct report *report, struct error *err)
{
    g_autoptr(cJSON) result = json_parse(report->text, strlen(report->text), err);
    if (!result)
        return error_prefix(err, "text");
    const char *hash = cJSON_GetStringValue(json_get(result, "input_hash"));
    if (!hash || !cJSON_IsObject(json_get(result, "metrics")) || !cJSON_IsObject(json_get(result, "stalls")))
        return error_set(err, ERR_INVALID, "text: is not a result");
    g_strlcpy(report->input_hash, hash, sizeof report->input_hash);
    g_autoptr(cJSON) figures = sweep_figures(result);
    report->figures = json_print(figures, false);
    return true;
}

static bool read_report(const cJSON *json, struct report *report, struct error *err)
{
    static const char *const keys[] = {"token", "outcome", "text", NULL};
    g_autofree char *name = NULL;
    int outcome = 0;
    if (!json_check_keys(json, keys, err) || !required_name(json, "token", &report->token, err) ||
        !required_name(json, "outcome", &name, err) || !choice_find("outcome", name, outcome_names, &outcome, err))
        return false;
    report->outcome = outcome;
    if (outcome == OUTCOME_RETURNED)
        return true;
    return member_require(json, "text", err) && member_text(json, "text", &report->text, err) &&
           (outcome != OUTCOME_DONE || read_result(report, err));
}

GPtrArray *reports_read(const cJSON *json, struct error *err)
{
    static const char *const keys[] = {"items", NULL};
    const cJSON *items = json_check_keys(json, keys, err) ? required_array(json, "items", err) : NULL;
    if (!items)
        return NULL;
    g_autoptr(GPtrArray) reports = g_ptr_array_new_with_free_func((GDestroyNotify)report_free);
    for (const cJSON *item = items->child; item; item = item->next) {
        struct report *report = g_new0(struct report, 1);
        g_ptr_array_add(reports, report);
        if (!read_report(item, report, err)) {
            error_prefix(err, "items[%u]", reports->len - 1);
            return NULL;
        }
    }
    return g_steal_pointer(&reports);
}

cJSON *reports_to_json(const GPtrArray *reports)
{
    cJSON *json = cJSON_CreateObject();
    cJSON *items = cJSON_AddArrayToObject(json, "items");
    for (unsigned i = 0; i < reports->len; i++) {
        const struct report *report = reports->pdata[i];
        cJSON *item = cJSON_CreateObject();
        cJSON_AddStringToObject(item, "token", report->token);
        cJSON_AddStringToObject(item, "outcome", outcome_names[report->outcome]);
        if (report->text)
            cJSON_AddStringToObject(item, "text", report->text);
        cJSON_AddItemToArray(items, item);
    }
    return json;
}
