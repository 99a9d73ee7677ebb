"""The classes that describe your own work to `compare`."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from . import _core
from ._command import listed
from ._context import Context, Device, context_of
from ._errors import Error

Scenario = Literal["cold", "cached", "per-call", "warm", "resident"]
_ALL_SCENARIOS = get_args(Scenario)


@dataclass(frozen=True)
class Check:
    """The answer of a job's `check`, with an error and a reason beside True or False."""

    right: bool | np.bool_
    error: float = 0.0
    """The result's error, relative to the largest expected value."""
    reason: str = ""
    """The text that a `wrong` row shows."""


@dataclass(frozen=True)
class Job:
    """The work on one device, ready to run.

    Its functions should be the only owners of its buffers and programs, so that dropping the job
    releases them, in the `free` phase.
    """

    run: Callable[[], object]
    """The timed call, with any kernels and copies. The clock stops when the queue is idle."""
    _: KW_ONLY
    check: Callable[[], bool | np.bool_ | Check] | None = None
    """Checks the last call's result, untimed. An AssertionError counts as False."""
    poison: Callable[[], object] | None = None
    """Overwrites the outputs before a checked call, so that an earlier result cannot pass."""
    restore: Callable[[], object] | None = None
    """Restores an input that `run` overwrites. It runs before every call, untimed."""
    overlaps: bool = False
    """Whether `run` overlaps copies and kernels. If so, `warm` and `resident` time it with no waits
    between its phases, and measure the phases in separate calls."""
    checks_timed_calls: bool = False
    """Whether to check some of the timed calls too, so that a race shows. The checks take about a
    quarter as long as the timed calls."""


Setup = Callable[[Context, Scenario], Job]


@dataclass(frozen=True, eq=False)
class Benchmark:
    """A named piece of work, which `compare` checks and times on each device."""

    name: str
    setup: Setup | Mapping[str, Setup]
    """Makes a job on an open device. Its time counts in `cold`, `cached` and `per-call`, so make
    host data beforehand. It raises Unsupported to say that the device cannot do the work. A
    dictionary gives several variants by label, and each is compared with the first."""
    _: KW_ONLY
    parameters: Mapping[str, str | int | Sequence[int]] = field(default_factory=dict)
    """Values that tell benchmarks of the same name apart, such as {"size": n}."""
    description: str = ""
    """The heading of the benchmark's tables."""
    bytes: int = 0
    """The size of one call's inputs and outputs, from which its rate is computed."""
    scenarios: Scenario | Sequence[Scenario] = _ALL_SCENARIOS
    prepare: Callable[[Device], object] | None = None
    """Runs untimed, once in each process, before the first job. It must not open a device."""

    def __post_init__(self) -> None:
        if not self._setups() or not all(map(callable, self._setups().values())):
            raise TypeError("setup must be a function, or a dictionary of one or more")
        if not isinstance(self.parameters, Mapping):
            raise TypeError("parameters must be a dictionary")

    def _setups(self) -> Mapping[str, Setup]:
        return self.setup if isinstance(self.setup, Mapping) else {"": self.setup}


def benchmarks_in(given: Benchmark | Sequence[Benchmark]) -> list[Benchmark]:
    benchmarks = listed(given)
    for each in benchmarks:
        if not isinstance(each, Benchmark):
            raise TypeError(f"a crosskern.Benchmark is needed, not {type(each).__name__}")
    return benchmarks


def fields_of(benchmark: Benchmark) -> dict[str, Any]:
    """The benchmark as the extension takes it."""
    prepare = benchmark.prepare
    return {
        "name": benchmark.name,
        "setups": {label: partial(_set_up, each) for label, each in benchmark._setups().items()},
        "parameters": dict(benchmark.parameters),
        "description": benchmark.description,
        "bytes": benchmark.bytes,
        "scenarios": listed(benchmark.scenarios),
        "prepare": None if prepare is None else lambda device: prepare(Device(**device)),
    }


def _set_up(setup: Setup, session: _core.Session, scenario: Scenario) -> dict[str, Any]:
    job = setup(context_of(session), scenario)
    if not isinstance(job, Job):
        raise TypeError(f"setup must return a crosskern.Job, not {type(job).__name__}")
    return vars(job) | {"check": None if job.check is None else partial(_judge, job.check)}


def _judge(check: Callable[[], object]) -> dict[str, Any]:
    try:
        answer = check()
    except AssertionError as error:
        answer = Check(False, reason=reason_of(error))
    # Only a plain answer counts: a forgotten `return` or a nonzero error must not pass for one.
    right = answer.right if isinstance(answer, Check) else answer
    if not isinstance(right, bool | np.bool_):
        raise TypeError(f"check must return True, False or a Check, not {type(right).__name__}")
    return vars(answer if isinstance(answer, Check) else Check(right))


def reason_of(error: BaseException) -> str:
    """A row's reason. For an exception that is not ours, it names the type and the user's line."""
    text = str(error).strip().encode(errors="backslashreplace").decode()
    if isinstance(error, Error):
        return text
    reason = f"{type(error).__name__}: {text}" if text else type(error).__name__
    for frame, line in traceback.walk_tb(error.__traceback__):
        file = Path(frame.f_code.co_filename)
        if file.parent != Path(__file__).parent:
            return f"{reason} ({ascii(file.name)[1:-1]}, line {line})"
    return reason
