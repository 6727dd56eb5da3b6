/* Frees and hashes plans. */
#include "schema/plan.h"

#include "schema/params.h"
#include "schema/suggest.h"

#include <glib.h>

bool plan_find_buffer(const struct plan *plan, const char *name, int *index, struct error *err)
{
    for (*index = 0; (size_t)*index < plan->buffer_count; ++*index)
        if (g_str_equal(name, plan->buffers[*index].name))
            return true;
    g_autofree const char **names = g_new0(const char *, plan->buffer_count + 1);
    for (size_t i = 0; i < plan->buffer_count; i++)
        names[i] = plan->buffers[i].name;
    return suggest_list(err, "buffer", name, names);
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->buffer_count; i++) {
        g_free(plan->buffers[i].name);
        g_free(plan->buffers[i].expect.reference);
    }
    for (size_t i = 0; i < plan->launch_count; i++) {
        g_free(plan->launches[i].kernel);
        g_free(plan->launches[i].args);
    }
    g_free(plan->buffers);
    g_free(plan->launches);
    g_free(plan->name);
    settings_free(&plan->params);
    settings_free(&plan->constants);
    settings_free(&plan->metrics);
    *plan = (struct plan){0};
}

static const char *const mode_names[] = {[MODE_EXACT] = "exact", [MODE_FAST] = "fast", NULL};

bool mode_find(const char *name, enum mode *mode, struct error *err)
{
    int index = MODE_EXACT;
    const bool found = choice_find("mode", name, mode_names, &index, err);
    *mode = (enum mode)index;
    return found;
}

const char *mode_name(enum mode mode)
{
    return mode_names[mode];
}

/* The hash is of a record in which text ends in a NUL and lists start with their length, so no two plans share one.
 * Fields go in one by one, which keeps padding and pointers out. */
#define PUT(record, field) g_byte_array_append(record, (const uint8_t *)&(field), sizeof(field))

static void put_text(GByteArray *record, const char *text)
{
    const bool present = text != NULL;
    PUT(record, present);
    if (present)
        g_byte_array_append(record, (const uint8_t *)text, strlen(text) + 1);
}

static void put_settings(GByteArray *record, const struct settings *settings)
{
    PUT(record, settings->count);
    for (size_t i = 0; i < settings->count; i++) {
        put_text(record, settings->items[i].key);
        put_text(record, settings->items[i].value.text);
        PUT(record, settings->items[i].value.number);
    }
}

static void put_config(GByteArray *record, const struct config *config)
{
    put_text(record, config->gpu);
    for (size_t i = 0; i < PARAM_DEF_COUNT; i++) {
        const double number = param_load(&param_defs[i], config, param_defs[i].offset);
        PUT(record, number);
    }
    PUT(record, config->mfma_cycles);
}

static void put_contents(GByteArray *record, const struct plan_contents *contents)
{
    PUT(record, contents->kind);
    PUT(record, contents->fill);
    PUT(record, contents->stride_bytes);
    put_text(record, contents->file_hash);
}

static void put_buffer(GByteArray *record, const struct plan_buffer *buffer)
{
    put_text(record, buffer->name);
    PUT(record, buffer->type);
    PUT(record, buffer->count);
    put_contents(record, &buffer->init);
    PUT(record, buffer->output);
    PUT(record, buffer->expect.present);
    put_text(record, buffer->expect.reference);
    put_contents(record, &buffer->expect.contents);
    PUT(record, buffer->expect.rtol);
    PUT(record, buffer->expect.atol);
}

static void put_launch(GByteArray *record, const struct plan_launch *launch)
{
    put_text(record, launch->kernel);
    PUT(record, launch->grid);
    PUT(record, launch->block);
    PUT(record, launch->lds_bytes);
    PUT(record, launch->warmup);
    PUT(record, launch->repeat);
    PUT(record, launch->cold);
    PUT(record, launch->arg_count);
    for (size_t i = 0; i < launch->arg_count; i++) {
        PUT(record, launch->args[i].buffer);
        PUT(record, launch->args[i].bytes);
        PUT(record, launch->args[i].size);
        PUT(record, launch->args[i].offset);
    }
}

void plan_hash(const struct plan *plan, const struct config *config, enum mode mode, const char *model_version,
               char hash[HASH_TEXT_SIZE])
{
    g_autoptr(GByteArray) record = g_byte_array_new();
    put_text(record, model_version);
    put_text(record, mode_name(mode));
    put_config(record, config);
    put_text(record, plan->name);
    put_settings(record, &plan->params);
    put_settings(record, &plan->constants);
    put_settings(record, &plan->metrics);
    put_text(record, plan->code.hash);
    PUT(record, plan->flops);
    PUT(record, plan->buffer_count);
    for (size_t i = 0; i < plan->buffer_count; i++)
        put_buffer(record, &plan->buffers[i]);
    PUT(record, plan->launch_count);
    for (size_t i = 0; i < plan->launch_count; i++)
        put_launch(record, &plan->launches[i]);
    hash_bytes(record->data, record->len, hash);
}
