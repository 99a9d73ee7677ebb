"""Comparisons as records."""

import csv
import io
import json
import signal
import subprocess
import sys
import time

import crosskern as ck
import numpy as np
import pandas as pd
import pytest
from crosskern import _core
from support import COMMAND, DATA, wave

QUICK = {"scenarios": "warm", "devices": "cpu", "seconds": 0.01}


def test_records_are_flat_and_pandas_takes_them(cpu, tmp_path):
    rows = ck.compare(
        "hartree",
        sizes=[8, (8, 6, 4)],
        precision="single",
        scenarios=["warm", "resident"],
        devices=cpu.device,
        seconds=0.01,
        save=tmp_path / "saved.json",
    )
    assert all(isinstance(cell, str | int | float | None) for row in rows for cell in row.values())
    table = pd.DataFrame(rows)
    assert sorted(table["size"]) == ["8x6x4", "8x6x4", "8x8x8", "8x8x8"]
    assert set(table["parameters.precision"]) == {"single"}
    assert (table.max_error < 1e-5).all()
    saved = json.loads((tmp_path / "saved.json").read_text())["results"]
    assert list(table.wall_ms) == [row["wall_ms"] for row in saved]


def test_records_equal_the_commands_csv(tmp_path):
    words = ["compare", "turbulence", "--size=8x6x6", "--device=cpu", "--scenario=warm"]
    words += ["--seconds=0.2", "--csv", f"--save={tmp_path / 'saved.json'}"]
    printed = subprocess.run([COMMAND, *words], capture_output=True, text=True, check=True).stdout
    lines = list(csv.DictReader(io.StringIO(printed)))
    rows = _core.rows_of_document((tmp_path / "saved.json").read_bytes())
    assert lines
    for line, row in zip(lines, rows, strict=True):
        assert list(line) == list(row)
        for key, cell in row.items():
            is_number = isinstance(cell, int | float)
            assert (float(line[key]) if is_number else line[key] or None) == cell, key


def test_a_files_name_stays_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "--my density; $(é).npy"
    np.save(name, wave())
    (row,) = ck.compare("hartree", input=name, cell=5 * np.eye(3), **QUICK)
    assert (row["status"], row["size"]) == ("ok", "8x6x4")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workload": "--help"}, "--help"),
        ({"input": "absent.RHO"}, "absent.RHO"),
        ({"input": ""}, "input is empty"),
        ({"scenarios": "hot"}, "hot"),
        ({"workload": "hartree", "ffts": "cufft"}, "no chosen device supports that --fft"),
    ],
)
def test_bad_input_raises_the_commands_message(options, message):
    with pytest.raises(ck.InputError, match=message):
        ck.compare(**QUICK | options)


def test_an_unknown_keyword_is_refused():
    with pytest.raises(TypeError, match="no keyword 'size'"):
        ck.compare("hartree", size=8)


def test_a_wrong_kernel_gives_a_warning_and_no_time(opencl):
    # The example's fault is in its OpenCL text.
    options = QUICK | {"devices": opencl.device}
    with pytest.warns(RuntimeWarning, match="some rows have no time"):
        (row,) = ck.compare_kernel(DATA / "kernels/float_in_int/mixing.toml", **options)
    assert (row["status"], row["wall_ms"]) == ("wrong", None)


def test_values_replace_those_of_a_spec(compiling):
    options = QUICK | {"devices": compiling.device, "values": {"n": [100, 300]}}
    rows = ck.compare_kernel(DATA / "kernels/saxpy/saxpy.toml", **options)
    assert {row["status"] for row in rows} == {"ok"}
    assert {row["bytes"] for row in rows} == {3 * 4 * 100, 3 * 4 * 300}


def test_an_interrupt_ends_the_command_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    script = """
import signal, crosskern
signal.signal(signal.SIGINT, signal.default_int_handler)
crosskern.compare("mxdefm", devices="cpu", scenarios="cold", seconds=600)
"""
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as child:
        while child.poll() is None and not any(tmp_path.iterdir()):
            time.sleep(0.005)
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate()[1]
    assert list(tmp_path.iterdir()) == []
