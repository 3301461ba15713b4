"""A metric's formula with one result's numbers in it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fourfold.arrays import Floats
from fourfold.metrics.catalogue import Metric
from fourfold.metrics.outcomes import Outcomes
from fourfold.results.guessing import guessed

MOST_TERMS = 6  # a longer sum is shown as its total

# What the general formulas come to for two classes, as textbooks print them.
FOR_TWO_CLASSES = {
    "accuracy": "(TP + TN) / N",
    "error_rate": "(FP + FN) / N",
    "balanced_accuracy": "(TP / (TP + FN) + TN / (TN + FP)) / 2",
    "mcc": "(TP * TN - FP * FN) / sqrt((TP + FP) * (TP + FN) * (TN + FP) * (TN + FN))",
    "kappa": "2 * (TP * TN - FP * FN) / ((TP + FP) * (FP + TN) + (TP + FN) * (FN + TN))",
}

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"sqrt": np.sqrt, "abs": np.abs, "log": np.log}
_OVER_CLASSES: dict[str, Callable[..., Any]] = {"sum": np.sum, "mean": np.mean, "max": np.max}


@dataclass(frozen=True)
class Working:
    """`arithmetic` has a {} for each of `numbers`. `terms` says what some of them are."""

    formula: str
    arithmetic: str
    numbers: list[float]
    terms: dict[str, float] = field(default_factory=dict)


def of_terms(formula: str, arithmetic: str, terms: dict[str, Any]) -> Working:
    """For arithmetic that uses each term once, in order."""
    numbers = {name: float(number) for name, number in terms.items()}
    return Working(formula, arithmetic, list(numbers.values()), numbers)


def of_average(values: Floats, weights: Floats | None) -> Working:
    """From the value for each class, and for a weighted average the classes' sizes."""
    if weights is None:
        total, numbers = _added(values)
        return Working("sum(each class's value) / classes", f"{total} / {{}}", [*numbers, len(values)])
    total, numbers = _added(weights, values)
    return Working("sum(each class's size * its value) / N", f"{total} / {{}}", [*numbers, weights.sum()])


def of_outcomes(
    metric: Metric, c: Outcomes, options: Mapping[str, Any], positive: int | None
) -> Working | None:
    """For a per-class metric, `c` has only one class.

    A declared formula is shown with numbers only if it is plain arithmetic that gives the metric's value.
    """
    if metric.name == "cost":
        return _cost(metric, c)
    if metric.needs == "validity":  # where only invalid answers are errors
        invalid = c.fn.sum() if positive is None else c.fn[positive] + c.fp[positive]
        return of_terms(metric.formula, "{} / {}", {"invalid answers": invalid, "N": c.n})
    if metric.name == "kappa" and options.get("weighting"):
        return _weighted_kappa(c, 2 if options["weighting"] == "quadratic" else 1)
    value = metric(c, **options).item()
    counts = {"TP": c.tp, "FP": c.fp, "FN": c.fn, "TN": c.tn}
    shared = {"N": c.n, "K": len(c.tp), "effective_N": c.rows, **options}

    def of(classes: Any) -> dict[str, Any]:
        return {name: count[classes] for name, count in counts.items()}

    # The classes that an average leaves out may be no part of the formula.
    readings = (
        [(metric.formula, of(0))]
        if metric.per_class
        else [(metric.formula, each) for each in (counts, of(c.averaged), of(c.actual > 0))]
    )
    if metric.name in FOR_TWO_CLASSES and len(c.tp) == 2 and positive is not None:
        readings.insert(0, (FOR_TWO_CLASSES[metric.name], of(positive)))
    if metric.name == "krippendorff_alpha":  # its correction for small samples counts rows, not weights
        readings.append((metric.formula.replace("(2 * N)", "(2 * effective_N)", 1), counts))
    for formula, symbols in readings:
        try:
            with np.errstate(all="ignore"):
                working, result = _Substitution(formula, symbols | shared).run()
        except (SyntaxError, KeyError, TypeError):  # the formula is in words
            continue
        if np.isclose(result, value, rtol=1e-9, atol=1e-12, equal_nan=True):
            return working
    return None


def _added(*factors: Floats) -> tuple[str, list[float]]:
    """The arithmetic of a sum of products."""
    if len(factors[0]) > MOST_TERMS or not len(factors[0]):
        return "{}", [float(np.prod(factors, axis=0).sum())]
    terms = " + ".join([" * ".join(["{}"] * len(factors))] * len(factors[0]))
    return f"({terms})", np.column_stack(factors).ravel().tolist()


def _cost(metric: Metric, c: Outcomes) -> Working | None:
    if c.costs is None:
        return None
    cells = c.cells()
    prices = c.costs.of(cells.actual, cells.predicted)
    total, numbers = _added(cells.weight[prices != 0], prices[prices != 0])
    return Working(metric.formula, f"{total} / {{}}", [*numbers, float(c.n)], {"N": float(c.n)})


def _weighted_kappa(c: Outcomes, power: int) -> Working:
    def distance(outcomes: Outcomes) -> Any:
        cells = outcomes.cells()
        return np.average(np.abs(cells.actual - cells.predicted) ** power, weights=cells.weight)

    name = "mean " + "squared " * (power == 2) + "distance"
    terms = {
        f"{name} between actual and predicted class": distance(c),
        "when guessing": distance(guessed(c, c.predicted)),
    }
    return of_terms(f"1 - {name} / {name} when guessing", "1 - {} / {}", terms)


class _Substitution:
    """Reads a declared formula as arithmetic, in which sum, mean and max run over the classes."""

    def __init__(self, formula: str, symbols: Mapping[str, Any]) -> None:
        self.formula, self.symbols = formula, symbols
        self.source = formula.replace("^", "**")
        self.numbers: list[float] = []
        self.terms: dict[str, float] = {}

    def run(self) -> tuple[Working, float]:
        tree = ast.parse(self.source, mode="eval").body
        result = float(self._value(tree))
        text = self._text(tree, 0, len(self.source)).replace("**", "^")
        if isinstance(tree, ast.Call) and text.startswith("("):
            text = text[1:-1]
        terms = {name: self.terms[name] for name in self.symbols if name in self.terms}
        return Working(self.formula, text, self.numbers, terms), result

    def _value(self, node: ast.AST) -> Any:
        match node:
            case ast.Constant(value=int() | float() as number):
                return float(number)
            case ast.Name(id=name):
                return self.symbols[name]
            case ast.UnaryOp(op=ast.USub()):
                return -self._value(node.operand)
            case ast.BinOp():
                return _OPERATORS[type(node.op)](self._value(node.left), self._value(node.right))
            case ast.Call(func=ast.Name(id=name), args=[argument]):
                return (_FUNCTIONS | _OVER_CLASSES)[name](self._value(argument))
        raise KeyError(type(node).__name__)

    def _text(self, node: ast.expr, start: int, end: int) -> str:
        """This stretch of the source, with a {} for each number that is put in."""
        pieces = []
        for part in self._parts(node):
            pieces += [self.source[start : part.col_offset], self._filled(part)]
            start = part.end_col_offset or end
        return "".join(pieces) + self.source[start:end]

    def _parts(self, node: ast.expr) -> list[ast.expr]:
        match node:
            case ast.Name():
                return [node]
            case ast.Call(func=ast.Name(id=name)):
                return [node] if name in _OVER_CLASSES else self._parts(node.args[0])
        children = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        return [part for child in children for part in self._parts(child)]

    def _filled(self, node: ast.expr) -> str:
        match node:
            case ast.Call(func=ast.Name(id=name), args=[argument]):
                values = np.atleast_1d(self._value(argument))
                if name == "max":
                    shown = values.tolist() if len(values) <= MOST_TERMS else [values.max()]
                    self.numbers += shown
                    return f"max({', '.join(['{}'] * len(shown))})" if len(shown) > 1 else "{}"
                total, numbers = _added(values)
                self.numbers += numbers + [len(values)] * (name == "mean")
                return f"({total} / {{}})" if name == "mean" else total
            case ast.Name(id=name):
                self.terms[name] = float(self.symbols[name])
                self.numbers.append(self.terms[name])
        return "{}"
