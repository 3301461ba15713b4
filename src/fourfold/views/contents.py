"""What the report on one model holds, before it is laid out as text or as a page."""

from dataclasses import dataclass, field

from fourfold.results.estimate import Estimate
from fourfold.views.blocks import Block


@dataclass
class Contents:
    """Sections are under the titles that a page gives them."""

    facts: str
    estimates: list[Estimate]
    conclusion: str
    outcome: str  # which gives the conclusion its colour
    notes: list[str]
    opening: dict[str, list[Block]] = field(default_factory=dict)  # before the matrix
    findings: dict[str, list[Block]] = field(default_factory=dict)  # after the metrics
