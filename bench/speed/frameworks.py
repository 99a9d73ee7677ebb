#!/usr/bin/env python3
"""The Hartree solve in CuPy, PyTorch and jitted JAX, against the fused path.

Each framework gets the best that array operations allow: both factor arrays are made
beforehand, and the seven sums come from three marginal sums. As in crosskern-speed, the
arrays are resident, the L2 cache is emptied before each solve, and a time is the median
of the host's clock, the wait and the reading of the sums included.
"""

import argparse
import json
import math
import multiprocessing
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from typing import Any

Array = Any
Case = tuple[int, str]

SPACING_BOHR = 0.25
WAVE = (3, -5, 7)
TOLERANCE = {"single": 1e-5, "double": 1e-12}


@dataclass
class Framework:
    xp: Any
    wait: Callable[[Array], object]
    compile: Callable[[Any], Any] = lambda function: function


def load(name: str) -> Framework:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    module = import_module(name)
    if name == "jax":
        module.config.update("jax_enable_x64", True)
        return Framework(module.numpy, module.block_until_ready, module.jit)
    if name == "torch":
        module.set_default_device("cuda")
        return Framework(module, lambda _: module.cuda.synchronize())
    if name == "cupy":
        return Framework(module, lambda _: module.cuda.Device().synchronize())
    return Framework(module, lambda _: None)


def solver(framework: Framework, n: int, real: Any) -> Callable[[Array], Any]:
    """Gives a function from a density to its potential, energy and stress, in a cube."""
    xp = framework.xp
    step = 2 * math.pi / (n * SPACING_BOHR)
    volume = (n * SPACING_BOHR) ** 3
    k = xp.arange(n, dtype=xp.float64)
    g = step * xp.where(2 * k > n, k - n, k)
    half = g[: n // 2 + 1]
    g2 = g[:, None, None] ** 2 + g[None, :, None] ** 2 + half**2
    kept = (g2 > 0) & (g2 < (math.pi / SPACING_BOHR) ** 2 - 1e-8)
    inverse = xp.where(kept, 1 / xp.where(kept, g2, 1), 0)
    copies = xp.where(half == 0, 1, 2)
    kernel = xp.asarray(8 * math.pi * inverse, dtype=real)
    # `copies` comes last: PyTorch makes float32 of a Python float times integers.
    weight = xp.asarray(8 * math.pi * (inverse / n**3) ** 2 * copies, dtype=real)

    def solve(density: Array, kernel: Array, weight: Array) -> tuple[Array, Array]:
        spectrum = xp.fft.rfftn(density)
        terms = weight * (spectrum.real**2 + spectrum.imag**2)
        yx, zx, zy = (xp.asarray(terms.sum(axis), dtype=xp.float64) for axis in range(3))
        sums = [yx.sum(0) @ half**2, yx.sum(1) @ g**2, zy.sum(1) @ g**2]
        sums += [g @ yx @ half, g @ zx @ half, g @ zy @ g]
        spectrum *= kernel
        return xp.fft.irfftn(spectrum, (n, n, n), (0, 1, 2)), xp.stack(sums)

    compiled = framework.compile(solve)

    def run(density: Array) -> tuple[Array, float, list[float]]:
        potential, sums = compiled(density, kernel, weight)
        framework.wait(potential)
        stress = sums.tolist()
        energy_density = sum(stress[:3]) / 2
        stress[:3] = [value + energy_density for value in stress[:3]]
        return potential, volume * energy_density, stress

    return run


def check(xp: Any, run: Callable[[Array], Any], case: Case, real: Any) -> None:
    """Holds a solver against the closed form for one plane wave."""
    n, precision = case
    j = xp.arange(n, dtype=xp.float64)
    turns = (WAVE[0] * j + WAVE[1] * j[:, None] + WAVE[2] * j[:, None, None]) % n
    density = xp.asarray(xp.cos(2 * math.pi / n * turns), dtype=real)
    potential, energy, stress = run(density)
    m2 = sum(m * m for m in WAVE)
    factor = 2 * (n * SPACING_BOHR) ** 2 / (math.pi * m2)
    energy_density = factor / 4
    errors = [
        float(xp.abs(potential / factor - density).max()),
        energy / (energy_density * (n * SPACING_BOHR) ** 3) - 1,
    ]
    for value, (a, b) in zip(stress, [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)]):
        errors.append(value / energy_density - 2 * WAVE[a] * WAVE[b] / m2 - (a == b))
    if not all(abs(error) <= TOLERANCE[precision] for error in errors):
        raise RuntimeError(f"wrong result at {n}^3 in {precision} precision: {errors}")


def measure(name: str, case: Case) -> float:
    """The median in milliseconds."""
    framework = load(name)
    xp = framework.xp
    n, precision = case
    real = xp.float32 if precision == "single" else xp.float64
    run = solver(framework, n, real)
    check(xp, run, case, real)
    index = xp.arange(n**3, dtype=xp.float64).reshape(n, n, n)
    density = xp.asarray(xp.sin(index * index), dtype=real)
    sweep = xp.ones(32 << 20, dtype=xp.float32)
    samples = []
    for _ in range(23):
        framework.wait(sweep.sum())
        began = time.perf_counter()
        run(density)
        samples.append(1000 * (time.perf_counter() - began))
    return statistics.median(samples[3:])


def measure_all(name: str, cases: list[Case]) -> dict[Case, float]:
    return {case: measure(name, case) for case in cases}


def fused_times(program: str, sizes: list[int]) -> dict[str, dict[Case, float]]:
    """By device, on dense arrays, which is what the frameworks take."""
    meshes = "|".join(f"{n}x{n}x{n}" for n in sizes)
    command = [program, f"--benchmark_filter=^fused/dense/({meshes})/", "--benchmark_format=json"]
    times: dict[str, dict[Case, float]] = {}
    for row in json.loads(subprocess.check_output(command))["benchmarks"]:
        if row.get("error_occurred"):
            raise RuntimeError(f"{row['name']}: {row['error_message']}")
        mesh, precision, device = row["name"].split("/")[2:5]
        times.setdefault(device, {})[int(mesh.split("x")[0]), precision] = row["fused_ms"]
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of crosskern-speed")
    parser.add_argument(
        "--sizes",
        type=int,
        nargs="+",
        choices=[96, 120, 180, 256, 300, 480, 512, 630],
        default=[256, 300, 480, 512, 630],
    )
    parser.add_argument(
        "--frameworks",
        nargs="+",
        choices=["cupy", "torch", "jax", "numpy"],
        default=["cupy", "torch", "jax"],
    )
    arguments = parser.parse_args()
    cases = [(n, precision) for precision in TOLERANCE for n in arguments.sizes]

    theirs: dict[str, dict[Case, float]] = {}
    for name in arguments.frameworks:
        # A process for each, so that no framework's memory pool stays on the device.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            theirs[name] = process.submit(measure_all, name, cases).result()
    ours = fused_times(arguments.program, arguments.sizes)

    columns = theirs | ours
    print(f"{'ms':<12}" + "".join(f"{name:>10}" for name in columns))
    for case in cases:
        row = "".join(f"{times[case]:10.3f}" for times in columns.values())
        print(f"{case[0]:<5}{case[1]:<7}{row}")
    for device, times in ours.items():
        gains = (min(each[case] for each in theirs.values()) / times[case] for case in cases)
        print(f"{device}: {statistics.geometric_mean(gains):.2f} times the fastest framework")


if __name__ == "__main__":
    main()
