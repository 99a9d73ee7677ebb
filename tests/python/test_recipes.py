"""The manual's recipes, run as they are written, against PySCF's own Coulomb energy."""

import numpy as np
import pytest
from support import RECIPES, assert_close

ase = pytest.importorskip("ase")
pyscf = pytest.importorskip("pyscf")


def run_recipe(package):
    (recipe,) = [code for code in RECIPES if f"from {package}" in code]
    names = {}
    exec(recipe, names)  # noqa: S102
    return names


@pytest.fixture(scope="module")
def water():
    """What PySCF's recipe leaves, with PySCF's Coulomb matrix and energy in Hartree."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CROSSKERN_DEVICE", "cpu")
        names = run_recipe("pyscf")
    density_matrix = names["calculation"].make_rdm1()
    names["coulomb_matrix"] = names["calculation"].get_j(dm=density_matrix)
    names["coulomb_energy"] = np.vdot(density_matrix, names["coulomb_matrix"]) / 2
    return names


def test_pyscfs_recipe_gives_its_energy_and_its_coulomb_matrix(water):
    cell = water["cell"]
    assert_close(water["energy"], water["coulomb_energy"], 1e-12)
    orbitals = cell.pbc_eval_gto("GTOval", cell.get_uniform_grids())
    weights = water["potential"].ravel() * cell.vol / water["potential"].size
    assert_close((orbitals.T * weights) @ orbitals, water["coulomb_matrix"], 1e-12)


def test_the_recipes_cell_would_show_a_transposed_solve(water, cpu):
    cell = water["cell"]
    solver = water["ck"].HartreeSolver(cpu, cell.lattice_vectors(), cell.mesh, cutoff=False)
    assert abs(solver.solve(water["density"]).energy / 2 / water["coulomb_energy"] - 1) > 0.01


def test_ases_recipe_gives_that_energy_from_a_chgcar(water, tmp_path, monkeypatch):
    from ase.calculators.vasp import VaspChargeDensity
    from ase.units import Bohr, Hartree

    cell, written = water["cell"], VaspChargeDensity(None)
    written.atoms = [
        ase.Atoms("OH2", cell.atom_coords() * Bohr, cell=cell.lattice_vectors() * Bohr, pbc=True)
    ]
    written.chg = [water["density"] / Bohr**3]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CROSSKERN_DEVICE", "cpu")
    written.write("CHGCAR")

    found = run_recipe("ase")
    # A CHGCAR has 11 digits.
    assert_close(found["energy"], water["coulomb_energy"] * Hartree, 1e-10)
    assert_close(found["potential"], water["potential"] * Hartree, 1e-10)
