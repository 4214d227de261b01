"""Real CT colonographies, and polyps of known size placed in them."""

import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np

from inference.colonography.route import facing
from inference.colonography.scope import Scope
from inference.volumes.geometry import transform

SIZE = 256, 256


def unpacked_colonography(real_data, name, folder):
    subprocess.run([sys.executable, real_data / "ct/unpack.py", folder, name], check=True)
    return folder / "lumen" / name / "ct.nii.gz"


def views_of_a_polyp(scan, gas, pose, diameter_mm):
    """The wall beside `pose` from 18 mm away, without a half-sphere on it and with one."""
    scan, (right, up, _, eye) = scan.canonical(), pose.T
    middle = np.rint(transform(np.linalg.inv(scan.voxel_to_world), eye)).astype(int)
    near = scan.cropped(tuple(slice(max(at - 60, 0), at + 60) for at in middle))
    plain, heading = Scope(near, gas), right - pose[:, 2]
    heading /= np.linalg.norm(heading)
    wall_mm = plain.depths_mm(facing(eye, heading, up), (1, 1))[0, 0]
    if not 14 < wall_mm < 40:
        return None
    centre = eye + wall_mm * heading
    places = transform(near.voxel_to_world, np.moveaxis(np.indices(near.shape), 0, -1))
    inside = (diameter_mm / 2 + 0.5 - np.linalg.norm(places - centre, axis=-1)).clip(0, 1)
    bumped = replace(near, voxels=np.maximum(near.voxels, 1040 * inside - 1000).astype(np.int16))
    looking = facing(centre - min(18, wall_mm) * heading, heading, up)
    return plain.picture(looking, SIZE), Scope(bumped, gas).picture(looking, SIZE)


def polyp_responses(plain, bumped, translate):
    """A matched filter for that polyp, where the rendering's own response is 1.

    First, the translation's response to it. Second, the strongest response anywhere in the
    polyp-free translation that the polyp-free rendering does not account for.
    """

    def shapes(picture):
        grey = cv2.medianBlur(picture, 7).mean(axis=2, dtype=np.float32)  # Without glints.
        return cv2.GaussianBlur(grey, (0, 0), 2) - cv2.GaussianBlur(grey, (0, 0), 14)

    before, after, made_before, made_after = map(
        shapes, (plain, bumped, translate(plain), translate(bumped))
    )
    box = (slice(68, 188),) * 2
    template = (after - before)[box]
    energy = np.square(template).sum()
    contrast = (made_before * before).sum() / np.square(before).sum()
    invented = cv2.matchTemplate(made_before - contrast * before, template, cv2.TM_CCORR).max()
    return ((made_after - made_before)[box] * template).sum() / energy, invented / energy
