"""What the simulations share: the targets, and tables that mark each figure that misses one."""

import sys
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np

WIDEST = 1.4
FALSE_ALARMS = 0.06
POWER = 0.9  # of the best standard test's


class Figure(NamedTuple):
    text: str
    miss: str = ""  # which target, if it is missed by more than the simulation's own error


def error_of(share, samples):
    """Two standard errors of a simulated share."""
    return 2 * np.sqrt(share * (1 - share) / samples)


class Calibration(NamedTuple):
    coverage: float
    width: float  # the median, over that of an ideal normal interval
    samples: int

    @classmethod
    def of(cls, estimates, truth):
        """`estimates` has a value and two limits for each sample. Those without an interval are left out."""
        value, low, high = np.array(estimates, float).T
        truth, given = np.broadcast_to(truth, value.shape), ~np.isnan(low)
        held = ((low <= truth) & (truth <= high))[given]
        return cls(
            held.mean(), np.median((high - low)[given]) / (3.92 * (value - truth)[given].std()), len(held)
        )

    def figure(self, least, most=1, widest=WIDEST):
        misses = {
            "too little coverage": self.coverage < least - error_of(least, self.samples),
            "too much coverage": self.coverage > most + error_of(most, self.samples),
            "too wide": self.width > widest * (1 + np.sqrt(2 / self.samples)),
        }
        return Figure(
            f"{100 * self.coverage:.1f} ({self.width:.2f})", ", ".join(m for m in misses if misses[m])
        )


def limits(estimate):
    return estimate.value, estimate.low, estimate.high


def table(title, simulate, settings, held_out=None):
    """Print a row for each setting. `simulate` takes one, and the samples, and returns figures by name.

    The methods were chosen with `settings` in view, and `held_out` had no part in that.
    The command takes a number of samples, and then any words that the settings' names must hold.
    """
    samples, words = int(sys.argv[1]) if sys.argv[1:] else 1000, sys.argv[2:]
    every = settings | {f"Held out: {name}": setting for name, setting in (held_out or {}).items()}
    chosen = {
        name: each for name, each in every.items() if all(_fits(word, f"{title} {name}") for word in words)
    }
    if not chosen:
        return
    with ProcessPoolExecutor() as pool:
        rows = dict(zip(chosen, pool.map(simulate, chosen.values(), [samples] * len(chosen)), strict=True))
    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    print(f"\n## {title}\n\n| Setting | {' | '.join(names)} |\n|---|{'--:|' * len(names)}")
    for setting, row in rows.items():
        cells = (row[name].text + "*" * bool(row[name].miss) if name in row else "" for name in names)
        print(f"| {setting} | {' | '.join(cells)} |")
    misses = [
        f"- {setting}, {name}: {each.miss}"
        for setting, row in rows.items()
        for name, each in row.items()
        if each.miss
    ]
    print("", "Missed (*):" if misses else "No target is missed.", *misses, sep="\n", flush=True)


def _fits(word, name):
    return word[1:] not in name if word.startswith("-") else word in name
