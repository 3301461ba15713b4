"""The verdict in words: what the model does, whether that is any good, and whether accuracy misleads."""

import math
from typing import Any

from fourfold.metrics.overall import cost
from fourfold.results.verdict import Behaviour, ClassShare, Detection, Matches, Verdict
from fourfold.views.numbers import format_figures, percent
from fourfold.wording import quote

_COMPARATIVES = {"unclear": "not clearly better", "untested": "better"}


def verdict_text(verdict: Verdict) -> str:
    behaviour, rows = verdict.behaviour, verdict.noun.many
    if verdict.matches is not None:
        return _on_matches(verdict.matches, rows)
    if behaviour is None:
        if math.isnan(verdict.value):
            return "These rows cannot show whether the scores rank the classes better than guessing."
        if verdict.runs_backwards:
            return _on_backward_scores(verdict.direction)
        side = "below" if verdict.direction == "lower" else "above"
        pairs = f"A positive row scores {side} a negative one in {_share(verdict.value)} of such pairs."
        return f"{pairs} {_judgement(verdict, 'guessing (50%)')}"
    sentences = _what_it_does(behaviour, rows)
    if verdict.answer_rate < 1:
        sentences.insert(0, f"This is about the {_share(verdict.answer_rate)} of rows that were answered.")
    if not (verdict.runs_backwards and verdict.outcome == "no better"):
        sentences.append(_against_baseline(verdict, behaviour))
    if verdict.runs_backwards:
        return " ".join([*sentences, _on_backward_scores(verdict.direction)])
    if behaviour.accuracy_misleads:
        label, share = behaviour.commonest
        sentences.append(
            f"Accuracy misleads here: always answering {quote(label)} is right {_share(share)} of the time, "
            f"against the model's {_share(behaviour.accuracy)}."
        )
    return " ".join(sentences)


def _on_matches(matches: Matches, things: str) -> str:
    recall, precision = map(_share, matches)
    if math.isnan(matches.recall):
        return f"There are no actual {things}, so all that the model gives are spurious."
    if math.isnan(matches.precision):
        return f"The model gives no {things}, and so finds none."
    return f"The model finds {recall} of the actual {things}, and {precision} of those it gives are right."


def _on_backward_scores(direction: str) -> str:
    other = "higher" if direction == "lower" else "lower"
    return (
        f"The scores run backwards: positive rows clearly score {other} than the rest. If that is as it "
        f'should be, set `direction="{other}"`. Otherwise check `positive=`.'
    )


def _what_it_does(behaviour: Behaviour, rows: str) -> list[str]:
    weakest, strongest, detection = behaviour.weakest, behaviour.strongest, behaviour.detection
    if behaviour.classes == 1:
        return [f"The model finds {_found(weakest, rows)}."]
    if detection is None or math.isnan(detection.recall):
        if behaviour.classes == 2:
            return [f"The model finds {_found(strongest, rows)} and {_found(weakest, rows)}."]
        return [_on_many_classes("The model", behaviour, rows)]
    if behaviour.classes == 2:
        return [_on_the_positives(detection, rows)]
    return [_on_the_positives(detection, rows), _on_many_classes("Overall it", behaviour, rows)]


def _found(recall: ClassShare, rows: str) -> str:
    return f"{_share(recall.share)} of {_rows(recall.label, rows)}"


def _on_many_classes(subject: str, behaviour: Behaviour, rows: str) -> str:
    mean = f"finds {_share(behaviour.balanced_accuracy)} of each of the {behaviour.classes:,} classes"
    if behaviour.weakest.share < behaviour.strongest.share:
        label, recall = behaviour.weakest
        mean += f" on average, down to {_share(recall)} for {quote(label)}"
    if math.isnan(behaviour.accuracy):
        return f"{subject} {mean}."
    return f"{subject} is right on {_share(behaviour.accuracy)} of the {rows}, and {mean}."


def _on_the_positives(detection: Detection, rows: str) -> str:
    found = f"The model finds {_share(detection.recall)} of {_rows(detection.positive, rows)}"
    if not detection.recall and not detection.fpr:
        return f"{found}: it never raises an alarm."
    alarms = f"{found} and raises a false alarm on {_share(detection.fpr)} of the rest"
    if math.isnan(detection.precision):
        return f"{alarms}."
    return f"{alarms}; {_share(detection.precision)} of its alarms are right."


def _against_baseline(verdict: Verdict, behaviour: Behaviour) -> str:
    if behaviour.classes == 1:
        return "There are no others, so nothing shows whether it is better than guessing."
    if math.isnan(verdict.value):
        return "These rows cannot show what that costs."
    if verdict.metric == "cost":
        own, least = (
            format_figures(cost, each, math.nan, math.nan)[0] for each in (verdict.value, verdict.baseline)
        )
        return _judgement(
            verdict, f"always answering {quote(verdict.answer)} (cost {own} per row, against {least})"
        )
    figures = f"balanced accuracy {_share(verdict.value)}, against {_share(verdict.baseline)}"
    return _judgement(verdict, f"guessing ({figures})")


def _judgement(verdict: Verdict, baseline: str) -> str:
    sentence = f"That is {_COMPARATIVES.get(verdict.outcome, verdict.outcome)} than {baseline}"
    if verdict.outcome == "untested":
        return f"{sentence}, though there is no telling whether by chance."
    return f"{sentence}."


def _rows(label: Any, rows: str) -> str:
    return f"the {quote(label)} {rows}" if isinstance(label, str) else f"the {rows} of class {quote(label)}"


def _share(share: float) -> str:
    return percent(share).replace(".0%", "%")
