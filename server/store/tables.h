/* The tables of users, uploads and the queue, as the first migration makes them.
 *
 * A job is something a user asked for; a run is one simulation, addressed by the hash of its input. Equal jobs refer to
 * one run, which lives as long as some job does. Times are microseconds since 1970. Rows that change with every job
 * are kept narrow, and the queue is a partial index, so neither grows slower as results pile up. */
#pragma once

/* clang-format off */

/* `lead_us`, `job_us` and `served_us` are explained in shares.c. A null limit is no limit. */
#define USER_TABLES \
    "CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE COLLATE NOCASE, role TEXT NOT NULL," \
    "  removed INTEGER NOT NULL DEFAULT 0, storage_bytes_max INTEGER, sweep_cpu_us_max INTEGER," \
    "  storage_bytes INTEGER NOT NULL DEFAULT 0, cpu_us INTEGER NOT NULL DEFAULT 0," \
    "  lead_us INTEGER NOT NULL DEFAULT 0, job_us INTEGER NOT NULL DEFAULT 1000000," \
    "  served_us INTEGER NOT NULL DEFAULT 0) STRICT;" \
    "INSERT INTO users (id, name, role) VALUES (1, 'admin', 'admin'), (2, 'workers', 'worker');" \
    "CREATE TABLE tokens (id INTEGER PRIMARY KEY AUTOINCREMENT, hash TEXT NOT NULL UNIQUE," \
    "  user INTEGER NOT NULL REFERENCES users, label TEXT, created_us INTEGER NOT NULL, revoked_us INTEGER) STRICT;"

/* `uploads` says who sent each blob and workload. Each of them is charged for it. */
#define UPLOAD_TABLES \
    "CREATE TABLE blobs (hash TEXT PRIMARY KEY, size INTEGER NOT NULL) STRICT;" \
    "CREATE TABLE blob_parts (hash TEXT NOT NULL, start INTEGER NOT NULL, data BLOB NOT NULL," \
    "  PRIMARY KEY (hash, start)) STRICT;" \
    "CREATE TABLE workloads (id TEXT PRIMARY KEY, name TEXT NOT NULL COLLATE NOCASE, file TEXT NOT NULL) STRICT;" \
    "CREATE INDEX workloads_by_name ON workloads (name);" \
    "CREATE TABLE workload_blobs (workload TEXT NOT NULL REFERENCES workloads ON DELETE CASCADE," \
    "  blob TEXT NOT NULL REFERENCES blobs, PRIMARY KEY (workload, blob)) STRICT;" \
    "CREATE INDEX workloads_by_blob ON workload_blobs (blob);" \
    "CREATE TABLE uploads (content TEXT NOT NULL, owner INTEGER NOT NULL REFERENCES users, bytes INTEGER NOT NULL," \
    "  uploaded_us INTEGER NOT NULL, PRIMARY KEY (content, owner)) STRICT;" \
    "CREATE TRIGGER charge_upload AFTER INSERT ON uploads BEGIN" \
    "  UPDATE users SET storage_bytes = storage_bytes + new.bytes WHERE id = new.owner; END;" \
    "CREATE TRIGGER refund_upload AFTER DELETE ON uploads BEGIN" \
    "  UPDATE users SET storage_bytes = storage_bytes - old.bytes WHERE id = old.owner; END;"

/* A sweep expects `total` jobs, of which `added` have rows in `jobs`. While it is `sampling` it may get more, and asks
 * for them whenever at most `wake_at` are unfinished. `paused` is the reason, and `stopped` means cancelled. Its pace is
 * measured from `paced_us`, when it had simulated `paced_jobs`. */
#define SWEEP_TABLES \
    "CREATE TABLE sweeps (id INTEGER PRIMARY KEY AUTOINCREMENT, owner INTEGER NOT NULL REFERENCES users," \
    "  name TEXT NOT NULL, model_version TEXT NOT NULL, priority INTEGER NOT NULL, cpu_us_max INTEGER," \
    "  paused TEXT, stopped INTEGER NOT NULL DEFAULT 0, deleted INTEGER NOT NULL DEFAULT 0, error TEXT," \
    "  retries INTEGER NOT NULL DEFAULT 0, created_us INTEGER NOT NULL, finished_us INTEGER," \
    "  paced_us INTEGER, paced_jobs INTEGER NOT NULL DEFAULT 0," \
    "  total INTEGER NOT NULL, sampling INTEGER NOT NULL DEFAULT 1, wake_at INTEGER NOT NULL DEFAULT 0," \
    "  added INTEGER NOT NULL DEFAULT 0, cached INTEGER NOT NULL DEFAULT 0, running INTEGER NOT NULL DEFAULT 0," \
    "  done INTEGER NOT NULL DEFAULT 0, failed INTEGER NOT NULL DEFAULT 0, cancelled INTEGER NOT NULL DEFAULT 0," \
    "  cpu_us INTEGER NOT NULL DEFAULT 0, bytes INTEGER NOT NULL DEFAULT 0) STRICT;" \
    "CREATE INDEX sweeps_open ON sweeps (id) WHERE finished_us IS NULL;" \
    "CREATE INDEX sweeps_deleted ON sweeps (id) WHERE deleted;" \
    "CREATE TABLE sweep_uploads (sweep INTEGER NOT NULL REFERENCES sweeps ON DELETE CASCADE," \
    "  workload TEXT NOT NULL REFERENCES workloads, PRIMARY KEY (sweep, workload)) STRICT;" \
    "CREATE INDEX sweeps_by_upload ON sweep_uploads (workload);"

/* A result is large and seldom read, so its figures, which make a sweep's row, are kept apart from it. */
#define RUN_TABLES \
    "CREATE TABLE runs (id INTEGER PRIMARY KEY, input_hash TEXT NOT NULL UNIQUE, model_version TEXT NOT NULL," \
    "  spec TEXT NOT NULL, upload TEXT REFERENCES workloads, state TEXT NOT NULL," \
    "  crashes INTEGER NOT NULL DEFAULT 0, losses INTEGER NOT NULL DEFAULT 0," \
    "  cpu_us INTEGER NOT NULL DEFAULT 0, bytes INTEGER NOT NULL DEFAULT 0) STRICT;" \
    "CREATE INDEX runs_by_upload ON runs (upload) WHERE upload IS NOT NULL;" \
    "CREATE TABLE figures (run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, figures TEXT NOT NULL) STRICT;" \
    "CREATE TABLE results (run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, result BLOB NOT NULL) STRICT;"

/* A job without a run failed before it could have one. One that is `held` belongs to a paused sweep. */
#define JOB_TABLES \
    "CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, owner INTEGER NOT NULL REFERENCES users," \
    "  priority INTEGER NOT NULL, held INTEGER NOT NULL, run INTEGER REFERENCES runs, state TEXT NOT NULL," \
    "  cached INTEGER NOT NULL, bytes INTEGER NOT NULL, error TEXT, finished_us INTEGER," \
    "  sweep INTEGER REFERENCES sweeps, design INTEGER, label TEXT, axes TEXT) STRICT;" \
    "CREATE INDEX jobs_queued ON jobs (owner, priority DESC, id) WHERE state = 'queued' AND NOT held;" \
    "CREATE INDEX jobs_by_run ON jobs (run, finished_us);" \
    "CREATE INDEX jobs_by_sweep ON jobs (sweep);" \
    "CREATE INDEX jobs_by_finish ON jobs (sweep, finished_us);" \
    "CREATE TRIGGER count_new_job AFTER INSERT ON jobs BEGIN" \
    "  UPDATE sweeps SET added = added + 1, cached = cached + new.cached, bytes = bytes + new.bytes," \
    "    running = running + (new.state = 'running'), done = done + (new.state = 'done')," \
    "    failed = failed + (new.state = 'failed') WHERE id = new.sweep;" \
    "  UPDATE users SET storage_bytes = storage_bytes + new.bytes WHERE id = new.owner AND new.bytes; END;" \
    "CREATE TRIGGER count_moved_job AFTER UPDATE OF state ON jobs BEGIN" \
    "  UPDATE sweeps SET cached = cached + new.cached - old.cached, bytes = bytes + new.bytes - old.bytes," \
    "    running = running + (new.state = 'running') - (old.state = 'running')," \
    "    done = done + (new.state = 'done') - (old.state = 'done')," \
    "    failed = failed + (new.state = 'failed') - (old.state = 'failed')," \
    "    cancelled = cancelled + (new.state = 'cancelled') - (old.state = 'cancelled') WHERE id = new.sweep;" \
    "  UPDATE users SET storage_bytes = storage_bytes + new.bytes - old.bytes" \
    "    WHERE id = new.owner AND new.bytes != old.bytes; END;" \
    "CREATE TRIGGER refund_job AFTER DELETE ON jobs BEGIN" \
    "  UPDATE users SET storage_bytes = storage_bytes - old.bytes WHERE id = old.owner; END;" \
    "CREATE TABLE submissions (owner INTEGER NOT NULL REFERENCES users, key TEXT NOT NULL, body_hash TEXT NOT NULL," \
    "  sweep INTEGER UNIQUE REFERENCES sweeps ON DELETE CASCADE, job INTEGER UNIQUE REFERENCES jobs ON DELETE CASCADE," \
    "  PRIMARY KEY (owner, key)) STRICT;"

/* A lease that has run out has no expiry. It stays until its run ends, so that a late result still counts. Its CPU time
 * goes to the `user` and `sweep` whose turn it was. */
#define LEASE_TABLES \
    "CREATE TABLE leases (token TEXT PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE," \
    "  worker TEXT NOT NULL, user INTEGER NOT NULL, sweep INTEGER, cpu_us INTEGER NOT NULL DEFAULT 0," \
    "  expires_us INTEGER) STRICT, WITHOUT ROWID;" \
    "CREATE INDEX leases_by_run ON leases (run);" \
    "CREATE TABLE workers (name TEXT PRIMARY KEY, slots INTEGER NOT NULL, seen_us INTEGER NOT NULL) STRICT;"

/* clang-format on */
