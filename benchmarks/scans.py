"""Full-size scans to time: a real one if VISCERA_TEST_DATA is set, else the synthetic sample."""

import os
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import imagecodecs
import numpy as np
from pydicom import uid
from pydicom.encaps import encapsulate
from scipy import ndimage

from inference.export.dicom_images import dicom_images
from inference.samples.abdomen import synthetic_abdomen
from inference.volumes.formats.nifti import write_nifti
from inference.volumes.inventory import read_scan
from inference.volumes.scan import Details
from inference.volumes.volume import Volume
from tests.support.world import coarser

LIVER_X_MM = -120
"""A sagittal plane there cuts the liver of `long_scan`."""

ENCODERS = {
    uid.ExplicitVRLittleEndian: None,
    uid.JPEGLosslessSV1: partial(
        imagecodecs.jpeg8_encode, lossless=True, predictor=1, bitspersample=16
    ),
    uid.JPEG2000Lossless: partial(imagecodecs.jpeg2k_encode, codecformat="j2k", reversible=True),
}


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


def distinct_scans(count: int) -> Iterator[bytes]:
    """Small ones as .nii.gz. Each differs in a voxel, so none is taken for a repeat."""
    scan = coarser(synthetic_abdomen()[0])
    with TemporaryDirectory() as folder:
        for number in range(count):
            scan.voxels[0, 0, 0] = -800 - number
            write_nifti(scan, path := Path(folder, "scan.nii.gz"))
            yield path.read_bytes()


def write_series(scan: Volume, syntax: uid.UID, folder: Path) -> None:
    """Unsigned with an intercept, as most scanners store CT."""
    for number, image in enumerate(dicom_images(scan, Details(), "CT")):
        stored = (image.pixel_array + 1024).clip(0).astype("u2")
        image.set_pixel_data(stored, "MONOCHROME2", 16, generate_instance_uid=False)
        image.RescaleIntercept, image.file_meta.TransferSyntaxUID = -1024, syntax
        if encode := ENCODERS[syntax]:
            image.PixelData = encapsulate([bytes(encode(stored))])
            image["PixelData"].VR = "OB"
        image.save_as(folder / f"{number}.dcm", enforce_file_format=True)
