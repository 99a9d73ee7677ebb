"""What an installation holds."""

import importlib.metadata
import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import crosskern as ck
import pandas as pd
from support import COMMAND, EXAMPLES, GAIN, PACKAGE, assert_close, box_solver, samples_of, wave


def run(*words):
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_module_solves(cpu):
    assert_close(box_solver(cpu).solve(wave()).potential, GAIN * wave())


def test_module_command_and_metadata_have_one_version():
    assert ck.__version__ == importlib.metadata.version("crosskern")
    assert ck.__version__ in run(COMMAND, "--version")
    assert ck.__version__ in run(sys.executable, "-m", "crosskern", "--version")


def test_the_command_lists_the_modules_devices():
    listed = json.loads(run(COMMAND, "devices", "--json"))
    table = pd.DataFrame(ck.devices())
    for key in ("id", "name", "type", "driver", "compute_units"):
        assert list(table[key]) == [device[key] for device in listed["system"]["devices"]]
    assert ck.unavailable_backends() == {
        each["backend"]: each["reason"] for each in listed["unavailable"]
    }


def test_the_command_finds_its_data_and_starts_itself():
    words = ["compare", "mxdefm", "--device=cpu", "--scenario=cold", "--seconds=0.01", "--json"]
    assert [row["status"] for row in json.loads(run(COMMAND, *words))["results"]] == ["ok"]


def test_the_command_keeps_its_exit_status_and_signals():
    assert subprocess.run([COMMAND, "nothing"], capture_output=True, check=False).returncode == 2
    with subprocess.Popen([COMMAND, "--help"], stdout=subprocess.PIPE) as child:
        child.stdout.close()
    assert child.returncode == -signal.SIGPIPE


def test_no_foreign_library_is_bundled():
    files = [Path(file.locate()) for file in importlib.metadata.files("crosskern")]
    libraries = [file for file in files if ".so" in file.suffixes]
    assert all(re.match(r"_core\.|libcrosskern\.|crosskern-", file.name) for file in libraries)
    adapter = PACKAGE / "lib/crosskern/crosskern-cpu-fftw.so"
    for library in [*libraries, PACKAGE / "bin/crosskern"]:
        needs = run("readelf", "--dynamic", library)
        assert ("[libfftw3.so" in needs) == (library == adapter), library


def test_the_manuals_examples_run():
    _, *lines = run(sys.executable, "-c", EXAMPLES).splitlines()
    richardson, total, _, small, large, *results = lines[lines.index("3000.0") - 1 :]
    # g / theta * dtheta/dz over (du/dz)^2, at 450 m.
    assert_close(float(richardson), 9.8 / 301.8 / 250 * 25**2, 1e-3)
    assert float(total) == 3000
    assert "8x8x8" in small
    assert "16x16x16" in large
    assert any("resident" in line for line in results)


def test_the_readmes_function_is_measured_as_written():
    (sample,) = samples_of("README.md")
    text = run(sys.executable, "-W", "error", "-c", sample)
    assert "== upload" in text
    assert ["cpu", "0.0e+00", "right"] in [line.split() for line in text.splitlines()]


def test_the_package_is_typed(tmp_path):
    mistakes = ["ck.Context(timing='hots')", "step.run(uu=air)", "solver.solve([1.0])"]
    mistakes += ["ck.compare(solve, sizes=[8])", "ck.Job(print, check=lambda: 0.5)"]
    lines = [
        *EXAMPLES.replace("import pandas as pd", "from typing import Any\npd: Any").split("\n")
    ]
    (tmp_path / "user.py").write_text("\n".join(lines + mistakes))
    words = [sys.executable, "-m", "mypy", "--strict", "user.py"]
    report = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
    found = {int(line) for line in re.findall(r"user.py:(\d+): error", report)}
    assert found == {len(lines) + 1 + at for at in range(len(mistakes))}, report
