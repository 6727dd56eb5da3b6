"""Writes a code object and a workload file for a matrix product and for attention, and runs neither.

Usage: write.py MFMASIM FOLDER [ARCHITECTURE]

The sizes are parameters, which must stay multiples of 16.
"""

import json
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import kernels
from building import Build, draft


@dataclass
class Workload:
    """Holds expressions over the build's numbers and `params`."""

    build: Build
    params: dict[str, int]
    counts: dict[str, str]
    grid: list[str]
    flops: str


def attention(causal: bool) -> Workload:
    pointers = dict.fromkeys(("q", "k", "v", "out"), "fp16")
    constants = {"WIDTH": 128, "QUERIES": 128, "KEYS": 64, "CAUSAL": causal}
    build = Build(kernels.attention, pointers, {"tokens": 2048, "scale": 128**-0.5}, dict(constants), 4)
    counts = dict.fromkeys(pointers, "heads * tokens * 128")
    keys = "(tokens + 1) / 2" if causal else "tokens"
    return Workload(build, {"heads": 32}, counts, ["ceil(tokens / 128)", "heads"], f"4 * heads * tokens * {keys} * 128")


WORKLOADS = {
    "matmul": Workload(
        Build(
            kernels.matmul,
            {"a": "fp16", "b": "fp16", "c": "fp32"},
            {"m": 4096, "n": 4096, "k": 4096},
            {"TILE_M": 128, "TILE_N": 128, "TILE_K": 64},
            8,
        ),
        {},
        {"a": "m * k", "b": "k * n", "c": "m * n"},
        ["ceil(m / 128)", "ceil(n / 128)"],
        "2 * m * n * k",
    ),
    "attention": attention(causal=False),
    "attention-causal": attention(causal=True),
}


def write(folder: Path, name: str, wanted: Workload, arch: str) -> None:
    with tempfile.TemporaryDirectory() as cache:
        workload = draft(Path(cache), wanted.build, arch)
        shutil.copyfile(workload["code"], folder / f"{name}.hsaco")
    for guess in ("grid_x", "grid_y", "grid_z", "elements"):
        del workload["params"][guess]
    workload["params"] |= wanted.params
    workload |= {"code": f"{name}.hsaco", "flops": wanted.flops}
    workload["launches"][0]["grid"] = wanted.grid
    for buffer, count in wanted.counts.items():
        workload["buffers"][buffer]["count"] = count
    (folder / f"{name}.json").write_text(json.dumps(workload, indent=2) + "\n")


def main() -> None:
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for name, wanted in WORKLOADS.items():
        write(folder, name, wanted, sys.argv[3] if len(sys.argv) > 3 else "gfx942")


if __name__ == "__main__":
    main()
