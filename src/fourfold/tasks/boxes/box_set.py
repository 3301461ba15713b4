"""One side's boxes, of all images together."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from fourfold.arrays import Array, Floats, Ints, Mask
from fourfold.errors import InputError
from fourfold.inputs.coded import Coded
from fourfold.inputs.rows import Frame
from fourfold.spelling import Key
from fourfold.tasks.units.names import IMAGE, UnitNames


@dataclass
class BoxSet:
    option: str  # that they came in
    images: Sequence[Any]  # their names or ids, or a range if they have none
    image: Ints  # of each box, as a position among `images`
    corners: Floats  # shaped (4, box): left, top, right and bottom
    labels: Coded
    scores: Array | None = None
    is_crowd: Mask | None = None
    areas: Floats | None = None  # if widths and heights were given, since corners may round otherwise
    form: Literal["records", "coco", "coco results", "yolo"] = "records"
    class_names: Mapping[Key, Any] = field(default_factory=dict)  # COCO's categories
    file_names: list[str] | None = None  # of COCO's images
    stated_ids: Callable[[], list[Any]] | None = None  # of images that go by their order
    has_labels: bool = True
    fields: Callable[[], Frame] | None = None  # what else is known of each image

    def __len__(self) -> int:
        return len(self.image)

    @property
    def units(self) -> UnitNames:
        is_named = not isinstance(self.images, range)
        return UnitNames(IMAGE, self.file_names or ([*map(str, self.images)] if is_named else self.images))

    def place(self, box: int) -> str:
        return self.units.place(int(self.image[box]))

    def area(self) -> Floats:
        left, top, right, bottom = self.corners
        return (right - left) * (bottom - top) if self.areas is None else self.areas

    def among(self, other: BoxSet, positions: Sequence[int]) -> BoxSet:
        """With its images at these positions among those of the other side."""
        image = np.array(positions, np.intp)[self.image]
        return replace(self, images=other.images, file_names=other.file_names, image=image)

    def check(self) -> BoxSet:
        left, top, right, bottom = self.corners
        if not np.isfinite(self.corners).all():
            raise self.refusal(
                ~np.isfinite(self.corners).all(axis=0), "a box with a missing or infinite side"
            )
        if (is_reversed := (right < left) | (bottom < top)).any():
            remedy = (
                "Boxes are (left, top, right, bottom), and not widths and heights."
                if self.form == "records"
                else ""
            )
            raise self.refusal(is_reversed, "a box of negative width or height", remedy)
        if self.scores is not None and not np.isfinite(self.scores).all():
            raise self.refusal(~np.isfinite(self.scores), "a box whose score is missing or infinite")
        return self

    def refusal(self, is_faulty: Mask, problem: str, remedy: str = "") -> InputError:
        return InputError(
            f"`{self.option}=` has {problem} in {self.place(int(is_faulty.argmax()))}. {remedy}".strip()
        )
