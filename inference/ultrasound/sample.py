"""A cine loop and a tracked sweep of the synthetic abdomen."""

from dataclasses import replace

import cv2
import numpy as np

from inference.frames.images import Picture
from inference.samples.abdomen import SAMPLE_DETAILS
from inference.samples.echoes import Body, Examination, Probe, disturbance, fanned
from inference.ultrasound.clip import Clip, calibrated
from inference.ultrasound.formats.screens import as_rgb
from inference.volumes.geometry import Affine, affine_from
from inference.volumes.volume import LabelMap, Volume

PROBE, FRAME_S, SEED = Probe(), 1 / 15, 2
INWARD = np.array([-0.6, -0.8, 0])
WINDOW = affine_from(
    [np.cross(INWARD, (0, 0, 1)), INWARD, np.array([0, 0, 1])], np.array([115, 78, 24])
)
"""On the right front, looking across the body at two lesions, so that it is like the CT's slice."""

LOST_FRAMES = 9, 10, 33


def simulated_clip(name: str, examination: Examination, poses: list[Affine]) -> Clip:
    """With the probe at `poses`, which it is given as its tracking."""
    probe, pictures = examination.probe, [as_rgb(examination.frame(pose)) for pose in poses]
    return Clip(
        name,
        probe.size,
        lambda: ((number * FRAME_S, picture) for number, picture in enumerate(pictures)),
        len(poses),
        calibrated((0, 0, probe.size[0] - 1, probe.size[1] - 1), [probe.pixel_mm] * 2),
        [pose @ probe.pixel_to_probe for pose in poses],
        synthetic=True,
    )


def examination_of(scan: Volume, labels: LabelMap) -> Examination:
    """Without bone and gas, which an examiner would have found a way around."""
    soft = replace(scan, voxels=scan.voxels.clip(-100, 200))
    examination = Examination(Body(soft, labels, SEED), PROBE, np.random.default_rng(SEED))
    examination.rib_db[:] = 0
    return examination


def sample_clips(scan: Volume, labels: LabelMap) -> tuple[Clip, Clip]:
    """The sweep's tracker is 10 mm and 6° off, as after a rough set-up, and loses a few frames."""
    examination = examination_of(scan, labels)
    rocking = fanned(WINDOW, 7, degrees=6, slide_mm=0)
    loop = simulated_clip(
        "loop.dcm", examination, [rocking[at] for at in (3, 4, 5, 6, 5, 4, 3, 2, 1, 0, 1, 2)]
    )
    captioned = [(time_s, _captioned(picture)) for time_s, picture in loop.frames()]
    details = replace(SAMPLE_DETAILS, series_number="2", series_description="Simulated cine loop")
    loop = replace(loop, frames=lambda: iter(captioned), poses=(), details=details)

    sweep = simulated_clip("sweep.igs.mha", examination, fanned(WINDOW, 48))
    error = disturbance(WINDOW[:3, 3] + 80 * INWARD, 10, 6, examination.random)
    poses = [None if at in LOST_FRAMES else error @ pose for at, pose in sweep.tracked.items()]
    return loop, replace(sweep, poses=poses)


def _captioned(picture: Picture) -> Picture:
    for row, text in enumerate(["SAMPLE, SYNTHETIC", "Simulated: no real patient"], start=1):
        cv2.putText(picture, text, (10, 18 * row), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (220,) * 3)
    return picture
