/* Random encodings, grown from seeds that know the formats' opcode fields and nothing of the instruction table. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Of uint64_t: plain operands for every opcode of every format, whether or not it exists. */
GArray *encoding_seeds(void);

/* Changes a few short runs of bits. */
uint64_t encoding_mutate(GRand *random, uint64_t bits);
