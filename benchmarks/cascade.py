"""The cascade's random field, against Krähenbühl's own C++ (pydensecrf)."""

from functools import partial

import numpy as np
import torch
from pydensecrf.densecrf import NO_NORMALIZATION, DenseCRF

from benchmarks.figures import Figures, against
from benchmarks.measuring import once
from benchmarks.scans import long_scan
from inference.liver.cascade import field
from inference.liver.cascade.plan import Kernels, Ours
from inference.segmentation.resampling import Axes, axes_of, respaced, sample_scan

WINDOW_HU, CPU = (-150, 250), torch.device("cpu")


def run() -> Figures:
    scan, ours = long_scan(120, step_mm=1.6), Ours()
    for spacing_mm in (3, 3, 4), (1.5, 1.5, 2.5):
        axes = respaced(axes_of(scan), spacing_mm)
        image = sample_scan(scan, axes_of(scan), axes, WINDOW_HU, CPU)
        logits = 2 - 20 * (image - 0.65).abs()
        for name, kernels in ("liver", ours.liver_field), ("lesion", ours.lesion_field):
            own_s, peer_s = (
                once(partial(method, logits, image, axes, kernels))
                for method in (field.refined, _peer)
            )
            title = f"{image.numel() / 1e6:.1f} million voxels, {name}'s kernels"
            yield against(title, own_s, "pydensecrf, on its one thread,", peer_s)


def _peer(logits: torch.Tensor, image: torch.Tensor, axes: Axes, kernels: Kernels) -> object:
    places = torch.cartesian_prod(*(axis.positions_mm.float() for axis in axes)).T
    looks = torch.cat([places / kernels.sigma_bil_mm, image.view(1, -1) / kernels.sigma_int])
    weights = kernels.weights(np.prod([axis.step_mm for axis in axes]))
    crf = DenseCRF(image.numel(), 2)
    crf.setUnaryEnergy(torch.stack([logits, 0 * logits]).flatten(1).numpy())
    for features, weight in zip((places / kernels.sigma_pos_mm, looks), weights, strict=True):
        crf.addPairwiseEnergy(features.contiguous().numpy(), weight, normalization=NO_NORMALIZATION)
    return crf.inference(field.ITERATIONS)
