"""Entity spans: tags, offsets and files, and the three ways to match."""

import gzip
import json
from itertools import permutations

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scenes
from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import get_entities
from sklearn import metrics

import fourfold as ff

IDS = scenes.tag_ids(40, 12)
ACTUAL, PREDICTED = map(scenes.as_tags, IDS)
RATES = {"precision": "precision", "recall": "recall", "f1": "f1-score"}


def cells(*data, **options):
    return {
        (actual, predicted): count for actual, predicted, count in ff.spans(*data, **options).matrix.cells()
    }


EXPECTED = cells(actual=ACTUAL, predicted=PREDICTED)


def random_tags(rng, prefixes, lengths, types):
    tags = ["O"] * len(prefixes) + [f"{prefix}-{name}" for prefix in prefixes for name in types]
    return [rng.choice(tags, length).tolist() for length in lengths]


def as_offsets(sentences):
    return [[(start, end + 1, name) for name, start, end in get_entities(tags)] for tags in sentences]


# Matching


@pytest.mark.filterwarnings("ignore:np.append converted:FutureWarning")  # within seqeval
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("sentences", [5, 800])
@pytest.mark.parametrize("prefixes", ["BI", "I", "BIES", "BILU"])
def test_exact_matches_equal_those_of_seqeval(prefixes, sentences, seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(0, 9, sentences)
    actual = random_tags(rng, prefixes, lengths, ["PER", "WORK-OF-ART", "LOC"])
    others = random_tags(rng, prefixes, lengths, ["PER", "WORK-OF-ART", "ORG"])
    predicted = [
        np.where(rng.random(len(own)) < 0.7, own, other).tolist()
        for own, other in zip(actual, others, strict=True)
    ]
    result = ff.spans(actual=actual, predicted=predicted)
    as_iobes = (
        [[{"L": "E", "U": "S"}.get(tag[0], tag[0]) + tag[1:] for tag in own] for own in side]
        for side in (actual, predicted)
    )
    report = classification_report(*as_iobes, output_dict=True, zero_division=0)
    for row, theirs in report.items():
        asked = {"average": row.removesuffix(" avg")} if row.endswith(" avg") else {"label": row}
        for name, key in RATES.items():
            assert np.nan_to_num(result.metric(name, **asked).value) == pytest.approx(theirs[key]), (
                row,
                name,
            )
    assert cells(actual=as_offsets(ACTUAL), predicted=as_offsets(PREDICTED)) == EXPECTED


def test_wrong_types_are_told_from_wrong_boundaries():
    actual = [[(0, 2, "A"), (3, 5, "A"), (6, 9, "A"), (10, 12, "A"), (13, 14, "B")]]
    predicted = [[(0, 2, "A"), (3, 5, "B"), (6, 7, "A"), (8, 9, "A"), (11, 13, "B"), (20, 21, "B")]]
    exact = ff.spans(actual=actual, predicted=predicted)
    assert np.asarray(exact.matrix).tolist() == [[1, 1, 2], [0, 0, 1], [2, 2, 0]]
    kinds = [
        ("right", 1, 1),
        ("wrong type", 1, 1),
        ("wrong boundaries", 1, 2),
        ("wrong type and boundaries", 1, 1),
        ("missed or spurious", 1, 1),
    ]
    assert exact.errors().rows() == kinds
    overlap = ff.spans(actual=actual, predicted=predicted, match="overlap")
    assert np.asarray(overlap.matrix).tolist() == [[2, 2, 0], [0, 0, 1], [1, 1, 0]]
    assert overlap.errors().rows() == kinds
    assert exact.worst().rows() == [(0, 1, 4, 5)]


@pytest.mark.parametrize("seed", range(30))
def test_overlap_finds_as_many_pairs_as_there_can_be(seed):
    actual, predicted = (
        random_tags(np.random.default_rng([seed, side]), "BII", [10], "A") for side in (0, 1)
    )
    first, second = sorted((as_offsets(side)[0] for side in (actual, predicted)), key=len)
    most = max(
        sum(one[0] < other[1] and other[0] < one[1] for one, other in zip(first, order, strict=True))
        for order in permutations(second, len(first))
    )
    assert cells(actual=actual, predicted=predicted, match="overlap").get(("A", "A"), 0) == most


def test_a_long_chain_of_overlaps_is_paired_one_to_one():
    actual, predicted = ([[(start, start + 2, "A") for start in range(shift, 20_000, 2)]] for shift in (0, 1))
    assert cells(actual=actual, predicted=predicted, match="overlap") == {("A", "A"): 10_000}


def test_nested_and_repeated_offsets_each_count_once():
    actual, predicted = [[(0, 9, "ORG"), (5, 9, "LOC")]], [[(5, 9, "LOC"), (5, 9, "LOC"), (0, 9, "ORG")]]
    expected = {("LOC", "LOC"): 1, ("ORG", "ORG"): 1, ("background", "LOC"): 1}
    for match in "exact", "overlap":
        assert cells(actual=actual, predicted=predicted, match=match) == expected


def test_tokens_count_by_their_types():
    result = ff.spans(actual=ACTUAL, predicted=PREDICTED, match="token")
    actual, predicted = (
        [tag.rpartition("-")[2] for tags in side for tag in tags] for side in (ACTUAL, PREDICTED)
    )
    assert result["accuracy"].value == pytest.approx(metrics.accuracy_score(actual, predicted))
    for how in "micro", "macro":
        expected = metrics.f1_score(actual, predicted, labels=scenes.TYPES, average=how)
        assert result.metric("f1", average=how).value == pytest.approx(expected)
    assert result.metric("specificity", label="PER").value > 0.9


def test_plain_tags_are_classes_as_they_stand():
    actual, predicted = [["NOUN", "S", "b-x"], [], ["NOUN"]], [["NOUN", "E", "b-x"], [], ["VERB"]]
    result = ff.spans(actual=actual, predicted=predicted, match="token")
    assert (result.labels, result.units, result["accuracy"].value) == (
        ["E", "NOUN", "S", "VERB", "b-x"],
        3,
        0.5,
    )
    assert result.metric("f1", average="macro").value == pytest.approx((2 / 3 + 1) / 5)
    assert ff.spans(actual=[[0, 1, -100]], predicted=[[0, 0, 7]], match="token", ignore=-100).labels == [0, 1]


# Forms


def padded(ids, filler):
    """With a special token in front, and a part of a word after each token."""
    wide = np.full((len(ids), 2 * ids.shape[1] + 1), filler)
    wide[:, 1::2] = ids
    return wide


@pytest.mark.parametrize(
    "labels",
    [scenes.TAGS, dict(enumerate(scenes.TAGS)), {str(at): tag for at, tag in enumerate(scenes.TAGS)}],
)
@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, list, pl.Series])
def test_padded_ids(form, labels):
    actual, predicted = padded(IDS[0], -100), padded(IDS[1], 3)
    assert cells(actual=form(actual), predicted=form(predicted), labels=labels, ignore=-100) == EXPECTED


def test_scores_answer_with_their_top_tag():
    actual, logits = padded(IDS[0], -100), np.eye(9)[padded(IDS[1], 0)]
    logits[:, 0] = np.nan  # which is padding
    options = {"actual": actual, "labels": scenes.TAGS, "ignore": -100}
    assert cells(score=logits, **options) == cells(score=list(logits), **options) == EXPECTED
    assert "520 tokens were ignored." in ff.spans(score=logits, **options).notes


def test_tensors():
    torch = pytest.importorskip("torch")
    logits = torch.tensor(np.eye(9)[IDS[1]], dtype=torch.bfloat16, requires_grad=True)
    for form in (lambda tensor: tensor), list:
        assert cells(actual=form(torch.tensor(IDS[0])), score=form(logits), labels=scenes.TAGS) == EXPECTED


@pytest.mark.parametrize(
    "entity",
    [
        lambda start, end, name: [start, end, name],
        lambda start, end, name: {"start": start, "end": end, "label": name},
        lambda start, end, name: {"start": np.int64(start), "end": end, "entity_group": name, "score": 0.9},
        lambda start, end, name: {"start": start, "end": end, "labels": [name]},
    ],
)
def test_offsets_in_any_form_and_order(entity, tmp_path):
    actual, predicted = (
        [[entity(*each) for each in own[::-1]] for own in as_offsets(side)] for side in (ACTUAL, PREDICTED)
    )
    assert cells(actual=actual, predicted=predicted) == EXPECTED
    lines = (
        json.dumps({"entities": a, "predicted": p}, default=int)
        for a, p in zip(actual, predicted, strict=True)
    )
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    assert cells(tmp_path / "a.jsonl") == EXPECTED


@pytest.mark.parametrize("spell", [str.lower, lambda tag: tag.replace("-", "_"), lambda tag: f" {tag} "])
def test_a_models_tags_may_be_spelled_another_way(spell):
    assert cells(actual=ACTUAL, predicted=[[*map(spell, tags)] for tags in PREDICTED]) == EXPECTED


def test_answers_translate_tags_or_types_once():
    coded = [[f"LABEL_{number}" for number in own] for own in IDS[1]]
    answers = {f"LABEL_{number}": tag for number, tag in enumerate(scenes.TAGS)}
    assert cells(actual=ACTUAL, predicted=coded, answers=answers) == EXPECTED
    swap = {"PER": "LOC", "LOC": "PER"}
    swapped = [[tag[:2] + swap.get(tag[2:], tag[2:]) for tag in tags] for tags in PREDICTED]
    assert cells(actual=ACTUAL, predicted=swapped, answers=swap) == EXPECTED
    assert cells(actual=as_offsets(ACTUAL), predicted=as_offsets(swapped), answers=swap) == EXPECTED


def test_a_type_can_be_ignored():
    result = ff.spans(actual=ACTUAL, predicted=PREDICTED, ignore="MISC", labels=scenes.TAGS)
    whole = ff.spans(actual=ACTUAL, predicted=PREDICTED)
    assert result.labels == ["PER", "LOC", "ORG", "background"]
    assert all(
        each.value == whole.metric("f1", label=name).value for name, each in result.per_class("f1").items()
    )


def test_a_type_may_have_any_name():
    tags = [["B-Background", "B-NA", "B-1", "B", "I"]]
    result = ff.spans(actual=tags, predicted=tags)
    assert [*map(str, result.labels)] == ["1", "Background", "NA", "entity", "(background)"]
    assert result.metric("f1", average="micro").value == 1


# Files


def conll(columns=(ACTUAL, PREDICTED), part=" ", token="word"):
    sentences = (
        "\n".join(part.join([token, *tags]) for tags in zip(*own, strict=True))
        for own in zip(*columns, strict=True)
    )
    return "\n\n".join(sentences) + "\n"


@pytest.mark.parametrize(
    "content",
    [
        conll().encode(),
        conll(part="\t", token="New York").encode(),
        conll(part="   ").replace("\n", " \r\n").encode("utf-8-sig"),
        conll(token="#").encode(),
        conll(token='"').encode(),
        conll(token="\u00a0\u2028").encode(),
        conll(token="café").encode("utf-16"),
        conll(token="café").encode("cp1252"),
        conll(token="word NNP B-NP").strip().encode(),
        ("-DOCSTART- -X- O O\n\n" + conll().replace("\n\n", "\n\n\n# id = 7\n# a longer remark\n")).encode(),
        ("token predicted gold\n" + conll((PREDICTED, ACTUAL))).encode(),
        gzip.compress(conll().encode()),
    ],
)
def test_conll_as_it_is_really_saved(content, tmp_path):
    (tmp_path / "output.txt").write_bytes(content)
    result = ff.spans(tmp_path / "output.txt")
    assert (cells(tmp_path / "output.txt"), result.units) == (EXPECTED, 40)


def test_each_side_may_have_its_own_file_or_column(tmp_path):
    (tmp_path / "gold.conll").write_text(conll([ACTUAL]))
    (tmp_path / "both.conll").write_text(conll([PREDICTED, ACTUAL]))
    pl.DataFrame({"ner_tags": PREDICTED}).write_ndjson(tmp_path / "output.jsonl")
    assert cells(actual=tmp_path / "gold.conll", predicted=tmp_path / "output.jsonl") == EXPECTED
    (tmp_path / "greek.conll").write_text(conll([PREDICTED], token="λόγος"), "iso8859-7")
    assert cells(actual=ACTUAL, predicted=tmp_path / "greek.conll", encoding="iso8859-7") == EXPECTED
    assert cells(tmp_path / "both.conll", actual=3, predicted="2") == EXPECTED
    assert sum(
        cells([tmp_path / "both.conll", tmp_path / "both.conll"], actual=3, predicted=2).values()
    ) == sum(EXPECTED.values())


@pytest.mark.parametrize(
    "form", ["frame", "polars", "jsonl", "json", "parquet", "csv", "tsv", "spaced.csv", "xlsx"]
)
def test_a_table_has_a_row_for_each_sentence(form, tmp_path):
    frame = pd.DataFrame({"tags": ACTUAL, "predicted": PREDICTED, "genre": ["news", "web"] * 20})
    data = tmp_path / f"a.{form}"
    match form:
        case "frame" | "polars":
            data = frame if form == "frame" else pl.from_pandas(frame)
        case "jsonl" | "json":
            frame.to_json(data, orient="records", lines=form == "jsonl")
        case "spaced.csv":
            frame.map(lambda cell: " ".join(cell) if isinstance(cell, list) else cell).to_csv(
                data, index=False
            )
        case "parquet":
            frame.to_parquet(data)
        case "xlsx":
            frame.to_excel(data, index=False)
        case _:
            frame.to_csv(data, index=False, sep="," if form == "csv" else "\t")
    assert cells(data) == EXPECTED
    web = ff.spans(data, by="genre").groups["web"]
    assert web.errors().equals(ff.spans(actual=ACTUAL[1::2], predicted=PREDICTED[1::2]).errors())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a O O\nb B-X\nc O O\n", "Line 2 of .* has 2 columns"),
        ("a O O\n\nb B-X PER\nb B-X B-X\n", "'PER' in line 3"),
        ("EU NNP B-NP B-ORG\nrejects VBZ B-VP O\n", "no type in common"),
        ("EU B-ORG\nrejects O\n", "`actual=`"),
        ("EU\n", "none for `actual=`"),
        ("\n\n", "is empty"),
    ],
)
def test_a_bad_conll_file_is_refused_with_its_cause(content, cause, tmp_path):
    (tmp_path / "a.conll").write_text(content)
    with pytest.raises(ff.InputError, match=cause):
        ff.spans(tmp_path / "a.conll")


@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_a_row_for_each_token_is_not_taken_for_sentences(extension, tmp_path):
    frame = pl.DataFrame({"actual": ["B-PER", "I-PER"], "predicted": ["B-PER", "O"]})
    (frame.write_csv if extension == "csv" else frame.write_ndjson)(tmp_path / f"a.{extension}")
    with pytest.raises(ff.InputError, match="must be a whole sentence"):
        ff.spans(tmp_path / f"a.{extension}")


# Refusals


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"predicted": [["O"], ["O"]]}, "In sentence 1.*2 tags, but `predicted=` has 1"),
        ({"predicted": [["O"]]}, "2 sentences"),
        ({"predicted": [["O"], ["O", "PER"]]}, "'PER' in sentence 1.*match=\"token\""),
        ({"predicted": [["O"], ["O", None]]}, "no tag for a token of sentence 1"),
        ({"predicted": [["O"], None]}, "None for sentence 1"),
        ({"predicted": ["O", "B-PER"]}, "list of its own"),
        ({"predicted": [[0], [1, 2]]}, "give each number its tag"),
        ({"predicted": np.zeros((2, 2, 3))}, "`score=`"),
        ({"actual": [[-100], [0, 1]], "labels": ["O", "B-PER"]}, r"ignore=\[-100\]"),
        ({"actual": [[-100], [0, 1]], "predicted": [[0], [0, 1]], "match": "token"}, r"ignore=\[-100\]"),
        ({"predicted": [["B-LOC"], ["O", "O"]], "labels": ["PER"]}, "'LOC' in sentence 0"),
        ({"predicted": [[], [(0, 2, "PER")]]}, "same form"),
        ({"actual": [[(0, 1, "A")]], "predicted": [[(0, 1, "A")]], "match": "token"}, "offsets do not"),
        ({"actual": [[], [(3, 3, "A")]]}, r"\(3, 3, 'A'\).* in sentence 1"),
        ({"actual": [[("A", 0, 1)]]}, r"\(start, end, label\)"),
        ({"actual": [[(0, 1, "A")]], "predicted": [[{"start": 0, "end": 1, "entity": "B-A"}]]}, "not whole"),
        ({"actual": [[(0, 1, "A")]], "predicted": [[(0, 1, 0)]]}, "Give the numbers their names"),
        ({"actual": [["O"]], "predicted": [["O"]]}, "neither side has any entities"),
        ({"actual": [], "predicted": []}, "nothing to evaluate"),
        ({"actual": [["B-per"], ["B-PER", "O"]]}, 'case="merge"'),
        ({"predicted": None, "score": np.zeros((2, 2, 3)), "labels": ["O", "B-PER"]}, "3 tags"),
        ({"ignore": "O"}, "hide every spurious"),
        ({"match": "partial"}, "'exact', 'overlap' or 'token'"),
        ({"predicted": None}, "need"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(ff.InputError, match=cause):
        ff.spans(**{"actual": [["O"], ["B-PER", "I-PER"]], "predicted": [["O"], ["B-PER", "O"]]} | options)
