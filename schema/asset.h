/* The bytes that a workload refers to: code objects and data files. Whoever holds the workload knows where they are:
 * the command line reads and compiles files, the server and workers look up uploads, built-ins are in the program. */
#pragma once

#include "base/value.h"
#include "schema/arch.h"

#include <stddef.h>
#include <stdint.h>

struct asset {
    const uint8_t *data;
    size_t size;
    char hash[HASH_TEXT_SIZE];
};

#define CODE_BYTES_MAX (256 * MIB) /* a code object or its source */

enum asset_kind { ASSET_CODE, ASSET_DATA, ASSET_WORKLOAD /* the file of a built-in, by its name */ };

/* `name` is the text in the workload file: a path, or "sha256:HASH" for an upload. `arch` matters to code alone.
 * The source owns the bytes, and outlives every plan made from it. */
struct asset_source {
    bool (*open)(void *context, const char *name, enum asset_kind kind, enum arch arch, struct asset *asset,
                 struct error *err);
    void *context;
    const struct asset_source *builtins; /* has the built-in workloads and their code */
};

#define ASSET_HASH_PREFIX "sha256:"

/* The hash in a name of the form "sha256:HASH", or NULL for any other name. */
const char *asset_name_hash(const char *name);

void hash_bytes(const void *data, size_t size, char hash[HASH_TEXT_SIZE]);
