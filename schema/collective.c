#include "schema/collective.h"

#include <stddef.h>

#define NAME(name) #name,
const char *const collective_names[] = {COLLECTIVE_OPS(NAME) NULL};
