"""Reading 500 DICOM slices in a warm process, against SimpleITK and dcm2niix."""

import subprocess
import tracemalloc
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import SimpleITK as sitk

from benchmarks.figures import Figure, Figures, against
from benchmarks.measuring import once, seconds
from benchmarks.scans import ENCODERS, long_scan, write_series
from inference.volumes.inventory import read_scan


def run() -> Figures:
    scan = long_scan(500)
    for syntax in ENCODERS:
        with TemporaryDirectory() as series, TemporaryDirectory() as out:
            write_series(scan, syntax, Path(series))
            ours = seconds(partial(read_scan, Path(series)))
            theirs = once(partial(_read_with_itk, series))
            command = ["dcm2niix", "-b", "n", "-o", out, series]
            converter = once(partial(subprocess.run, command, capture_output=True))
            tracemalloc.start()
            read_scan(Path(series))
            peak = tracemalloc.get_traced_memory()[1] / scan.voxels.nbytes
            tracemalloc.stop()
        yield against(syntax.keyword, ours, "SimpleITK", theirs)
        yield against(f"{syntax.keyword}, beside a converter", ours, "dcm2niix", converter, None)
        yield Figure(f"{syntax.keyword}, peak allocations", peak, "volumes", at_most=2)


def _read_with_itk(folder: str) -> None:
    sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(folder))
