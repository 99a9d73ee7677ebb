#!/usr/bin/env python3
"""Writes the manual's figures from the kept files, which measure.py makes.

A page marks each figure as <!--name-->text<!--/-->, where the name is that of a function in this
folder. It needs build/bin/crosskern, and unless it only checks, chromium for the report's picture.
"""

import argparse
import difflib
import re
import sys
from pathlib import Path

import accuracy  # noqa: F401
import apis  # noqa: F401
import cpu  # noqa: F401
import interfaces  # noqa: F401
import kernels  # noqa: F401
import samples
from kept import ROOT
from text import FIGURES

MARKED = re.compile(r"<!--(\w+)-->(?:(?!<!--).)*<!--/-->", re.DOTALL)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and fail if a figure is out of date"
    )
    is_check = parser.parse_args().check

    pages: dict[Path, str] = {
        page: page.read_text() for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    }
    marked = [name for text in pages.values() for name in MARKED.findall(text)]
    faults = [f"no function writes {name}" for name in marked if name not in FIGURES]
    faults += [
        f"{name} stands {marked.count(name)} times" for name in FIGURES if marked.count(name) != 1
    ]
    faults += [
        f"{page.name} has a mark without its other half"
        for page, text in pages.items()
        if re.search(r"<!--(\w+|/)-->", MARKED.sub("", text))
    ]
    if faults:
        sys.exit("\n".join(faults))

    is_stale = False
    for page, text in pages.items():
        fresh = MARKED.sub(lambda mark: f"<!--{mark[1]}-->{FIGURES[mark[1]]()}<!--/-->", text)
        if fresh == text:
            continue
        is_stale = True
        old, new = text.splitlines(keepends=True), fresh.splitlines(keepends=True)
        sys.stdout.writelines(difflib.unified_diff(old, new, page.name, "the kept files", n=0))
        if not is_check:
            page.write_text(fresh)
    if is_check and is_stale:
        sys.exit("those figures disagree with the kept files; run bench/figures/write.py")
    if not is_check:
        samples.draw_report()
    return 0


if __name__ == "__main__":
    sys.exit(main())
