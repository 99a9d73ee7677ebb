"""The solver against SIESTA's results and closed forms."""

import json

import crosskern as ck
import numpy as np
import pytest
from support import DATA, EDGES, GAIN, MESH, SHAPE, assert_close, box_solver, wave


@pytest.mark.parametrize(("dtype", "bound"), [(np.float64, 1e-12), (np.float32, 1e-5)])
def test_a_triclinic_cell_agrees_with_siesta(context, dtype, bound):
    if dtype == np.float64 and not context.device.has_double:
        pytest.skip("no double precision")
    case = json.loads((DATA / "siesta/o2_spin/expected.json").read_text())
    solver = ck.HartreeSolver(context, case["cell_bohr"], case["mesh"], dtype=dtype)
    assert solver.shape == (27, 30, 25)
    i = np.arange(27 * 30 * 25)
    density = ((7919 * i * i + 104729 * i) % 10007 / 10007 - 0.5).astype(dtype).reshape(27, 30, 25)
    expected = case["noise"]

    result = solver.solve(density)
    assert_close(result.energy, expected["energy_ry"], bound)
    assert_close(result.stress, expected["stress_ry_bohr3"], bound)
    assert abs(result.charge - expected["charge"]) < bound * case["volume_bohr3"] / 4
    assert (result.potential.dtype, result.dipole, result.warnings) == (dtype, None, [])
    for index, value in expected["potential_samples"].items():
        assert abs(result.potential.flat[int(index)] - value) < bound * result.potential.max()

    resident = solver.solve(context.upload(density)).potential
    np.testing.assert_array_equal(resident.download(), result.potential)
    assert solver.solve(density, density).potential is density
    np.testing.assert_array_equal(density, result.potential)


def test_a_new_cell_applies_and_a_bad_one_does_not(cpu):
    solver = box_solver(cpu, fft="fftw")
    solver.set_cell(2 * np.diag(EDGES))
    with pytest.raises(ck.InputError, match="cell"):
        solver.set_cell(np.ones((3, 3)))
    assert_close(solver.solve(wave()).potential, 4 * GAIN * wave())
    assert solver.fft == "fftw"


def test_padding_is_part_of_the_shape(cpu):
    solver = box_solver(cpu, layout="padded")
    array = np.pad(wave(), [(0, 0), (0, 0), (0, 2)], constant_values=np.nan)
    assert_close(solver.solve(array, array).potential[..., : MESH[0]], GAIN * wave())


def test_the_cutoff_drops_a_corner_wave(cpu):
    z, y, x = np.indices(SHAPE)
    density = np.cos(2 * np.pi * (3 * x / 8 + 2 * y / 6 + z / 4))
    squared = sum((2 * np.pi * k / edge) ** 2 for k, edge in zip((3, 2, 1), EDGES, strict=True))
    assert np.abs(box_solver(cpu, cutoff=True).solve(density).potential).max() < 1e-12
    kept = box_solver(cpu, cutoff=False).solve(density).potential
    assert_close(kept, 8 * np.pi / squared * density)


def test_an_uneven_mesh_keeps_its_waves_unless_the_cutoff_is_stated(cpu):
    density = np.cos(2 * np.pi * np.indices((1, 64, 64))[2] / 64)
    cell, mesh = np.diag([12, 12, 80]), (64, 64, 1)
    result = ck.HartreeSolver(cpu, cell, mesh).solve(density)
    assert not result.cutoff
    assert_close(result.potential, 8 * np.pi / (2 * np.pi / 12) ** 2 * density)
    stated = ck.HartreeSolver(cpu, cell, mesh, cutoff=True).solve(density)
    assert (stated.cutoff, stated.energy) == (True, 0)


def in_order(array, order):
    return np.ascontiguousarray(array.T if order == "xyz" else array)


@pytest.mark.parametrize("order", ["zyx", "xyz"])
def test_a_wrapped_gaussian_is_recentred_on_request(cpu, order):
    squared = ((np.indices((28, 28, 28)) / 2 - 7) ** 2).sum(axis=0)
    density = np.roll(np.exp(-squared / 2) / (2 * np.pi) ** 1.5, 13, axis=2)
    options = {"axis_order": order, "boundary": "isolated", "recentre": True}
    solver = ck.HartreeSolver(cpu, 14 * np.eye(3), (28, 28, 28), **options)
    result = solver.solve(in_order(density, order))
    assert_close(result.energy, 1 / np.sqrt(np.pi), 1e-9)
    assert (result.corner, result.warnings) == ((13, 0, 0), [])


def test_an_isolated_gaussian_has_its_self_energy(cpu):
    squared = ((np.indices((28, 28, 28)) / 2 - 7) ** 2).sum(axis=0)
    solver = ck.HartreeSolver(cpu, 14 * np.eye(3), (28, 28, 28), boundary="isolated")
    result = solver.solve(np.exp(-squared / 2) / (2 * np.pi) ** 1.5)
    assert_close(result.energy, 1 / np.sqrt(np.pi), 1e-9)
    assert (result.stress, result.warnings) == (None, [])
    assert len(solver.solve(np.ones(solver.shape)).warnings) == 1


@pytest.mark.parametrize("order", ["zyx", "xyz"])
def test_two_charged_planes_give_a_capacitor(cpu, order):
    z = np.arange(128) / 4
    line = (np.exp(-((z - 18) ** 2) * 2) - np.exp(-((z - 14) ** 2) * 2)) / np.sqrt(np.pi / 2)
    density = in_order(np.repeat(line, 4).reshape(128, 2, 2), order)
    box = {"cell": np.diag([1, 1, 32]), "mesh": (2, 2, 128), "axis_order": order, "cutoff": False}
    corrected = ck.HartreeSolver(cpu, **box, dipole_correction=True).solve(density)
    slab = ck.HartreeSolver(cpu, **box, boundary="slab").solve(density)
    assert_close(corrected.dipole.moment, 4, 1e-9)
    assert min(corrected.dipole.jump, 1 - corrected.dipole.jump) < 0.05
    for result in (corrected, slab):
        assert_close(result.energy, 4 * np.pi * (4 - 1 / np.sqrt(np.pi)), 1e-8)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"context": "cpu"}, TypeError, "context must be a crosskern.Context, not str"),
        ({"cell": [1, 2, 3]}, ck.InputError, r"cell must have the shape \(3, 3\)"),
        ({"mesh": (4, 4)}, ck.InputError, "mesh needs 3 integers, not 2"),
        ({"mesh": 4}, TypeError, "mesh must be a sequence"),
        ({"mesh": (4, 4, 4.0)}, TypeError, "mesh must be an integer, not float"),
        ({"mesh": (4, -4, 4)}, ck.InputError, "mesh must be from 0 .* not -4"),
        ({"mesh": (4, 0, 4)}, ck.InputError, "mesh"),
        ({"mesh": (2**20,) * 3}, ck.Unsupported, "mesh"),
        ({"dtype": int}, TypeError, "float32 or float64, not int64"),
        ({"boundary": "open"}, ck.InputError, "'periodic', 'slab', 'isolated', not 'open'"),
        ({"axis_order": "C"}, ck.InputError, "axis_order must be one of 'zyx', 'xyz', not 'C'"),
        ({"cutoff": "no"}, TypeError, "cutoff must be True or False"),
        ({"fft": "cufft"}, ck.InputError, "(?i)cufft"),
    ],
)
def test_bad_options_are_named(cpu, options, error, message):
    with pytest.raises(error, match=message):
        ck.HartreeSolver(**{"context": cpu, "cell": np.eye(3), "mesh": np.array(MESH), **options})
