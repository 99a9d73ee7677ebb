"""The mixing coefficients of CCATT-BRAMS, in one step or routine by routine.

They take about a sixth of the time of its `diffuse`. The mixing itself stays in the model.

Every field is a float32 array of the grid's shape, on the host or on the device, and is given by
name. An output that is left out is not written.
"""

from typing import Any, Literal, TypedDict, Unpack

from . import _core
from ._context import Context, session_of
from ._dlpack import Array
from ._grid import MixingSettings, TurbulenceGrid, grid_options

_DEFAULTS = MixingSettings()
_Tracer = Literal["standard", "monotonic"]


def _make(
    context: Context,
    name: str,
    grid: TurbulenceGrid,
    settings: MixingSettings,
    tracer: _Tracer | None = None,
    **base: Any,
) -> _core.Routine:
    if not isinstance(settings, MixingSettings):
        raise TypeError(
            f"settings must be a crosskern.MixingSettings, not {type(settings).__name__}"
        )
    mixing = vars(settings) | {"tracer": tracer}
    return _core.Routine(session_of(context), name, grid_options(grid), mixing, base)


class _StrainFields(TypedDict, total=False):
    u: Array
    v: Array
    w: Array | None
    horizontal_deformation: Array | None
    vertical_deformation: Array | None


class Strain:
    """The wind's squared deformations (STRAIN).

    The closure "isotropic" takes the full three-dimensional form. The other closures keep the
    horizontal and the vertical deformation apart.
    """

    def __init__(
        self, context: Context, grid: TurbulenceGrid, settings: MixingSettings = _DEFAULTS
    ) -> None:
        self._routine = _make(context, "strain", grid, settings)

    def run(self, **fields: Unpack[_StrainFields]) -> None:
        """Reads u, v and, under "isotropic", w.

        Writes horizontal_deformation and vertical_deformation.
        """
        self._routine.run(fields)


class _BuoyancyFields(TypedDict, total=False):
    potential_temperature: Array
    vapour: Array | None
    total_water: Array | None
    cloud_water: Array | None
    exner_perturbation: Array | None
    base_exner: Array | None
    buoyancy: Array


class Bruvais:
    """The squared buoyancy frequency (BRUVAIS)."""

    def __init__(
        self, context: Context, grid: TurbulenceGrid, settings: MixingSettings = _DEFAULTS
    ) -> None:
        self._routine = _make(context, "bruvais", grid, settings)

    def run(self, **fields: Unpack[_BuoyancyFields]) -> None:
        """Reads potential_temperature and, from moisture level 1, vapour. Writes buoyancy.

        With buoyancy="moist" it also reads total_water, from moisture level 2 exner_perturbation
        and base_exner, and at level 3 cloud_water.
        """
        self._routine.run(fields)


class _MixingFields(TypedDict, total=False):
    horizontal_deformation: Array
    density: Array
    vertical_deformation: Array | None
    buoyancy: Array | None
    horizontal_momentum: Array
    vertical_momentum: Array | None
    vertical_scalar: Array | None
    richardson: Array | None


class Mxdefm:
    """The Smagorinsky mixing coefficients (MXDEFM), or with `tracer` that of chemical tracers."""

    def __init__(
        self,
        context: Context,
        grid: TurbulenceGrid,
        settings: MixingSettings = _DEFAULTS,
        *,
        tracer: _Tracer | None = None,
    ) -> None:
        self._routine = _make(context, "mxdefm", grid, settings, tracer)

    def run(self, **fields: Unpack[_MixingFields]) -> None:
        """Reads horizontal_deformation and density, and writes horizontal_momentum.

        Under "anisotropic" and "isotropic" it also reads vertical_deformation and buoyancy, and
        writes vertical_momentum, vertical_scalar and richardson. It needs all of these.
        """
        self._routine.run(fields)


class _TkeFields(TypedDict, total=False):
    tke: Array
    vertical_deformation: Array
    buoyancy: Array
    density: Array
    vertical_momentum: Array | None
    vertical_scalar: Array | None
    vertical_tke: Array | None
    tke_tendency: Array | None


class Tkemy:
    """The Mellor-Yamada level 2.5 closure (TKEMY)."""

    def __init__(
        self, context: Context, grid: TurbulenceGrid, settings: MixingSettings = _DEFAULTS
    ) -> None:
        self._routine = _make(context, "tkemy", grid, settings)

    def run(self, **fields: Unpack[_TkeFields]) -> None:
        """Reads tke, vertical_deformation, buoyancy and density.

        Writes vertical_momentum, vertical_scalar and vertical_tke, and adds to tke_tendency.
        """
        self._routine.run(fields)


class Klbnd:
    """A coefficient's boundary values (KLBND), on the sides in `boundaries` or else on all four."""

    def __init__(
        self, context: Context, grid: TurbulenceGrid, settings: MixingSettings = _DEFAULTS
    ) -> None:
        self._routine = _make(context, "klbnd", grid, settings)

    def run(self, *, coefficient: Array, density: Array) -> None:
        """Changes `coefficient` in place."""
        self._routine.run({"coefficient": coefficient, "density": density})


class _StepFields(_StrainFields, total=False):
    potential_temperature: Array
    vapour: Array | None
    total_water: Array | None
    cloud_water: Array | None
    exner_perturbation: Array | None
    tke: Array | None
    horizontal_momentum: Array | None
    vertical_momentum: Array | None
    vertical_scalar: Array | None
    vertical_tke: Array | None
    tke_tendency: Array | None
    richardson: Array | None
    buoyancy: Array | None
    horizontal_tracer: Array | None


class TurbulenceStep:
    """Computes BRAMS' mixing coefficients, about a sixth of the time of its `diffuse`.

    It runs STRAIN, BRUVAIS, MXDEFM and, under "mellor_yamada", TKEMY, in one kernel. It keeps a
    copy of the constant fields: `density` and, with buoyancy="moist", `exner`. To get the
    coefficient of chemical tracers too, set `tracer` to their advection scheme.
    """

    def __init__(
        self,
        context: Context,
        grid: TurbulenceGrid,
        settings: MixingSettings = _DEFAULTS,
        *,
        density: Array,
        exner: Array | None = None,
        tracer: _Tracer | None = None,
    ) -> None:
        self._routine = _make(context, "step", grid, settings, tracer, density=density, exner=exner)

    def run(self, **fields: Unpack[_StepFields]) -> None:
        """Reads what the settings need, and writes the outputs that are given.

        Inputs: u, v, w, potential_temperature, vapour, total_water, cloud_water,
        exner_perturbation and tke. Outputs: horizontal_momentum, vertical_momentum,
        vertical_scalar, horizontal_deformation, vertical_deformation and buoyancy. Under
        "mellor_yamada" it also writes vertical_tke and adds to tke_tendency; under the other
        closures it writes richardson. With `tracer` it writes horizontal_tracer.
        """
        self._routine.run(fields)
