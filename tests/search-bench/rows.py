"""Reads the front, the analysis and columns for a plot from one sweep of a million rows, on a freshly started server.

Usage: rows.py PROGRAM. Exits with 1 if a target is missed. It needs 2 GB in the temporary folder.

A thousand jobs are simulated. The rest are copies of their figures with time, energy and area scaled at random, written
straight into the database; the server then indexes them as it would any others.
"""

import contextlib
import pathlib
import re
import sqlite3
import sys
import tempfile
import time

from server import serve

SIDE = 1000
ROWS = SIDE * SIDE
PAGE_SECONDS_MAX, PEAK_MB_MAX = 0.1, 200

STEPS = {"min": 1, "max": SIDE, "step": 1}
SWEEP = {
    "workloads": [{"workload": "mfma-latency", "params": {"count": 16}}],
    "space": {"l2.latency": STEPS, "hbm.latency": STEPS},
}


def scaled(name, prime):
    return f"'$.{name}', (figures ->> '$.{name}') * (1 + i * i % {prime} / {prime}.0)"


FILL = f"""
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;
    CREATE TEMP TABLE copies AS
        WITH RECURSIVE n(i) AS (SELECT {SIDE} UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {ROWS}) SELECT i FROM n;
    INSERT INTO runs (id, input_hash, model_version, spec, state)
        SELECT i + 1, printf('%064d', i), '', '', 'done' FROM copies;
    INSERT INTO figures SELECT i + 1, json_set(figures, {scaled("time_us", 999983)}, {scaled("energy_j", 611953)},
        {scaled("area_mm2", 350377)}, '$.time_error', 0.01)
        FROM copies CROSS JOIN figures ON run = i % {SIDE} + 1;
    INSERT INTO jobs (owner, priority, held, run, state, cached, bytes, finished_us, sweep, design, label, axes)
        SELECT 1, 0, 0, i + 1, 'done', 0, 0, i, 1, i, 'mfma-latency',
        json_object('l2.latency', i / {SIDE}, 'hbm.latency', i % {SIDE}) FROM copies;
    UPDATE sweeps SET total = {ROWS}; COMMIT;
"""


def fill(program, folder):
    with serve(program, folder) as server:
        server.run({**SWEEP, "budget": SIDE})
    with contextlib.closing(sqlite3.connect(f"{folder}/store.db")) as db:
        db.executescript(FILL)
    with (serve(program, folder, "--workers", "0") as server,
          contextlib.closing(sqlite3.connect(f"{folder}/store.db")) as db):
        while not db.execute("SELECT 1 FROM row_marks WHERE length(marks) = ?", [ROWS]).fetchall():
            time.sleep(0.5)
        return peak_mb(server)


def peak_mb(server):
    return int(re.search(r"VmHWM:\s*(\d+)", pathlib.Path(f"/proc/{server.pid}/status").read_text())[1]) * 1024 / 1e6


def cpu_seconds(server):
    """Of its threads, those that have ended included."""
    return time.clock_gettime(~server.pid << 3 | 2)


def fetch(server, path, repeats, **query):
    """The best wall-clock time. Prints the server's CPU time too, which other load spares."""
    best, best_cpu = float("inf"), float("inf")
    for _ in range(repeats):
        start, start_cpu, size = time.perf_counter(), cpu_seconds(server), 0
        with server.open(f"/sweeps/1/{path}", **query) as reply:
            while block := reply.read(1 << 20):
                size += len(block)
        best, best_cpu = min(best, time.perf_counter() - start), min(best_cpu, cpu_seconds(server) - start_cpu)
    asked = "&".join(f"{key}={value}" for key, value in query.items())
    print(f"  {1000 * best:7.0f} ms ({1000 * best_cpu:6.0f} of CPU) {size / 1e6:7.2f} MB  {path}?{asked:.70}",
          flush=True)
    return best


def predict(server):
    for what, latency in (("the first", 200), ("another", 201)):
        start, start_cpu = time.perf_counter(), cpu_seconds(server)
        [answer] = server.api("/sweeps/1/predict", {"set": {"l2.latency": latency, "hbm.latency": 9}})["workloads"]
        assert not answer["simulated"]
        seconds, cpu = time.perf_counter() - start, cpu_seconds(server) - start_cpu
        print(f"  {1000 * seconds:7.0f} ms ({1000 * cpu:6.0f} of CPU) {what} prediction", flush=True)


def measure(server):
    print(f"One sweep of {ROWS:,} rows:")
    page_seconds = fetch(server, "results", 3, pareto=1, sort="energy_j")
    columns = ",".join(column["name"] for column in server.api("/sweeps/1")["columns"][-22:])
    fetch(server, "results", 3, format="f64", where="design < 100000", columns=columns)
    fetch(server, "analysis", 1)
    predict(server)
    return page_seconds, peak_mb(server)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        indexing_mb = fill(sys.argv[1], scratch)
        with serve(sys.argv[1], scratch, "--workers", "0") as running:
            page_seconds, reading_mb = measure(running)
    print(f"  The server's peak memory: {indexing_mb:.0f} MB indexing, {reading_mb:.0f} MB reading")
    met = page_seconds <= PAGE_SECONDS_MAX and max(indexing_mb, reading_mb) <= PEAK_MB_MAX
    sys.exit(0 if met else f"a page must take at most {PAGE_SECONDS_MAX} s, and the server at most {PEAK_MB_MAX} MB")
