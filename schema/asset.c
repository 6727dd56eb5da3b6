#include "schema/asset.h"

#include <sodium.h>

void hash_bytes(const void *data, size_t size, char hash[HASH_TEXT_SIZE])
{
    unsigned char digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, data, size);
    sodium_bin2hex(hash, HASH_TEXT_SIZE, digest, sizeof digest);
}
