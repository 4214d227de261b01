"""Turn labels, whoever made them, into a report."""

from collections.abc import Mapping, Sequence

import numpy as np

from inference.liver.lesions import measure_lesions
from inference.liver.report import ModelReference, Recall, Report
from inference.volumes.geometry import bounding_box, transform
from inference.volumes.structures import LIVER, LIVER_STRUCTURES, is_liver
from inference.volumes.volume import LabelMap, Volume

EDGES = (("left", "right"), ("back", "front"), ("bottom", "top"))
CUT_MM2 = 30
"""A smaller area on the scan's edge is the organ's tip just reaching it."""

CUT = "is cut by the scan's edge"
CANDIDATES = (
    "Lesions are candidates until a clinician reviews them. The model misses some, small ones "
    "most of all, so this result does not rule out any lesion."
)


def measure(
    scan: Volume,
    labels: LabelMap,
    structures: Sequence[str],
    *,
    hounsfield: bool,
    model: ModelReference | None = None,
    not_assessed: Mapping[str, str] | None = None,
    recall: Sequence[Recall] = (),
    warnings: Sequence[str] = (),
) -> Report:
    """`labels` lie on `scan`'s grid."""
    i_mm, j_mm, k_mm = scan.spacing_mm.round(4).tolist()
    scan, labels = scan.canonical(), labels.canonical()
    box = bounding_box(labels.voxels) or (slice(0, 1),) * 3
    cuts = _cut_edges(scan, labels) + _cut_by_field_of_view(scan, labels.cropped(box), box)
    scan, labels = scan.cropped(box), labels.cropped(box)

    counts = [int(np.count_nonzero(labels.voxels == n)) for n in range(1, len(structures) + 1)]
    missing = dict(not_assessed or {})
    if liver := is_liver(structures):
        counts[0] = sum(counts)
        unlabelled = LIVER_STRUCTURES[len(structures) :]
        missing |= dict.fromkeys(unlabelled, "These labels do not include it.")
    volumes_ml: dict[str, float | None] = {
        name: round(count * labels.voxel_ml, 2)
        for name, count in zip(structures, counts, strict=True)
    }
    volumes_ml |= dict.fromkeys(missing)

    has_lesions = liver and "lesion" not in missing
    parenchyma = scan.voxels[labels.voxels == LIVER] if liver and hounsfield else np.empty(0)
    notes = [*scan.notes, *warnings]
    if cuts:
        where = " and the ".join(cuts) if scan.oriented else "edge"
        notes.append(
            f"The {structures[0]} {CUT} (at the {where}), so its true volume "
            "is at least the one given."
        )
    return Report(
        model=model,
        voxel_size_mm=(i_mm, j_mm, k_mm),
        structures=list(structures),
        volumes_ml=volumes_ml,
        at_least=bool(cuts),
        not_assessed=missing,
        # A share of part of a liver bounds nothing.
        tumour_burden_percent=(
            round(100 * counts[1] / counts[0], 2)
            if has_lesions and counts[0] and not cuts
            else None
        ),
        mean_liver_hu=round(float(parenchyma.mean()), 1) if parenchyma.size else None,
        lesions=measure_lesions(scan, labels, hounsfield) if has_lesions else [],
        lesion_note=CANDIDATES if liver and model else None,
        lesion_recall=list(recall),
        warnings=notes,
        centre_ras_mm=_centre(labels) if scan.oriented else None,
    )


def _centre(labels: LabelMap) -> tuple[float, float, float] | None:
    if not len(sampled := np.argwhere(labels.voxels[::3, ::3])):
        return None
    x, y, z = transform(labels.voxel_to_world, sampled.mean(axis=0) * [3, 3, 1]).round(1).tolist()
    return x, y, z


def _cut_edges(scan: Volume, labels: LabelMap) -> list[str]:
    cuts = []
    for axis, names in enumerate(EDGES):
        voxel_mm2 = 1000 * scan.voxel_ml / scan.spacing_mm[axis]
        for end, name in zip((0, -1), names, strict=True):
            if np.count_nonzero(np.moveaxis(labels.voxels, axis, 0)[end]) * voxel_mm2 > CUT_MM2:
                cuts.append(name)
    return cuts


def _cut_by_field_of_view(scan: Volume, labels: LabelMap, box: tuple[slice, ...]) -> list[str]:
    """CT is often reconstructed only within a circle, with one padding value beyond it."""
    width, height, _ = scan.shape
    x, y = np.ogrid[:width, :height]
    beyond = np.hypot(x - (width - 1) / 2, y - (height - 1) / 2) - width / 2
    middle = scan.voxels[:, :, (box[2].start + box[2].stop) // 2]
    if width != height or not (beyond > 2).any() or np.ptp(middle[beyond > 2]):
        return []
    rim_mm2 = np.count_nonzero(labels.voxels[beyond[box[:2]] > -2]) * scan.spacing_mm[1:].prod()
    return ["rim of the field of view"] if rim_mm2 > 2 * CUT_MM2 else []
