/* The commands, one file each. argv[0] is the command's name, and the result is the exit status. */
#pragma once

#define GROUP(heading)
#define COMMAND(name, summary) int command_##name(int argc, char **argv);
#include "cli/commands.def"
#undef GROUP
#undef COMMAND
