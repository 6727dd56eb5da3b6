"""Compiles kernels.py for each GPU, runs the workload that `mfmasim init` writes, and compares with NumPy.

Usage: check.py MFMASIM
"""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import triton
from numpy.typing import NDArray
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

import kernels

Array = NDArray[np.floating]

GPUS = {"gfx90a": "mi210", "gfx942": "mi300x", "gfx950": "mi355x"}
POINTERS = {"float16": "*fp16", "float32": "*fp32"}


@dataclass
class Case:
    """A launch. The kernel takes the inputs, the output, the numbers and the constants, in that order."""

    kernel: triton.JITFunction
    inputs: dict[str, Array]
    output: str
    expected: Array
    tolerance: float
    numbers: dict[str, float]
    constants: dict[str, int]
    grid: tuple[int, int]
    warps: int


def random(dtype: str, *shape: int) -> Array:
    return np.random.default_rng(shape).uniform(-1, 1, shape).astype(dtype)


def matmul(dtype: str, m: int, n: int, k: int, tile: int, warps: int) -> Case:
    a, b = random(dtype, m, k), random(dtype, k, n)
    product = (a.astype(float) @ b.astype(float)).astype("float32")
    constants = {"TILE_M": tile, "TILE_N": tile, "TILE_K": 32 if dtype == "float32" else 64}
    grid = (triton.cdiv(m, tile), triton.cdiv(n, tile))
    return Case(kernels.matmul, {"a": a, "b": b}, "c", product, 1e-4, {"m": m, "n": n, "k": k}, constants, grid, warps)


def attention(heads: int, tokens: int, width: int, causal: bool) -> Case:
    q, k, v = random("float16", 3, heads, tokens, width)
    scale = 0.5
    shares = np.exp(scale * q.astype(float) @ k.astype(float).transpose(0, 2, 1))
    if causal:
        shares = np.tril(shares)
    mixed = (shares / shares.sum(axis=2, keepdims=True) @ v).astype("float16")
    constants = {"WIDTH": width, "QUERIES": 128, "KEYS": 64, "CAUSAL": causal}
    numbers = {"tokens": tokens, "scale": scale}
    grid = (triton.cdiv(tokens, 128), heads)
    return Case(kernels.attention, {"q": q, "k": k, "v": v}, "out", mixed, 2e-3, numbers, constants, grid, 4)


CASES = {
    "matmul fp16": matmul("float16", 256, 384, 320, tile=128, warps=8),
    "matmul fp16, ragged": matmul("float16", 101, 77, 150, tile=64, warps=4),
    "matmul fp32": matmul("float32", 96, 80, 112, tile=32, warps=2),
    "attention": attention(2, 256, 128, causal=False),
    "attention, causal and ragged": attention(3, 200, 64, causal=True),
}


def compile_into(cache: Path, case: Case, arch: str) -> None:
    """Makes the promises about alignment that Triton's launcher would."""
    arrays = case.inputs | {case.output: case.expected}
    signature = {name: POINTERS[array.dtype.name] for name, array in arrays.items()}
    signature |= {name: "i32" if isinstance(value, int) else "fp32" for name, value in case.numbers.items()}
    promises = {(i,): [["tt.divisibility", 16]] for i, name in enumerate(signature) if case.numbers.get(name, 0) % 16 == 0}
    signature |= dict.fromkeys(case.constants, "constexpr")
    os.environ["TRITON_CACHE_DIR"] = str(cache)
    source = ASTSource(case.kernel, signature, case.constants, promises)
    triton.compile(source, target=GPUTarget("hip", arch, 64), options={"num_warps": case.warps})


def mfmasim(*arguments: object) -> str:
    return subprocess.run([sys.argv[1], *map(str, arguments)], capture_output=True, text=True, check=True).stdout


def write_workload(folder: Path, case: Case) -> Path:
    """Fills in what `init` leaves open: the grid, the numbers and the buffers."""
    workload = json.loads(mfmasim("init", folder / "cache"))
    workload["params"] |= case.numbers | {"grid_x": case.grid[0], "grid_y": case.grid[1]}
    for name, array in (case.inputs | {case.output: np.full_like(case.expected, np.nan)}).items():
        np.save(folder / name, array)
        workload["buffers"][name] |= {"count": array.size, "init": {"file": f"{name}.npy"}}
    path = folder / "workload.json"
    path.write_text(json.dumps(workload))
    return path


def find_fault(folder: Path, case: Case, arch: str) -> str | None:
    compile_into(folder / "cache", case, arch)
    try:
        run = ("run", write_workload(folder, case), "--gpu", GPUS[arch], "--mode", "exact", "--json")
        timed = json.loads(mfmasim(*run))["metrics"]
        computed = json.loads(mfmasim(*run, "--dump", f"{case.output}={folder}/got.npy"))["metrics"]
    except subprocess.CalledProcessError as error:
        return str(error.stderr).strip()
    worst = np.abs(np.load(folder / "got.npy").astype(float) - case.expected.ravel()).max()
    if not worst <= case.tolerance:
        return f"an element is off by {worst}"
    if not timed["mfma_instructions"]:
        return "it ran no matrix instruction"
    return None if timed == computed else "the metrics differ with and without values"


def main() -> int:
    faults = 0
    for arch in GPUS:
        for name, case in CASES.items():
            with tempfile.TemporaryDirectory() as folder:
                fault = find_fault(Path(folder), case, arch)
            print(f"{arch} {name}: {fault or 'ok'}", flush=True)
            faults += fault is not None
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
