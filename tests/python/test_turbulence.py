"""The routines against BRAMS' results; data/README.md gives the bounds."""

import dataclasses
import json

import crosskern as ck
import numpy as np
import pytest
from support import DATA, assert_close

GRID = {
    "zt": "centre_heights",
    "zm": "face_heights",
    "dzt": "inverse_thickness",
    "dzm": "inverse_spacing_z",
    "hw": "face_tilt",
    "ht": "centre_tilt",
    "lpw": "lowest_level",
    "akmin2d": "floor_factor",
} | {
    prefix + point: name + ("" if point == "t" else f"_{point}")
    for prefix, name, points in [
        ("rtg", "jacobian", "tuvm"),
        ("dx", "inverse_spacing_x", "tum"),
        ("dy", "inverse_spacing_y", "tvm"),
        ("f13", "slope_x", "tum"),
        ("f23", "slope_y", "tvm"),
    ]
    for point in points
}
FIELDS = {
    "theta": "potential_temperature",
    "rv": "vapour",
    "rtp": "total_water",
    "rcp": "cloud_water",
    "pp": "exner_perturbation",
    "pi0": "base_exner",
    "dn0": "density",
    "def_h": "horizontal_deformation",
    "def_v": "vertical_deformation",
    "n2": "buoyancy",
    "km_h": "horizontal_momentum",
    "k_tracer": "horizontal_momentum",
    "km_v": "vertical_momentum",
    "kh_v": "vertical_scalar",
    "ke_v": "vertical_tke",
    "tket": "tke_tendency",
    "ri": "richardson",
    "k": "coefficient",
}
SETTINGS = {
    "csx": "horizontal_constant",
    "csz": "vertical_constant",
    "zkhkm": "scalar_ratio",
    "akmin": "floor_strength",
    "variant": "buoyancy",
    "level": "moisture_level",
    "ice": "ice",
    "nstbot": "grounded",
}
CLOSURES = {1: "mellor_yamada", 2: "anisotropic", 3: "isotropic", 7: "nakanishi_niino"}
SIDES = ("west", "east", "south", "north")
UNWRITTEN = -9999
CASES = sorted(folder.name for folder in (DATA / "brams").iterdir())


class Case:
    def __init__(self, name):
        folder = DATA / "brams" / name
        given = json.loads((folder / "params.json").read_text())
        inputs = {key: np.load(folder / f"in_{key}.npy") for key in given["inputs"]}
        self.routines = given["routines"]
        self.grid = ck.TurbulenceGrid(
            *(given[key] for key in ("nz", "nx", "ny")),
            active=tuple(given[key] for key in ("ia", "iz", "ja", "jz")),
            **{GRID[key]: array for key, array in inputs.items() if key in GRID},
        )
        sides = [side for bit, side in enumerate(SIDES) if given.get("ibcon", 0) >> bit & 1]
        self.settings = ck.MixingSettings(
            closure=CLOSURES[given.get("idiffk", 1)],
            boundaries=sides or None,
            **{name: given[key] for key, name in SETTINGS.items() if key in given},
        )
        self.expected = {
            FIELDS[key]: np.load(folder / f"out_{key}.npy") for key in given["outputs"]
        }
        self.fields = {
            name: np.full(self.grid.shape, UNWRITTEN, np.float32) for name in self.expected
        } | {FIELDS.get(key, key): array for key, array in inputs.items() if key not in GRID}
        self.extra = {"tracer": "standard"} if self.routines == ["mxdefm_tracer"] else {}
        if len(self.routines) > 1:
            self.extra["density"] = self.fields.pop("density")
            self.extra["exner"] = self.fields.pop("base_exner", None)

    def make(self, context):
        name = self.routines[0].removesuffix("_tracer").title()
        kind = ck.TurbulenceStep if len(self.routines) > 1 else getattr(ck, name)
        return kind(context, self.grid, self.settings, **self.extra)

    def check(self, fields):
        for name, expected in self.expected.items():
            largest = np.abs(expected[expected != UNWRITTEN]).max()
            bound = 1e-5 * np.abs(expected) + 1e-6 * largest
            if name == "buoyancy":
                bound = 2e-7
            elif len(self.routines) > 1 and not name.endswith("deformation"):
                bound = 1e-3 * largest
            within = np.abs(fields[name] - expected) <= np.where(expected == UNWRITTEN, 0, bound)
            assert within.all(), name


def test_all_cases_are_installed():
    assert len(CASES) == 22


@pytest.mark.parametrize("name", CASES)
def test_every_case_agrees_with_brams(cpu, name):
    case = Case(name)
    case.make(cpu).run(**case.fields)
    case.check(case.fields)


@pytest.mark.parametrize("share", ["none", "some", "all"])
def test_fields_may_be_on_the_device(context, share):
    case = Case("chain_idiffk1")
    names = {"none": [], "some": list(case.fields)[::2], "all": list(case.fields)}[share]
    buffers = {name: context.upload(case.fields[name]) for name in names}
    case.make(context).run(**case.fields | buffers, w=None)
    case.check(case.fields | {name: buffer.download() for name, buffer in buffers.items()})


@pytest.mark.parametrize(("tracer", "factor"), [("standard", 10), ("monotonic", 100)])
def test_the_step_gives_the_tracers_coefficient(context, tracer, factor):
    """Without the map, BRAMS' horizontal coefficient is that of tracers whose floor is as high."""
    case = Case("chain_idiffk2")
    case.settings = dataclasses.replace(case.settings, floor_strength=factor)
    for fields in (case.fields, case.expected):
        fields["horizontal_tracer"] = fields.pop("horizontal_momentum")
    with pytest.raises(ck.InputError, match="horizontal_tracer needs"):
        case.make(context).run(**case.fields)
    case.extra["tracer"] = tracer
    case.make(context).run(**case.fields)
    case.check(case.fields)


def test_a_grid_may_have_any_type_and_order(cpu):
    case = Case("tkemy_lpw")
    arrays = {name: value for name, value in vars(case.grid).items() if hasattr(value, "dtype")}
    case.grid = dataclasses.replace(
        case.grid, **{name: np.asfortranarray(value, ">f8") for name, value in arrays.items()}
    )
    case.make(cpu).run(**case.fields)
    case.check(case.fields)


def test_fill_reaches_the_cells_left_alone(cpu):
    case = Case("mxdefm_idiffk1")
    case.settings = dataclasses.replace(case.settings, fill=UNWRITTEN)
    case.fields["horizontal_momentum"][:] = np.nan
    case.make(cpu).run(**case.fields)
    case.check(case.fields)


def test_metrics_over_terrain_agree_with_brams():
    brams = Case("chain_idiffk3").grid
    grid = ck.TurbulenceGrid.over_terrain(
        nx=brams.nx,
        ny=brams.ny,
        spacing_x=200,
        spacing_y=200 * brams.inverse_spacing_x[0, 0] / brams.inverse_spacing_y[0, 0],
        centre_heights=brams.centre_heights,
        face_heights=list(brams.face_heights),
        elevation=(1 - brams.jacobian) * brams.face_heights[-2],
        map_factor=200 * brams.inverse_spacing_x,
        map_factor_u=200 * brams.inverse_spacing_x_u,
        map_factor_v=200
        * brams.inverse_spacing_y_v
        * (brams.inverse_spacing_x[0, 0] / brams.inverse_spacing_y[0, 0]),
        map_factor_m=200 * brams.inverse_spacing_x_m,
    )
    assert grid.shape == brams.shape
    for name in set(GRID.values()) - {"lowest_level", "floor_factor"}:
        inner = (slice(1, -1),) * getattr(brams, name).ndim
        bound = 3e-5 if name.startswith("slope") else 1e-6
        assert_close(getattr(grid, name)[inner], getattr(brams, name)[inner], bound)


@pytest.mark.parametrize(
    ("part", "change", "error", "message"),
    [
        ("grid", {"jacobian": np.ones((13, 11))}, ck.InputError, r"jacobian .* \(11, 13\)"),
        ("grid", {"jacobian": None}, ck.InputError, "jacobian"),
        ("grid", {"jacobian": "flat"}, TypeError, "jacobian must hold real numbers"),
        ("grid", {"lowest_level": np.full((11, 13), 2.5)}, ck.InputError, "whole numbers"),
        ("grid", {"lowest_level": np.full((11, 13), 2**32 + 2)}, ck.InputError, "whole numbers"),
        ("grid", {"active": (1, 2)}, ck.InputError, "active needs 4 integers"),
        ("settings", {"closure": 1}, ck.InputError, "closure must be one of 'mellor_yamada'"),
        ("settings", {"fill": "zero"}, TypeError, "fill must be a number"),
        ("settings", {"boundaries": "west"}, TypeError, "collection of sides"),
        ("settings", {"boundaries": ["up"]}, ck.InputError, "'north', not 'up'"),
        ("fields", {"uu": None}, TypeError, "uu is no field of this routine, which takes u, v"),
        ("fields", {"v": None}, ck.InputError, "v"),
        ("fields", {"v": np.ones((11, 13, 19))}, TypeError, "v must hold float32, not float64"),
        ("fields", {"v": np.ones((19, 13, 11), "f")}, ck.InputError, "v .* reverse of Fortran's"),
        ("fields", {"v": np.full((11, 13, 19), np.nan, "f")}, ck.InputError, "v.* not finite"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(cpu, part, change, error, message):
    case = Case("chain_idiffk1")
    case.settings = dataclasses.replace(case.settings, scan_inputs=True)
    held = getattr(case, part)
    setattr(case, part, held | change if part == "fields" else dataclasses.replace(held, **change))
    with pytest.raises(error, match=message):
        case.make(cpu).run(**case.fields)
    assert (case.fields["vertical_momentum"] == UNWRITTEN).all()
