/* Evaluates while it parses, by precedence climbing. Expressions are short, so no tree is kept. */
#include "schema/expr.h"

#include "schema/suggest.h"
#include "schema/value.h"

#include <glib.h>
#include <math.h>

enum { DEPTH_MAX = 64, LENGTH_MAX = 4096 };

struct parser {
    const char *text, *at;
    expr_lookup *lookup;
    void *context;
    bool skipping; /* nothing is computed: on the side of && or || that does not matter, and in expr_check */
    bool checking; /* names are looked up even while skipping */
    bool exact;
    int depth;
    struct error *err;
};

enum operation { OR, AND, EQUAL, UNEQUAL, AT_MOST, AT_LEAST, LESS, GREATER, ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO };

/* "<=" comes before "<", so that the first match is the longest. */
static const struct {
    const char *token;
    int precedence;
} operators[] = {
    [OR] = {"||", 1},       [AND] = {"&&", 2},   [EQUAL] = {"==", 3},  [UNEQUAL] = {"!=", 3}, [AT_MOST] = {"<=", 4},
    [AT_LEAST] = {">=", 4}, [LESS] = {"<", 4},   [GREATER] = {">", 4}, [ADD] = {"+", 5},      [SUBTRACT] = {"-", 5},
    [MULTIPLY] = {"*", 6},  [DIVIDE] = {"/", 6}, [MODULO] = {"%", 6},
};

static const char *const function_names[] = {"ceil", "floor", "sqrt", "min", "max", NULL};

/* In the order of their names. A function takes one argument, or folds any number. */
static const struct {
    double (*apply)(double);
    double (*fold)(double, double);
} functions[] = {{.apply = ceil}, {.apply = floor}, {.apply = sqrt}, {.fold = fmin}, {.fold = fmax}};

static double operate(enum operation operation, double a, double b)
{
    switch (operation) {
    case OR: return a != 0 || b != 0;
    case AND: return a != 0 && b != 0;
    case EQUAL: return a == b;
    case UNEQUAL: return a != b;
    case AT_MOST: return a <= b;
    case AT_LEAST: return a >= b;
    case LESS: return a < b;
    case GREATER: return a > b;
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    case DIVIDE: return a / b;
    case MODULO: return fmod(a, b);
    }
    return NAN;
}

static bool refuse(struct parser *p, const char *cause)
{
    return error_set(p->err, ERR_INVALID, "%s in \"%.200s\"", cause, p->text);
}

static bool refuse_syntax(struct parser *p, const char *expected)
{
    if (!*p->at)
        return error_set(p->err, ERR_INVALID, "expected %s at the end of \"%.200s\"", expected, p->text);
    return error_set(p->err, ERR_INVALID, "expected %s at \"%.20s\" in \"%.200s\"", expected, p->at, p->text);
}

static bool check_value(struct parser *p, double value)
{
    if (p->skipping)
        return true;
    if (!isfinite(value))
        return refuse(p, "a value is not finite");
    return !p->exact || fabs(value) <= EXACT_INTEGER_MAX || refuse(p, "a value reaches 2^53 and may have been rounded");
}

static bool next_is(struct parser *p, const char *token)
{
    while (g_ascii_isspace(*p->at))
        p->at++;
    return strncmp(p->at, token, strlen(token)) == 0;
}

static bool accept(struct parser *p, const char *token)
{
    if (!next_is(p, token))
        return false;
    p->at += strlen(token);
    return true;
}

static bool is_name_start(char c)
{
    return g_ascii_isalpha(c) || c == '_';
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_' || text[length] == '.')
        length++;
    return length;
}

static bool parse_binary(struct parser *p, int min_precedence, double *value);

static bool parse_call(struct parser *p, const char *name, double *value)
{
    int function;
    if (!choice_find("function", name, function_names, &function, p->err) || !parse_binary(p, 0, value))
        return false;
    if (functions[function].apply)
        *value = functions[function].apply(*value);
    while (functions[function].fold && accept(p, ",")) {
        double next = 0;
        if (!parse_binary(p, 0, &next))
            return false;
        *value = functions[function].fold(*value, next);
    }
    return accept(p, ")") || refuse_syntax(p, "\")\"");
}

static bool parse_name(struct parser *p, double *value)
{
    g_autofree char *name = g_strndup(p->at, name_length(p->at));
    p->at += strlen(name);
    if (accept(p, "("))
        return parse_call(p, name, value);
    if (g_str_equal(name, "true") || g_str_equal(name, "false")) {
        *value = g_str_equal(name, "true");
        return true;
    }
    double index = 0;
    const bool indexed = accept(p, "[");
    if (indexed && !(parse_binary(p, 0, &index) && (accept(p, "]") || refuse_syntax(p, "\"]\""))))
        return false;
    if (p->skipping && !p->checking)
        return true;
    if (p->skipping)
        index = 0;
    if (!p->lookup)
        return error_set(p->err, ERR_INVALID, "unknown name \"%s\"", name);
    return p->lookup(p->context, name, indexed ? &index : NULL, value, p->err);
}

static bool parse_number(struct parser *p, double *value)
{
    const char *start = p->at;
    *value = g_ascii_strtod(start, (char **)&p->at);
    if (p->at == start)
        return refuse_syntax(p, "a number");
    if (!is_name_start(*p->at) || name_length(p->at) != strlen("KiB") || strncmp(p->at + 1, "iB", 2) != 0)
        return true;
    p->at += strlen("KiB");
    g_autofree char *size = g_strndup(start, (size_t)(p->at - start));
    return value_size((struct value){.text = size}, value, p->err);
}

static bool parse_operand(struct parser *p, double *value);

static bool parse_prefixed(struct parser *p, double *value)
{
    const char prefix = *p->at++;
    if (!parse_operand(p, value))
        return false;
    *value = prefix == '-' ? -*value : prefix == '!' ? *value == 0 : *value;
    return true;
}

static bool parse_operand(struct parser *p, double *value)
{
    *value = 0;
    if (++p->depth > DEPTH_MAX)
        return refuse(p, "the nesting is too deep");
    bool ok;
    if (accept(p, "("))
        ok = parse_binary(p, 0, value) && (accept(p, ")") || refuse_syntax(p, "\")\""));
    else if (*p->at && strchr("-+!", *p->at))
        ok = parse_prefixed(p, value);
    else if (is_name_start(*p->at))
        ok = parse_name(p, value);
    else if (g_ascii_isdigit(*p->at) || *p->at == '.')
        ok = parse_number(p, value);
    else
        ok = refuse_syntax(p, "a number, a name or \"(\"");
    p->depth--;
    return ok && check_value(p, *value);
}

static bool accept_operator(struct parser *p, int min_precedence, enum operation *operation)
{
    for (*operation = 0; *operation < G_N_ELEMENTS(operators); ++*operation)
        if (next_is(p, operators[*operation].token))
            return operators[*operation].precedence >= min_precedence && accept(p, operators[*operation].token);
    return false;
}

static bool parse_binary(struct parser *p, int min_precedence, double *value)
{
    if (!parse_operand(p, value))
        return false;
    for (enum operation operation; accept_operator(p, min_precedence, &operation);) {
        const bool was_skipping = p->skipping;
        p->skipping |= (operation == AND && *value == 0) || (operation == OR && *value != 0);
        double right;
        if (!parse_binary(p, operators[operation].precedence + 1, &right))
            return false;
        p->skipping = was_skipping;
        if (!p->skipping && (operation == DIVIDE || operation == MODULO) && right == 0)
            return refuse(p, "division by zero");
        *value = operate(operation, *value, right);
        if (!check_value(p, *value))
            return false;
    }
    return true;
}

static bool parse(struct parser p, double *value)
{
    if (strlen(p.text) > LENGTH_MAX)
        return error_set(p.err, ERR_INVALID, "an expression may have at most %d characters", LENGTH_MAX);
    p.at = p.text;
    return parse_binary(&p, 0, value) && (!*p.at || refuse_syntax(&p, "an operator"));
}

bool expr_evaluate(const char *text, expr_lookup *lookup, void *context, double *value, struct error *err)
{
    return parse((struct parser){.text = text, .lookup = lookup, .context = context, .err = err}, value);
}

bool expr_evaluate_exact(const char *text, expr_lookup *lookup, void *context, double *value, struct error *err)
{
    return parse((struct parser){.text = text, .lookup = lookup, .context = context, .exact = true, .err = err}, value);
}

bool expr_check(const char *text, expr_lookup *lookup, void *context, struct error *err)
{
    const struct parser p = {
        .text = text, .lookup = lookup, .context = context, .skipping = true, .checking = lookup != NULL, .err = err};
    double unused;
    return parse(p, &unused);
}

bool expr_is_identifier(const char *text)
{
    return is_name_start(*text) && !text[name_length(text)] && !strchr(text, '.');
}
