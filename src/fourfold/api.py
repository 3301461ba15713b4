"""The public names."""

from typing import TYPE_CHECKING

from fourfold.entrances.accumulator import Accumulator
from fourfold.entrances.calculator import from_counts, from_matrix, parse
from fourfold.entrances.compare import compare
from fourfold.entrances.evaluate import evaluate
from fourfold.entrances.explain import explain
from fourfold.entrances.load import load
from fourfold.entrances.multilabel import multilabel
from fourfold.entrances.plan import plan
from fourfold.entrances.rates import from_rates
from fourfold.entrances.tasks import boxes, masks, spans
from fourfold.entrances.validation.validate import validate
from fourfold.errors import InputError
from fourfold.metrics.catalogue import Metric, UndefinedError, metric
from fourfold.metrics.outcomes import Outcomes
from fourfold.results.comparison import Comparison
from fourfold.results.difference import Difference
from fourfold.results.estimate import Estimate
from fourfold.results.evaluation import Evaluation
from fourfold.results.explanation import Explanation
from fourfold.results.matrix import Matrix
from fourfold.results.multilabel import Multilabel
from fourfold.results.plan import Plan
from fourfold.results.tasks import Boxes, Masks, Spans
from fourfold.results.validation import Validation

if TYPE_CHECKING:
    from fourfold.results.seam import Views
    from fourfold.views import presenter

    _: Views = presenter  # so that mypy checks the seam from both sides

__all__ = [
    "Accumulator",
    "Boxes",
    "Comparison",
    "Difference",
    "Estimate",
    "Evaluation",
    "Explanation",
    "InputError",
    "Masks",
    "Matrix",
    "Metric",
    "Multilabel",
    "Outcomes",
    "Plan",
    "Spans",
    "UndefinedError",
    "Validation",
    "boxes",
    "compare",
    "evaluate",
    "explain",
    "from_counts",
    "from_matrix",
    "from_rates",
    "load",
    "masks",
    "metric",
    "multilabel",
    "parse",
    "plan",
    "spans",
    "validate",
]
