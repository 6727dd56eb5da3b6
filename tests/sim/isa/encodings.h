/* Random encodings, grown from seeds that know the formats' opcode fields and nothing of the instruction table. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct encoding {
    uint32_t words[4];
};

/* Of struct encoding: plain operands for every opcode of every format, whether or not it exists. */
GArray *encoding_seeds(void);

/* Changes a few short runs of bits. */
struct encoding encoding_mutate(GRand *random, struct encoding encoding);
