"""Whether the liver model refuses real scans with a wrong header, or without a liver."""

from dataclasses import replace
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.figures import Figure, Figures
from benchmarks.placing import held_out_cases
from inference.liver.analysis import find_target
from inference.models.file import load_model
from inference.refusal import Refusal
from inference.segmentation.acceptance import SIDES
from inference.segmentation.segmenter import Segmenter
from inference.volumes.formats.nifti import read_labels, read_nifti
from inference.volumes.geometry import bounding_box

LEAST_MM = 20


def run() -> Figures:
    segmenter, outcomes = Segmenter(load_model("liver")), {}
    with TemporaryDirectory() as folder:
        for case in held_out_cases(folder):
            scan = read_nifti(case / "ct.nii.gz").canonical()
            liver = bounding_box(read_labels(case / "labels.nii.gz").canonical().voxels)[2]
            for kind, faulty, cause in _faulty(scan, liver):
                outcomes.setdefault(kind, []).append(cause in _refusal(faulty, segmenter))
    for kind, right in outcomes.items():
        name = f"{kind}: refused with the right cause"
        yield Figure(name, sum(right), f"of {len(right)}", at_least=len(right))


def _faulty(scan, liver):
    def moved(matrix):
        return replace(scan, voxel_to_world=matrix @ scan.voxel_to_world)

    for axis, side in enumerate(SIDES):
        yield "One axis mirrored", moved(np.diag(1 - 2 * np.eye(4)[axis])), f": {side} appear"
    yield "Two axes exchanged", moved(np.eye(4)[[1, 0, 2, 3]]), "orientation contradicts"
    for start, stop in (0, liver.start), (liver.stop, scan.shape[2]):
        if (stop - start) * scan.spacing_mm[2] >= LEAST_MM:
            box = slice(0, scan.shape[0]), slice(0, scan.shape[1]), slice(start, stop)
            yield "Above or below the liver", scan.cropped(box), "No liver was found"


def _refusal(scan, segmenter):
    try:
        find_target(scan, segmenter)
    except Refusal as refusal:
        return str(refusal)
    return ""
