"""Scripts that serve workers, and the programs that must never be started again."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "compare.py"

# It notes each start, and whether it went past serve_workers().
SCRIPT = """
import json, os, sys, time
import crosskern as ck

def note(word):
    with open(os.environ["NOTES"], "a") as notes:
        print(word, file=notes)

def run():
    {run}

note("start")
work = ck.Benchmark("work", lambda context, scenario: ck.Job(run, check=lambda: True))
{before}
ck.serve_workers(work)
note("past")
{after}
results = ck.compare(work, devices="cpu", scenarios=["cold", "warm"], seconds=0, time_limit={limit})
print("\\nROWS", json.dumps([[row["status"], row["reason"]] for row in results.rows]))
"""


def script(run="pass", before="", after="", limit=None):
    return SCRIPT.format(run=run, before=before, after=after, limit=limit)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NOTES", str(tmp_path / "notes"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    for name in ("package", "tmp"):
        Path(name).mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    Path("work.py").write_text(script())
    Path("package/direct.py").write_text(script())
    Path("package/main.py").write_text("def main():\n" + script().replace("\n", "\n    "))
    Path("package/__main__.py").write_text("from .main import main\nmain()")


def rows_of(*words, text=None):
    done = subprocess.run(
        [sys.executable, *words], input=text, capture_output=True, text=True, check=False
    )
    assert "ROWS" in done.stdout, done.stdout + done.stderr
    return json.loads(done.stdout.split("\nROWS")[1].splitlines()[0])


def notes():
    return Path("notes").read_text().split()


@pytest.mark.parametrize(
    "words", [["work.py", "", "a b"], ["-m", "work"], ["-m", "package"], ["-m", "package.direct"]]
)
def test_a_script_or_a_module_is_its_own_worker(words):
    assert rows_of(*words) == [["ok", None]] * 2
    assert notes().count("start") > 2
    assert notes().count("past") == 1
    assert list(Path("tmp").iterdir()) == []


def test_a_worker_starts_in_the_folder_of_the_call():
    Path("work.py").write_text(script(after="os.chdir('package')"))
    assert rows_of("work.py") == [["ok", None]] * 2


@pytest.mark.parametrize(
    ("words", "text"),
    [
        (["-"], script()),
        (["-c", script()], None),
        (["-i"], "import work\n"),
        (["-m", "code"], "import work\n"),
        (["-m", "cProfile", "work.py"], None),
        (["-m", "pytest", "-s", "-p", "no:cacheprovider", "work.py"], None),
        (["moved.py"], None),
        (["-m", "moved"], None),
    ],
    ids=["stdin", "c", "prompt", "code", "profiler", "pytest", "moved", "moved module"],
)
def test_any_other_program_is_not_started_again(words, text):
    Path("moved.py").write_text(script(before="os.chdir('package')"))
    Path("package/moved.py").write_text(script())
    (cold, reason), warm = rows_of(*words, text=text)
    assert (cold, warm) == ("unsupported", ["ok", None])
    assert "cannot be started again" in reason
    assert notes() == ["start", "past"]


def test_a_namesake_of_a_served_benchmark_gets_no_worker():
    other = "work = ck.Benchmark('work', lambda context, scenario: ck.Job(lambda: 1 / 0))"
    Path("work.py").write_text(script(after=other))
    cold, warm = rows_of("work.py")
    assert "must pass this benchmark" in cold[1]
    assert "ZeroDivisionError" in warm[1]
    assert notes() == ["start", "past"]


@pytest.mark.parametrize(
    ("run", "reason"),
    [("raise KeyError('x')", "KeyError: 'x' (work.py, line"), ("os._exit(7)", "7")],
)
def test_a_fault_in_a_worker_is_a_row(run, reason):
    Path("work.py").write_text(script(run=run))
    for status, found in rows_of("work.py"):
        assert status == "error"
        assert reason in found


def test_an_interrupt_ends_a_worker_that_hangs():
    Path("work.py").write_text(
        script(
            run="note(os.getpid()); time.sleep(600)",
            before="import signal; signal.signal(signal.SIGINT, signal.default_int_handler)",
            limit=600,
        )
    )
    with subprocess.Popen([sys.executable, "work.py"], stderr=subprocess.PIPE) as child:
        while child.poll() is None and not (Path("notes").exists() and notes()[-1].isdigit()):
            time.sleep(0.01)
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=300)[1]
    with pytest.raises(ProcessLookupError):
        os.kill(int(notes()[-1]), 0)
    assert list(Path("tmp").iterdir()) == []


def test_the_example_is_right_in_every_scenario():
    subprocess.run([sys.executable, EXAMPLE, "saved.json", "0"], check=True)
    rows = json.loads(Path("saved.json").read_text())["results"]
    assert {row["status"] for row in rows} == {"ok"}
    assert len({row["scenario"] for row in rows}) == 5
