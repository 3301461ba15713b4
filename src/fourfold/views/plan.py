"""A study's size, in words."""

from typing import Any

from fourfold.inference.question import FLAGGED
from fourfold.results.difference import Difference
from fourfold.results.plan import SIZES, Plan
from fourfold.views.blocks import Block, Paragraph, Table
from fourfold.views.numbers import title
from fourfold.views.records import FORMAT, record
from fourfold.wording import counted, quote


def plan_blocks(plan: Plan) -> list[Block]:
    sizes = {
        f"{plan.unit}s".capitalize(): plan.clusters,
        "Rows": plan.rows,
        "Positives": plan.positives,
        "Negatives": plan.negatives,
    }
    if plan.denominator not in sizes.values():
        sizes[_denominator_title(plan)] = plan.denominator
    rows = [[name, f"{size:,}"] for name, size in sizes.items() if size is not None]
    return [
        Paragraph(_aim(plan), "bold"),
        Table(["The study needs", "At least"], rows),
        Paragraph(_basis(plan)),
    ]


def plan_document(plan: Plan) -> dict[str, Any]:
    estimate = plan.estimate
    subject = {"name": estimate.name, "label": estimate.label, "average": estimate.average}
    sizes = {name: getattr(plan, name) for name in (*SIZES, "pilot_rows")}
    return record({"format": FORMAT, **subject, "level": estimate.level, **vars(plan.aim), **sizes})


def _denominator_title(plan: Plan) -> str:
    share = plan.estimate.answer.question.share
    whole = None if share is None else share.whole.tolist()
    titles = {"Rows flagged": FLAGGED.tolist(), "Rows not flagged": (~FLAGGED).tolist()}
    return next((name for name, cells in titles.items() if cells == whole), "Rows that it is a share of")


def _aim(plan: Plan) -> str:
    aim, estimate = plan.aim, plan.estimate
    is_difference = isinstance(estimate, Difference)

    def number(value: float, in_points: bool = is_difference) -> str:
        if not estimate.metric.percent:
            return f"{value:.4g}"
        return f"{100 * value:.4g}{' points' if in_points else '%'}"

    classes = estimate.answer.classes
    subject = title(estimate, None if classes.positive is None else classes.labels[classes.positive])
    if isinstance(estimate, Difference):
        subject += f", {quote(estimate.model)} less {quote(estimate.baseline)}"
    interval = f"{100 * estimate.level:.6g}% interval"
    if aim.margin is not None:
        purpose = f"a {interval} of plus or minus {number(aim.margin, True)}"
    else:
        limit = f"below {number(aim.below or 0)}" if aim.above is None else f"above {number(aim.above)}"
        purpose = f"a {interval} wholly {limit}, with {100 * (aim.power or 0):.6g}% power"
    return f"{subject}: if it is {number(aim.expect)}, this gives {purpose}."


def _basis(plan: Plan) -> str:
    sentences = []
    if plan.aim.margin is not None:
        sentences.append("That is the typical width: about half of such studies get a wider interval.")
    if plan.pilot_rows is None:
        sentences.append("It takes the rows to be independent.")
        if plan.rows is None and (plan.positives or plan.negatives):
            sentences.append("For the rows in all, give the `prevalence=`.")
    else:
        sentences.append(
            f"It takes the study to be sampled like the pilot of {counted(plan.pilot_rows, 'row')}, and the "
            "pilot's rates to be the true ones, which a small pilot shows only roughly."
        )
    return " ".join([*sentences, "Add any rows that you expect to lose."])
