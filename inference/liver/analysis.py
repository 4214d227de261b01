"""The whole pipeline: check the scan, segment it, say what could not be assessed, measure."""

from dataclasses import dataclass, replace

import numpy as np

from inference.liver.measurements import measure
from inference.liver.plausibility import check_liver
from inference.liver.report import ModelReference, Recall, Report
from inference.progress import Progress, silent
from inference.refusal import Refusal
from inference.segmentation.acceptance import Misoriented, check_values, locate_upright
from inference.segmentation.segmenter import Location, Segmenter
from inference.volumes.geometry import bounding_box
from inference.volumes.structures import LESION, LIVER, VESSEL, is_liver
from inference.volumes.volume import LabelMap, Volume

VESSEL_CONTRAST_HU, LEAST_VESSEL_SHARE = 15, 0.004
THICKEST_FOR_VESSELS_MM, THICK_MM = 8, 5.5
UNENHANCED = "The liver's veins do not stand out, as in a scan without portal venous contrast."


@dataclass(frozen=True, eq=False)
class Analysis:
    labels: LabelMap
    report: Report


def analyse(scan: Volume, segmenter: Segmenter, progress: Progress = silent) -> Analysis:
    structures, hounsfield = segmenter.plan.structures, segmenter.plan.modality == "CT"
    progress(0, f"Finding the {structures[0]}")
    upright, location = find_target(scan, segmenter)
    progress(0.25, f"Outlining {', '.join(structures)}")
    labels = replace(segmenter.refine(upright, location), voxel_to_world=scan.voxel_to_world)
    if (box := bounding_box(labels.voxels)) is None:
        raise Refusal(f"No {structures[0]} was found in this scan.")

    progress(0.85, "Measuring")
    not_assessed, warnings = {}, segmenter.doubts(labels, location)
    if (step_mm := scan.spacing_mm.max()) > THICK_MM:
        warnings.append(f"The slices are {step_mm:.1f} mm apart, so small structures are missed.")
    if hounsfield and is_liver(structures) and "vessel" in structures:
        inside = labels.cropped(box)
        if reason := _why_vessels_cannot_be_assessed(scan.cropped(box), inside):
            inside.voxels[inside.voxels == VESSEL] = LIVER
            not_assessed["vessel"] = reason
        if reason == UNENHANCED:
            warnings.append(f"{reason} Expect more lesions to be missed than the recall suggests.")
            if not (inside.voxels == LESION).any():
                not_assessed["lesion"] = reason
    card = segmenter.model.card
    report = measure(
        scan,
        labels,
        structures,
        hounsfield=hounsfield,
        model=ModelReference(name=card.name, sha256=segmenter.model.sha256),
        not_assessed=not_assessed,
        recall=[
            Recall(size=size, found=scores["found"], total=scores["real"])
            for size, scores in card.metrics.get("lesions_by_size", {}).items()
        ],
        warnings=warnings,
    )
    return Analysis(labels, report)


def find_target(scan: Volume, segmenter: Segmenter) -> tuple[Volume, Location]:
    """Locate the model's organ, or refuse. The scan comes back as `locate_upright` leaves it."""
    check_values(scan, segmenter.plan)
    liver = is_liver(segmenter.plan.structures)
    try:
        upright, location = locate_upright(scan, segmenter)
    except Misoriented as refusal:
        # Without a liver in any orientation, the header is not what is wrong.
        if liver:
            check_liver(refusal.best)
        raise
    if liver:
        check_liver(location)
    return upright, location


def _why_vessels_cannot_be_assessed(scan: Volume, labels: LabelMap) -> str | None:
    if scan.spacing_mm.max() > THICKEST_FOR_VESSELS_MM:
        return "The slices are too far apart to follow vessels."
    vessels, liver = (scan.voxels[labels.voxels == label] for label in (VESSEL, LIVER))
    if vessels.size <= LEAST_VESSEL_SHARE * liver.size or not liver.size:
        return UNENHANCED
    return UNENHANCED if vessels.mean() - np.median(liver) < VESSEL_CONTRAST_HU else None
