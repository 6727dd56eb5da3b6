/* Resolves the list of steps: which are launches and which collectives, their loops, and what each one follows. */
#include "schema/workload/steps.h"

#include <inttypes.h>

/* The loop that the steps in hand belong to. It counts the file's steps, some of which "when" may leave out. */
struct open_loop {
    size_t start, end; /* in the file's list */
    uint32_t first_launch, first_step, iterations;
};

static bool open_loop(struct resolver *r, const struct field *step, size_t listed, struct open_loop *open)
{
    const struct field loop = field_member(step, "loop"), launches = field_member(&loop, "launches"),
                       repeat = field_member(&loop, "repeat");
    uint32_t count;
    if (!loop.json)
        return true;
    if (step->index < open->end)
        return field_error(&loop, r->err, "lies inside the loop of launches[%zu], and loops do not nest", open->start);
    open->first_launch = (uint32_t)r->plan->launch_count;
    open->first_step = (uint32_t)r->plan->step_count;
    if (!resolve_count(r, &launches, 1, (uint32_t)(listed - step->index), &count) ||
        !resolve_count(r, &repeat, 1, PLAN_REPEAT_MAX, &open->iterations))
        return false;
    open->start = step->index;
    open->end = step->index + count;
    return true;
}

static void close_loop(struct plan *plan, const struct open_loop *open)
{
    for (size_t i = open->first_launch; i < plan->launch_count; i++)
        plan->launches[i].loop =
            (struct plan_loop){open->first_launch, (uint32_t)plan->launch_count - open->first_launch, open->iterations};
    for (size_t i = open->first_step; i < plan->step_count; i++)
        plan->steps[i].loop =
            (struct plan_loop){open->first_step, (uint32_t)plan->step_count - open->first_step, open->iterations};
}

/* Of one of the file's steps. */
struct step_place {
    int64_t index; /* in the plan, or -1 where "when" leaves it out */
    size_t end;    /* in the file, of the steps that may run before it: its loop's, or else its own place */
    struct field field;
    uint32_t stream;
    int64_t previous; /* in the file, on that stream; or -1 */
    size_t follower;  /* 1 + the place of the last step that was found to follow it */
};

/* Adds the places that a step names in "after", and that of the one before it if that is left out or it is itself. */
static bool add_followed(struct resolver *r, const struct field *field, const struct step_place *places,
                         GArray *followed)
{
    const struct step_place *place = &places[field->index];
    const struct field after = field_member(field, "after");
    FIELD_FOR_EACH (entry, &after) {
        uint32_t other;
        if (!resolve_count(r, &entry, 0, PLAN_LAUNCHES_MAX, &other))
            return false;
        if (other >= place->end)
            return field_error(&entry, r->err, "launches[%" PRIu32 "] neither comes earlier nor is in the same loop",
                               other);
        g_array_append_val(followed, other);
    }
    if (place->previous >= 0 && (place->index < 0 || places[place->previous].index < 0))
        g_array_append_vals(followed, &(uint32_t){(uint32_t)place->previous}, 1);
    return true;
}

/* A step that is left out hands on what it would have followed. */
static bool resolve_after(struct resolver *r, struct step_place *places, size_t own)
{
    struct plan_step *step = &r->plan->steps[places[own].index];
    g_autoptr(GArray) followed = g_array_new(false, false, sizeof(uint32_t));
    bool ok = add_followed(r, &places[own].field, places, followed);
    for (guint i = 0; ok && i < followed->len; i++) {
        const uint32_t other = g_array_index(followed, uint32_t, i);
        const bool is_new = places[other].follower != own + 1;
        places[other].follower = own + 1;
        if (is_new && places[other].index < 0)
            ok = add_followed(r, &places[other].field, places, followed);
        else if (is_new && places[other].stream != places[own].stream)
            g_array_index(followed, uint32_t, step->after_count++) = (uint32_t)places[other].index;
    }
    step->after = g_memdup2(followed->data, step->after_count * sizeof *step->after);
    return ok;
}

static bool resolve_streams(struct resolver *r, struct step_place *places)
{
    const struct field launches = field_member(&r->root, "launches");
    const size_t count = field_count(&launches);
    FIELD_FOR_EACH (field, &launches) {
        const struct field stream = field_member(&field, "stream");
        struct step_place *place = &places[field.index];
        if (!resolve_count(r, &stream, 0, PLAN_STREAM_MAX, &place->stream))
            return false;
        place->field = field;
        place->previous = (int64_t)field.index - 1;
        while (place->previous >= 0 && places[place->previous].stream != place->stream)
            place->previous--;
    }
    for (size_t i = 0; i < count; i++) {
        if (places[i].index < 0)
            continue;
        r->plan->steps[places[i].index].stream = places[i].stream;
        if (!resolve_after(r, places, i))
            return false;
    }
    return true;
}

static bool resolve_collective(struct resolver *r, const struct field *field, struct plan_step *step)
{
    const struct field op = field_member(field, "collective"), bytes = field_member(field, "bytes"),
                       gpus = field_member(field, "gpus"), repeat = field_member(field, "repeat");
    int index = 0;
    const bool ok = scope_choice(&r->scope, &op, collective_names, &index, r->err) &&
                    scope_size(&r->scope, &bytes, 1, PLAN_BUFFER_BYTES_MAX, &step->collective.bytes, r->err) &&
                    resolve_count(r, &gpus, 1, COLLECTIVE_GPUS_MAX, &step->collective.gpus) &&
                    resolve_count(r, &repeat, 1, PLAN_REPEAT_MAX, &step->repeat);
    step->collective.op = (enum collective_op)index;
    return ok;
}

static bool resolve_step(struct resolver *r, const struct field *field)
{
    struct plan_step *step = &r->plan->steps[r->plan->step_count++];
    if (json_get(field->json, "collective"))
        return resolve_collective(r, field, step);
    step->launch = (uint32_t)r->plan->launch_count++;
    return resolve_launch(r, field, &r->plan->launches[step->launch]);
}

bool resolve_steps(struct resolver *r)
{
    const struct field launches = field_member(&r->root, "launches");
    const size_t listed = field_count(&launches);
    struct open_loop open = {0};
    g_autoptr(GArray) room = g_array_set_size(g_array_new(false, true, sizeof(struct step_place)), listed);
    struct step_place *places = (struct step_place *)room->data;
    r->plan->launches = g_new0(struct plan_launch, listed);
    r->plan->steps = g_new0(struct plan_step, listed);
    FIELD_FOR_EACH (step, &launches) {
        bool wanted;
        if (!open_loop(r, &step, listed, &open) || !scope_when(&r->scope, &step, &wanted, r->err) ||
            (wanted && !resolve_step(r, &step)))
            return false;
        if (step.index + 1 == open.end)
            close_loop(r->plan, &open);
        places[step.index] =
            (struct step_place){wanted ? (int64_t)r->plan->step_count - 1 : -1, .end = MAX(open.end, step.index)};
    }
    return r->plan->step_count ? resolve_streams(r, places)
                               : field_error(&launches, r->err, "\"when\" leaves out every launch");
}
