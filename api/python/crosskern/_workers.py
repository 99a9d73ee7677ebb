"""Workers: this program, started again to take samples in new processes."""

import inspect
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from types import FrameType
from typing import Any

from . import _core
from ._benchmark import Benchmark, benchmarks_in, fields_of
from ._errors import InputError

_served: dict[str, Benchmark] = {}
_why_not_served = "the script must pass this benchmark to crosskern.serve_workers() first"


def serve_workers(benchmarks: Benchmark | Sequence[Benchmark]) -> None:
    """Lets `compare` take its samples in new processes, which `cold` and `cached` need.

    Call it once, from your script or the package that `python -m` runs, before any device is opened
    and anything is read from standard input or written. `compare` then starts the same command
    again as a worker. In a worker, this call takes the samples and never returns. The benchmarks
    must differ in name or parameters, and their data must not change after this call.

    In a notebook, at a prompt or under a test runner, it does nothing.
    """
    global _why_not_served
    given = benchmarks_in(benchmarks)
    by_recipe = {_recipe(each): each for each in given}
    if len(by_recipe) < len(given):
        raise InputError("the benchmarks must differ in name or parameters")
    if _served:
        raise InputError("serve_workers() has been called before; pass all benchmarks to one call")
    if obstacle := _obstacle(inspect.currentframe()):
        _why_not_served = f"this program cannot be started again: {obstacle}"
        return
    _served.update(by_recipe)
    _core.serve_workers(_make)


def describe(benchmark: Benchmark) -> dict[str, Any]:
    """The benchmark for the extension. Another one of the same name gets no workers."""
    recipe = _recipe(benchmark)
    is_served = _served.get(recipe) is benchmark
    return fields_of(benchmark) | {
        "recipe": recipe if is_served else "",
        "why_not_served": f"a new process is needed, and {_why_not_served}",
    }


def _recipe(benchmark: Benchmark) -> str:
    return ascii((benchmark.name, sorted(benchmark.parameters.items())))


def _make(recipe: str) -> dict[str, Any]:
    if recipe not in _served:
        raise InputError(f"started again, the script did not serve the benchmark {recipe}")
    return describe(_served[recipe])


def _obstacle(call: FrameType | None) -> str | None:
    """Why the command line of this process might not lead to the same call again."""
    if not _is_plain_interpreter():
        return "Python is embedded in it, or its command line or working folder has changed"
    files = []
    while call := call and call.f_back:
        if call.f_globals.get("__name__") != "runpy":
            files.append(call.f_code.co_filename)
    if not files or not os.path.isfile(files[-1]):
        return "it is not a script in a file"

    # A notebook's kernel, a test runner or a debugger has frames of its own below the user's.
    script = Path(files[-1])
    spec = getattr(sys.modules["__main__"], "__spec__", None)
    if spec is not None and spec.name != "__main__":
        own = script.parents[spec.name.count(".") - 1] if spec.parent else script
        is_found = sys.flags.safe_path or os.getcwd() in sys.path
    else:
        own = script
        is_found = any(_is_same_file(word, script) for word in sys.orig_argv[1:])
    if not all(Path(file).is_relative_to(own) for file in files):
        return f"serve_workers() was not called by {script} itself, as under a notebook or pytest"
    return None if is_found else "its working folder changed before serve_workers() was called"


def _is_plain_interpreter() -> bool:
    words = Path("/proc/self/cmdline").read_bytes().split(b"\0")[:-1]
    if not words or words != [os.fsencode(word) for word in sys.orig_argv]:
        return False
    # Python finds its virtual environment from the first word.
    found = shutil.which(sys.orig_argv[0])
    is_same_path = found is not None and os.path.abspath(found) == os.path.abspath(sys.executable)
    return is_same_path and _is_same_file("/proc/self/exe", sys.executable)


def _is_same_file(one: str, other: str | Path) -> bool:
    return os.path.exists(one) and os.path.samefile(one, other)
