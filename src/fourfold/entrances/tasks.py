"""From segmentation masks, entity spans or detected boxes to their evaluation."""

from typing import Any

from fourfold.entrances.calls import suggests_a_call
from fourfold.entrances.road import evaluate_data
from fourfold.options import Options
from fourfold.results.tasks import Boxes, Masks, Spans


@suggests_a_call
def masks(
    data: Any = None,
    *,
    actual: Any = None,
    predicted: Any = None,
    score: Any = None,
    labels: Any = None,
    ignore: Any = None,
    background: Any = None,
    positive: Any = None,
    answers: Any = None,
    threshold: float | None = None,
    logits: bool | None = None,
    by: Any = None,
    cluster: Any = None,
    id: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    level: float = Options.level,
    seed: int = Options.seed,
) -> Masks:
    """Evaluate a segmentation. Intervals take the image as their unit.

    Args:
        actual: The true masks, in which each pixel has its class's number: an array or a tensor whose first
            axis is the image, a list or an iterator of masks, a mapping from name to mask, or a folder of
            PNG, TIFF or .npy files.
        predicted: The model's masks, in any of the same forms. Files are paired by name.
        score: In their place, scores or logits shaped (image, class, ...), whose top class is the answer.
            Or one score for each pixel, which makes it 1 from `threshold` up.
        labels: The classes' names from 0 up, or numbers with their names: {0: "road", 7: "car"}.
        ignore: An actual value, or a list of them, whose pixels are left out, such as 255.
        background: A class that stays in the matrix, but out of every average.

    Groups:
        by: Each image's group, in order or by its name; or a column of `data`.
        cluster: The same for the patient or the video, if one has several images.
        data: A file or a frame with a row for each image. `id`, or else its first other column, names them.

    The other options are those of `evaluate`.

    Raises:
        InputError: The data or an option is bad or ambiguous. The message names the image.
    """
    result: Masks = evaluate_data(data, Options.among(locals(), task="masks"))
    return result


@suggests_a_call
def spans(
    data: Any = None,
    *,
    actual: Any = None,
    predicted: Any = None,
    score: Any = None,
    match: str = "exact",
    labels: Any = None,
    ignore: Any = None,
    answers: Any = None,
    case: str | None = None,
    by: Any = None,
    cluster: Any = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    level: float = Options.level,
    seed: int = Options.seed,
) -> Spans:
    """Evaluate named entities or other spans of text. Intervals take the sentence as their unit.

    Args:
        data: CoNLL files, or files or a frame with a row for each sentence, such as JSON Lines.
        actual: For each sentence, a list of tags (IOB1, IOB2, IOBES or BILOU) or of (start, end, label); or
            ids shaped (sentence, token). With `data`, a column's name. Without it, it may be a file.
        predicted: The model's, in the same form.
        score: In their place, scores shaped (sentence, token, tag), whose top tag is the answer.
        match: Whether an entity must be "exact", need only "overlap", or each "token" counts by itself.
        labels: The tag of each id, as in {0: "O", 1: "B-PER"}, or the types in order.
        ignore: An actual tag or id whose tokens are left out, such as -100; or a type of entity.
        by: Each sentence's group, or a column of `data`.
        cluster: The same for the document, if one has several sentences.

    The other options are those of `evaluate`.

    Raises:
        InputError: The data or an option is bad or ambiguous. The message names the sentence.
    """
    result: Spans = evaluate_data(data, Options.among(locals(), task="spans"))
    return result


@suggests_a_call
def boxes(
    data: Any = None,
    *,
    actual: Any = None,
    predicted: Any = None,
    iou: float = 0.5,
    threshold: float = 0.25,
    labels: Any = None,
    ignore: Any = None,
    answers: Any = None,
    case: str | None = None,
    by: Any = None,
    cluster: Any = None,
    id: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    level: float = Options.level,
    seed: int = Options.seed,
) -> Boxes:
    """Evaluate an object detector at one IoU. Intervals take the image as their unit. There is no mAP.

    Args:
        actual: For each image, a dictionary of `boxes` as (left, top, right, bottom) and `labels`, in a list
            or by the image's name; COCO's JSON; or a folder of YOLO labels.
        predicted: The model's boxes in the same form, with `scores`. For COCO, its list of results.
        iou: The intersection over union from which two boxes can match.
        threshold: The score from which a predicted box counts.
        labels: The classes' names from 0 up, or numbers with their names: {1: "fox", 2: "deer"}.
        ignore: A class that is left out on both sides, with whatever is predicted inside its actual boxes.

    Groups:
        by: Each image's group, in order or by its name; or a column of `data`, or a field of the images.
        cluster: The same for the camera or the video, if one has several images.
        data: A file or a frame with a row for each image. `id`, or else its first other column, names them.

    The other options are those of `evaluate`.

    Raises:
        InputError: The data or an option is bad or ambiguous. The message names the image.
    """
    result: Boxes = evaluate_data(data, Options.among(locals(), task="boxes"))
    return result
