/* commands.def as a table, for main(), --help, the man page and the completion script. */
#pragma once

#include <stddef.h>

struct command {
    const char *heading; /* a row with one starts a group, and has nothing else */
    const char *name, *summary;
    int (*run)(int argc, char **argv);
};

extern const struct command command_table[];
extern const size_t command_table_rows;

#define PROGRAM_SUMMARY "cycle-level simulator of AMD CDNA GPUs"

/* The commands' names, in order. Free with g_strfreev. */
char **command_names(void);
