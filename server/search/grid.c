/* Reads a design's number as one digit per axis. */
#include "server/search/grid.h"

struct design grid_design(const struct sweep *sweep, int64_t number)
{
    struct design design = {0};
    for (size_t i = sweep->axis_count; i-- > 0;) {
        const int64_t count = (int64_t)sweep->axes[i].count;
        design.at[i] = (int)(number % count);
        number /= count;
    }
    return design;
}
