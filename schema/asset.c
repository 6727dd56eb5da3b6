#include "schema/asset.h"

#include <glib.h>
#include <sodium.h>

const char *asset_name_hash(const char *name)
{
    if (!g_str_has_prefix(name, ASSET_HASH_PREFIX))
        return NULL;
    const char *hash = name + strlen(ASSET_HASH_PREFIX);
    const size_t digits = strspn(hash, "0123456789abcdef");
    return digits == HASH_TEXT_SIZE - 1 && !hash[digits] ? hash : NULL;
}

void hash_bytes(const void *data, size_t size, char hash[HASH_TEXT_SIZE])
{
    unsigned char digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, data, size);
    sodium_bin2hex(hash, HASH_TEXT_SIZE, digest, sizeof digest);
}
