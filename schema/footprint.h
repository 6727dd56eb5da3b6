/* What a workload says of its own memory. That is far quicker to work out than the rest of its plan. */
#pragma once

#include "schema/workload.h"

/* As workload_resolve does, but the plan gets only its parameters, constants, `memory` and `memory_advice`. No
 * parameter may be "best". Free the plan even after a failure. */
bool footprint_resolve(const struct workload *workload, const struct config *config, const struct settings *params,
                       struct plan *plan, struct error *err);
