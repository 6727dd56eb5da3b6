/* Copies of the database, which holds everything, uploads included. */
#pragma once

#include "schema/error.h"

/* Writes one moment of `database` to `copy`, for its owner's eyes only, whatever a server is writing meanwhile. The
 * copy appears whole or not at all. */
bool backup_database(const char *database, const char *copy, struct error *err);
