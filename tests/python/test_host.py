"""The interpreter's signal handlers and its forks, each in a program of its own."""

import subprocess
import sys
from pathlib import Path

SIGNALS = """
import signal, sys
import crosskern as ck
from support import box_solver, wave

numbers = [signal.SIGUSR1, signal.SIGXCPU, signal.SIGINT, signal.SIGTERM, signal.SIGFPE]
for round in ("first", "later"):
    seen = []
    for number in numbers:
        signal.signal(number, lambda number, _, seen=seen: seen.append(number))
    signal.signal(signal.SIGQUIT, signal.SIG_IGN)
    ck.devices()
    ck.Context()
    box_solver(ck.Context(sys.argv[1], caching="driver")).solve(wave())
    for number in [*numbers, signal.SIGQUIT]:
        signal.raise_signal(number)
    assert seen == numbers, (round, seen)
"""

FORKS = """
import gc, multiprocessing, signal, sys, threading
import crosskern as ck
from support import GAIN, assert_close, box_solver, wave

def work():
    assert_close(box_solver(ck.Context(sys.argv[1])).solve(wave()).potential, GAIN * wave())

def refused():
    signal.alarm(300)
    calls = [work, ck.devices, lambda: held["solver"].solve(wave()), held["buffer"].download,
             held["context"].finish]
    for call in calls:
        try:
            call()
        except ck.DeviceError as error:
            assert "forked" in str(error) and "spawn" in str(error), error
        else:
            raise AssertionError(f"{call} is not refused")
    del calls, call
    held.clear()
    gc.collect()

def in_child(target):
    child = multiprocessing.get_context("fork").Process(target=target)
    child.start()
    child.join()
    assert child.exitcode == 0

def keep_busy(solver):
    while not done.is_set():
        solver.solve(wave())

in_child(work)
context = ck.Context(sys.argv[1])
held = {"context": context, "solver": box_solver(context), "buffer": context.upload(wave())}
# This thread holds the context's lock at most moments.
done = threading.Event()
threading.Thread(target=keep_busy, args=[box_solver(context)]).start()
try:
    for _ in range(5):
        in_child(refused)
finally:
    done.set()
work()
"""


def run(program, context):
    words = [sys.executable, "-c", program, context.device.id]
    folder = Path(__file__).parent
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_signal_handlers_still_run(context):
    run(SIGNALS, context)


def test_a_forked_worker_works_before_the_start_and_is_refused_after_it(context):
    run(FORKS, context)
