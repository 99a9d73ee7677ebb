"""Comparisons. The library runs your own benchmarks, and the command runs workloads and specs."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _workers
from ._benchmark import Benchmark, Scenario, benchmarks_in
from ._command import FilePath, Record, listed, measure, warn_of_failures
from ._context import Device, Math

_T = TypeVar("_T")
OneOrMore: TypeAlias = _T | Iterable[_T]
Workload = Literal["hartree", "hartree-reduction", "mxdefm", "turbulence"]


class Measuring(TypedDict, total=False):
    """The keywords that every comparison takes. Each has the meaning of the command's option."""

    scenarios: OneOrMore[Scenario]
    devices: OneOrMore[str | Device]
    math: Math | None
    seconds: float | None
    time_limit: float | None
    energy: bool
    host_watts: float | None
    save: FilePath | None


class Results:
    """What `compare` found for your benchmarks. `print` shows the findings and the main tables."""

    def __init__(self, results: _core.Results) -> None:
        self._results = results

    def __repr__(self) -> str:
        return self.to_text()

    @property
    def findings(self) -> list[str]:
        """The conclusions drawn from the ratios, in sentences."""
        return self._results.findings()

    @cached_property
    def rows(self) -> list[Record]:
        """A dictionary for each row, keyed by the CSV's columns. `pandas.DataFrame` takes them."""
        return _core.rows_of_document(self.to_json().encode())

    @property
    def interrupted(self) -> bool:
        """Whether `progress` stopped the run, so that these are its rows so far."""
        return self._results.interrupted

    def to_text(self, *, details: bool = False) -> str:
        """The findings, and the tables that they rest on. With `details`, every table."""
        return self._results.text(details)

    def to_json(self) -> str:
        return self._results.json()

    def to_csv(self) -> str:
        return self._results.csv()

    def to_markdown(self) -> str:
        return self._results.markdown()

    def save(self, file: FilePath) -> Path:
        """Writes a result file for `crosskern show`, `report` and `diff`, and returns its path.

        If this run was interrupted or has no `ok` row, and `file` already holds results, that file
        is kept and NAME.partial.json is written beside it.
        """
        return Path(os.fsdecode(self._results.save(os.fsencode(file))))


@overload
def compare(
    workload: Benchmark | list[Benchmark] | tuple[Benchmark, ...],
    *,
    progress: Callable[[str], bool | None] | None = None,
    **options: Unpack[Measuring],
) -> Results: ...
@overload
def compare(
    workload: Workload | None = None,
    *,
    input: FilePath | None = None,
    cell: ArrayLike | None = None,
    axis_order: Literal["zyx", "xyz"] | None = None,
    density_unit: str | None = None,
    end_planes: Literal["keep", "drop"] | None = None,
    grid: OneOrMore[int] = (),
    sizes: Iterable[int | str | Sequence[int]] = (),
    idiffk: Literal[1, 2, 3] | None = None,
    precision: Literal["single", "double"] | None = None,
    ffts: OneOrMore[str] = (),
    **options: Unpack[Measuring],
) -> list[Record]: ...
def compare(workload: Any = None, **options: Any) -> Results | list[Record]:
    """Checks and times work on every device.

    For a Benchmark, or a list of them, it returns Results. `progress` is called at each step; if it
    returns False, the run ends with the rows so far.

    For the name of a built-in workload, it runs `crosskern compare` with the keywords as options,
    and returns a dictionary for each row. Each entry of `sizes` is one number or three.
    """
    if workload is None or isinstance(workload, str):
        return _compare_workload(workload, **options)
    return _compare_benchmarks(benchmarks_in(workload), **options)


def compare_kernel(
    spec: FilePath,
    *,
    values: Mapping[str, OneOrMore[int | float | str]] | None = None,
    **options: Unpack[Measuring],
) -> list[Record]:
    """Checks and times the kernel that a TOML spec describes, as `crosskern kernel` does.

    `values` overrides the spec's sizes and defines by name, as `--set` does.
    """
    overrides = [
        f"{name}={','.join(map(str, listed(given)))}" for name, given in (values or {}).items()
    ]
    return measure("kernel", {"set": overrides} | _flags(_settings(options)), spec, stacklevel=2)


def _compare_workload(
    workload: str | None,
    *,
    input: Any = None,
    cell: Any = None,
    axis_order: Any = None,
    density_unit: Any = None,
    end_planes: Any = None,
    grid: Any = (),
    sizes: Any = (),
    idiffk: Any = None,
    precision: Any = None,
    ffts: Any = (),
    **options: Any,
) -> list[Record]:
    flags = {
        "input": input,
        "cell": None if cell is None else ",".join(map(str, np.ravel(cell).tolist())),
        "axis-order": axis_order,
        "density-unit": density_unit,
        "end-planes": end_planes,
        "grid": grid,
        "size": ["x".join(map(str, np.ravel(size).tolist())) for size in listed(sizes)],
        "idiffk": idiffk,
        "precision": precision,
        "fft": ffts,
    }
    return measure("compare", flags | _flags(_settings(options)), workload, stacklevel=3)


def _compare_benchmarks(
    benchmarks: list[Benchmark], *, progress: Any = None, **options: Any
) -> Results:
    settings = _settings(options)
    if progress is not None and not callable(progress):
        raise TypeError(f"progress must be a function, not {type(progress).__name__}")
    file = settings["save"]
    if file is not None:
        _core.check_results_file(os.fsencode(file))
    described = [_workers.describe(each) for each in benchmarks]
    found, stopped_by = _core.compare(described, progress=progress, **settings)
    results = Results(found)
    try:
        if file is not None:
            results.save(file)
    finally:
        if stopped_by is not None:
            raise stopped_by
    warn_of_failures(results.rows, stacklevel=3)
    return results


def _settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """Every keyword of Measuring, with None for what is not given."""
    settings: dict[str, Any] = dict.fromkeys(Measuring.__annotations__)
    for name in options.keys() - settings.keys():
        raise TypeError(f"this comparison takes no keyword '{name}'")
    settings |= options
    devices = [
        each.id if isinstance(each, Device) else each for each in listed(settings["devices"])
    ]
    return settings | {
        "scenarios": listed(settings["scenarios"]),
        "devices": devices,
        "energy": bool(settings["energy"]),
    }


def _flags(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings under the names of the command's options."""
    names = {"scenarios": "scenario", "devices": "device"}
    flags = {names.get(name, name.replace("_", "-")): value for name, value in settings.items()}
    return flags | {"energy": "true" if settings["energy"] else None}
