#include "validate/dies.h"

#include "sim/mfmasim.h"
#include "validate/statistics.h"

static const struct reported_area {
    const char *gpu;
    double mm2;    /* of all dies but the memory stacks */
    bool held_out; /* the area.* keys were not fitted to it */
    const char *source;
} reported[] = {
    {"mi60", 331, true, "AMD's figure for the die. The model gives it a CDNA chip's CUs and links."},
    {"mi100", 750, true, "An estimate of the die in the press."},
    {"mi210", 720, false, "The parts of a photograph of the die, as LLMCompass's authors read it."},
    {"mi300x", 8 * 110 + 4 * 340, false,
     "Eight compute dies of a published size, and four I/O dies of a rumoured one."},
};

cJSON *dies_compare(struct error *err)
{
    g_autoptr(cJSON) list = cJSON_CreateArray();
    for (const struct reported_area *row = reported; row < reported + G_N_ELEMENTS(reported); row++) {
        struct config config;
        if (!config_init(&config, row->gpu, err))
            return NULL;
        const struct pair pair = {.measured = row->mm2, .simulated = sim_area_mm2(&config)};
        cJSON *json = json_append_object(list);
        cJSON_AddStringToObject(json, "gpu", row->gpu);
        cJSON_AddBoolToObject(json, "held_out", row->held_out);
        cJSON_AddNumberToObject(json, "measured", pair.measured);
        cJSON_AddNumberToObject(json, "simulated", pair.simulated);
        cJSON_AddNumberToObject(json, "error_percent", error_percent(pair));
        cJSON_AddStringToObject(json, "source", row->source);
    }
    return g_steal_pointer(&list);
}
