#include "schema/arch.h"

#include <glib.h>

static const char *const names[ARCH_COUNT] = {"gfx906", "gfx908", "gfx90a", "gfx942", "gfx950"};

const char *arch_name(enum arch arch)
{
    return names[arch];
}

bool arch_find(const char *name, enum arch *arch)
{
    for (int i = 0; i < ARCH_COUNT; i++)
        if (g_ascii_strcasecmp(name, names[i]) == 0) {
            *arch = (enum arch)i;
            return true;
        }
    return false;
}
