"""`viscera segment`, from file to written result, against nnU-Net's 3D network."""

import math
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from monai.networks.nets.dynunet import DynUNet

from benchmarks.figures import Figure, Figures, against, short
from benchmarks.measuring import on_a_gpu, seconds, seconds_and_peak_bytes
from benchmarks.scans import long_scan
from inference.liver.analysis import analyse
from inference.models.device import best_device, mixed_precision
from inference.models.file import load_model
from inference.segmentation.segmenter import Segmenter
from inference.volumes.formats.nifti import write_nifti
from inference.volumes.inventory import read_scan
from inference.volumes.volume import Volume
from tests.support.site import VISCERA

PATCH, BASELINE_MM = 128, 1.5


def run() -> Figures:
    segmenter = Segmenter(load_model("liver"))
    for slices in 500, 1000, 2000:
        scan = long_scan(slices)
        with TemporaryDirectory() as folder:
            write_nifti(scan, path := Path(folder) / "scan.nii.gz")
            cold_s, peak = seconds_and_peak_bytes([VISCERA, "segment", path, "-o", folder])
            warm_s = seconds(
                partial(_in_a_warm_worker, path, segmenter), repeats=1, warm_up=slices == 500
            )
        beside = f"in a warm worker {short(warm_s)} s"
        yield Figure(f"{slices:,} slices", cold_s, "s", beside)
        yield Figure(f"{slices:,} slices, peak memory", peak / 1e9, "GB", at_most=3)
        if slices == 500:
            patches, baseline_s = _baseline(scan)
            peer = f"nnU-Net's network on {patches} patches"
            yield against("500 slices", cold_s, peer, baseline_s, at_least=30)
            yield Figure("500 slices, warm, on a GPU", on_a_gpu(warm_s), "s", at_most=2)


def _in_a_warm_worker(path: Path, segmenter: Segmenter) -> None:
    write_nifti(analyse(read_scan(path), segmenter).labels, path.with_name("labels.nii.gz"))


@torch.inference_mode()
def _baseline(scan: Volume) -> tuple[int, float]:
    """A few patches timed and scaled, in our own precision, with no mirroring or resampling."""
    device, strides = best_device(), [1, 2, 2, 2, 2, 2]
    network = DynUNet(3, 1, 4, [3] * 6, strides, strides[1:], filters=[32, 64, 128, 256, 320, 320])
    network.to(device).eval()
    patch = torch.randn(1, 1, PATCH, PATCH, PATCH, device=device)
    with mixed_precision(device):
        patch_s = seconds(lambda: network(patch).sum().item(), repeats=2)
    sides = scan.shape * scan.spacing_mm / BASELINE_MM
    patches = math.prod(math.ceil(max(side - PATCH, 0) / (PATCH / 2)) + 1 for side in sides)
    return patches, patches * patch_s
