#include "schema/mfma.h"

#include <glib.h>

const struct mfma_def mfma_defs[MFMA_COUNT] = {
#define ON(name, ...) {#name, __VA_ARGS__}
#define ABSENT {0}
#define MFMA(id, m, n, k, blocks, a, b, cd, kind, ...)                                                                 \
    {m, n, k, blocks, MFMA_##a, MFMA_##b, MFMA_##cd, MFMA_##kind, {[ARCH_GFX908] = __VA_ARGS__}},
#include "schema/mfma.def"
};

bool mfma_find(const char *name, enum mfma_id *id)
{
    for (int i = 0; i < MFMA_COUNT; i++)
        for (int arch = 0; arch < ARCH_COUNT; arch++) {
            const char *spelling = mfma_defs[i].on[arch].name;
            if (spelling && g_ascii_strcasecmp(name, spelling) == 0) {
                *id = (enum mfma_id)i;
                return true;
            }
        }
    return false;
}

unsigned mfma_type_bits(enum mfma_type type)
{
    static const uint8_t bits[] = {[MFMA_F64] = 64,  [MFMA_F32] = 32,  [MFMA_XF32] = 32, [MFMA_F16] = 16,
                                   [MFMA_BF16] = 16, [MFMA_FP8] = 8,   [MFMA_BF8] = 8,   [MFMA_I32] = 32,
                                   [MFMA_I8] = 8,    [MFMA_F8F6F4] = 8};
    return bits[type];
}
