/* Keeps an expression's steps, and runs them over a stack of columns. */
#include "schema/service/sweep_formula.h"

#include "schema/suggest.h"

#include <math.h>
#include <stdint.h>

/* Writes the stack's column `target`: from a number, from the input `other`, or from itself and the column `other`. */
struct step {
    enum expr_step_kind kind;
    enum expr_operation operation;
    size_t target, other;
    double number;
};

struct compiler {
    struct formula *formula;
    size_t stacked;
};

double formula_text_code(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (; *text; text++)
        hash = (hash ^ (uint8_t)g_ascii_tolower(*text)) * 0x100000001b3;
    return ldexp((double)((hash ^ hash >> 32) << 12 >> 12 | UINT64_C(1) << 52), 900);
}

static size_t input_of(GPtrArray *names, const char *name)
{
    unsigned input = names->len;
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, &input))
        g_ptr_array_add(names, g_strdup(name));
    return input;
}

static void add_step(void *context, const struct expr_step *given)
{
    struct compiler *c = context;
    struct step step = {given->kind, given->operation, c->stacked - given->operands, c->stacked - 1, given->number};
    if (given->kind == EXPR_NAME)
        step.other = input_of(c->formula->names, given->text);
    if (given->kind == EXPR_TEXT) {
        step.number = formula_text_code(given->text);
        g_ptr_array_add(c->formula->texts, g_strdup(given->text));
    }
    g_array_append_val(c->formula->steps, step);
    c->stacked = step.target + 1;
    c->formula->height = MAX(c->formula->height, c->stacked);
}

bool formula_compile(const char *text, const char *const *labels, struct formula *formula, struct error *err)
{
    *formula = (struct formula){.names = g_ptr_array_new_with_free_func(g_free),
                                .texts = g_ptr_array_new_with_free_func(g_free),
                                .steps = g_array_new(false, false, sizeof(struct step))};
    if (!expr_list_steps(text, labels, add_step, &(struct compiler){formula, 0}, err))
        return false;
    return (formula->names->len <= FORMULA_NAMES_MAX && formula->steps->len <= FORMULA_STEPS_MAX) ||
           error_set(err, ERR_INVALID, "an expression may have at most %d names, and %d operands and operators",
                     FORMULA_NAMES_MAX, FORMULA_STEPS_MAX);
}

void formula_free(struct formula *formula)
{
    g_clear_pointer(&formula->names, g_ptr_array_unref);
    g_clear_pointer(&formula->texts, g_ptr_array_unref);
    g_clear_pointer(&formula->steps, g_array_unref);
}

/* What a column of the stack may hold. */
struct operand {
    const char *name; /* or NULL */
    const char *text; /* one of its texts, or NULL */
    bool numbers;
};

static struct operand named_operand(const char *name, const cJSON *value)
{
    struct operand operand = {.name = name, .numbers = !value};
    for (; value; value = value->next) {
        operand.text = operand.text ? operand.text : value->valuestring;
        operand.numbers |= !value->valuestring;
    }
    return operand;
}

static bool require_number(struct operand operand, struct error *err)
{
    if (operand.text && operand.name)
        return error_set(err, ERR_INVALID,
                         "%.100s can be \"%.60s\", which is text here: compare it by == or != with text in quotes",
                         operand.name, operand.text);
    return !operand.text || error_set(err, ERR_INVALID, "\"%.60s\" is text, and is used as a number", operand.text);
}

static bool check_operands(enum expr_operation operation, struct operand a, struct operand b, struct error *err)
{
    const bool alike = (a.text && b.text) || (a.numbers && b.numbers);
    return (alike && (operation == EXPR_EQUAL || operation == EXPR_UNEQUAL)) ||
           (require_number(a, err) && require_number(b, err));
}

static bool check_steps(const struct formula *formula, const cJSON *const *values, struct error *err)
{
    struct operand stack[FORMULA_STEPS_MAX] = {0};
    for (unsigned s = 0, texts = 0; s < formula->steps->len; s++) {
        const struct step *step = &g_array_index(formula->steps, struct step, s);
        struct operand *target = &stack[step->target];
        if (step->kind == EXPR_OPERATION && !check_operands(step->operation, *target, stack[step->other], err))
            return false;
        if (step->kind == EXPR_NAME)
            *target = named_operand(formula->names->pdata[step->other], values[step->other]);
        else if (step->kind == EXPR_TEXT)
            *target = (struct operand){.text = formula->texts->pdata[texts++]};
        else
            *target = (struct operand){.numbers = true};
    }
    return require_number(stack[0], err);
}

bool formula_check_texts(const struct formula *formula, const cJSON *const *values, struct error *err)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(0, NULL, true);
    for (size_t i = 0; i < formula->names->len; i++)
        for (const cJSON *value = values[i]; value; value = value->next)
            if (value->valuestring)
                g_ptr_array_add(known, value->valuestring);
    int index;
    for (size_t i = 0; known->len && i < formula->texts->len; i++)
        if (!choice_find("value", formula->texts->pdata[i], (const char *const *)known->pdata, &index, err))
            return false;
    return check_steps(formula, values, err);
}

void formula_run(const struct formula *formula, const double *const *inputs, size_t count, double *out)
{
    if (!count)
        return;
    g_autofree double *stack = g_new0(double, (formula->height * count));
    for (unsigned s = 0; s < formula->steps->len; s++) {
        const struct step *step = &g_array_index(formula->steps, struct step, s);
        double *target = stack + step->target * count;
        if (step->kind == EXPR_NAME)
            memcpy(target, inputs[step->other], count * sizeof *target);
        else if (step->kind == EXPR_OPERATION)
            expr_operate(step->operation, target, stack + step->other * count, count);
        else
            for (size_t i = 0; i < count; i++)
                target[i] = step->number;
    }
    memcpy(out, stack, count * sizeof *out);
}
