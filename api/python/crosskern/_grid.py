"""The grid and the settings of the turbulence routines."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import InputError


@dataclass(frozen=True, eq=False)
class TurbulenceGrid:
    """A grid's sizes, active columns and metrics, which do not change between time steps.

    Arrays by level have the shape (nz,), and arrays by column (ny, nx). They are host arrays of any
    real type, which a routine copies when it is constructed. Arrays that the routine does not read
    may be left out. `active` is (first x, last x, first y, last y), counted from 1; by default it
    is all but the outer ring of columns. The comments give the names in BRAMS.
    """

    nz: int
    nx: int
    ny: int
    _: KW_ONLY
    active: tuple[int, int, int, int] | None = None  # ia, iz, ja, jz

    centre_heights: ArrayLike | None = None  # zt, m
    face_heights: ArrayLike | None = None  # zm, m
    inverse_thickness: ArrayLike | None = None  # dzt, 1/m
    inverse_spacing_z: ArrayLike | None = None  # dzm, 1/m
    face_tilt: ArrayLike | None = None  # hw
    centre_tilt: ArrayLike | None = None  # ht

    lowest_level: ArrayLike | None = None  # lpw, from 1; by default 2
    floor_factor: ArrayLike | None = None  # akmin2d
    jacobian: ArrayLike | None = None  # rtgt
    jacobian_u: ArrayLike | None = None  # rtgu
    jacobian_v: ArrayLike | None = None  # rtgv
    jacobian_m: ArrayLike | None = None  # rtgm
    inverse_spacing_x: ArrayLike | None = None  # dxt, 1/m
    inverse_spacing_x_u: ArrayLike | None = None  # dxu, 1/m
    inverse_spacing_x_m: ArrayLike | None = None  # dxm, 1/m
    inverse_spacing_y: ArrayLike | None = None  # dyt, 1/m
    inverse_spacing_y_v: ArrayLike | None = None  # dyv, 1/m
    inverse_spacing_y_m: ArrayLike | None = None  # dym, 1/m
    slope_x: ArrayLike | None = None  # f13t
    slope_x_u: ArrayLike | None = None  # f13u
    slope_x_m: ArrayLike | None = None  # f13m
    slope_y: ArrayLike | None = None  # f23t
    slope_y_v: ArrayLike | None = None  # f23v
    slope_y_m: ArrayLike | None = None  # f23m

    @property
    def shape(self) -> tuple[int, int, int]:
        """The shape of a field: (ny, nx, nz), which in memory is Fortran's (nz, nx, ny)."""
        return self.ny, self.nx, self.nz

    @classmethod
    def over_terrain(
        cls,
        *,
        nx: int,
        ny: int,
        spacing_x: float,
        spacing_y: float,
        centre_heights: ArrayLike,
        face_heights: ArrayLike,
        elevation: ArrayLike | None = None,
        map_factor: ArrayLike | None = None,
        map_factor_u: ArrayLike | None = None,
        map_factor_v: ArrayLike | None = None,
        map_factor_m: ArrayLike | None = None,
    ) -> Self:
        """An evenly spaced, terrain-following grid. Lengths are in metres.

        To set `active`, `lowest_level` or `floor_factor`, pass the result to `dataclasses.replace`.
        """
        arrays = {
            "centre_heights": centre_heights,
            "face_heights": face_heights,
            "elevation": elevation,
            "map_factor": map_factor,
            "map_factor_u": map_factor_u,
            "map_factor_v": map_factor_v,
            "map_factor_m": map_factor_m,
        }
        nz = int(np.size(centre_heights))
        sizes = {"nz": nz, "nx": nx, "ny": ny, "spacing_x": spacing_x, "spacing_y": spacing_y}
        metrics = {name: _metric(name, values) for name, values in arrays.items()}
        return cls(nz, nx, ny, **_core.over_terrain({**sizes, **metrics}))


def _metric(name: str, values: ArrayLike | None) -> NDArray[Any] | None:
    if values is None:
        return None
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    if name != "lowest_level":
        return np.require(array, np.float32, ["C", "A"])
    with np.errstate(invalid="ignore"):
        levels = np.require(array, np.int32, ["C", "A"])
    if not np.array_equal(levels, array):
        raise InputError("lowest_level must hold whole numbers from 2 to nz - 2")
    return levels


def grid_options(grid: TurbulenceGrid) -> dict[str, Any]:
    """The grid as the extension reads it."""
    if not isinstance(grid, TurbulenceGrid):
        raise TypeError(f"grid must be a crosskern.TurbulenceGrid, not {type(grid).__name__}")
    return {
        name: value if name in ("nz", "nx", "ny", "active") else _metric(name, value)
        for name, value in vars(grid).items()
    }


@dataclass(frozen=True, kw_only=True)
class MixingSettings:
    """The settings of all turbulence routines. The comments give the names in BRAMS."""

    closure: Literal["mellor_yamada", "anisotropic", "isotropic", "nakanishi_niino"] = (
        "mellor_yamada"  # idiffk 1, 2, 3 and 7
    )
    horizontal_constant: float = 0.2  # csx
    vertical_constant: float = 0.2  # csz
    scalar_ratio: float = 3  # zkhkm
    floor_strength: float = 1  # akmin; a negative one turns on the grid's floor_factor
    buoyancy: Literal["simple", "moist"] = "simple"  # ihorgrad 1 and 2
    moisture_level: int = 3  # level
    ice: bool = False  # Whether any of ipris, isnow, iaggr, igraup and ihail is on
    grounded: bool = True  # nstbot
    boundaries: Collection[Literal["west", "east", "south", "north"]] | None = None  # ibcon
    """The sides that are edges of the whole domain. If set, a step ends with KLBND."""
    fill: float | None = None
    """If set, output cells that a routine does not compute get this value."""
    scan_inputs: bool = False
    """Whether each run first refuses values that are not finite. This is slow."""
    slab_rows: int = 0
    """The number of a host array's rows that are copied at a time; 0 is automatic."""
    device_bytes: int = 0
    """The limit on device memory; 0 means three quarters of the device's."""
