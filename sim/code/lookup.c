/* Finds a kernel by the name that its author would use. */
#include "sim/code/object.h"

#include <stdlib.h>

enum { NAMES_LISTED_MAX = 8 };

/* Whether a mangled C++ symbol, such as _Z5saxpyfPf or _ZN2ns5saxpyIfEEvPT_, names the function `name`. */
static bool is_mangled_from(const char *symbol, const char *name)
{
    if (!g_str_has_prefix(symbol, "_Z"))
        return false;
    const bool nested = symbol[2] == 'N';
    const char *at = symbol + 2 + strspn(symbol + 2, "NL");
    bool matches = false;
    while (g_ascii_isdigit(*at)) {
        char *part = NULL;
        const size_t length = strtoul(at, &part, 10);
        if (length > strnlen(part, length))
            return false;
        matches = length == strlen(name) && strncmp(part, name, length) == 0;
        at = nested ? part + length : "";
    }
    return matches;
}

static void list_name(GString *list, const char *name, guint position)
{
    if (position <= NAMES_LISTED_MAX)
        g_string_append_printf(list, "%s%s", position ? ", " : "", position < NAMES_LISTED_MAX ? name : "...");
}

const struct kernel *code_object_find_kernel(const struct code_object *object, const char *name, struct error *err)
{
    g_autoptr(GString) all = g_string_new(NULL), candidates = g_string_new(NULL);
    const struct kernel *found = NULL;
    guint matches = 0;
    for (guint i = 0; i < object->kernels->len; i++) {
        const struct kernel *kernel = &g_array_index(object->kernels, struct kernel, i);
        if (strcmp(kernel->metadata->name, name) == 0)
            return kernel;
        list_name(all, kernel->metadata->name, i);
        /* Each source file of a program has its own copy of a template that they share. */
        const bool is_copy = found && strcmp(found->metadata->name, kernel->metadata->name) == 0;
        if (!is_copy && is_mangled_from(kernel->metadata->name, name)) {
            list_name(candidates, kernel->metadata->name, matches++);
            found = kernel;
        }
    }
    if (matches == 1)
        return found;
    if (matches)
        error_set(err, ERR_INVALID, "\"%s\" names several kernels; choose one of %s", name, candidates->str);
    else
        error_set(err, ERR_INVALID, "the code has no kernel \"%s\"; it has %s", name,
                  all->len ? all->str : "none (assembly needs an .amdgpu_metadata block)");
    return NULL;
}
