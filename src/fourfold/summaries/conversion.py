"""`logits=` and `direction=`: from a model's scores to ones that are higher for the likelier class.

Exact scores are kept as they were read, so a saved result can take other options. Bins hold converted ones.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fourfold.arrays import Array, Floats
from fourfold.errors import InputError
from fourfold.inputs.roles import SCORE, Role
from fourfold.options import Options
from fourfold.summaries.deferred import DeferredScores, Extent
from fourfold.wording import listing, quote

LARGEST_LOGIT = 1e300  # stands for an infinite one, so that differences stay defined
# Beyond these log odds, rounding gives different logits the same probability.
_SURE, _IMPOSSIBLE = 20, -700


@dataclass(frozen=True)
class Conversion:
    """Each set holds the roles of some models' scores."""

    logits: frozenset[Role] = frozenset()
    negated: frozenset[Role] = frozenset()

    @classmethod
    def of(cls, options: Options, models: Sequence[str] | None) -> Conversion:
        if options.logits is None and options.direction is None:
            return NO_CONVERSION
        logits, negated = (
            frozenset(
                role for role, value in for_each_model(option, options, models).items() if value == wanted
            )
            for option, wanted in (("logits", True), ("direction", "lower"))
        )
        if logits & negated:
            raise InputError(
                "A logit is higher for the likelier class, so `logits=` does not go with "
                '`direction="lower"`. If it is the other class\'s logit, name that class with `positive=`.'
            )
        if isinstance(options.threshold, int | float) and 0 < len(negated) < len(models or [""]):
            raise InputError(
                "One `threshold=` cannot serve scores that run in both directions. Give a number for each "
                'model by its name, or have each one chosen, as with `threshold="youden"`.'
            )
        return cls(logits, negated)

    def converts(self, role: Role) -> bool:
        return role in self.logits or role in self.negated

    def edge(self, threshold: object) -> float:
        """The converted score that no bin may straddle, given `threshold=`."""
        if not isinstance(threshold, int | float):
            return 0.5
        return 0 - float(threshold) if self.negated else float(threshold)

    def for_bins(self, scores: Mapping[Role, Array]) -> dict[Role, Array]:
        converted = dict(scores)
        for role in filter(self.converts, scores):
            converted[role] = _softmax(scores[role])[0] if role in self.logits else _negated(scores[role])
        return converted

    def exactly(self, scores: Mapping[Role, Array]) -> Mapping[Role, Array]:
        """Probabilities keep the order of their logits, and have their log odds beside them."""
        if [*scores] != [SCORE] or SCORE not in self.logits:
            return self._converted(scores)
        # Among more than two classes the top logit gives the answer, so the softmax can wait.
        if isinstance(scores, DeferredScores):
            top = scores.top
        elif len(scores[SCORE]) > 2 and not np.isnan(scores[SCORE]).any():
            top = scores[SCORE].argmax(axis=0)
        else:
            return self._converted(scores)
        roles = SCORE, Role("log_odds")
        return DeferredScores(roles, partial(self._converted, scores), top, Extent(0, 1, sum_error=0))

    def _converted(self, scores: Mapping[Role, Array]) -> dict[Role, Array]:
        converted = dict(scores)
        for role, block in scores.items():
            if role in self.logits:
                converted[role], converted[Role("log_odds", role.model)] = probabilities, odds = _softmax(
                    block
                )
                _keep_apart(probabilities, odds)
            elif role in self.negated:
                converted[role] = _negated(block)
        return converted


NO_CONVERSION = Conversion()


def for_each_model(option: str, options: Options, models: Sequence[str] | None) -> dict[Role, Any]:
    """By the role of each score, an option that is one value for all models or a mapping by name."""
    value = getattr(options, option)
    roles = {name: Role("score", None if models is None else at) for at, name in enumerate(models or [""])}
    if not isinstance(value, Mapping):
        return dict.fromkeys(roles.values(), value)
    for name in value.keys() - roles.keys():
        known = "there is only one" if models is None else f"the models are {listing(models, 20)}"
        raise InputError(f"`{option}=` names the model {quote(name)}, but {known}.")
    return {role: value.get(name) for name, role in roles.items()}


def _negated(block: Array) -> Array:
    wide = {"b": np.int8, "u": float if block.itemsize == 8 else np.int64, "i": np.int64}
    negated: Array = 0 - block.astype(wide.get(block.dtype.kind, block.dtype), copy=False)
    return negated


@np.errstate(over="ignore", under="ignore", divide="ignore")
def _softmax(block: Array) -> tuple[Floats, Floats]:
    """Probabilities and their log odds, shaped (column, row). A lone column is set against a logit of 0."""
    logits = np.clip(block, -LARGEST_LOGIT, LARGEST_LOGIT, dtype=float)
    if len(logits) == 1:
        return 1 / (1 + np.exp(-logits)), logits
    top, rows = logits.argmax(axis=0), np.arange(logits.shape[1])
    logits -= logits[top, rows]
    powers = np.exp(logits)
    total = powers.sum(axis=0)
    odds = logits - np.log(total - powers)
    # For the top class, that subtraction would lose the other classes in rounding.
    logits[top, rows] = -np.inf
    second = logits.max(axis=0)
    odds[top, rows] = -second - np.log(np.exp(logits - second).sum(axis=0))
    return powers / total, odds


def _keep_apart(probabilities: Floats, odds: Floats) -> None:
    """Move tied probabilities away from 0 and 1 by a float's least steps, so that no rank is lost."""
    for is_extreme, inwards in (odds > _SURE, -1), (odds < _IMPOSSIBLE, 1):
        if not is_extreme.any():
            continue
        _, first, rank = np.unique(inwards * odds[is_extreme], return_index=True, return_inverse=True)
        # Positive floats are in the order of their bits, read as integers.
        steps, count = inwards * probabilities[is_extreme][first].view(np.int64), np.arange(len(first))
        apart = np.maximum.accumulate(steps - count) + count
        probabilities[is_extreme] = (inwards * apart).view(float)[rank]
