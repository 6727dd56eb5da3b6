/* Frees, compares and hashes plans. */
#include "schema/plan.h"

#include "base/suggest.h"
#include "schema/candidates.h"
#include "schema/params.h"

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

struct plan_module plan_module_at(const struct plan *plan, size_t index)
{
    return index ? plan->modules[index - 1] : (struct plan_module){NULL, plan->code, plan->code_address};
}

bool plan_has_streams(const struct plan *plan)
{
    for (size_t i = 0; i < plan->step_count; i++)
        if (plan->steps[i].stream != plan->steps->stream)
            return true;
    return false;
}

double plan_memory_bytes(const struct plan *plan)
{
    double sum = 0;
    for (size_t i = 0; i < plan->memory.count; i++)
        sum += plan->memory.items[i].value.number;
    return sum;
}

static void free_transfers(struct plan_transfers *transfers)
{
    for (size_t i = 0; i < transfers->count; i++)
        g_free(transfers->items[i].contents.targets);
    g_free(transfers->items);
}

static void free_launch(struct plan_launch *launch)
{
    for (size_t i = 0; i < launch->arg_count; i++)
        g_free(launch->args[i].fields);
    free_transfers(&launch->before);
    free_transfers(&launch->between);
    g_free(launch->kernel);
    g_free(launch->args);
}

static void free_part(struct plan_part *part)
{
    if (part->candidates)
        candidates_free(part->candidates);
    g_free(part->candidates);
    g_free(part->name);
    g_free(part->kind);
    g_strfreev(part->cached);
    settings_free(&part->given);
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->buffer_count; i++) {
        g_free(plan->buffers[i].name);
        g_free(plan->buffers[i].expect.reference);
        g_free(plan->buffers[i].variable);
        g_free(plan->buffers[i].init.targets);
    }
    for (size_t i = 0; i < plan->launch_count; i++)
        free_launch(&plan->launches[i]);
    for (size_t i = 0; i < plan->module_count; i++)
        g_free(plan->modules[i].name);
    for (size_t i = 0; i < plan->step_count; i++)
        g_free(plan->steps[i].after);
    for (size_t i = 0; i < plan->part_count; i++)
        free_part(&plan->parts[i]);
    g_free(plan->steps);
    g_free(plan->parts);
    g_strfreev(plan->phases);
    g_free(plan->memory_advice);
    settings_free(&plan->memory);
    g_free(plan->modules);
    g_free(plan->buffers);
    g_free(plan->launches);
    g_free(plan->name);
    g_free(plan->warning);
    settings_free(&plan->params);
    settings_free(&plan->constants);
    settings_free(&plan->metrics);
    *plan = (struct plan){0};
}

static bool args_equal(const struct plan_arg *a, const struct plan_arg *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i].buffer != b[i].buffer || a[i].plus != b[i].plus || a[i].offset != b[i].offset ||
            a[i].size != b[i].size || memcmp(a[i].bytes, b[i].bytes, sizeof a->bytes) != 0 ||
            a[i].field_count != b[i].field_count || !args_equal(a[i].fields, b[i].fields, a[i].field_count))
            return false;
    return true;
}

static void put_transfers(GByteArray *record, const struct plan_transfers *transfers);

static bool transfers_equal(const struct plan_transfers *a, const struct plan_transfers *b)
{
    if (a->count != b->count || !a->count)
        return a->count == b->count;
    g_autoptr(GByteArray) x = g_byte_array_new(), y = g_byte_array_new();
    put_transfers(x, a);
    put_transfers(y, b);
    return x->len == y->len && memcmp(x->data, y->data, x->len) == 0;
}

bool plan_launches_equal(const struct plan_launch *a, const struct plan_launch *b)
{
    return memcmp(&a->loop, &b->loop, sizeof a->loop) == 0 && a->arg_count == b->arg_count &&
           memcmp(a->grid, b->grid, sizeof a->grid) == 0 && memcmp(a->block, b->block, sizeof a->block) == 0 &&
           memcmp(a->remainder, b->remainder, sizeof a->remainder) == 0 && a->lds_bytes == b->lds_bytes &&
           a->warmup == b->warmup && a->repeat == b->repeat && a->cold == b->cold &&
           args_equal(a->args, b->args, a->arg_count) && transfers_equal(&a->before, &b->before) &&
           transfers_equal(&a->between, &b->between);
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
    if (config->retired_keys) /* the result repeats their values */
        PUT(record, config->retired);
}

static void put_contents(GByteArray *record, const struct plan_contents *contents)
{
    PUT(record, contents->kind);
    PUT(record, contents->fill);
    PUT(record, contents->stride_bytes);
    put_text(record, contents->file_hash);
    if (contents->kind == INIT_ROUTING) {
        PUT(record, contents->routing);
        PUT(record, contents->table);
    }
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

static void put_arg(GByteArray *record, const struct plan_arg *arg)
{
    PUT(record, arg->buffer);
    PUT(record, arg->bytes);
    PUT(record, arg->size);
    PUT(record, arg->offset);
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
    for (size_t i = 0; i < launch->arg_count; i++)
        put_arg(record, &launch->args[i]);
}

static void put_targets(GByteArray *record, const struct plan_contents *contents)
{
    PUT(record, contents->target_count);
    for (size_t i = 0; i < contents->target_count; i++) {
        PUT(record, contents->targets[i].buffer);
        PUT(record, contents->targets[i].base);
    }
}

void plan_contents_hash(const struct plan_contents *contents, char hash[HASH_TEXT_SIZE])
{
    g_autoptr(GByteArray) record = g_byte_array_new();
    put_contents(record, contents);
    put_targets(record, contents);
    hash_bytes(record->data, record->len, hash);
}

static void put_transfers(GByteArray *record, const struct plan_transfers *transfers)
{
    PUT(record, transfers->count);
    for (size_t i = 0; i < transfers->count; i++) {
        const struct plan_transfer *transfer = &transfers->items[i];
        PUT(record, transfer->kind);
        PUT(record, transfer->to.buffer);
        PUT(record, transfer->to.plus);
        PUT(record, transfer->from.buffer);
        PUT(record, transfer->from.plus);
        PUT(record, transfer->bytes);
        PUT(record, transfer->box);
        PUT(record, transfer->type);
        PUT(record, transfer->bypasses_caches);
        put_contents(record, &transfer->contents);
        put_targets(record, &transfer->contents);
    }
}

static void put_pointers_and_fields(GByteArray *record, const struct plan_arg *arg)
{
    PUT(record, arg->plus);
    PUT(record, arg->is_structure);
    PUT(record, arg->field_count);
    for (size_t i = 0; i < arg->field_count; i++) {
        put_arg(record, &arg->fields[i]);
        PUT(record, arg->fields[i].plus);
    }
}

static void put_step(GByteArray *record, const struct plan_step *step)
{
    PUT(record, step->collective.op);
    PUT(record, step->collective.bytes);
    PUT(record, step->collective.gpus);
    PUT(record, step->repeat);
    PUT(record, step->loop);
    PUT(record, step->stream);
    PUT(record, step->after_count);
    for (size_t other = 0; other < step->after_count; other++)
        PUT(record, step->after[other]);
}

static void put_part(GByteArray *record, const struct plan_part *part)
{
    char hash[HASH_TEXT_SIZE] = "";
    if (part->candidates)
        candidates_hash(part->candidates, NULL, MODE_FAST, NULL, hash);
    g_autofree char *cached = g_strjoinv("\n", part->cached);
    put_text(record, hash);
    put_text(record, part->name);
    put_text(record, part->kind);
    put_text(record, cached);
    PUT(record, part->phase);
    PUT(record, part->times);
    PUT(record, part->wait_us);
    PUT(record, part->reuse_bytes);
}

static void put_schedule(GByteArray *record, const struct plan *plan)
{
    for (size_t i = 0; i < plan->step_count; i++)
        put_step(record, &plan->steps[i]);
    PUT(record, plan->part_count);
    for (size_t i = 0; i < plan->part_count; i++)
        put_part(record, &plan->parts[i]);
    for (char **phase = plan->phases; phase && *phase; phase++)
        put_text(record, *phase);
    put_settings(record, &plan->memory);
}

/* What whole programs need. It is all zeros in a plan that uses none of it, and is then left out. */
static void put_program_parts(GByteArray *record, const struct plan *plan)
{
    const guint start = record->len;
    PUT(record, plan->live);
    put_text(record, plan->warning);
    PUT(record, plan->code_address);
    PUT(record, plan->module_count);
    for (size_t i = 0; i < plan->module_count; i++) {
        put_text(record, plan->modules[i].code.hash);
        PUT(record, plan->modules[i].address);
    }
    for (size_t i = 0; i < plan->buffer_count; i++) {
        PUT(record, plan->buffers[i].address);
        PUT(record, plan->buffers[i].module);
        PUT(record, plan->buffers[i].fine_grained);
        PUT(record, plan->buffers[i].on_host);
        put_text(record, plan->buffers[i].variable);
        put_targets(record, &plan->buffers[i].init);
    }
    for (size_t i = 0; i < plan->launch_count; i++) {
        const struct plan_launch *launch = &plan->launches[i];
        PUT(record, launch->module);
        PUT(record, launch->loop);
        PUT(record, launch->remainder);
        put_transfers(record, &launch->before);
        put_transfers(record, &launch->between);
        for (size_t arg = 0; arg < launch->arg_count; arg++)
            put_pointers_and_fields(record, &launch->args[arg]);
    }
    put_schedule(record, plan);
    for (guint i = start; i < record->len; i++)
        if (record->data[i])
            return;
    g_byte_array_set_size(record, start);
}

void plan_hash(const struct plan *plan, const struct config *config, enum mode mode, const char *model_version,
               char hash[HASH_TEXT_SIZE])
{
    g_autoptr(GByteArray) record = g_byte_array_new();
    put_text(record, model_version);
    put_text(record, mode_name(mode));
    if (config)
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
    put_program_parts(record, plan);
    hash_bytes(record->data, record->len, hash);
}
