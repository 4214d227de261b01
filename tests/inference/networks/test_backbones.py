"""Each is written here from its paper, so each must know a cat with its published classifier."""

import pytest
import torch
from safetensors.torch import load_file
from skimage.data import chelsea
from torch.nn import functional

from inference.frames.images import square
from inference.models.locating import from_hub
from inference.networks import inception, mobilenet
from inference.networks.pretrained import pretrained
from inference.networks.tensors import as_batch

CATS = range(281, 286)


@pytest.fixture(scope="module")
def cat():
    return as_batch([square(chelsea(), 224)], torch.device("cpu"))


def test_inception_knows_a_cat(cat):
    weights = load_file(from_hub(inception.IMAGENET_WEIGHTS))
    logits = functional.linear(
        inception.Inception(cat.device)(cat), weights["fc.weight"], weights["fc.bias"]
    )
    assert logits.softmax(1)[0, CATS].sum() > 0.9


def test_mobilenet_knows_a_cat(cat):
    weights = load_file(from_hub(mobilenet.IMAGENET_WEIGHTS))
    pooled = pretrained(mobilenet.MobileNet(), mobilenet.IMAGENET_WEIGHTS)(cat)[-1].mean((2, 3))
    hidden = functional.linear(
        pooled, weights["conv_head.weight"].flatten(1), weights["conv_head.bias"]
    )
    logits = functional.linear(
        functional.hardswish(hidden), weights["classifier.weight"], weights["classifier.bias"]
    )
    assert logits.softmax(1)[0, CATS].sum() > 0.7
