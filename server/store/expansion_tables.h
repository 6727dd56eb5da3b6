/* What a sweep is and how far its sampler has come, and an index of its rows. These go when their sweep is deleted.
 *
 * The index only copies what `jobs` and `figures` say. A block of rows gets its cells, a column at a time, once all its
 * jobs have finished. It holds for as long as the sweep has had `retries` retries, or for good if that is null. The
 * marks are a finished sweep's, and `stamp` is where the sweep stood when it was last indexed. */
#pragma once

/* clang-format off */
#define EXPANSION_TABLES \
    "CREATE TABLE sweep_files (sweep INTEGER PRIMARY KEY REFERENCES sweeps ON DELETE CASCADE," \
    "  definition TEXT NOT NULL, columns TEXT NOT NULL) STRICT;" \
    "CREATE TABLE sweep_progress (sweep INTEGER PRIMARY KEY REFERENCES sweeps ON DELETE CASCADE," \
    "  place INTEGER NOT NULL DEFAULT 0, designs INTEGER NOT NULL DEFAULT 0, expected INTEGER NOT NULL," \
    "  awaited INTEGER NOT NULL DEFAULT 0) STRICT;" \
    "CREATE TABLE row_blocks (last_job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE," \
    "  first_job INTEGER NOT NULL, sweep INTEGER NOT NULL, number INTEGER NOT NULL, retries INTEGER) STRICT;" \
    "CREATE INDEX row_blocks_by_sweep ON row_blocks (sweep, number, first_job, retries);" \
    "CREATE TABLE row_cells (block INTEGER NOT NULL REFERENCES row_blocks ON DELETE CASCADE," \
    "  position INTEGER NOT NULL, cells BLOB NOT NULL, PRIMARY KEY (block, position)) STRICT;" \
    "CREATE TABLE row_marks (sweep INTEGER PRIMARY KEY REFERENCES sweeps ON DELETE CASCADE," \
    "  stamp INTEGER NOT NULL, marks BLOB) STRICT;"
/* clang-format on */
