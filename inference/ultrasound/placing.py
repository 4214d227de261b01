"""Where each frame of a clip lies in a CT."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from inference.progress import Progress, silent, span
from inference.refusal import Refusal
from inference.ultrasound.clip import PIXEL_MM, Clip, Region
from inference.ultrasound.compounding import compound
from inference.ultrasound.drawing import Fit
from inference.ultrasound.landmarks import Landmark, aligned, check_landmarks
from inference.ultrasound.matching.fit import match
from inference.ultrasound.matching.patches import STEP_MM
from inference.volumes.geometry import Affine, transform
from inference.volumes.hounsfield import in_hounsfield_units
from inference.volumes.volume import Volume

MOST_LANDMARKS_MM = 20


@dataclass(frozen=True, eq=False)
class Placed:
    fit: Fit
    best_guess: dict[int, Affine]
    """By frame, from its pixels to the CT's millimetres."""

    @property
    def poses(self) -> dict[int, Affine]:
        """None if the fit is poor, so that nothing is drawn from it."""
        return {} if self.fit.doubts else self.best_guess


def place(
    clip: Clip, scan: Volume, landmarks: Sequence[Landmark], progress: Progress = silent
) -> Placed:
    """All of a sweep, or else the one frame that has the landmarks: the probe moves in between.

    Without landmarks, the tracker's space is taken to be roughly the CT's.
    """
    if not in_hounsfield_units(scan):
        raise Refusal("Ultrasound can be placed only in a CT in Hounsfield units.")
    check_landmarks(landmarks, clip.size, clip.count, list(poses := clip.tracked))
    region = None if poses else _region(clip, landmarks)
    free_scale = not poses and not region
    poses = poses or {
        landmarks[0].frame: np.diag([*(region.pixel_mm if region else (1, 1)), 1, 1.0])
    }
    points = np.array([transform(poses[each.frame], (*each.pixel, 0)) for each in landmarks])
    targets = np.array([each.point_ras_mm for each in landmarks])
    start, scale = aligned(points, targets, free_scale) if landmarks else (np.eye(4), 1)
    if free_scale and not PIXEL_MM[0] <= scale * max(clip.size) / 500 <= 1:
        raise Refusal("The landmarks give the frame a size that no ultrasound has. Check them.")
    poses = {number: pose * [scale, scale, 1, 1] for number, pose in poses.items()}

    # The matrices are small, and threads that wait on each other made this ten times slower.
    with threadpool_limits(1, "blas"):
        echoes = compound(clip, poses, STEP_MM, region, span(progress, 0, 0.3))
        to_scan, fit = match(echoes, start, scan, free_scale, span(progress, 0.3, 1))
    if landmarks:
        gaps = transform(to_scan, points * scale) - targets
        fit.landmarks_mm = float(np.sqrt(np.square(gaps).sum(axis=1).mean()))
        if fit.landmarks_mm > MOST_LANDMARKS_MM:
            fit.doubts.append("The best match lies far from the landmarks.")
    return Placed(fit, {number: to_scan @ pose for number, pose in poses.items()})


def _region(clip: Clip, landmarks: Sequence[Landmark]) -> Region | None:
    """A split screen shows two views, of which the landmarks choose one."""
    holding = [r for r in clip.regions if all(r.holds(*each.pixel) for each in landmarks)]
    if clip.regions and not holding:
        raise Refusal("The landmarks must all lie in one calibrated part of the frame.")
    return max(holding, key=lambda r: (r.right - r.left) * (r.bottom - r.top), default=None)
