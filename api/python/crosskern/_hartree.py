"""The Hartree solver."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._context import Buffer, Context, session_of
from ._dlpack import Array, is_on_cuda
from ._errors import InputError


@dataclass(slots=True)
class Dipole:
    """What the dipole correction found."""

    moment: float
    """Electrons times Bohr, along the slab's normal on the third vector's side."""
    jump: float
    """Where the potential jumps, as a fraction of the third vector."""


@dataclass(slots=True, eq=False)
class HartreeResult:
    """The result of `HartreeSolver.solve`."""

    potential: Any
    """Ry. The array that was passed, or else a new NumPy array or Buffer."""
    charge: float
    """Electrons."""
    energy: float
    """Ry."""
    stress: NDArray[np.float64] | None
    """Ry/Bohr^3, at fixed density values. Only a periodic boundary has one."""
    dipole: Dipole | None
    warnings: list[str]
    """Signs that the density does not suit the options, such as charge in a slab's vacuum."""
    cutoff: bool
    """Whether the waves outside the cutoff sphere were dropped."""
    corner: tuple[int, int, int]
    """The mesh point (j1, j2, j3), in the vacuum, that the solver took as the cell's origin. It is
    zero except for a slab or a recentred molecule."""


def _vectors(cell: ArrayLike) -> list[list[float]]:
    vectors = np.asarray(cell, np.float64)
    if vectors.shape != (3, 3):
        raise InputError(f"cell must have the shape (3, 3), not {vectors.shape}")
    rows: list[list[float]] = vectors.tolist()
    return rows


class HartreeSolver:
    """A Poisson solver. With `cutoff=True` it is SIESTA's.

    `cell` has one vector in each row, in Bohr, and `mesh` is (N1, N2, N3), the points along each.
    Arrays have the shape (N3, N2, N1): their last axis runs along the first vector. PySCF's and
    ASE's have the shape (N1, N2, N3), and need `axis_order="xyz"`. Where N1 equals N3, no check can
    tell the two apart. Options and results follow the cell's vectors in either order.

    `cutoff` drops the waves outside the largest sphere that the mesh resolves. By default it is on
    if the mesh's spacings are within a factor of 1.5. `recentre` joins an isolated molecule that
    wraps round the faces of its box.
    """

    def __init__(
        self,
        context: Context,
        cell: ArrayLike,
        mesh: Sequence[int],
        *,
        axis_order: Literal["zyx", "xyz"] = "zyx",
        dtype: DTypeLike = np.float64,
        layout: Literal["dense", "padded"] = "dense",
        fft: Literal["auto", "fused", "fused-same", "cufft", "vkfft", "clfft", "fftw"] = "auto",
        tune: bool = False,
        boundary: Literal["periodic", "slab", "isolated"] = "periodic",
        cutoff: bool | None = None,
        dipole_correction: bool = False,
        recentre: bool = False,
    ) -> None:
        self._context = context
        self._dtype = np.dtype(dtype)
        if self._dtype not in (np.float32, np.float64):
            raise TypeError(f"dtype must be float32 or float64, not {self._dtype}")
        kind = _core.SingleSolver if self._dtype == np.float32 else _core.DoubleSolver
        self._solver = kind(
            session_of(context),
            _vectors(cell),
            mesh=mesh,
            axis_order=axis_order,
            layout=layout,
            fft=fft,
            tune=tune,
            boundary=boundary,
            cutoff=cutoff,
            dipole_correction=dipole_correction,
            recentre=recentre,
        )

    @property
    def shape(self) -> tuple[int, int, int]:
        """The shape of a density or a potential, padding included."""
        return self._solver.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def fft(self) -> str:
        """The FFT path in use: "fused", "fused-same" or the FFT library's name."""
        return self._solver.fft

    def set_cell(self, cell: ArrayLike) -> None:
        """Changes the cell and keeps the mesh.

        This compiles, plans and allocates nothing, unless the box is isolated or the new shape
        changes the default of `cutoff`.
        """
        self._solver.set_cell(_vectors(cell))

    def solve(self, density: Array, potential: Array | None = None) -> HartreeResult:
        """Turns a density in electrons/Bohr^3 into its potential, and waits for it.

        The two may be the same array. By default the potential is a new NumPy array, or a new
        Buffer if the density is on the device.
        """
        if potential is None:
            if isinstance(density, Buffer) or is_on_cuda(density):
                potential = Buffer(self._context, self.shape, self._dtype)
            else:
                potential = np.empty(self.shape, self._dtype)
        charge, energy, stress, dipole, warnings, cutoff, corner = self._solver.solve(
            density, potential
        )
        return HartreeResult(
            potential,
            charge,
            energy,
            None if stress is None else np.array(stress),
            None if dipole is None else Dipole(*dipole),
            warnings,
            cutoff,
            corner,
        )
