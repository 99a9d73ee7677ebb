"""Arrays in PySCF's and ASE's order of axes, in Python and as .npy files."""

import json
import subprocess
import tracemalloc

import crosskern as ck
import numpy as np
import pytest
from support import COMMAND, EDGES, GAIN, MESH, assert_close, box_solver, wave

CUBIC = (8, 8, 8)


def first_vectors_wave():
    """On a cubic mesh, in the order xyz."""
    return np.cos(2 * np.pi * np.indices(CUBIC)[0] / 8)


def test_the_keyword_decides_where_no_shape_can(cpu):
    density = first_vectors_wave()
    for order, edge in [({"axis_order": "xyz"}, EDGES[0]), ({}, EDGES[2])]:
        result = ck.HartreeSolver(cpu, np.diag(EDGES), CUBIC, cutoff=False, **order).solve(density)
        assert_close(result.potential, 8 * np.pi / (2 * np.pi / edge) ** 2 * density)


def test_the_stress_stays_along_the_cells_vectors(context):
    solver = box_solver(context, axis_order="xyz", dtype="f")
    assert solver.shape == MESH
    result = solver.solve(context.upload(wave("f").T))
    assert_close(result.potential.download(), GAIN * wave().T, 1e-5)
    assert_close(result.stress, GAIN / 4 * np.diag([3, 1, 1]), 1e-5)


def test_no_array_is_copied(cpu):
    solver = ck.HartreeSolver(cpu, np.diag(EDGES), (64, 48, 32), axis_order="xyz")
    density = np.random.default_rng(0).random(solver.shape)
    tracemalloc.start()
    result = solver.solve(density, density)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result.potential is density
    assert peak < density.nbytes / 100


def test_padding_follows_the_last_axis(cpu):
    solver = box_solver(cpu, axis_order="xyz", layout="padded")
    array = np.pad(wave().T.copy(), [(0, 0), (0, 0), (0, 2)], constant_values=np.nan)
    assert_close(solver.solve(array, array).potential[..., : MESH[2]], GAIN * wave().T)


@pytest.mark.parametrize(
    ("order", "density", "advice"),
    [
        ("zyx", wave().T.copy(), "reverse .* unless the solver has axis_order='xyz'"),
        ("xyz", wave(), r"\(8, 6, 4\), not \(4, 6, 8\): .* needs axis_order='zyx'"),
        ("zyx", wave().T, r"Fortran order, .* \(N1, N2, N3\), pass its transpose .* nothing$"),
        ("xyz", wave().T, r"Fortran order, .* its transpose .* a solver with axis_order='zyx'"),
    ],
)
def test_an_array_in_the_other_order_gets_advice_that_works(cpu, order, density, advice):
    with pytest.raises(ck.InputError, match=advice):
        box_solver(cpu, axis_order=order).solve(density)


def hartree(*words):
    command = [COMMAND, "hartree", "--device=cpu", "--json", *words]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("memory", "CF")
@pytest.mark.parametrize("order", ["zyx", "xyz"])
def test_the_command_goes_by_a_files_indices(tmp_path, order, memory):
    density = wave().T if order == "xyz" else wave()
    np.save(tmp_path / "rho.npy", density.copy(memory))
    words = [f"--axis-order={order}", "--cell=10,7,5", "--output", tmp_path / "v.npy"]
    for _ in range(2):  # The second run must know the first one's output for a potential.
        done = hartree(tmp_path / "rho.npy", *words)
        assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["mesh"] == list(MESH)
    potential = np.load(tmp_path / "v.npy")
    assert potential.flags.c_contiguous
    assert_close(potential, GAIN * density)


def test_the_flag_needs_a_npy_file_on_either_side(tmp_path):
    np.save(tmp_path / "rho.npy", wave())
    cube, output = tmp_path / "v.cube", tmp_path / "v.npy"
    assert hartree(tmp_path / "rho.npy", "--cell=10,7,5", "--output", cube).returncode == 0
    refused = hartree(cube, "--axis-order=xyz")
    assert (refused.returncode, "--axis-order is for .npy" in refused.stderr) == (2, True)
    done = hartree(cube, "--axis-order=xyz", "--boundary=periodic", "--output", output)
    assert done.returncode == 0, done.stderr
    assert_close(np.load(output), GAIN**2 * wave().T)


def test_a_comparison_reads_that_order(tmp_path):
    np.save(tmp_path / "rho.npy", wave().T.copy())
    options = {"input": tmp_path / "rho.npy", "cell": EDGES, "devices": "cpu", "seconds": 0.01}
    (row,) = ck.compare("hartree", axis_order="xyz", scenarios="warm", **options)
    assert (row["status"], row["size"]) == ("ok", "8x6x4")
