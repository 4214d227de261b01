"""The sample's body wall, skeleton, lungs and heart."""

import numpy as np

from inference.samples.canvas import Canvas, Field, intersection, union
from inference.samples.vessel_tree import grow_tree

FAT_HU, MUSCLE_HU, BLOOD_HU = -100, 55, 175
SPINE_Y, VERTEBRA_MM = -42, 31
WALL_RADII = np.array([143, 98])


def draw_trunk(canvas: Canvas) -> Field:
    """Draw it, and return the abdominal cavity."""
    x, y, z = canvas.x, canvas.y, canvas.z
    oval = (np.abs(x / WALL_RADII[0]) ** 2.4 + np.abs(y / WALL_RADII[1]) ** 2.4) ** (1 / 2.4)
    wall = (oval - 1) * 112 + 7 * (z / 140) ** 2 + 0.7 * canvas.noise(60)
    skin = wall - 21 - 0.02 * (20 - z) + 5 * np.abs(y) / 100
    canvas.paint(skin, 20)
    canvas.paint(skin + 2, FAT_HU + 5 * canvas.noise(6))

    def column(at_x: float, at_y: float, width: float, depth: float) -> Field:
        """Mirrored left and right."""
        scaled = np.hypot((np.abs(x) - at_x) / width, (y - at_y) / depth)
        return np.broadcast_to((scaled - 1) * min(width, depth), wall.shape)

    muscle = MUSCLE_HU + 5 * canvas.noise(5)
    back = column(29, -87, 28, 20)
    canvas.paint(union(np.abs(wall - 1) - 6, back, blend_mm=6), muscle)
    canvas.paint(intersection(np.abs(wall - 2.5) - 0.4, -back + 2), -40)
    psoas = column(30, SPINE_Y - 4, 14, 16) + np.maximum(z + 115, 0) / 5
    canvas.paint(psoas, muscle)
    core = union(column(0, SPINE_Y, 26, 23), column(0, -70, 24, 25), back - 2, blend_mm=12)
    cavity = intersection(wall + 6, -core, blend_mm=8)

    right_dome = 82 - ((x - 55) ** 2 + (y - 8) ** 2) / 125
    left_dome = 64 - ((x + 60) ** 2 + (y - 2) ** 2) / 125
    above = (z + union(-right_dome, -left_dome, blend_mm=25)) * 0.7
    _draw_chest(canvas, intersection(cavity, 2 - above, blend_mm=3), above)
    _draw_skeleton(canvas, column)
    return intersection(cavity, above, -psoas + 2, blend_mm=10)


def _draw_chest(canvas: Canvas, chest: Field, above_diaphragm: Field) -> None:
    heart = canvas.ellipsoid((-22, 35, 100), (62, 46, 48))
    gullet = canvas.tubes([(-8, -14, 150, 24), (-12, -16, 60, 23), (-6, -16, -20, 22)])
    lungs = intersection(chest, 4 - heart, -gullet, blend_mm=8)
    canvas.paint(lungs, -840 + 18 * canvas.noise(5))
    inside = np.argwhere(lungs[::6, ::6, ::4] < -3) * (6, 6, 4) * canvas.spacing_mm + canvas.low_mm
    for side in 1, -1:
        points, root = inside[inside[:, 0] * side > 0], np.array([45 * side, -20, 135])
        vessels = canvas.tubes(*grow_tree(root, 4, points, canvas.random), reach_mm=1)
        canvas.paint(intersection(vessels, lungs), 60)
    canvas.paint(intersection(heart, 1.5 - above_diaphragm, blend_mm=8), 100)
    chambers = canvas.ellipsoid((-42, 26, 106), (28, 24, 28)), canvas.ellipsoid((8, 46, 106), 25)
    canvas.paint(union(*chambers), BLOOD_HU)


def _draw_skeleton(canvas: Canvas, column) -> None:  # type: ignore[no-untyped-def]
    from_middle = np.abs((canvas.z + 1000) % VERTEBRA_MM - VERTEBRA_MM / 2)
    bodies = column(0, SPINE_Y, 21, 17) + 2 - from_middle / 7
    canvas.paint(bodies, 80)
    arch = np.abs(column(0, -69, 12, 11) - 1) - 3
    processes = union(arch, column(0, -92, 3.5, 14), column(22, -72, 13, 3.5), blend_mm=4)
    angles = np.radians(np.linspace(-62, 68, 9))
    ribs = []
    for level, reach in enumerate((9, 9, 9, 9, 8, 7, 6, 4)):
        top = 196 - VERTEBRA_MM * level
        turn = angles[:reach]
        radius = (np.abs(np.cos(turn)) ** 2.4 + np.abs(np.sin(turn)) ** 2.4) ** (-1 / 2.4)
        z = top - 11 * np.arange(1, reach + 1)
        radius = radius * (0.985 - (z / 140) ** 2 / 16)
        arc = np.column_stack([radius * np.cos(turn), radius * np.sin(turn)]) * WALL_RADII
        path = np.array([(22, -60, top, 5), *np.column_stack([arc, z, np.full(reach, 5)])])
        ribs += [path, path * (-1, 1, 1, 1)]
    bone = union(
        intersection(bodies, from_middle - 12, blend_mm=2),
        intersection(processes, from_middle - 10, blend_mm=3),
        canvas.tubes(*ribs, reach_mm=2),
        canvas.ellipsoid((0, 94, 130), (15, 6, 70)),
    )
    canvas.paint(column(0, -69, 9, 8), 25)
    canvas.paint(bone, 650)
    canvas.paint(bone + 2, 210 + 35 * canvas.noise(3))
