"""Reading 500 DICOM slices in a warm process, against SimpleITK and dcm2niix."""

import subprocess
import tracemalloc
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import imagecodecs
import SimpleITK as sitk
from pydicom import uid
from pydicom.encaps import encapsulate

from benchmarks.measuring import seconds
from benchmarks.scans import long_scan
from inference.export.dicom_images import dicom_images
from inference.volumes.inventory import read_scan
from inference.volumes.scan import Details
from inference.volumes.volume import Volume

ENCODERS = {
    uid.ExplicitVRLittleEndian: None,
    uid.JPEGLosslessSV1: partial(
        imagecodecs.jpeg8_encode, lossless=True, predictor=1, bitspersample=16
    ),
    uid.JPEG2000Lossless: partial(imagecodecs.jpeg2k_encode, codecformat="j2k", reversible=True),
}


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


def run() -> None:
    scan = long_scan(500)
    print("Targets: twice SimpleITK's speed, in under twice the volume's memory")
    for syntax in ENCODERS:
        with TemporaryDirectory() as series, TemporaryDirectory() as out:
            write_series(scan, syntax, Path(series))
            ours = seconds(partial(read_scan, Path(series)))
            theirs = seconds(partial(_read_with_itk, series), repeats=1, warm_up=False)
            command = ["dcm2niix", "-b", "n", "-o", out, series]
            converter = seconds(partial(subprocess.run, command, capture_output=True), 1, False)
            tracemalloc.start()
            read_scan(Path(series))
            peak = tracemalloc.get_traced_memory()[1] / scan.voxels.nbytes
            tracemalloc.stop()
        print(
            f"{syntax.keyword:24}{ours:5.2f} s; SimpleITK {theirs:5.2f} s: {theirs / ours:.1f} "
            f"times as fast; dcm2niix, writing too, {converter:5.2f} s; peak {peak:.2f} volumes"
        )


def _read_with_itk(folder: str) -> None:
    sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(folder))
