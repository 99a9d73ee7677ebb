"""The kept files: crosskern's result files in docs/h200, and other programs' in docs/speed."""

import gzip
import json
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
APIS = ("cuda", "opencl")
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
