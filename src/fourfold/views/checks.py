"""What a report says about release gates."""

from collections.abc import Sequence
from typing import Any

from fourfold.results.checks import Check
from fourfold.views.blocks import Block, Paragraph
from fourfold.views.numbers import visible
from fourfold.views.records import record

ALARM = "bold red"


def failures(checks: Sequence[Check]) -> list[Block]:
    """They lead every report, since its reader may never see the command's exit status."""
    return [Paragraph(visible(check), ALARM) for check in checks if not check.passed]


def with_checks(document: dict[str, Any], checks: Sequence[Check]) -> dict[str, Any]:
    """A JSON document that has its checks first, after its format."""
    if not len(checks):
        return document
    return {"format": document["format"], "checks": [record(vars(check)) for check in checks]} | document
