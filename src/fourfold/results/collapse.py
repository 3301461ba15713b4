"""Merging classes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.labels.apply import moved
from fourfold.metrics.outcomes import sum_by
from fourfold.results.costs import costs_of
from fourfold.results.decisions import Given
from fourfold.results.model import Model
from fourfold.results.prevalence import population_shares


def collapsed(
    model: Model, mapping: Mapping[Any, Any], positive: Any, cost: Any, prevalence: Any
) -> tuple[Model, list[str]]:
    """The model's answers in merged classes, and notes on what does not carry over."""
    if not isinstance(mapping, Mapping):
        raise InputError('`collapse` takes a mapping, such as {"pet": ["cat", "dog"]}.')
    if model.same_data is not None:
        raise InputError("A tuned `threshold=` has two classes, so there is nothing to `collapse`.")
    classes, moves = model.classes.collapse(mapping, positive)
    size = len(classes.labels)
    notes = ["The scores are for the classes before merging, so they were left out."] * (
        model.scores is not None
    )
    if model.costs is not None and cost is None:
        notes.append("The costs are for the classes before merging. Give `collapse` its own `cost=`.")
    merged = replace(
        model,
        classes=classes,
        entries=moved(model.answers, moves, size),
        decision=Given("predicted"),
        scores=None,
        shares=None if model.shares is None else sum_by(np.array(moves), model.shares, size)[:size],
        costs=None if cost is None else costs_of(cost, classes),
        is_table=False,
    )
    if prevalence is not None:
        merged.shares = population_shares(prevalence, classes, merged.totals)
    return merged, notes
