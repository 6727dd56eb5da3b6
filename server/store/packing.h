/* Results are stored compressed, each with a checksum. */
#pragma once

#include <glib.h>

GBytes *pack_text(const char *text);

/* NULL if the bytes are damaged. Free with g_free. */
char *unpack_text(const void *packed, size_t size);
