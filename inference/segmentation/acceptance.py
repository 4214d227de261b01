"""Is this scan one that the model accepts, and does it lie as its header says?"""

from dataclasses import replace
from itertools import product

import numpy as np

from inference.refusal import Refusal
from inference.segmentation.plan import Plan
from inference.segmentation.segmenter import Location, Segmenter
from inference.volumes.hounsfield import why_not_hounsfield
from inference.volumes.volume import Volume

SIDES = ("left and right", "front and back", "head and feet")
MISORIENTED = 0.7
"""A few slices alone leave the locator unsure, and it is near 1 for a header that is wrong."""


def check_values(scan: Volume, plan: Plan) -> None:
    if scan.modality in {"CT", "MR"} and scan.modality != plan.modality:
        raise Refusal(f"This scan is {scan.modality}, and the model accepts only {plan.modality}.")
    problem = why_not_hounsfield(scan)
    if plan.modality == "CT" and problem:
        other = "" if scan.modality == "CT" else " It may be an MR, or a CT that was rescaled."
        raise Refusal(
            f"The values are not Hounsfield units: {problem}.{other} "
            "The model accepts only CT in Hounsfield units, such as the scanner's own DICOM."
        )
    if plan.modality == "MR" and scan.modality != "MR" and not problem:
        raise Refusal("This scan is in Hounsfield units, so it is CT. The model accepts only MR.")


def locate_upright(scan: Volume, segmenter: Segmenter) -> tuple[Volume, Location]:
    """Locate the target, and refuse if the anatomy contradicts the header.

    A scan whose header gives no orientation comes back mirrored as its anatomy suggests.
    """
    location = segmenter.locate(scan)
    if scan.oriented and location.misoriented < MISORIENTED:
        return scan, location
    signs = list(product((1, -1), repeat=3))
    tries = [location, *(segmenter.locate(_mirrored(scan, sign)) for sign in signs[1:])]
    best = int(np.argmax([each.certainty * (1 - each.misoriented) for each in tries]))
    if tries[best].misoriented < MISORIENTED:
        if not scan.oriented:
            return _mirrored(scan, signs[best]), tries[best]
        swapped = ", and ".join(side for side, s in zip(SIDES, signs[best], strict=True) if s < 0)
        cause = f"{swapped} appear to be swapped"
    else:
        cause = "the body appears turned or mirrored"
    raise Misoriented(
        f"The header's orientation contradicts the anatomy: {cause}. Unless the patient has situs "
        "inversus, export the scan again from the original DICOM.",
        tries[best],
    )


class Misoriented(Refusal):
    def __init__(self, message: str, best: Location) -> None:
        super().__init__(message)
        self.best = best


def _mirrored(scan: Volume, signs: tuple[int, ...]) -> Volume:
    return replace(scan, voxel_to_world=np.diag([*signs, 1]) @ scan.voxel_to_world)
