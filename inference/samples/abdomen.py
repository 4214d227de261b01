"""A synthetic portal venous CT of the upper abdomen, with its true labels."""

import numpy as np

from inference.samples.canvas import Canvas, Field, intersection, union
from inference.samples.trunk import BLOOD_HU, draw_trunk
from inference.samples.vessel_tree import grow_tree
from inference.volumes.scan import Details
from inference.volumes.structures import LESION, LIVER, VESSEL
from inference.volumes.volume import SYNTHETIC, LabelMap, Volume

SAMPLE_DETAILS = Details(
    patient_id="SYNTHETIC",
    patient_name="Sample^Synthetic",
    study_description="Synthetic abdomen",
    series_number="1",
    series_description="Portal venous",
)
LIVER_HU, AIR_HU = 108, -980
LESIONS = [((92, -12, 22), 19, 52), ((48, 48, 30), 10, 48), ((100, 12, -38), 7, 25)]
"""Centre, radius and attenuation."""

PORTA, VEIN_MOUTH = (36, 14, 0), (28, -4, 58)


def synthetic_abdomen(seed: int = 0) -> tuple[Volume, LabelMap]:
    canvas = Canvas((-180, -135, -140), (288, 216, 136), (1.25, 1.25, 2), seed)
    cavity = draw_trunk(canvas)
    lumps = canvas.noise(28)
    _draw_bowel(canvas, cavity, lumps)
    neighbours = _draw_neighbours(canvas, cavity, lumps)
    labels = _draw_liver(canvas, cavity, neighbours, lumps)
    scan = Volume(canvas.scanned(noise_hu=10), canvas.voxel_to_world, "CT", (SYNTHETIC,))
    return scan, LabelMap(labels, canvas.voxel_to_world)


def _draw_bowel(canvas: Canvas, cavity: Field, lumps: Field) -> None:
    loops = [
        np.column_stack(
            [
                np.cumsum(canvas.random.normal(0, (15, 9, 10), (7, 3)), axis=0) + start,
                np.full(7, 10),
            ]
        )
        for start in [(-60, 20, -105), (-20, 40, -125), (35, 35, -130), (-80, 15, -80)]
    ]
    duodenum = [(18, 42, -48, 11), (42, 22, -62, 11), (40, 14, -100, 11), (-20, 14, -108, 10)]
    small_bowel = intersection(canvas.tubes(*loops, duodenum) + lumps, cavity + 5)
    canvas.paint(small_bowel, 95)
    canvas.paint(small_bowel + 3.5, 35 + 14 * canvas.noise(5))
    colon = canvas.tubes(
        [
            *[(98, 10, -170, 20), (92, 32, -120, 20), (58, 60, -104, 19), (0, 68, -112, 18)],
            *[(-58, 62, -90, 18), (-100, 36, -42, 17), (-113, 2, -62, 15), (-108, -16, -170, 14)],
        ]
    )
    colon = intersection(
        colon + 0.8 * np.sin(canvas.x / 4) + 0.8 * np.sin(canvas.z / 4), cavity + 2
    )
    canvas.paint(colon, 50)
    canvas.paint(colon + 2.2, AIR_HU)


def _draw_neighbours(canvas: Canvas, cavity: Field, lumps: Field) -> Field:
    """Draw the organs and vessels around the liver, and return those that press into it."""
    stomach = canvas.tubes(
        [
            (-62, -4, 26, 31),
            (-66, 26, -6, 30),
            (-42, 54, -44, 22),
            (0, 54, -56, 16),
            (20, 42, -48, 10),
        ],
        reach_mm=12,
    )
    stomach = intersection(stomach + 1.2 * lumps, cavity + 3, blend_mm=6)
    canvas.paint(stomach, 78)
    contents = stomach + 4.5 + 0.8 * canvas.noise(6)
    canvas.paint(contents, 18)
    canvas.paint(intersection(contents, 46 - canvas.y + 0 * contents), AIR_HU)

    spleen = canvas.ellipsoid((-100, -46, 2), (44, 48, 56)) + lumps
    hilum = canvas.ellipsoid((-58, -22, -8), (38, 36, 60))
    canvas.paint(intersection(spleen, cavity + 2, -hilum, 4 - stomach, blend_mm=9), 125)
    pancreas = [(20, 20, -76, 14), (0, 27, -54, 10), (-36, 14, -44, 11), (-76, -12, -32, 8)]
    canvas.paint(canvas.tubes(pancreas) + 0.9 * canvas.noise(5), 92)

    kidneys = []
    for side, height in (1, -92), (-1, -80):
        kidney = canvas.ellipsoid((68 * side, -42, height), (27, 26, 52)) + 0.6 * lumps
        sinus = canvas.ellipsoid((56 * side, -34, height), (18, 10, 22))
        kidneys.append(kidney)
        kidney = intersection(kidney, -sinus, blend_mm=4)
        canvas.paint(kidney, 185)
        canvas.paint(kidney + 6 + 2 * canvas.noise(7), 125)
        vein = [(58 * side, -34, height, 3.5), (30 * side, -6, height + 6, 4), (24, -4, -80, 5)]
        canvas.paint(canvas.tubes(vein), 160)

    gallbladder = canvas.tubes([(42, 24, -34, 5), (52, 40, -50, 12), (62, 54, -66, 14)])
    canvas.paint(gallbladder, 60)
    canvas.paint(gallbladder + 1.5, 10)
    aorta = canvas.tubes([(-20, -26, 140, 12.5), (-12, -14, 10, 11.5), (-8, -10, -150, 9.5)])
    canvas.paint(aorta, BLOOD_HU)
    cava = canvas.tubes([(24, 8, 90, 13), (27, -9, 30, 12), (25, -8, -50, 11), (20, -8, -150, 11)])
    canvas.paint(cava, 140)
    portal = canvas.tubes([(2, 26, -120, 4), (4, 16, -58, 6), (20, 14, -22, 6.5), (*PORTA, 6)])
    canvas.paint(portal, 165)
    return union(stomach - 3, kidneys[0] - 4, gallbladder - 1.5, aorta - 9, cava, portal - 2)


def _draw_liver(canvas: Canvas, cavity: Field, neighbours: Field, lumps: Field) -> np.ndarray:
    x, y, z = canvas.x, canvas.y, canvas.z
    lobes = union(
        canvas.ellipsoid((92, -2, 8), (68, 96, 112)),
        canvas.ellipsoid((14, 52, 28), (92, 50, 66)),
        canvas.ellipsoid((16, 8, 26), (20, 22, 34)),
        blend_mm=16,
    )
    underside = -0.5 * (x - 20) - 0.2 * y - 0.82 * z - 22
    liver = intersection(lobes + lumps, underside + 1.5 * lumps, cavity + 1, blend_mm=12)
    liver = intersection(liver, -neighbours, blend_mm=5)
    canvas.paint(liver, LIVER_HU + 1.5 * canvas.noise(14))
    labels = np.where(liver < 0, np.uint8(LIVER), np.uint8(0))

    points = np.argwhere(liver[::5, ::5, ::3] < -3) * (5, 5, 3) * canvas.spacing_mm + canvas.low_mm
    paths = list(grow_tree(np.array(PORTA), 6.2, points, canvas.random))
    bearings = np.arctan2(points[:, 1] + 10, points[:, 0] - VEIN_MOUTH[0])
    for low, high in (-4, 0.35), (0.35, 1.35), (1.35, 4):  # Right, middle and left hepatic veins.
        drained = points[(bearings > low) & (bearings <= high)]
        fork = VEIN_MOUTH + 0.45 * (drained.mean(axis=0) - VEIN_MOUTH)
        paths += [
            np.array([[*VEIN_MOUTH, 5.2], [*fork, 4]]),
            *grow_tree(fork, 4, drained, canvas.random),
        ]
    vessels = intersection(canvas.tubes(*paths, reach_mm=1), liver - 1)
    canvas.paint(vessels, 165)
    labels[(vessels < 0) & (liver < 0)] = VESSEL

    ragged = canvas.noise(9)
    for centre, radius_mm, hu in LESIONS:
        lesion = intersection(
            canvas.ellipsoid(centre, radius_mm) + 0.06 * radius_mm * ragged, liver
        )
        canvas.paint(lesion, hu + 5 * ragged + np.maximum(lesion, -12), edge_mm=3)
        labels[lesion < 0] = LESION
    return labels
