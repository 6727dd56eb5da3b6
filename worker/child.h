/* How the program starts copies of itself that must not outlive it. */
#pragma once

#include <stdbool.h>

/* The running program, even if its file has since been replaced by another build. */
#define OWN_PROGRAM "/proc/self/exe"

/* The parent passes its process id in this option. */
#define PARENT_OPTION "parent"

/* Has the kernel kill this process when its parent dies. False if that has happened already. */
bool die_with_parent(int parent);
