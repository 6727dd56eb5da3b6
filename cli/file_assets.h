/* An asset source backed by files. It compiles source code for the architecture asked for, and keeps what it has read.
 */
#pragma once

#include "schema/asset.h"

/* Relative names start at `directory`, or at the working directory if that is NULL. */
struct asset_source file_assets_new(const char *directory);
void file_assets_free(struct asset_source *assets);
