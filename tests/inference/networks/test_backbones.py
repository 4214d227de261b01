"""Each is written here from its paper, so each must know a cat with its published classifier."""

import pytest
import torch
from safetensors.torch import load_file
from skimage.data import chelsea
from torch.nn import functional

from inference.frames.images import square
from inference.models.locating import from_hub
from inference.networks import inception, mobilenet
from inference.networks.folding import fold_norms
from inference.networks.pretrained import pretrained
from inference.networks.tensors import as_batch, upsampled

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


def test_folding_the_norms_changes_no_feature(cat):
    network = pretrained(mobilenet.MobileNet(3), mobilenet.IMAGENET_WEIGHTS)
    expected = network(cat)[-1]
    fold_norms(network)
    assert not any("running_mean" in name for name in network.state_dict())
    torch.testing.assert_close(network(cat)[-1], expected, atol=1e-3, rtol=0)


def test_upsampling_by_rows_is_bilinear(cat):
    small = torch.cat([cat, 1 - cat])[..., :31, :45]
    expected = functional.interpolate(small, (100, 133), mode="bilinear")
    torch.testing.assert_close(upsampled(small, (100, 133)), expected)
