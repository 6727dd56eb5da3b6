/* Reads the limits on a job, and gives their defaults. */
#include "cli/limit_options.h"

#include <math.h>

enum { JOB_SECONDS_DEFAULT = 3600 };

static double share_of_memory(int slots)
{
    const uint64_t total = uv_get_total_memory(), allowed = uv_get_constrained_memory();
    const uint64_t share_mib = (allowed ? MIN(allowed, total) : total) / MAX(slots, 1) / MIB;
    return (double)MAX(share_mib * MIB, GIB);
}

bool limit_options_read(const struct limit_options *options, int slots, struct slot_limits *limits, struct error *err)
{
    *limits = (struct slot_limits){.seconds = JOB_SECONDS_DEFAULT, .memory_bytes = share_of_memory(slots)};
    if (options->seconds && !(value_number((struct value){.text = options->seconds}, &limits->seconds, err) &&
                              number_check_range(limits->seconds, 0.1, INFINITY, false, err)))
        return error_prefix(err, "--job-seconds");
    if (options->memory && !(value_size((struct value){.text = options->memory}, &limits->memory_bytes, err) &&
                             number_check_range(limits->memory_bytes, MIB, INFINITY, true, err)))
        return error_prefix(err, "--job-memory");
    return true;
}

void limit_options_free(struct limit_options *options)
{
    g_free(options->seconds);
    g_free(options->memory);
}
