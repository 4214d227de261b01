"""A synthetic CT colonography: an inflated, folded colon with one polyp."""

import numpy as np
from scipy.interpolate import CubicSpline

from inference.samples.canvas import Canvas
from inference.volumes.scan import Details
from inference.volumes.volume import SYNTHETIC, Volume

SAMPLE_DETAILS = Details(
    patient_id="SYNTHETIC-COLON",
    patient_name="Sample^Colon",
    study_description="Synthetic CT colonography",
    series_number="1",
    series_description="Supine",
)
COURSE = [
    *((0, -45, -135), (0, -25, -95), (-25, 20, -85), (-70, 15, -65), (-95, -20, -10)),
    *(
        (-95, -25, 60),
        (-70, 10, 105),
        (-30, 45, 60),
        (30, 45, 50),
        (75, 10, 90),
        (98, -15, 40),
        (90, 0, -50),
    ),
]
"""From the rectum to the caecum, in RAS millimetres."""

FOLD_EVERY_MM, POLYP_MM = 19, 9


def synthetic_colon(spacing_mm: float = 1.25) -> Volume:
    canvas = Canvas(
        (-170, -110, -165),
        np.rint(np.array([340, 220, 310]) / spacing_mm).astype(int).tolist(),
        [spacing_mm] * 3,
        seed=3,
    )
    trunk = np.broadcast_to((np.hypot(canvas.x / 160, canvas.y / 100) - 1) * 100, canvas.hu.shape)
    canvas.paint(trunk, -90)
    curve = CubicSpline(np.linspace(0, 1, len(COURSE)), COURSE)
    rough = curve(np.linspace(0, 1, 2000))
    along = np.concatenate([[0], np.linalg.norm(np.diff(rough, axis=0), axis=1).cumsum()])
    # Overlapping pouches leave a sharp fold between each two.
    middles = curve(
        np.interp(np.arange(0, along[-1], FOLD_EVERY_MM), along, np.linspace(0, 1, 2000))
    )
    radii = np.linspace(15, 20, len(middles))
    lumen = np.full_like(canvas.hu, 20)
    for middle, radius in zip(
        middles + canvas.random.normal(0, 1.2, middles.shape), radii, strict=True
    ):
        np.minimum(lumen, canvas.ellipsoid(middle, radius), out=lumen)
    lumen += 0.6 * canvas.noise(14)
    canvas.paint(lumen - 3, 40)
    canvas.paint(lumen, -1000)
    canvas.paint(canvas.ellipsoid(middles[3] + (radii[3] - 3, 0, 0), POLYP_MM / 2), 45)
    return Volume(np.asfortranarray(canvas.scanned(8)), canvas.voxel_to_world, "CT", (SYNTHETIC,))
