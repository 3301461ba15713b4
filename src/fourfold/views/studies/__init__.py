"""Reports for a kind of study. Each declares its words and metrics, and the usual views lay them out."""

from fourfold.errors import InputError
from fourfold.results.evaluation import Evaluation
from fourfold.views.studies.agreement import AGREEMENT
from fourfold.views.studies.diagnostic import DIAGNOSTIC
from fourfold.views.studies.risk import RISK
from fourfold.views.terms import Terms
from fourfold.wording import require_choice

STUDIES = {"diagnostic": DIAGNOSTIC, "agreement": AGREEMENT, "risk": RISK}
GENERAL = "general"
REPORTS = (GENERAL, *STUDIES)


def terms_of(result: Evaluation, report: str | None) -> Terms:
    """The words and metrics of the report of this name, which may refuse the result."""
    require_choice("report", report, REPORTS)
    if report is None or report == GENERAL:
        return Terms.of(result)
    if not result.task.is_plain:
        raise InputError(f"The {report} report is for rows that have one class each. Leave out `report=`.")
    return STUDIES[report].terms(result)
