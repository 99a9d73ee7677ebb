"""Runs the package's own `crosskern` command, and gives its results as flat records."""

import os
import subprocess
import threading
import warnings
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

from . import _core
from ._errors import DeviceError, InputError

COMMAND = Path(_core.__file__).parent / "bin" / "crosskern"

Record = dict[str, Any]
FilePath = str | os.PathLike[str]

_BAD_INPUT = 2


def listed(given: Any) -> list[Any]:
    """The values of an option that takes none, one or several."""
    if given is None:
        return []
    if isinstance(given, bytes | os.PathLike):
        return [os.fsdecode(given)]
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def warn_of_failures(rows: list[Record], stacklevel: int) -> bool:
    """Warns, and returns True, if a row is `wrong` or an `error`."""
    failed = any(row["status"] in ("wrong", "error") for row in rows)
    if failed:
        message = "some rows have no time:\n" + _faults(rows)
        warnings.warn(message, RuntimeWarning, stacklevel=stacklevel + 1)
    return failed


def _faults(rows: list[Record]) -> str:
    return "\n".join(
        f"{row['contender']}: {row['reason']}" for row in rows if row["status"] != "ok"
    )


def measure(
    command: str, options: Mapping[str, Any], operand: FilePath | None, stacklevel: int
) -> list[Record]:
    """Runs a measuring command. `stacklevel` is that of a warning, as seen from the caller."""
    words = [command, "--json"]
    for name, given in options.items():
        for value in listed(given):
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
    rows = _core.rows_of_document(output)
    if status == _BAD_INPUT:
        raise InputError(message or _faults(rows))
    if not warn_of_failures(rows, stacklevel + 1) and message:
        warnings.warn(message, RuntimeWarning, stacklevel=stacklevel + 1)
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
