/* Seeded random C programs, in the form of alu_programs.def, whose results C defines exactly. */
#pragma once

#include <glib.h>

/* Rows named random0, random1 and so on. */
char *random_programs(GRand *random, int count);
