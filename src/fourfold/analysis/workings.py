"""Putting one result's numbers into a metric's declared formula."""

import ast
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from fourfold.arrays import Floats
from fourfold.metrics.catalogue import Metric
from fourfold.metrics.forecasts import Forecasts
from fourfold.metrics.outcomes import Outcomes
from fourfold.metrics.working import MOST_TERMS, Working, sum_of_products
from fourfold.summaries.ranking import Steps

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"sqrt": np.sqrt, "abs": np.abs, "log": np.log}
_OVER_CLASSES: dict[str, Callable[..., Any]] = {"sum": np.sum, "mean": np.mean, "max": np.max}


def of_average(values: Floats, weights: Floats | None) -> Working:
    """From the value for each class, and for a weighted average the classes' sizes."""
    if weights is None:
        total, numbers = sum_of_products(values)
        return Working(
            f"{total} / {{}}", [*numbers, len(values)], formula="sum(each class's value) / classes"
        )
    total, numbers = sum_of_products(weights, values)
    formula = "sum(each class's size * its value) / N"
    return Working(f"{total} / {{}}", [*numbers, float(weights.sum())], formula=formula)


def of_scores(
    metric: Metric, data: Steps | Forecasts, value: float, options: Mapping[str, Any]
) -> Working | None:
    if metric.working is not None:
        return metric.working(data, value, **options)
    if metric.needs == "rows" and isinstance(data, Forecasts):
        return Working.of("{} / {}", {"sum over the rows": value * data.total, "N": data.total})
    return None


def of_outcomes(
    metric: Metric, c: Outcomes, options: Mapping[str, Any], positive: int | None
) -> Working | None:
    """For a per-class metric, `c` has only one class.

    A declared formula is shown with numbers only if it is plain arithmetic that gives the metric's value.
    """
    value = metric(c, **options).item()
    if metric.working is not None and (own := metric.working(c, value, **options)):
        return own
    counts = {"TP": c.tp, "FP": c.fp, "FN": c.fn, "TN": c.tn}
    shared = {"N": c.n, "K": len(c.tp), "effective_N": c.rows, **options}

    def of(classes: Any) -> dict[str, Any]:
        return {name: count[classes] for name, count in counts.items()}

    readings = []
    if len(c.tp) == 2 and positive is not None:
        readings.append((metric.two_class_formula, of(positive)))
    if metric.per_class:
        readings.append((metric.formula, of(0)))
    else:  # the classes that an average leaves out may be no part of the formula
        readings += [(metric.formula, each) for each in (counts, of(c.averaged), of(c.actual > 0))]
    readings.append((metric.weighted_formula, counts))
    for formula, symbols in readings:
        try:
            with np.errstate(all="ignore"):
                working, result = _Substitution(formula, symbols | shared).run()
        except SyntaxError, KeyError, TypeError:  # the formula is in words, or there is none
            continue
        if np.isclose(result, value, rtol=1e-9, atol=1e-12, equal_nan=True):
            return working
    return None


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
        return Working(text, self.numbers, terms, self.formula), result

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
                total, numbers = sum_of_products(values)
                self.numbers += numbers
                if name == "sum":
                    return total
                self.numbers.append(len(values))
                return f"({total} / {{}})"
            case ast.Name(id=name):
                self.terms[name] = float(self.symbols[name])
                self.numbers.append(self.terms[name])
        return "{}"
