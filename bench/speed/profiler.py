"""Holds `crosskern profile` against what programs measure of themselves.

Usage: python3 bench/speed/profiler.py BIN_FOLDER cuda|opencl [CHECK...]

The checks are phases, savings, kernels, launches and memory. BIN_FOLDER is that of a build with
the tests, whose programs are the subjects.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(sys.argv[1])
API = sys.argv[2]
EXAMPLE = [str(FOLDER / f"example-steps-{API}"), *os.environ.get("CELLS", "").split()]
SUBJECT = str(FOLDER / f"profiled-{API}")
LAUNCHES = 5000


def printed(output: str) -> list[dict[str, float]]:
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def medians(runs: list[dict[str, float]]) -> dict[str, float]:
    """Of each time that a program has printed, and of their sum without the driver's start."""
    runs = [{**own, "steps": sum(own.values()) - own.get("context", 0)} for own in runs]
    return {name: statistics.median(run[name] for run in runs) for name in runs[0]}


def alone(command: list[str], repeats: int) -> dict[str, float]:
    """The same for runs with no profiler, and their wall time."""
    runs, walls = [], []
    for _ in range(repeats):
        began = time.perf_counter()
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        walls.append(1000 * (time.perf_counter() - began))
        runs += printed(output)
    return {**medians(runs), "wall": statistics.median(walls)}


def profile(command: list[str], runs: int) -> tuple[Any, str]:
    """The document, and what the program wrote in its first run."""
    words = [str(FOLDER / "crosskern"), "profile", "--json", "--runs", str(runs), "--", *command]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    return json.loads(done.stdout), done.stderr


def show(what: str, ours: float, truth: float) -> None:
    print(f"{API} {what:24} {ours:10.3f} against {truth:10.3f} ms {ours / truth - 1:+8.1%}")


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
    return document, medians([own for is_watched, own in runs if not is_watched])


def phases() -> None:
    document, own = example()
    row = document["results"][0]
    for name, ms in {"context": row["context_ms"], **row["phases_ms"]}.items():
        if own[name] > 1:
            show(name, ms, own[name])


def savings() -> None:
    """The plain program and each remedy take turns. The driver's start is left out as noise.

    The host may have drifted since the profile, so the savings are scaled as the plain program is.
    """
    document, profiled = example()
    wall_ms = document["results"][0]["wall_ms"]
    predicted = {each["kind"]: each["saving_ms"] for each in document["diagnoses"]}
    kinds = [kind for kind, ms in predicted.items() if ms > 0.09 * wall_ms]
    times: dict[str, list[float]] = {kind: [] for kind in ["none", *kinds]}
    for _ in range(5):
        for kind, own in times.items():
            own.append(alone([*EXAMPLE, kind], 1)["steps"])
    plain_ms = statistics.median(times["none"])
    show("plain, after the profile", plain_ms, profiled["steps"])
    for kind in kinds:
        saved_ms = (1 - statistics.median(times[kind]) / plain_ms) * profiled["steps"]
        show(f"{kind} ({saved_ms / wall_ms:.0%})", predicted[kind], saved_ms)


def kernels() -> None:
    document, output = profile([SUBJECT, "long", "1000000"], 1)
    ours = document["results"][0]["kernels"][0]["device_ms"]
    show("kernel against events", ours, printed(output)[0]["kernel_ms"])


def launches() -> None:
    runs = logged([SUBJECT, "launches", str(10 * LAUNCHES)], 10)[1]
    unwatched = [own["launches_ms"] for is_watched, own in runs if not is_watched]
    watched = [own["launches_ms"] for is_watched, own in runs if is_watched]
    plain_us, watched_us = (100 * statistics.median(ms) / LAUNCHES for ms in (unwatched, watched))
    print(f"{API} a launch takes {plain_us:.2f} us, and {watched_us - plain_us:+.2f} us if watched")

    command = [SUBJECT, "launches", str(LAUNCHES)]
    row = profile(command, 10)[0]["results"][0]
    show("wall time", row["wall_ms"], alone(command, 5)["wall"])


def memory() -> None:
    for calls in (1_000_000, 10_000_000):
        mode = "calls" if API == "opencl" else "launches"
        words = [str(FOLDER / "crosskern"), "profile", "--json", "--runs", "1", "--"]
        with subprocess.Popen([*words, SUBJECT, mode, str(calls)], stdout=subprocess.PIPE) as child:
            assert child.stdout is not None
            row = json.load(child.stdout)["results"][0]
            peak_kib = os.wait4(child.pid, 0)[2].ru_maxrss
        counted = max(call["count"] for call in row["calls"])
        print(f"{API} {calls} calls: {counted} counted, in at most {peak_kib / 1024:.0f} MiB")


CHECKS: dict[str, Callable[[], None]] = {
    check.__name__: check for check in (phases, savings, kernels, launches, memory)
}

if __name__ == "__main__":
    for chosen in sys.argv[3:] or CHECKS:
        CHECKS[chosen]()
