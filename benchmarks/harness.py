"""Time a job and its peers in turn, check that they agree, and print the ratios."""

import compileall
import gc
import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import fourfold

# pip compiles what it installs, but not an editable checkout, whose commands would start more slowly.
compileall.compile_dir(fourfold.__path__[0], quiet=1)

_SECONDS_EACH = 1.0
_ROUNDS = 3

# A child's peak memory starts at its parent's, so a small process stands between.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:])
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass
class Peer:
    name: str
    run: Callable[[], Any]
    target: float | None = None  # how many times as fast Fourfold should be
    tolerance: float | None = (
        1e-9  # None where the peer does another job, so that there is nothing to compare
    )


@dataclass
class Race:
    work: str
    ours: Callable[[], Any]
    peers: list[Peer]
    most_megabytes: float | None = None


class Command:
    """A whole command, from the start of its interpreter. `read` turns its output into the answer."""

    def __init__(self, *arguments, read=lambda output: output):
        self.arguments, self.read = [str(argument) for argument in arguments], read
        self.seconds = self.megabytes = 0.0

    def __call__(self):
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, *self.arguments],
            capture_output=True,
            text=True,
            check=True,
        )
        seconds, peak = map(float, done.stderr.splitlines()[-1].split())
        self.seconds, self.megabytes = seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)
        return self.read(done.stdout)


def _timed(job):
    start = time.perf_counter()
    answer = job()
    return job.seconds if isinstance(job, Command) else time.perf_counter() - start, answer


def _best_times(jobs):
    """Rounds alternate between the jobs, so that a slow spell of the machine falls on all."""
    firsts = [_timed(job) for job in jobs]
    best = [seconds for seconds, _ in firsts]
    for _ in range(_ROUNDS):
        for index, job in enumerate(jobs):
            gc.collect()
            repeats = min(int(_SECONDS_EACH / _ROUNDS / best[index]) + (best[index] < 3), 1000)
            best[index] = min([best[index], *(_timed(job)[0] for _ in range(repeats))])
    return best, [answer for _, answer in firsts]


def _megabytes(job):
    """A command's peak resident memory, or what a call allocates through Python and NumPy."""
    if isinstance(job, Command):
        return job.megabytes
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def _duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def run(races):
    """Print a Markdown table, and return whether every target held."""
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}\n")
    print("| Work | Fourfold | Peak MB | Peer | Its time | Ratio | Target |\n|---|--:|--:|---|--:|--:|---|")
    held = True
    for race in races:
        (ours, *theirs), (answer, *answers) = _best_times([race.ours, *(peer.run for peer in race.peers)])
        memory = _megabytes(race.ours)
        too_big = race.most_megabytes is not None and memory > race.most_megabytes
        first = f"{race.work} | {_duration(ours)} | {memory:,.0f}{' MISSED' * too_big}"
        for peer, seconds, their_answer in zip(race.peers, theirs, answers, strict=True):
            if peer.tolerance is not None:
                np.testing.assert_allclose(
                    answer, their_answer, atol=peer.tolerance, rtol=0, err_msg=race.work
                )
            missed = peer.target is not None and seconds / ours < peer.target
            target = "" if peer.target is None else f"{peer.target:g}x{' MISSED' * missed}"
            ratio = f"{seconds / ours:,.{0 if seconds / ours >= 10 else 1 if seconds > ours else 2}f}x"
            print(f"| {first} | {peer.name} | {_duration(seconds)} | {ratio} | {target} |", flush=True)
            held &= not (missed or too_big)
            first = " | | "
    return held
