"""A true prevalence, beside what it was worked out from."""

import math
from typing import Any

from fourfold.inference.true_prevalence import TruePrevalence
from fourfold.results.estimate import Estimate
from fourfold.views.blocks import Block, Paragraph, Table
from fourfold.views.numbers import figures, level_text, percent
from fourfold.views.records import FORMAT, record
from fourfold.wording import quote


def _basis(estimate: Estimate) -> TruePrevalence:
    estimator = estimate.answer.estimator
    assert isinstance(estimator, TruePrevalence)
    return estimator


def true_prevalence_blocks(estimate: Estimate) -> list[Block]:
    basis, (value, interval) = _basis(estimate), figures(estimate)
    rows = [
        [
            f"Flagged: {basis.flagged:,} of {basis.rows:,} unlabelled rows",
            percent(basis.flagged / basis.rows),
        ],
        ["Sensitivity, in the labelled rows", percent(basis.sensitivity)],
        ["Specificity, in the labelled rows", percent(basis.specificity)],
    ]
    finding = f"The true prevalence of {quote(estimate.label)} is {value}"
    if math.isnan(estimate.low):
        remark = str(estimate.reason)
    else:
        finding += f" ({level_text(estimate.level)} {interval})"
        remark = (
            "The share flagged was corrected for misses and false alarms (Rogan and Gladen 1978), and the "
            "interval allows for chance in both samples (Lang and Reiczigel 2014). Both assume that "
            "sensitivity and specificity carry over to the unlabelled rows."
        )
    return [Paragraph(f"{finding}.", "bold"), Table(["From", "Share"], rows), Paragraph(remark)]


def true_prevalence_document(estimate: Estimate) -> dict[str, Any]:
    own = {
        name: getattr(estimate, name)
        for name in ("label", "value", "low", "high", "level", "method", "reason")
    }
    basis = {
        name: getattr(_basis(estimate), name) for name in ("flagged", "rows", "sensitivity", "specificity")
    }
    return record({"format": FORMAT, **own, **basis})
