#include "cli/command_table.h"

#include "cli/commands.h"

#include <glib.h>

const struct command command_table[] = {
#define GROUP(text) {.heading = text},
#define COMMAND(name, summary) {NULL, #name, summary, command_##name},
#include "cli/commands.def"
#undef GROUP
#undef COMMAND
};

const size_t command_table_rows = G_N_ELEMENTS(command_table);

char **command_names(void)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (size_t i = 0; i < command_table_rows; i++)
        if (command_table[i].name)
            g_strv_builder_add(names, command_table[i].name);
    return g_strv_builder_end(names);
}
