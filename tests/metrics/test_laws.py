"""What must hold for every metric in the catalogue."""

import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fourfold as ff
from fourfold.results.estimate import estimates_in
from tests.samples import class_scored, labelled, numbers, scored, weights


def same(first, second):
    assert first == pytest.approx(second, nan_ok=True, rel=1e-7, abs=1e-9)


def rows_of(kind):
    if kind == "labels":
        return dict(zip(("actual", "predicted"), labelled(4, 120), strict=True))
    return dict(
        zip(
            ("actual", "score"),
            scored(120, decimals=1) if kind == "score" else class_scored(3, 120),
            strict=True,
        )
    )


def evaluate(rows, index=slice(None), **options):
    labels = {"labels": [0, 1, 2]} if np.ndim(rows.get("score")) == 2 else {}
    return ff.evaluate(**{role: column[index] for role, column in rows.items()}, **labels, **options)


kinds = pytest.mark.parametrize("kind", ["labels", "score", "class scores"])


@kinds
@pytest.mark.parametrize("more", [{}, {"weight": weights(120)}, {"cluster": np.arange(120) // 3}])
def test_row_order_changes_nothing(kind, more):
    rows = rows_of(kind) | more
    same(numbers(evaluate(rows)), numbers(evaluate(rows, np.random.default_rng(0).permutation(120))))


@kinds
def test_a_count_is_repeated_rows(kind):
    rows, count = rows_of(kind), np.arange(120) % 4
    same(numbers(evaluate(rows, count=count)), numbers(evaluate(rows, np.arange(120).repeat(count))))


@kinds
def test_scaling_the_weights_changes_no_rate(kind):
    light, heavy = (
        numbers(evaluate(rows_of(kind), weight=weights(120) * scale)) for scale in (2.0**-30, 2.0**30)
    )
    rates = [key for key in light if key[0] not in ("tp", "fp", "fn", "tn", "support")]
    same({key: light[key] for key in rates}, {key: heavy[key] for key in rates})


def test_class_names_change_nothing():
    actual, predicted = labelled(4)
    names = np.array(["d", "b", "a", "c"])
    renamed = numbers(ff.evaluate(actual=names[actual], predicted=names[predicted]))
    back = {name: str(number) for number, name in enumerate(names)}
    same(
        {(name, back.get(label, label), *rest): value for (name, label, *rest), value in renamed.items()},
        numbers(ff.evaluate(actual=actual, predicted=predicted)),
    )


@kinds
def test_the_order_of_calls_changes_nothing(kind):
    forwards, backwards = evaluate(rows_of(kind)), evaluate(rows_of(kind))
    for answer in reversed(list(backwards.answers())):
        assert answer.bounds.low.shape == answer.values.shape
    same(numbers(forwards), numbers(backwards))


def test_a_rising_map_of_the_scores_changes_no_ranking_metric():
    actual, score = scored(decimals=2)
    moved = numbers(ff.evaluate(actual=actual, score=np.log(score) * 7 + 40))
    same(
        moved,
        {
            key: value
            for key, value in numbers(ff.evaluate(actual=actual, score=score)).items()
            if key in moved
        },
    )


def test_the_caller_can_change_its_arrays_afterwards():
    actual, score = scored()
    weight, cost = weights(), {"fn": 3, "fp": 1}
    expected = numbers(
        ff.evaluate(actual=actual.copy(), score=score.copy(), weight=weight.copy(), cost=dict(cost))
    )
    result = ff.evaluate(actual=actual, score=score, weight=weight, cost=cost)
    actual[:], score[:], weight[:], cost["fn"] = 0, 0, 1, 0
    same(numbers(result), expected)


row = st.tuples(
    st.integers(0, 2), st.integers(0, 2), st.sampled_from([0, 0.2, 0.5, 0.9, 1]), st.integers(0, 3)
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(row, min_size=1, max_size=9),
    st.sampled_from(["labels", "score", "tuned"]),
    st.sampled_from([None, "weight", "cluster", "by"]),
)
def test_tiny_samples_give_sound_estimates(rows, kind, extra):
    actual, predicted, score, other = np.array(rows).T
    given = (
        {"actual": actual, "predicted": predicted}
        if kind == "labels"
        else {"actual": actual > 0, "score": score}
    )
    given |= {extra: other + 1} if extra else {}
    try:
        result = ff.evaluate(**given, threshold="f1" if kind == "tuned" else None)
    except ff.InputError:
        is_shifted = kind == "labels" and len({*actual}) == len({*predicted}) and {*actual} != {*predicted}
        assert kind == "tuned" or is_shifted
        return
    for each in (each for answer in result.answers() for each in estimates_in(answer)):
        least, most = each.metric.bounds
        if math.isnan(each.low):
            assert each.reason
        else:
            assert least <= each.low <= each.value + 1e-12
            assert each.value - 1e-12 <= each.high <= most
            assert each.low < each.high
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["rows"]["used"] == len(rows)
    assert "nan" not in str(result).split()
