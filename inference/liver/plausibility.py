"""Refuse what a network has called a liver but cannot be one."""

from scipy import ndimage

from inference.refusal import Refusal
from inference.segmentation.segmenter import Location

WHOLE_ML = (400, 7000)
SMALLEST_PART_ML = 80
LEAST_CERTAINTY = 0.45
SKULL_SHARE = ALONE_SHARE = 0.8


def check_liver(location: Location) -> None:
    if problem := _why_no_liver(location):
        raise Refusal(f"No liver was found: {problem}. Use a scan that covers the upper abdomen.")


def _why_no_liver(location: Location) -> str | None:
    mask, volume_ml = location.mask, location.volume_ml
    if volume_ml < SMALLEST_PART_ML:
        return "this scan seems to show another part of the body, or too little of the liver"
    surface = mask & ~ndimage.binary_erosion(mask, border_value=1)
    by_bone = ndimage.binary_dilation(location.image > 0.9, iterations=3)
    if location.median < 0.55 and surface.any() and by_bone[surface].mean() > SKULL_SHARE:
        return "the likeliest region is enclosed in bone, as in a head"
    if mask.sum() > ALONE_SHARE * (location.image > 0.2).sum():
        return "the likeliest region has no body around it, as in a test object"
    if location.certainty < LEAST_CERTAINTY:
        return "nothing in this scan has a liver's shape and neighbours"
    cut = any(mask.take([0, -1], axis).any() for axis in range(3))
    if volume_ml > WHOLE_ML[1] or (volume_ml < WHOLE_ML[0] and not cut):
        return "the likeliest region is not an adult liver's size; check the header's voxel size"
    return None
