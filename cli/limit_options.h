/* The options that limit a job, which `serve` and `worker` share. */
#pragma once

#include "worker/slot.h"

struct limit_options {
    char *seconds, *memory;
};

#define LIMIT_OPTION_ENTRIES(options)                                                                                  \
    {"job-seconds",                                                                                                    \
     0,                                                                                                                \
     0,                                                                                                                \
     G_OPTION_ARG_FILENAME,                                                                                            \
     (void *)&(options)->seconds,                                                                                      \
     "Fail a job that runs longer (default: 3600)",                                                                    \
     "SECONDS"},                                                                                                       \
        {"job-memory",                                                                                                 \
         0,                                                                                                            \
         0,                                                                                                            \
         G_OPTION_ARG_FILENAME,                                                                                        \
         (void *)&(options)->memory,                                                                                   \
         "Fail a job that needs more (default: a slot's share of the machine)",                                        \
         "SIZE"}

bool limit_options_read(const struct limit_options *options, int slots, struct slot_limits *limits, struct error *err);
void limit_options_free(struct limit_options *options);
