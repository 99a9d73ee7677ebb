"""Comparisons, as flat records. The command measures, in a process of its own."""

import json
import os
import subprocess
import threading
import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._context import Device, Math
from ._errors import DeviceError, InputError

COMMAND = Path(_core.__file__).parent / "bin" / "crosskern"

Record = dict[str, Any]
Scenario = Literal["cold", "cached", "per-call", "warm", "resident"]
FilePath = str | os.PathLike[str]
_T = TypeVar("_T")
OneOrMore: TypeAlias = _T | Iterable[_T]

_PHASES = ("alloc", "copy", "compile", "execute", "read", "free")
_BAD_INPUT = 2


def compare(
    workload: Literal["hartree", "hartree-reduction", "mxdefm", "turbulence"] | None = None,
    *,
    input: FilePath | None = None,
    cell: ArrayLike | None = None,
    density_unit: str | None = None,
    end_planes: Literal["keep", "drop"] | None = None,
    grid: OneOrMore[int] = (),
    sizes: Iterable[int | str | Sequence[int]] = (),
    idiffk: Literal[1, 2, 3] | None = None,
    precision: Literal["single", "double"] | None = None,
    ffts: OneOrMore[str] = (),
    scenarios: OneOrMore[Scenario] = (),
    devices: OneOrMore[str | Device] = (),
    math: Math | None = None,
    seconds: float | None = None,
    energy: bool = False,
    host_watts: float | None = None,
    save: FilePath | None = None,
) -> list[Record]:
    """Times and checks a workload on every device, and gives one record for each row.

    The arguments and their defaults are those of `crosskern compare`, and the keys those of its
    CSV. `sizes` is a list, each N or three numbers. `pandas.DataFrame` takes the result.
    """
    options = {
        "input": input,
        "cell": None if cell is None else ",".join(map(str, np.ravel(cell).tolist())),
        "density-unit": density_unit,
        "end-planes": end_planes,
        "grid": grid,
        "size": ["x".join(map(str, np.ravel(size).tolist())) for size in _listed(sizes)],
        "idiffk": idiffk,
        "precision": precision,
        "fft": ffts,
    }
    options |= _measuring(scenarios, devices, math, seconds, energy, host_watts, save)
    return _measure("compare", options, workload)


def compare_kernel(
    spec: FilePath,
    *,
    values: Mapping[str, OneOrMore[int | float | str]] | None = None,
    time_limit: float | None = None,
    scenarios: OneOrMore[Scenario] = (),
    devices: OneOrMore[str | Device] = (),
    math: Math | None = None,
    seconds: float | None = None,
    energy: bool = False,
    host_watts: float | None = None,
    save: FilePath | None = None,
) -> list[Record]:
    """The same for the kernel that a TOML spec describes, as `crosskern kernel` does.

    `values` replaces those of the spec's sizes or defines.
    """
    overrides = [
        f"{name}={','.join(map(str, _listed(given)))}" for name, given in (values or {}).items()
    ]
    options: dict[str, Any] = {"set": overrides, "time-limit": time_limit}
    options |= _measuring(scenarios, devices, math, seconds, energy, host_watts, save)
    return _measure("kernel", options, spec)


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    if isinstance(given, bytes | os.PathLike):
        return [os.fsdecode(given)]
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _measuring(
    scenarios: OneOrMore[Scenario],
    devices: OneOrMore[str | Device],
    math: Math | None,
    seconds: float | None,
    energy: bool,
    host_watts: float | None,
    save: FilePath | None,
) -> dict[str, Any]:
    return {
        "scenario": scenarios,
        "device": [each.id if isinstance(each, Device) else each for each in _listed(devices)],
        "math": math,
        "seconds": seconds,
        "energy": "true" if energy else None,
        "host-watts": host_watts,
        "save": save,
    }


def _measure(command: str, options: Mapping[str, Any], operand: FilePath | None) -> list[Record]:
    words = [command, "--json"]
    for name, given in options.items():
        for value in _listed(given):
            if value == "":  # After a bare "=", the command would take the next word.
                raise InputError(f"{name} is empty")
            words.append(f"--{name}={value}")
    if operand is not None:
        words += ["--", os.fsdecode(operand)]

    status, output, errors = _run(words)
    message = errors.decode(errors="replace").strip().removeprefix("crosskern: ")
    if status < 0 or not output:
        failure = InputError if status == _BAD_INPUT else DeviceError
        raise failure(message or f"the comparison ended with status {status}")
    rows = records(json.loads(output))
    faults = [f"{row['contender']}: {row['reason']}" for row in rows if row["status"] != "ok"]
    if status == _BAD_INPUT:
        raise InputError(message or "\n".join(faults))
    if status != 0:
        warnings.warn("\n".join(["some rows have no time:", *faults]), RuntimeWarning, stacklevel=3)
    elif message:
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return rows


def _run(words: list[str]) -> tuple[int, bytes, bytes]:
    started: Future[subprocess.Popen[bytes]] = Future()

    # On a thread of its own, since a KeyboardInterrupt inside Popen would lose the child.
    def start() -> None:
        if not started.set_running_or_notify_cancel():
            return
        try:
            # The command cleans up after one signal, and dies of a second. In a group of its own
            # it gets ours alone, whether or not Ctrl-C came from a terminal.
            child = subprocess.Popen(
                [COMMAND, *words], stdin=DEVNULL, stdout=PIPE, stderr=PIPE, process_group=0
            )
        except Exception as error:  # noqa: BLE001 - result() raises it
            started.set_exception(error)
        else:
            started.set_result(child)

    try:
        threading.Thread(target=start).start()
        output, errors = started.result().communicate()
    except BaseException:
        if not started.cancel() and started.exception() is None:
            started.result().terminate()
            started.result().communicate()
        raise
    return started.result().returncode, output, errors


def records(document: Mapping[str, Any]) -> list[Record]:
    """The rows of a result document, all with the same keys."""
    rows = document["results"]
    names = {device["id"]: device["name"] for device in document["system"]["devices"]}
    parameters = sorted({name for row in rows for name in row["parameters"]} - {"size"})
    return [
        _record(row, names.get(row["device"]))
        | {f"parameters.{name}": _flat(row["parameters"].get(name)) for name in parameters}
        for row in rows
    ]


def _flat(value: Any) -> Any:
    if isinstance(value, list):
        return "x".join(map(str, value))
    return json.dumps(value, separators=(",", ":")) if isinstance(value, dict) else value


def _record(row: Mapping[str, Any], device_name: str | None) -> Record:
    low, high = row.get("interval_ms") or (None, None)
    phases = row.get("phases_ms") or {}
    energy = row.get("energy") or {}
    ratios = row.get("ratios") or [{}]
    ratio = next((each for each in ratios if each.get("contrast") == "api"), ratios[0])

    def pick(source: Mapping[str, Any], *keys: str) -> Record:
        return {key: source.get(key) for key in keys}

    return {
        **pick(row, "experiment", "scenario", "device"),
        "device_name": device_name,
        "contender": row["contender"],
        "size": _flat(row["parameters"].get("size")),
        **pick(row, "status", "wall_ms"),
        "low_ms": low,
        "high_ms": high,
        "samples": len(row.get("samples_ms") or ()),
        "context_ms": row.get("context_ms"),
        **{f"{phase}_ms": phases.get(phase) for phase in _PHASES},
        **pick(row, "other_ms", "overlapped", "bytes", "gb_s", "joules"),
        **pick(energy, "mean_watts", "peak_watts"),
        "max_error": row.get("max_error"),
        **pick(ratio, "against", "contrast", "ratio", "verdict"),
        **pick(row, "warning", "reason"),
    }
