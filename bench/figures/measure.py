#!/usr/bin/env python3
"""Measures the manual's figures into the kept files, from which write.py fills in the pages.

Each part takes under ten minutes on an H200. A measurement that fails leaves its kept file as it
was, and its own output in build/figures. docs/performance.md says what must be installed.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import kept
from kept import ROOT, Document

OUTPUTS = "build/figures"
Measurement = Callable[[str], Document]


class Failure(Exception):
    """A measurement gave no figures that may be published."""


def output_of(command: list[str], name: str) -> str:
    with (ROOT / OUTPUTS / f"{name}.log").open("a") as log:
        print("$", shlex.join(command), file=log, flush=True)
        done = subprocess.run(
            command, cwd=ROOT, stdout=subprocess.PIPE, stderr=log, text=True, check=False
        )
        log.write(done.stdout)
    if done.returncode != 0:
        raise Failure(f"its command ended with status {done.returncode}")
    return done.stdout


def system(name: str) -> Document:
    return dict(json.loads(output_of(["build/bin/crosskern", "devices", "--json"], name))["system"])


def gpus(name: str) -> dict[str, str]:
    """The id of the first GPU through each API."""
    ids = [device["id"] for device in system(name)["devices"] if device["type"] == "gpu"]
    first = {each.partition(":")[0]: each for each in reversed(ids)}
    if not first.keys() >= set(kept.APIS):
        raise Failure("it needs a GPU through both CUDA and OpenCL")
    return {api: first[api] for api in kept.APIS}


def crosskern(arguments: str, with_cpu: bool = False) -> Measurement:
    """A command's result file. Naming the devices keeps OpenCL's CPU drivers off the cores."""

    def measure(name: str) -> Document:
        devices = [*gpus(name).values(), *(["cpu"] if with_cpu else [])]
        options = [word for device in devices for word in ("--device", device)]
        command = ["build/bin/crosskern", *arguments.split(), *options, "--json"]
        return dict(json.loads(output_of(command, name)))

    return measure


def speed(cases: str, *settings: str) -> Measurement:
    """The counters of the cases of crosskern-speed that match a filter, by the case's name."""

    def measure(name: str) -> Document:
        options = [f"--benchmark_filter={cases}", "--benchmark_format=json"]
        command = ["env", *settings, "build/bin/crosskern-speed", *options]
        found = json.loads(output_of(command, name) or "{}").get("benchmarks")
        if not found:
            raise Failure(f"this build of crosskern-speed has no case for {cases}")
        counters = {}
        for case in found:
            case_name = case["name"].partition("/iterations:")[0]
            if case.get("error_occurred") or case.get("skipped"):
                raise Failure(f"{case_name}: {case.get('error_message', 'skipped')}")
            counters[case_name] = {
                key: value for key, value in case.items() if isinstance(value, float)
            }
        return described(name, command, counters)

    return measure


def scripts(runs: dict[str, str]) -> Measurement:
    """The JSON that scripts of bench/speed print, under a name for each run."""

    def measure(name: str) -> Document:
        devices = gpus(name)
        commands = {
            key: f"python3 bench/speed/{run}".format(**devices) for key, run in runs.items()
        }
        printed = {key: json.loads(output_of(run.split(), name)) for key, run in commands.items()}
        return described(name, list(commands.values()), printed)

    return measure


def sharing(name: str) -> Document:
    """What example-mpi-sharing prints, by its API and its number of ranks."""
    devices = gpus(name)
    commands = {
        f"{api}/{ranks}": f"mpirun -n {ranks} build/bin/example-mpi-sharing {device} 256"
        for api, device in devices.items()
        for ranks in (1, 4, 8)
    }
    # The first of these two ranks has the card to itself.
    commands["alone"] = (
        f"mpirun -n 1 build/bin/example-mpi-sharing {devices['cuda']} 512"
        " : -n 1 build/bin/example-mpi-sharing cpu 512"
    )
    printed = {}
    for key, command in commands.items():
        lines = re.findall(
            r"^ *(.*?) +([\d.]+) (?:ms|MiB)$", output_of(command.split(), name), re.MULTILINE
        )
        printed[key] = {label: float(value) for label, value in lines}
    return described(name, list(commands.values()), printed)


def described(name: str, command: list[str], figures: dict[str, Any]) -> Document:
    """The figures of a program that writes no result file, with where and how they were taken."""
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    return {"system": system(name), "command": command, "time": now, "figures": figures}


KEPT_ON_DEVICE = "--scenario warm --scenario resident"
COLUMNS = " ".join(f"--size 45x{n}x{n}" for n in (12, 25, 50, 100, 200, 400))

PARTS: dict[str, dict[str, Measurement]] = {
    "apis": {
        "bench": crosskern("bench"),
        "bench-again": crosskern("bench"),
        "compare": crosskern("compare", with_cpu=True),
        "hartree": crosskern(
            "compare hartree --size 256 --fft fused --fft fused-same --fft fftw "
            f"{KEPT_ON_DEVICE} --seconds 3",
            with_cpu=True,
        ),
        "turbulence": crosskern(
            f"compare turbulence {COLUMNS} {KEPT_ON_DEVICE} --seconds 4", with_cpu=True
        ),
        "energy": crosskern(
            "compare mxdefm --size 45x600x600 --scenario resident --energy --host-watts 300 "
            "--seconds 1",
            with_cpu=True,
        ),
    },
    "kernels": {
        "peer": speed("^peer/"),
        "fused": speed("^fused/(everyday/(72|180)x|dense/(300|512)x|warm/.*single)"),
        "libraries": speed("^(hartree/.*/dense|reduction)/512/single"),
        "mxdefm": speed("^mxdefm/"),
        "step": speed("^turbulence/(step|pinned)"),
        "layer": speed("^(launch/|harness/|engine/.*/(4|512|1024|2048|16384|262144)KiB)"),
        "reproduce-mxdefm": crosskern("reproduce mxdefm --size 40x50x50 --seconds 3"),
        "reproduce-hartree": crosskern("reproduce hartree --seconds 1 --no-energy"),
    },
    "accuracy": {
        "rates": speed("^accuracy/(clpeak|pinned/up/256)"),
        "verdicts": speed("^accuracy/(self/kernel|planted)", "CROSSKERN_TRIALS=20"),
        "advice": speed("^advice/"),
        "profile": scripts(
            {
                api: f"profiler.py build/bin {api} phases savings kernels launches"
                for api in kept.APIS
            }
        ),
    },
    "interfaces": {
        "mpi": sharing,
        "python": scripts(
            {
                "cuda": "calls.py --batches 21 --device {cuda}",
                "opencl": "calls.py --batches 21 --device {opencl}",
                "cupy": "calls.py --batches 21 --device {cuda} --framework cupy",
                "torch": "calls.py --batches 21 --device {cuda} --framework torch",
            }
        ),
    },
    "cpu": {
        "threads": speed("^cpu/(threads|busy)/", "CROSSKERN_DEVICE=cpu"),
        "fortran": speed("^fortran/", "CROSSKERN_DEVICE=cpu"),
    },
    "mkl": {
        f"mkl-{precision}": speed(f"^cpu/mkl/.*/{precision}", "CROSSKERN_DEVICE=cpu")
        for precision in kept.PRECISIONS
    },
}


def main() -> int:
    measurements = {name: each for part in PARTS.values() for name, each in part.items()}
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="\n".join(f"{part:12}{', '.join(names)}" for part, names in PARTS.items()),
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="a part or a measurement")
    chosen = [
        name for given in parser.parse_args().names or PARTS for name in PARTS.get(given, [given])
    ]
    if unknown := [name for name in chosen if name not in measurements]:
        parser.error(f"there is no part or measurement {unknown[0]}; --help lists them")

    os.makedirs(ROOT / OUTPUTS, exist_ok=True)
    failed = 0
    for name in chosen:
        start = time.monotonic()
        (ROOT / OUTPUTS / f"{name}.log").unlink(missing_ok=True)
        try:
            kept.save(name, measurements[name](name))
            print(f"{name} took {time.monotonic() - start:.0f} s", flush=True)
        except (Failure, OSError, json.JSONDecodeError) as error:
            print(f"{name} failed: {error}; see {OUTPUTS}/{name}.log", file=sys.stderr, flush=True)
            failed += 1
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
