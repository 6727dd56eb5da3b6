"""Completes sweep 1 of a stopped server's database with copies of the results that it has, at their real size.

Each copy has a hash and a time_us of its own. The store's triggers and indexes see each row as they would a real one.
"""

import sqlite3
import sys

db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript(
    """
    PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; PRAGMA cache_size = -500000; BEGIN;
    CREATE TEMP TABLE real AS SELECT spec, upload, model_version, cpu_us, bytes, figures, result
        FROM runs JOIN figures ON figures.run = id JOIN results ON results.run = id;
    CREATE TEMP TABLE copies AS
        WITH RECURSIVE designs(design) AS (
            SELECT 0 UNION ALL SELECT design + 1 FROM designs LIMIT (SELECT total FROM sweeps WHERE id = 1))
        SELECT design, 1 + design % (SELECT count(*) FROM real) AS original FROM designs;
    DELETE FROM row_blocks; DELETE FROM row_marks; DELETE FROM leases;
    DELETE FROM jobs; DELETE FROM figures; DELETE FROM results; DELETE FROM runs;
    UPDATE sweeps SET added = 0, running = 0, done = 0, cached = 0, bytes = 0, sampling = 0, paused = NULL,
        finished_us = created_us;
    INSERT INTO runs (id, input_hash, model_version, spec, upload, state, cpu_us, bytes)
        SELECT design + 1, lower(hex(randomblob(32))), model_version, spec, upload, 'done', cpu_us, bytes
        FROM copies CROSS JOIN real ON real.rowid = original;
    INSERT INTO figures SELECT design + 1, json_set(figures, '$.time_us', abs(random() % 1000000000) / 1e6)
        FROM copies CROSS JOIN real ON real.rowid = original;
    INSERT INTO results SELECT design + 1, result FROM copies CROSS JOIN real ON real.rowid = original;
    INSERT INTO jobs (owner, priority, held, run, state, cached, bytes, finished_us, sweep, design, label, axes)
        SELECT 1, 0, 0, id, 'done', 0, bytes, id, 1, id - 1, 'tiny',
            json_object('hbm.latency', (id - 1) / 1000, 'l2.latency', (id - 1) % 1000) FROM runs;
    COMMIT; PRAGMA journal_mode = WAL;
    """
)
