"""Measures `predict`: its error on designs that it has not seen, the error that it states, and how long it takes.

Usage: predict.py PROGRAM FOLDER. Exits with 1 if a target is missed.

Each workload has a sweep of 120 designs over four axes, and 20 other designs are predicted and then simulated. The last
case is a grid, where those 20 lie between its values. The store starts empty, or the 20 would be found there.
"""

import random
import shutil
import statistics
import sys
import time

from server import serve

OTHERS = 20
ERROR_MAX, FACTOR_MAX, MS_MAX = 0.04, 2, 50
FIGURES = ("time_us", "power_w", "energy_j")

GEMM = {"workload": "gemm", "params": {"m": 2048, "n": 2048, "k": 512}}
ATTENTION = {"workload": "attention", "params": {"seq": 1024, "heads": 32}}
RMSNORM = {"workload": "rmsnorm", "params": {"rows": 256}}
SAMPLED = {"sampler": "lhs", "budget": 120}
CHIP = {
    "chip.cus_per_xcd": list(range(12, 50, 2)),
    "chip.clock_mhz": list(range(1200, 2500, 100)),
    "mfma.scale": [0.5, 0.75, 1, 1.5, 2, 3],
    "hbm.gb_per_s": list(range(1000, 8500, 500)),
}
CORES = {
    "mfma.cores_per_cu": [1, 2, 4, 8],
    "mfma.scale": [0.25, 0.5, 1, 2, 4],
    "l2.size": [2**power for power in range(19, 25)],
    "hbm.gb_per_s": [500, 1000, 2000, 4000, 8000],
}
MEMORY = {
    "chip.cus_per_xcd": list(range(8, 42, 2)),
    "chip.clock_mhz": list(range(1200, 2500, 100)),
    "hbm.latency": list(range(100, 900, 100)),
    "hbm.gb_per_s": list(range(1000, 8500, 500)),
}
GRID = {
    "chip.cus_per_xcd": [12, 20, 28, 38, 48],
    "chip.clock_mhz": [1200, 1800, 2400],
    "mfma.scale": [0.5, 3],
    "hbm.gb_per_s": [1000, 2000, 4000, 8000],
}

# A name, the sweep, and the values that the other designs are drawn from.
CASES = [
    ("gemm, Latin hypercube", {"workloads": [GEMM], "space": CORES, **SAMPLED}, CORES),
    ("rmsnorm, Latin hypercube", {"workloads": [RMSNORM], "space": MEMORY, **SAMPLED}, MEMORY),
    ("attention, Latin hypercube", {"workloads": [ATTENTION], "space": CHIP, **SAMPLED}, CHIP),
    ("attention, search", {"workloads": [ATTENTION], "space": CHIP, "sampler": "search", "budget": 120}, CHIP),
    ("attention, grid", {"workloads": [ATTENTION], "space": GRID}, CHIP),
]


def simulate(server, job):
    job = server.api("/jobs", job)
    while job["state"] in ("queued", "running"):
        job = server.api(f"/jobs/{job['id']}", wait=60)
    return job["result"]["metrics"]


def predict_others(server, sweep, values):
    """Pairs of a prediction and the simulated metrics, and the milliseconds of each request."""
    draw, pairs, times = random.Random(1), [], []
    while len(pairs) < OTHERS:
        design = {axis: draw.choice(choices) for axis, choices in values.items()}
        started = time.perf_counter()
        [answer] = server.api(f"/sweeps/{sweep['id']}/predict", {"set": design, "explain": True})["workloads"]
        times.append(1000 * (time.perf_counter() - started))
        if not answer["simulated"] and not (answer["reason"] or "").startswith("this design fails"):
            assert not answer["reason"], answer["reason"]
            pairs.append((answer, simulate(server, answer["job"])))
    return pairs, times


def measure(server, name, file, values):
    pairs, times = predict_others(server, server.run(file), values)
    print(f"{name}: {times[0]:.0f} ms to learn, then a median of {statistics.median(times[1:]):.1f} ms")
    found = {}
    for figure in FIGURES:
        true = statistics.mean(abs(answer["metrics"][figure] / real[figure] - 1) for answer, real in pairs)
        stated = statistics.mean(answer["errors"][figure] for answer, _ in pairs)
        print(f"  {figure:10} off by {true:.1%} on average, and states {stated:.1%}", flush=True)
        found[figure] = true, stated
    true, stated = found["time_us"]
    is_near = true <= ERROR_MAX or file.get("sampler") != "lhs"
    return is_near and 1 / FACTOR_MAX <= stated / true <= FACTOR_MAX and statistics.median(times) <= MS_MAX


if __name__ == "__main__":
    shutil.rmtree(sys.argv[2], ignore_errors=True)
    with serve(*sys.argv[1:3]) as running:
        met = [measure(running, *case) for case in CASES]
    sys.exit(0 if all(met) else f"time must be within {ERROR_MAX:.0%}, as stated to a factor of {FACTOR_MAX}")
