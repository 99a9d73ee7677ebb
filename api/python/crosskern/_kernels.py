"""Your own kernels."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._context import Context, session_of
from ._dlpack import Array

Extent = int | Sequence[int]
Folder = str | os.PathLike[str]


def _listed(given: object, name: str) -> list[Any]:
    """One string or path counts as a list of one."""
    if isinstance(given, str | bytes | os.PathLike):
        return [given]
    if not isinstance(given, Iterable):
        raise TypeError(f"{name} must be a string or a list of them, not {type(given).__name__}")
    return list(given)


def _table(values: ArrayLike) -> NDArray[Any]:
    table = np.asarray(values)
    if table.dtype.kind not in "biufcV" or table.dtype.hasobject:
        raise TypeError(f"a constant holds numbers or plain structs, not {table.dtype}")
    return table.astype(table.dtype.newbyteorder("="), copy=False)


class LocalMemory(_core.LocalMemory):
    """A kernel's argument that gives each group `nbytes` of local memory.

    OpenCL takes it as a `local` pointer. A CUDA kernel has no parameter for it: all such
    arguments together form the launch's `extern __shared__` array.
    """

    def __init__(self, nbytes: int) -> None:
        super().__init__(nbytes)

    def __repr__(self) -> str:
        return f"crosskern.LocalMemory({self.nbytes})"


class Constant(_core.Constant):
    """A kernel's argument for a table that kernels only read. It keeps a copy of `values`.

    If the program has a `__constant__` variable called `name`, the table is copied there, and the
    kernel has no parameter for it. Otherwise, as on OpenCL, the kernel takes it as a pointer.
    """

    def __init__(self, context: Context, name: str, values: ArrayLike) -> None:
        table = _table(values)
        super().__init__(session_of(context), table.tobytes(), name=name)
        self._name = name
        self._dtype = table.dtype

    def __repr__(self) -> str:
        return f"<crosskern.Constant {self._name} of {self._dtype}>"

    def set(self, values: ArrayLike) -> None:
        """Replaces the table for later launches, with as many values of the same type."""
        table = _table(values)
        if table.dtype != self._dtype:
            raise TypeError(f"the constant {self._name} holds {self._dtype}, not {table.dtype}")
        self._set(table.tobytes())


class Kernel:
    """One entry point, from `Program.kernel`. It keeps its program loaded."""

    def __init__(self, program: "Program", name: str) -> None:
        self._kernel = _core.Kernel(program._program, name=name)

    @property
    def max_group_size(self) -> int:
        """The largest work-group with which this kernel can be launched."""
        return self._kernel.max_group_size

    def launch(
        self,
        *arguments: "Array | np.generic[Any] | LocalMemory | Constant",
        group: Extent,
        items: Extent | None = None,
        groups: Extent | None = None,
    ) -> None:
        """Runs the kernel in work-groups of the size `group`.

        Give either `groups`, or `items`, which is rounded up to whole groups. Each is one to three
        numbers, in the order x, y, z. Arguments are arrays, NumPy scalars of the parameter's exact
        type, LocalMemory and Constants. A host array is copied to the device, and back unless it is
        read-only. The call returns without waiting if all arrays are Buffers that no other library
        has viewed.
        """
        self._kernel.launch(arguments, items, groups, group)


class Program:
    """Kernels compiled for a context's device, or taken from the cache.

    `cuda` is CUDA C++ with no host code, and `opencl` is OpenCL C 1.2. A device needs only the text
    for its API. `defines` are macros for both, `include_folders` are searched for `#include`, and
    `name` is the file name in compiler messages. `instances` lists the CUDA template instances to
    compile, such as "scale<float, 4>". `cuda_flags` and `opencl_flags` hold one option in each
    string. They come after the flags for the context's `math`, which `own_math` leaves out.
    """

    def __init__(
        self,
        context: Context,
        *,
        cuda: str = "",
        opencl: str = "",
        defines: Mapping[str, str | int | float] | None = None,
        name: str = "program",
        include_folders: Folder | Sequence[Folder] = (),
        instances: str | Sequence[str] = (),
        cuda_flags: str | Sequence[str] = (),
        opencl_flags: str | Sequence[str] = (),
        own_math: bool = False,
    ) -> None:
        macros = {
            macro: str(int(value) if isinstance(value, bool | np.bool_) else value)
            for macro, value in (defines or {}).items()
        }
        self._program = _core.Program(
            session_of(context),
            macros,
            cuda=cuda,
            opencl=opencl,
            name=name,
            include_folders=map(os.fsencode, _listed(include_folders, "include_folders")),
            instances=_listed(instances, "instances"),
            cuda_flags=_listed(cuda_flags, "cuda_flags"),
            opencl_flags=_listed(opencl_flags, "opencl_flags"),
            own_math=own_math,
        )

    def kernel(self, name: str) -> Kernel:
        """Finds a kernel by its name in the source: "ns::blur", "scale<int>" or "sum(float*)"."""
        return Kernel(self, name)
