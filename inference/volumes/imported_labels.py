"""Labels made elsewhere, as NIfTI or DICOM SEG, put onto a scan's grid."""

import re

import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom.pixels import iter_pixels
from scipy import ndimage

from inference.refusal import Refusal
from inference.sources import Source
from inference.volumes.dicom.frames import frames_of
from inference.volumes.dicom.instance import Instance, read_instance, refusing_damage
from inference.volumes.formats.nifti import is_nifti, read_labels
from inference.volumes.geometry import Affine, affine_from
from inference.volumes.structures import LESION, LIVER, LIVER_STRUCTURES, VESSEL
from inference.volumes.volume import LabelMap, Volume

SEGMENT_WORDS = {
    LESION: r"lesion|tumou?r|mass|neoplasm|metasta|cancer|carcinoma|cyst",
    VESSEL: r"vessel|vein|venous|vascul",
    LIVER: r"liver|hepat",
}
OTHER_ORGANS = (
    r"(?<![a-z])(kidney|(ad)?renal|lung|pulmon|pleura|pancrea|sple+n|stomach|gastric|o?esophag"
    r"|bowel|colon|rect|bladder|prostat|breast|ovar|uter|lymph|bone|brain|heart|brachi|iliac"
    r"|mesenter|jugular|subclav|femoral|vena.cava)"
)
"""A whole-body SEG has kidney cysts and pulmonary veins, which must not count as the liver's."""


def import_labels(source: Source, scan: Volume) -> tuple[LabelMap, list[str], list[str]]:
    """The labels, the structures that they name, and notes on what was left out."""
    labels, notes = LabelMap.empty_like(scan), list[str]()
    if (instance := read_instance(source)) and instance.modality == "SEG":
        highest, notes = _paint_seg(instance, labels)
    elif is_nifti(source.path, source.name):
        given = read_labels(source.path, source.name).canonical()
        if not given.shares_grid_with(scan.canonical()):
            raise Refusal(f"{source.name} is not on this series' grid. Resample it to the scan.")
        if (highest := int(given.voxels.max())) > VESSEL:
            raise Refusal(f"{source.name} uses label {highest}. Use 1 liver, 2 lesion, 3 vessel.")
        labels.canonical().voxels[:] = given.voxels
    else:
        raise Refusal(f"{source.name} is neither a NIfTI label map nor a DICOM SEG.")
    if not (labels.voxels == LIVER).any():
        raise Refusal(f"{source.name} has no liver inside this series.")
    return labels, LIVER_STRUCTURES[:highest], notes


def looks_like_labels(volume: Volume) -> bool:
    sample = volume.voxels[::2, ::2]
    return volume.modality is None and bool(np.isin(sample, range(VESSEL + 1)).all())


def _paint_seg(instance: Instance, labels: LabelMap) -> tuple[int, list[str]]:
    """Each of the scan's slices takes the SEG frames that lie on it."""
    header = instance.header
    world_to_voxel = np.linalg.inv(labels.voxel_to_world)
    with refusing_damage(instance.source):
        label_of = {item.SegmentNumber: _label_for(item) for item in header.SegmentSequence}
        ignored = [s.SegmentLabel for s in header.SegmentSequence if not label_of[s.SegmentNumber]]
        shared = header.get("SharedFunctionalGroupsSequence", [])
        frames = frames_of(instance), header.PerFrameFunctionalGroupsSequence
        heights = set()
        for frame, own, pixels in zip(*frames, iter_pixels(instance.source.path), strict=True):
            if header.SegmentationType == "LABELMAP":
                table = [label_of.get(number, 0) for number in range(int(pixels.max()) + 1)]
                plane = np.array(table, np.uint8)[pixels]
            else:
                inside = pixels > header.get("MaximumFractionalValue", 0) / 2
                plane = inside * np.uint8(label_of[_segment_number([own, *shared])])
            steps = [*frame.steps, np.cross(*frame.steps)]
            to_voxel = world_to_voxel @ affine_from(steps, frame.origin)
            heights.add(_paint_plane(plane.T, to_voxel, labels, instance.source.name))
    if len(heights) > 2 and np.median(np.diff(sorted(heights))) > 1:
        raise Refusal(f"{instance.source.name} has fewer slices than this series. Resample it.")
    notes = [f"These segments were left out: {', '.join(ignored)}."] if ignored else []
    return max(label_of.values()), notes


def _paint_plane(plane: NDArray[np.uint8], to_voxel: Affine, labels: LabelMap, name: str) -> int:
    """Paint a frame into the slice that it lies on, and return that slice's number."""
    axis = int(np.abs(to_voxel[:3, :2]).sum(axis=1).argmin())
    height = round(float(to_voxel[axis, 3]))
    off_slice = abs(to_voxel[axis, 3] - height) + np.abs(to_voxel[axis, :2]) @ plane.shape
    if off_slice > 0.25 or not 0 <= height < labels.shape[axis]:
        raise Refusal(f"{name} does not lie on this series' slices. Is it another series'?")
    in_plane = np.delete(np.delete(to_voxel, axis, 0), 2, 1)
    target = np.moveaxis(labels.voxels, axis, 0)[height]
    moved = ndimage.affine_transform(
        plane, np.linalg.inv(in_plane), output_shape=target.shape, order=0, mode="grid-constant"
    )
    np.maximum(target, moved, out=target)
    return height


def _label_for(segment: pydicom.Dataset) -> int:
    words = f"{segment.SegmentLabel} {segment.SegmentedPropertyTypeCodeSequence[0].CodeMeaning}"
    if re.search(OTHER_ORGANS, words, re.I) and not re.search(SEGMENT_WORDS[LIVER], words, re.I):
        return 0
    return next((n for n, pattern in SEGMENT_WORDS.items() if re.search(pattern, words, re.I)), 0)


def _segment_number(groups: list[pydicom.Dataset]) -> int:
    (item,) = next(filter(None, (group.get("SegmentIdentificationSequence") for group in groups)))
    return int(item.ReferencedSegmentNumber)
