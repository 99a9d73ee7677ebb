"""What several test files use."""

import re
import sys
from pathlib import Path

import crosskern as ck
import numpy as np

PACKAGE = Path(ck.__file__).parent
DATA = PACKAGE / "share" / "crosskern"
COMMAND = Path(sys.executable).parent / "crosskern"


def samples_of(page):
    text = (Path(__file__).parents[2] / page).read_text("utf-8")
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


_BLOCKS = samples_of("docs/python.md")
# A recipe stands alone and needs another package. The other examples make one script.
RECIPES = [code for code in _BLOCKS if re.search(r"from (ase|pyscf)\b", code)]
EXAMPLES = "\n".join(code for code in _BLOCKS if code not in RECIPES)

EDGES = (10.0, 7.0, 5.0)
MESH = (8, 6, 4)
SHAPE = MESH[::-1]
# The first vector's longest wave is an eigenfunction, and this is its potential over its density.
GAIN = 8 * np.pi / (2 * np.pi / EDGES[0]) ** 2


def box_solver(context, **options):
    return ck.HartreeSolver(context, np.diag(EDGES), MESH, **options)


def wave(dtype=np.float64):
    line = np.cos(2 * np.pi * np.arange(MESH[0]) / MESH[0])
    return np.broadcast_to(line, SHAPE).astype(dtype, order="C")


def assert_close(found, expected, of_largest=1e-12):
    np.testing.assert_allclose(found, expected, rtol=0, atol=of_largest * np.abs(expected).max())


class Foreign:
    """An array that speaks DLPack alone, and records the requests that it gets."""

    def __init__(self, array):
        self.array = array
        self.requests = []

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **request):
        self.requests.append(request)
        return self.array.__dlpack__(**request)
