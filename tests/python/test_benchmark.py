"""Python's functions under the library's comparison, in this process."""

import csv
import io
import json
import signal
import subprocess
import threading
import weakref

import crosskern as ck
import numpy as np
import pandas as pd
import pytest
from support import COMMAND, GAIN, box_solver, wave

QUICK = {"devices": "cpu", "seconds": 0}
WARM = QUICK | {"scenarios": "warm"}


def solving(context, scenario):
    solver = box_solver(context)
    density, potential = wave(), wave()

    def check():
        error = np.abs(potential / GAIN - wave()).max()
        return ck.Check(error < 1e-12, error)

    return ck.Job(
        lambda: solver.solve(density, potential), check=check, poison=lambda: potential.fill(np.nan)
    )


def idle(**fields):
    """A benchmark whose job does nothing, but for `fields`."""
    job = {"run": lambda: None, "check": lambda: True} | fields
    return ck.Benchmark("idle", lambda context, scenario: ck.Job(**job))


def raising(error):
    def function(*_):
        raise error

    return function


def only_row(benchmark):
    (row,) = ck.compare(benchmark, **WARM).rows
    return row


def test_results_print_convert_and_save(tmp_path):
    parameters = {"size": (8, 6, 4), "cell": "box", "waves": np.int64(1)}
    solve = ck.Benchmark("solve", solving, parameters=parameters, bytes=3072, scenarios="warm")
    results = ck.compare(solve, **QUICK, save=tmp_path / "saved.json")
    (row,) = pd.DataFrame(results.rows).to_dict("records")
    assert (row["status"], row["size"], row["bytes"]) == ("ok", "8x6x4", 3072)
    assert (row["parameters.cell"], row["parameters.waves"]) == ("box", 1)
    assert 0 < row["execute_ms"] <= row["wall_ms"]
    assert row["max_error"] < 1e-12

    (line,) = csv.DictReader(io.StringIO(results.to_csv()))
    assert list(line) == list(row)
    assert float(line["wall_ms"]) == row["wall_ms"]
    assert "| cpu" in results.to_markdown()
    saved = json.loads((tmp_path / "saved.json").read_text())
    assert saved["results"] == json.loads(results.to_json())["results"]
    assert saved["findings"] == results.findings
    shown = subprocess.check_output([COMMAND, "show", results.save(tmp_path / "é.json")], text=True)
    assert shown == str(results)


def test_under_pytest_no_process_is_started():
    solve = ck.Benchmark("solve", solving)
    ck.serve_workers(solve)
    rows = ck.compare(solve, **QUICK).rows
    assert [row["status"] for row in rows] == ["unsupported"] * 2 + ["ok"] * 3
    assert "cannot be started again" in rows[0]["reason"]


def test_variants_are_held_against_the_first(context):
    job = idle().setup
    pair = ck.Benchmark("pair", {"first": job, "second": job})
    first, second = ck.compare(pair, **WARM | {"devices": context.device}).rows
    assert first["contender"] == f"{context.device.id} first"
    assert (second["against"], second["contrast"]) == (first["contender"], "scheme")


def test_the_functions_are_called_in_order():
    calls = []
    functions = {
        name: lambda name=name: calls.append(name) for name in ("run", "poison", "restore")
    }

    def setup(context, scenario):
        calls.append((context.device.id, scenario))
        return ck.Job(**functions, check=lambda: calls.append("check") is None)

    only_row(ck.Benchmark("order", setup, prepare=lambda device: calls.append(device.id)))
    assert calls[:6] == ["cpu", ("cpu", "warm"), "poison", "restore", "run", "check"]


def test_a_jobs_buffers_go_with_it():
    alive = weakref.WeakSet()

    def setup(context, scenario):
        assert not alive
        buffer = context.upload(wave())
        alive.add(buffer)
        return ck.Job(buffer.download, check=lambda: True)

    (row,) = ck.compare(ck.Benchmark("own", setup), **QUICK, scenarios="per-call").rows
    assert row["status"] == "ok", row["reason"]
    assert row["free_ms"] > 0
    assert not alive


@pytest.mark.filterwarnings("ignore:some rows have no time")
@pytest.mark.parametrize(
    ("fields", "status", "reason"),
    [
        ({"check": lambda: np.bool_(False)}, "wrong", "its check failed"),
        ({"check": lambda: ck.Check(False, 0.25)}, "wrong", "2.5e-01"),
        ({"check": lambda: np.testing.assert_equal(1, 2)}, "wrong", "not equal"),
        ({"check": lambda: None}, "error", "not NoneType"),
        ({"check": lambda: 0.25}, "error", "not float"),
        ({"check": lambda: ck.Check(0.25)}, "error", "not float"),
        ({"check": lambda: np.ones(1) == 1}, "error", "not ndarray"),
        ({"run": raising(ck.WrongResult("a race"))}, "wrong", "a race"),
        ({"run": raising(ck.Unsupported("no halves"))}, "unsupported", "no halves"),
        ({"run": raising(MemoryError())}, "unsupported", "MemoryError"),
        ({"run": raising(ck.DeviceLost("gone"))}, "error", "gone"),
        ({"run": raising(KeyError("x"))}, "error", "KeyError: 'x' (test_benchmark.py, line"),
        ({"run": raising(OSError("\udcff"))}, "error", "OSError: \\udcff"),
        ({"run": 3}, "error", "not callable"),
        ({"run": None}, "error", "no function to run"),
    ],
)
def test_what_a_job_answers_or_raises_is_its_row(fields, status, reason):
    row = only_row(idle(**fields))
    assert (row["status"], row["wall_ms"]) == (status, None)
    assert reason in row["reason"]


def test_a_failed_row_draws_a_warning_at_the_callers_line():
    with pytest.warns(RuntimeWarning, match="setup must return a crosskern.Job") as caught:
        only_row(ck.Benchmark("none", lambda context, scenario: None))
    assert caught[0].filename == __file__


def test_the_librarys_own_exceptions_keep_their_meaning_through_python():
    compiling = ck.Benchmark("text", lambda context, scenario: ck.Program(context, opencl="x"))
    assert only_row(compiling)["status"] == "unsupported"


@pytest.mark.parametrize(
    ("make", "options", "error"),
    [
        (lambda: ck.Benchmark("b", None), {}, TypeError),
        (lambda: ck.Benchmark("b", {}), {}, TypeError),
        (lambda: ck.Benchmark("", solving), {}, ck.InputError),
        (lambda: ck.Benchmark("b", solving, parameters={"n": 0.5}), {}, TypeError),
        (lambda: ck.Benchmark("b", solving, bytes=-1), {}, ck.InputError),
        (lambda: ck.Benchmark("b", solving, scenarios="hot"), {}, ck.InputError),
        (lambda: solving, {}, TypeError),
        (idle, {"devices": "abacus"}, ck.InputError),
        (idle, {"seconds": -1}, ck.InputError),
        (idle, {"math": "loose"}, ck.InputError),
        (idle, {"sizes": [8]}, TypeError),
        (idle, {"progress": 1}, TypeError),
    ],
)
def test_bad_input_raises(make, options, error):
    with pytest.raises(error):
        ck.compare(make(), **WARM | options)


def test_a_file_that_cannot_be_saved_is_refused_before_the_work(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    for file in (notes, tmp_path / "absent" / "saved.json", tmp_path / "a\0b"):
        with pytest.raises(ck.InputError):
            ck.compare(idle(run=raising(SystemExit())), **WARM, save=file)
    assert notes.read_text() == "mine"


def test_progress_can_stop_the_run():
    results = ck.compare(idle(), **QUICK, progress=lambda step: "resident" not in step)
    assert results.interrupted
    assert [row["scenario"] for row in results.rows if row["status"] == "ok"] == [
        "per-call",
        "warm",
    ]
    with pytest.raises(ZeroDivisionError):
        ck.compare(idle(), **WARM, progress=lambda step: 1 / 0)


def test_an_interrupt_in_a_job_ends_the_run_and_saves_its_rows(tmp_path):
    seen = []

    def setup(context, scenario):
        seen.append(scenario)
        if scenario == "warm":
            return ck.Job(lambda: signal.default_int_handler(signal.SIGINT, None))
        return ck.Job(lambda: None)

    with pytest.raises(KeyboardInterrupt):
        ck.compare(ck.Benchmark("b", setup), **QUICK, save=tmp_path / "saved.json")
    assert "resident" not in seen
    saved = json.loads((tmp_path / "saved.json").read_text())
    assert saved["interrupted"]
    assert [row["scenario"] for row in saved["results"] if row["status"] == "ok"] == ["per-call"]


def test_a_comparison_may_run_on_another_thread():
    rows = []
    thread = threading.Thread(target=lambda: rows.append(only_row(ck.Benchmark("b", solving))))
    thread.start()
    thread.join()
    assert rows[0]["status"] == "ok"
