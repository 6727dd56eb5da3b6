/* The database's tables, as numbered steps from an empty file. */
#pragma once

#include "server/store/db.h"

/* Applies the steps that the file lacks, each in its own transaction. Leaves `db` failed if it cannot. */
void migrate(struct db *db);
