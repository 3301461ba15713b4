"""Time Fourfold beside its peers. Name some races, such as `binary small`, to run only those."""

import sys

import calculator
import counting
import deciding
import drop_in
import many_labels
import ranking
import refitting
import scale
import tasks
import training
from harness import run

if __name__ == "__main__":
    every = [
        *counting.RACES,
        *calculator.RACES,
        *ranking.RACES,
        *deciding.RACES,
        *drop_in.RACES,
        *scale.RACES,
    ]
    every += [*many_labels.RACES, *refitting.RACES, *tasks.RACES, *training.RACES]
    chosen = [races for races in every if not sys.argv[1:] or races.__name__ in sys.argv[1:]]
    sys.exit(0 if run(race for races in chosen for race in races()) else 1)
