"""Holds `crosskern profile` against what programs measure of themselves.

Usage: python3 bench/speed/profiler.py BIN_FOLDER cuda|opencl [CHECK...]

The checks are phases, savings, kernels, launches and memory. BIN_FOLDER is that of a build with
the tests, whose programs are the subjects. The figures are printed as JSON, by check.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(sys.argv[1])
API = sys.argv[2]
EXAMPLE = [str(FOLDER / f"example-steps-{API}"), *os.environ.get("CELLS", "").split()]
SUBJECT = str(FOLDER / f"profiled-{API}")
LAUNCHES = 5000
ROUNDS = 12
Figures = dict[str, Any]


def printed(output: str) -> list[dict[str, float]]:
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def with_sum(own: dict[str, float]) -> dict[str, float]:
    """The times that a program has printed, and their sum without the driver's start."""
    return {**own, "steps": sum(own.values()) - own.get("context", 0)}


def medians(runs: list[dict[str, float]]) -> dict[str, float]:
    return {name: statistics.median(run[name] for run in runs) for name in runs[0]}


def alone(command: list[str]) -> dict[str, float]:
    """The times of one run with no profiler, with its wall time."""
    began = time.perf_counter()
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    wall_ms = 1000 * (time.perf_counter() - began)
    return {**with_sum(printed(output)[0]), "wall": wall_ms}


def profile(command: list[str], runs: int) -> tuple[Any, str]:
    """The document, and what the program wrote in its first run."""
    words = [str(FOLDER / "crosskern"), "profile", "--json", "--runs", str(runs), "--", *command]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    return json.loads(done.stdout), done.stderr


def pair(ours: float, truth: float) -> Figures:
    return {"profile_ms": ours, "own_ms": truth, "error": ours / truth - 1}


def logged(command: list[str], runs: int) -> tuple[Any, list[tuple[bool, dict[str, float]]]]:
    """The document, and for each run whether the probe was in it and what the program printed.

    The first three runs are left out, since two of them also time the device.
    """
    with tempfile.NamedTemporaryFile("r") as log:
        script = 'echo "${CROSSKERN_PROBE:+watched}" $("$@") >>"$0"'
        document = profile(["sh", "-c", script, log.name, *command], runs)[0]
        lines = log.read().splitlines()[3:]
    return document, [(line[0] == "w", json.loads(line[line.index("{") :])) for line in lines]


@cache
def example() -> tuple[Any, dict[str, float]]:
    """The program's own clock counts only where it ran alone: CUPTI's start is in the others."""
    document, runs = logged(EXAMPLE, 16)
    return document, medians([with_sum(own) for is_watched, own in runs if not is_watched])


def phases() -> Figures:
    document, own = example()
    row = document["results"][0]
    times = {"context": row["context_ms"], **row["phases_ms"]}
    return {name: pair(ms, own[name]) for name, ms in times.items() if own[name] > 1}


def savings() -> Figures:
    """In each round the plain program and every remedy run once, in an order that rotates.

    A round gives each remedy one saving, in which the driver's start is left out as noise. The
    host may have drifted since the profile, so the savings are scaled as the plain program is.
    """
    document, profiled = example()
    wall_ms = document["results"][0]["wall_ms"]
    predicted = {each["kind"]: each["saving_ms"] for each in document["diagnoses"]}
    kinds = [kind for kind, ms in predicted.items() if ms > 0.09 * wall_ms]
    runs: dict[str, list[dict[str, float]]] = {kind: [] for kind in ["none", *kinds]}
    order = deque(runs)
    for _ in range(ROUNDS):
        for kind in order:
            runs[kind].append(alone([*EXAMPLE, kind]))
        order.rotate()

    def saved(kind: str, part: str) -> list[float]:
        rounds = zip(runs["none"], runs[kind], strict=True)
        return [plain[part] - mended[part] for plain, mended in rounds]

    scale = profiled["steps"] / medians(runs["none"])["steps"]
    found = {}
    for kind in kinds:
        low, middle, high = (scale * ms for ms in statistics.quantiles(saved(kind, "steps")))
        phases_ms = {part: scale * statistics.median(saved(kind, part)) for part in profiled}
        found[kind] = pair(predicted[kind], middle)
        found[kind] |= {"quartiles_ms": [low, high], "by_phase_ms": phases_ms}
    return found


def kernels() -> Figures:
    document, output = profile([SUBJECT, "long", "1000000"], 1)
    ours = document["results"][0]["kernels"][0]["device_ms"]
    return pair(ours, printed(output)[0]["kernel_ms"])


def launches() -> Figures:
    runs = logged([SUBJECT, "launches", str(10 * LAUNCHES)], 10)[1]
    unwatched = [own["launches_ms"] for is_watched, own in runs if not is_watched]
    watched = [own["launches_ms"] for is_watched, own in runs if is_watched]
    plain_us, watched_us = (100 * statistics.median(ms) / LAUNCHES for ms in (unwatched, watched))

    command = [SUBJECT, "launches", str(LAUNCHES)]
    # Most of this wall time is the driver's start, which drifts, so the two sides take turns.
    ours, own = [], []
    for _ in range(3):
        ours.append(profile(command, 10)[0]["results"][0]["wall_ms"])
        own += [alone(command)["wall"] for _ in range(5)]
    wall = pair(statistics.median(ours), statistics.median(own))
    return {"launch_us": plain_us, "added_us": watched_us - plain_us, "wall": wall}


def memory() -> Figures:
    found = {}
    for calls in (1_000_000, 10_000_000):
        mode = "calls" if API == "opencl" else "launches"
        words = [str(FOLDER / "crosskern"), "profile", "--json", "--runs", "1", "--"]
        with subprocess.Popen([*words, SUBJECT, mode, str(calls)], stdout=subprocess.PIPE) as child:
            assert child.stdout is not None
            row = json.load(child.stdout)["results"][0]
            peak_kib = os.wait4(child.pid, 0)[2].ru_maxrss
        counted = max(call["count"] for call in row["calls"])
        found[str(calls)] = {"counted": counted, "peak_MiB": peak_kib / 1024}
    return found


CHECKS: dict[str, Callable[[], Figures]] = {
    check.__name__: check for check in (phases, savings, kernels, launches, memory)
}

if __name__ == "__main__":
    print(json.dumps({name: CHECKS[name]() for name in sys.argv[3:] or CHECKS}, indent=1))
