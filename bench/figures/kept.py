"""The kept files: crosskern's result files in docs/h200, and other programs' in docs/speed."""

import gzip
import json
import re
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
APIS = ("cuda", "opencl")
PRECISIONS = ("single", "double")
Document = dict[str, Any]


def result_file(name: str) -> Path:
    return ROOT / "docs/h200" / f"{name}.json.gz"


def speed_file(name: str) -> Path:
    return ROOT / "docs/speed" / f"{name}.json"


def save(name: str, document: Document) -> None:
    """Paths in the checkout become relative, so that a file does not name its maker's folders."""
    is_result = "results" in document
    text = json.dumps(document, indent=None if is_result else 1).replace(f"{ROOT}/", "") + "\n"
    if is_result:
        result_file(name).write_bytes(gzip.compress(text.encode(), mtime=0))
    else:
        speed_file(name).write_text(text)


@cache
def result(name: str) -> Document:
    return dict(json.loads(gzip.decompress(result_file(name).read_bytes())))


@cache
def speed(name: str) -> Document:
    return dict(json.loads(speed_file(name).read_text()))


def cores() -> int:
    """Those of the GPU's host."""
    return int(result("compare")["system"]["devices"][-1]["compute_units"])


def row(name: str, backend: str, **wanted: object) -> Document:
    """The one correct row of a result file on that backend with those keys or parameters."""
    found = [
        each
        for each in result(name)["results"]
        if each["status"] == "ok"
        and each["device"].partition(":")[0] == backend
        and wanted.items() <= (each | each["parameters"]).items()
    ]
    if len(found) != 1:
        raise LookupError(f"{name} has {len(found)} rows on {backend} with {wanted}")
    return dict(found[0])


def cases(name: str, pattern: str) -> list[Document]:
    """The figures of every case whose name the regular expression matches, but for its device."""
    figures = speed(name)["figures"]
    found = [figures[key] for key in figures if re.fullmatch(rf"{pattern}(:\d+)?", key)]
    if not found:
        raise LookupError(f"{name} has no case {pattern}")
    return found


def case(name: str, pattern: str) -> Document:
    [only] = cases(name, pattern)
    return only


def by_api(name: str, pattern: str) -> list[Document]:
    """A case's figures on CUDA and on OpenCL."""
    return [case(name, f"{pattern}/{api}") for api in APIS]


def crosskern(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    """Runs the built command, to read kept files as a user would."""
    command = [ROOT / "build/bin/crosskern", *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode not in (0, 1):  # Status 1 is a verdict of `diff`.
        done.check_returncode()
    return done
