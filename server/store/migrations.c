/* The tables. A file's user_version counts the migrations it has had: add new ones at the end, and never edit one.
 *
 * A job is something a user asked for; a run is one simulation, addressed by the hash of its input. Equal jobs refer to
 * one run, and a run lives as long as some job wants it. Times are microseconds since 1970. */
#include "server/store/migrations.h"

enum { APPLICATION_ID = 0x4d464d41 }; /* "MFMA" */

static const char first_tables[] =
    "CREATE TABLE blobs (hash TEXT PRIMARY KEY, size INTEGER NOT NULL) STRICT;"
    "CREATE TABLE blob_parts (hash TEXT NOT NULL, start INTEGER NOT NULL, data BLOB NOT NULL,"
    "  PRIMARY KEY (hash, start)) STRICT;"

    "CREATE TABLE workloads (id TEXT PRIMARY KEY, name TEXT NOT NULL COLLATE NOCASE, file TEXT NOT NULL,"
    "  registered_us INTEGER NOT NULL) STRICT;"
    "CREATE INDEX workloads_by_name ON workloads (name, registered_us);"
    "CREATE TABLE workload_blobs (workload TEXT NOT NULL REFERENCES workloads, blob TEXT NOT NULL REFERENCES blobs,"
    "  PRIMARY KEY (workload, blob)) STRICT;"

    /* Of a sweep's `total` jobs, the first `expanded` have rows in `jobs`. The triggers below keep the counts. */
    "CREATE TABLE sweeps (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, definition TEXT NOT NULL,"
    "  columns TEXT NOT NULL, model_version TEXT NOT NULL, error TEXT,"
    "  created_us INTEGER NOT NULL, started_us INTEGER,"
    "  total INTEGER NOT NULL, expanded INTEGER NOT NULL DEFAULT 0, cached INTEGER NOT NULL DEFAULT 0,"
    "  running INTEGER NOT NULL DEFAULT 0, done INTEGER NOT NULL DEFAULT 0, failed INTEGER NOT NULL DEFAULT 0,"
    "  cancelled INTEGER NOT NULL DEFAULT 0) STRICT;"
    "CREATE INDEX sweeps_expanding ON sweeps (id) WHERE expanded < total;"
    "CREATE TABLE sweep_uploads (sweep INTEGER NOT NULL REFERENCES sweeps,"
    "  workload TEXT NOT NULL REFERENCES workloads, PRIMARY KEY (sweep, workload)) STRICT;"

    "CREATE TABLE runs (id INTEGER PRIMARY KEY, input_hash TEXT NOT NULL UNIQUE, model_version TEXT NOT NULL,"
    "  spec TEXT NOT NULL, upload TEXT REFERENCES workloads, state TEXT NOT NULL, priority INTEGER NOT NULL,"
    "  attempts INTEGER NOT NULL DEFAULT 0) STRICT;"
    "CREATE INDEX runs_queued ON runs (priority DESC, id) WHERE state = 'queued';"
    "CREATE TABLE results (run INTEGER PRIMARY KEY REFERENCES runs, figures TEXT NOT NULL,"
    "  result TEXT NOT NULL) STRICT;"

    /* A job without a run failed before it could have one. */
    "CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER REFERENCES runs, state TEXT NOT NULL,"
    "  cached INTEGER NOT NULL, error TEXT, finished_us INTEGER,"
    "  sweep INTEGER REFERENCES sweeps, design INTEGER, label TEXT, axes TEXT) STRICT;"
    "CREATE INDEX jobs_by_run ON jobs (run, state);"
    "CREATE INDEX jobs_by_sweep ON jobs (sweep);"
    "CREATE INDEX jobs_by_finish ON jobs (sweep, finished_us);"
    "CREATE TRIGGER count_new_job AFTER INSERT ON jobs BEGIN"
    "  UPDATE sweeps SET expanded = expanded + 1, cached = cached + new.cached,"
    "    running = running + (new.state = 'running'), done = done + (new.state = 'done'),"
    "    failed = failed + (new.state = 'failed') WHERE id = new.sweep; END;"
    "CREATE TRIGGER count_moved_job AFTER UPDATE OF state ON jobs BEGIN"
    "  UPDATE sweeps SET running = running + (new.state = 'running') - (old.state = 'running'),"
    "    done = done + (new.state = 'done') - (old.state = 'done'),"
    "    failed = failed + (new.state = 'failed') - (old.state = 'failed'),"
    "    cancelled = cancelled + (new.state = 'cancelled') - (old.state = 'cancelled') WHERE id = new.sweep; END;"

    /* A lease that has run out has no expiry. It stays until its run ends, so that a late result still counts. */
    "CREATE TABLE leases (token TEXT PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, worker TEXT NOT NULL,"
    "  expires_us INTEGER) STRICT;"
    "CREATE INDEX leases_by_run ON leases (run);"
    "CREATE TABLE workers (name TEXT PRIMARY KEY, slots INTEGER NOT NULL, seen_us INTEGER NOT NULL) STRICT;";

static const char *const migrations[] = {first_tables};

static void apply(struct db *db, int64_t index)
{
    g_autofree char *script = g_strdup_printf("BEGIN IMMEDIATE; %s PRAGMA application_id = %d;"
                                              "PRAGMA user_version = %d; COMMIT",
                                              migrations[index], APPLICATION_ID, (int)index + 1);
    db_script(db, script);
}

void migrate(struct db *db)
{
    const int64_t known = G_N_ELEMENTS(migrations);
    const int64_t version = db_int(db, "PRAGMA user_version");
    const bool ours = db_int(db, "PRAGMA application_id") == APPLICATION_ID;
    const bool empty = db_int(db, "SELECT count(*) FROM sqlite_schema") == 0;
    if (version < 0 || (!ours && !empty))
        db_refuse(db, ERR_INVALID, "this is another program's database");
    else if (version > known)
        db_refuse(db, ERR_INVALID,
                  "a newer mfmasim wrote this database: it is at version %d, and this program reads up to %d",
                  (int)version, (int)known);
    else
        for (int64_t i = version; i < known; i++)
            apply(db, i);
}
