"""Full-size scans to time: a real one if VISCERA_TEST_DATA is set, else the synthetic sample."""

import os
from functools import cache
from pathlib import Path

import numpy as np
from scipy import ndimage

from inference.samples.abdomen import synthetic_abdomen
from inference.volumes.inventory import read_scan
from inference.volumes.volume import Volume


@cache
def _abdomen() -> Volume:
    if folder := os.environ.get("VISCERA_TEST_DATA"):
        return read_scan(Path(folder) / "ct/dicom/ircad_17.zip")
    print("VISCERA_TEST_DATA is not set, so the scans are synthetic.")
    scan = synthetic_abdomen()[0]
    square = np.pad(scan.voxels[::-1, ::-1], [(0, 0), (36, 36), (0, 0)], constant_values=-1000)
    voxels = ndimage.zoom(square, (512 / 288, 512 / 288, 1), order=1)
    return Volume(voxels, np.diag([-0.703, -0.703, 2, 1]), "CT")


def long_scan(slices: int, step_mm: float = 0.8, repeat_all: bool = False) -> Volume:
    """512×512×`slices`. Below the real slices, the lowest few repeat back and forth, or all do."""
    source = _abdomen()
    last = source.shape[2] - 1
    places = last - np.arange(slices)[::-1] * step_mm / source.spacing_mm[2]
    period = last if repeat_all else 4
    places = np.where(places < 0, np.abs((places + period) % (2 * period) - period), places)
    voxels = np.empty((512, 512, slices), np.int16, order="F")
    for k, place in enumerate(places):
        below = min(int(place), last - 1)
        lower, upper = source.voxels[:, :, below], source.voxels[:, :, below + 1]
        voxels[:, :, k] = lower + np.float32(place - below) * (upper - lower)
    return Volume(voxels, source.voxel_to_world * [1, 1, step_mm / source.spacing_mm[2], 1], "CT")
