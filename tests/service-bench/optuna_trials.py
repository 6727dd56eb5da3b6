"""Prints Optuna's no-op trials per second and per CPU-second, on SQLite, with its cheapest sampler."""

import json
import time

import optuna

TRIALS = 300

optuna.logging.set_verbosity(optuna.logging.ERROR)
study = optuna.create_study(storage="sqlite:///optuna.db", sampler=optuna.samplers.RandomSampler(seed=1))
wall, cpu = time.perf_counter(), time.process_time()
study.optimize(lambda trial: trial.suggest_int("a", 1, 1000) + trial.suggest_int("b", 1, 1000), n_trials=TRIALS)
print(json.dumps({"rate": TRIALS / (time.perf_counter() - wall), "cpuRate": TRIALS / (time.process_time() - cpu)}))
