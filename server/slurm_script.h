/* The batch script of a worker. */
#pragma once

#include "server/slurm.h"

/* All of it but the token. Free with g_free. */
char *slurm_script_body(const struct slurm_settings *settings);

/* Free with g_free. */
char *slurm_script(const char *body, const char *token);
