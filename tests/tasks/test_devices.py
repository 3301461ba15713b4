"""Tensors on another device are reduced there, and only what is left is copied."""

import numpy as np
import pytest
import scenes

import fourfold as ff

pytestmark = pytest.mark.slow

ACTUAL, PREDICTED = scenes.masks(4, (64, 96), 5)


@pytest.fixture
def device():
    """Puts arrays where, as on a GPU, only `cpu()` can read them, and counts the values that it copies."""
    torch = pytest.importorskip("torch")

    class Elsewhere(torch.Tensor):
        device = "cuda:0"
        copied = 0

        @classmethod
        def put(cls, array):
            return torch.tensor(array).as_subclass(cls)

        @classmethod
        def __torch_function__(cls, function, types, arguments=(), keywords=None):
            if function.__name__ in ("numpy", "__array__"):
                raise TypeError("NumPy cannot read a tensor on a device.")
            if function.__name__ == "to" and cls.device in arguments[1:]:
                return arguments[0]
            result = super().__torch_function__(function, types, arguments, keywords)
            if function.__name__ != "cpu":
                return result
            cls.copied += result.numel()
            return result.as_subclass(torch.Tensor)

    return Elsewhere


def counts(result):
    return np.asarray(result.matrix).tolist()


@pytest.mark.parametrize("form", [lambda tensor: tensor, list], ids=["batch", "list"])
@pytest.mark.parametrize("option", ["predicted", "score"])
def test_only_the_counts_of_masks_are_copied(device, option, form):
    answers = PREDICTED if option == "predicted" else np.eye(5)[PREDICTED].transpose(0, 3, 1, 2)
    result = ff.masks(actual=form(device.put(ACTUAL)), ignore=255, **{option: form(device.put(answers))})
    assert counts(result) == counts(ff.masks(actual=ACTUAL, predicted=PREDICTED, ignore=255))
    assert 0 < device.copied < ACTUAL.size / 10


def test_only_the_top_tag_of_each_token_is_copied(device):
    actual, predicted = scenes.tag_ids(20, 32)
    predicted = predicted.clip(0)
    logits = device.put(np.eye(len(scenes.TAGS))[predicted])
    result = ff.spans(actual=device.put(actual), score=logits, labels=scenes.TAGS)
    assert counts(result) == counts(ff.spans(actual=actual, predicted=predicted, labels=scenes.TAGS))
    assert 0 < device.copied <= 3 * actual.size
