"""Writes rapid_test.csv: a simulated study of a test that shows a line, against a laboratory's result."""

from pathlib import Path

import numpy as np
import polars as pl

PATIENTS = 750
LINES = ["strong", "faint", "absent", "invalid"]
CHANCES = {"ill": [0.70, 0.19, 0.09, 0.02], "well": [0.005, 0.04, 0.935, 0.02]}

rng = np.random.default_rng(2015)
state = np.where(rng.random(PATIENTS) < 0.2, "ill", "well")
study = pl.DataFrame(
    {
        "number": np.arange(1, PATIENTS + 1),
        "site": rng.choice(["clinic", "hospital"], PATIENTS, p=[0.6, 0.4]),
        "laboratory": [None if rng.random() < 0.015 else str(each) for each in state],
        "line": [str(rng.choice(LINES, p=CHANCES[each])) for each in state],
    }
)
study.write_csv(Path(__file__).with_name("rapid_test.csv"))
