#!/usr/bin/env python3
"""What a call from Python adds to the same call from C++. It needs the package installed.

The grids have 64 cells, so that the difference is not lost in the work. The two languages take
turns, a batch at a time, and a time is the median over the batches. With a framework, two more take
turns: its own DLPack export of the call's arrays, and the C++ call with a wait for the device.
"above" is what is added beyond that export, and "wait" is the part of it that C++ would pay too if
it waited, as a call with a framework's arrays must. The times are printed as JSON, in microseconds.
"""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import crosskern as ck
import numpy as np

BATCH = 200  # As in calls.cpp
FIELDS = (
    *("u", "v", "potential_temperature", "vapour", "tke"),
    *(
        "horizontal_momentum",
        "vertical_momentum",
        "vertical_scalar",
        "vertical_tke",
        "tke_tendency",
    ),
)


@dataclass
class Call:
    run: Callable[[], object]
    shared: Sequence[Any] = ()
    """The device arrays, which with a framework are its own."""


def calls(context: ck.Context, framework: str | None) -> dict[str, Call]:
    host: dict[str, Any] = {name: np.ones((4, 4, 4), np.float32) for name in FIELDS}
    device: dict[str, Any] = {name: context.upload(array) for name, array in host.items()}
    first = device["u"]
    if framework:
        view = import_module(framework).from_dlpack
        device = {name: view(context.upload(array)) for name, array in host.items()}
    solver = ck.HartreeSolver(context, np.eye(3), (4, 4, 4), dtype=np.float32)
    faces = 100.0 * np.arange(4)
    grid = ck.TurbulenceGrid.over_terrain(
        nx=4, ny=4, spacing_x=1000, spacing_y=1000, centre_heights=faces - 50, face_heights=faces
    )
    step = ck.TurbulenceStep(context, grid, density=host["u"])
    source, target = device["u"], device["horizontal_momentum"]
    found = {
        "solve, host arrays": Call(lambda: solver.solve(host["u"], host["horizontal_momentum"])),
        "solve, buffers": Call(lambda: solver.solve(source, target), [source, target]),
        "step, 10 host arrays": Call(lambda: step.run(**host)),
        "step, 10 buffers": Call(lambda: step.run(**device), list(device.values())),
        "upload": Call(lambda: first.upload(host["u"])),
    }
    if context.device.backend != "cpu":
        kernel = ck.Program(
            context,
            cuda='extern "C" __global__ void set(float* x, float a) { *x = a; }',
            opencl="kernel void set(global float* x, float a) { *x = a; }",
        ).kernel("set")
        one = np.float32(1)
        found["launch"] = Call(lambda: kernel.launch(source, one, groups=1, group=1), [source])
    return found


def export(context: ck.Context, arrays: Sequence[Any]) -> Callable[[], None]:
    """The least that DLPack lets a consumer with a stream of its own ask for these arrays."""
    first, *others = arrays
    stream = context._session.stream()

    def run() -> None:
        first.__dlpack__(stream=stream, max_version=(1, 0))
        for array in others:
            array.__dlpack__(stream=-1, max_version=(1, 0))

    return run


def batch_microseconds(context: ck.Context, call: Callable[[], object]) -> float:
    start = time.perf_counter()
    for _ in range(BATCH):
        call()
    seconds = time.perf_counter() - start
    context.finish()
    return 1e6 * seconds / BATCH


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--framework", help="cupy or torch, whose arrays then replace the buffers")
    parser.add_argument("--batches", type=int, default=101)
    parser.add_argument(
        "--program", default=Path(__file__).parents[2] / "build/bin/crosskern-calls"
    )
    arguments = parser.parse_args()

    context = ck.Context(arguments.device, cpu_threads=1)
    words = [arguments.program, arguments.device]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as cpp:

        def in_cpp(request: str) -> float:
            assert cpp.stdin and cpp.stdout
            print(request, file=cpp.stdin, flush=True)
            return float(cpp.stdout.readline())

        def measure(name: str, call: Call) -> dict[str, float]:
            turns: list[Callable[[], float]] = [lambda: in_cpp(name)]
            turns.append(lambda: batch_microseconds(context, call.run))
            if arguments.framework:
                turns.append(lambda: batch_microseconds(context, export(context, call.shared)))
                turns.append(lambda: in_cpp(f"wait for {name}"))
            batches = [[turn() for turn in turns] for _ in range(arguments.batches)]
            native, python, *others = map(statistics.median, zip(*batches, strict=True))
            times = {"C++": native, "Python": python, "added": python - native}
            if others:
                exported, waiting = others
                above = python - native - exported
                times |= {"export": exported, "above": above, "wait": waiting - native}
            return times

        rows = {
            name: measure(name, call)
            for name, call in calls(context, arguments.framework).items()
            if call.shared or not arguments.framework
        }
    print(json.dumps(rows, indent=1))


if __name__ == "__main__":
    main()
