/* What a sweep is, beside where it stands in the queue. These rows go when their sweep is deleted. */
#pragma once

#define EXPANSION_TABLES                                                                                               \
    "CREATE TABLE sweep_files (sweep INTEGER PRIMARY KEY REFERENCES sweeps ON DELETE CASCADE,"                         \
    "  definition TEXT NOT NULL, columns TEXT NOT NULL) STRICT;"
