"""Key slices and a 3D view for the report."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from inference.liver.report import Report
from inference.planning.figures import PLANNED_STRUCTURES
from inference.rendering.caster import RayCaster
from inference.rendering.look import Look
from inference.rendering.presets import PRESETS
from inference.rendering.still import photograph
from inference.reporting.case import joined
from inference.volumes.geometry import Vector, bounding_box, grown, transform
from inference.volumes.hounsfield import in_hounsfield_units
from inference.volumes.structures import colour_of, is_liver, structure_mask
from inference.volumes.volume import LabelMap, Volume

SIDE, SIDE_3D, CONTEXT_MM = 640, 480, 30
ABDOMEN_HU = -150, 250
KEY_LESIONS, RAY_STEP_MM = 6, 1.7
CORONAL, AXIAL = 1, 2
RESECTED_COLOUR = colour_of(len(PLANNED_STRUCTURES))


@dataclass(frozen=True)
class Picture:
    image: Image.Image
    caption: str


class Illustrator:
    """Takes the pictures of one segmented scan."""

    def __init__(
        self, scan: Volume, labels: LabelMap, report: Report, resected: LabelMap | None
    ) -> None:
        self.report = report
        self.scan, self.labels = scan.canonical(), labels.canonical()
        self.resected = resected.canonical() if resected else None
        self.box = bounding_box(self.labels.voxels) or (slice(0, 1),) * 3
        near = self.scan.voxels[self.box][::2, ::2, ::2]
        self.window = ABDOMEN_HU if in_hounsfield_units(scan) else np.percentile(near, [0.5, 99.5])

    def view(self) -> Picture:
        box = grown(self.box, 4, self.labels.shape)
        # The scan is not drawn. Its grid only sets how finely the rays step.
        scan, steps = self.scan.cropped(box), np.maximum(RAY_STEP_MM // self.scan.spacing_mm, 1)
        voxels = np.zeros(np.ceil(scan.shape / steps).astype(int), np.int16, order="F")
        caster = RayCaster(
            Volume(voxels, scan.voxel_to_world * [*steps, 1]),
            self.labels.cropped(box),
            is_liver(self.report.structures),
            known_hounsfield=True,
            resected=self.resected.cropped(box) if self.resected else None,
        )
        look = Look(PRESETS["bone"], 1.3, show_scan=False)
        caption = "From the front" if self.scan.oriented else "Orientation unknown"
        return Picture(Image.fromarray(photograph(caster, look, (SIDE_3D, SIDE_3D))), caption)

    def slices(self) -> Iterator[Picture]:
        areas = self.labels.voxels[self.box] > 0
        for axis in AXIAL, CORONAL:
            widest = areas.sum(axis=(0, 3 - axis)).argmax()
            yield self._slice(axis, self.box[axis].start + int(widest), "")
        world_to_voxel = np.linalg.inv(self.scan.voxel_to_world).astype(float)
        for lesion in self.report.lesions[:KEY_LESIONS]:
            if lesion.centre_mm:
                centre = transform(world_to_voxel, lesion.centre_mm)
                yield self._slice(AXIAL, round(centre[AXIAL]), f"Lesion {lesion.number}", centre)

    def _slice(
        self, axis: int, number: int, subject: str, pointed: Vector | None = None
    ) -> Picture:
        """By the radiological convention, square, and with the organ in the middle."""
        upward = 3 - axis
        middle = np.array([(side.start + side.stop - 1) / 2 for side in self.box])[[upward, 0]]
        extent_mm = (self.labels.voxels[self.box].shape * self.scan.spacing_mm).max()
        steps = -(extent_mm + 2 * CONTEXT_MM) / SIDE / self.scan.spacing_mm[[upward, 0]]
        corner = middle - steps * (SIDE - 1) / 2

        def sampled(voxels: NDArray[Any], order: int, beyond: float = 0) -> NDArray[Any]:
            plane = np.moveaxis(voxels, axis, 0)[number].T.astype(np.float32)
            shape = SIDE, SIDE
            return np.asarray(
                ndimage.affine_transform(
                    plane, steps, corner, shape, order=order, mode="grid-constant", cval=beyond
                )
            )

        low, high = self.window
        grey = np.interp(sampled(self.scan.voxels, 1, low), [low, high], [0, 255])
        rgb, labels = np.repeat(grey[..., None], 3, axis=2), sampled(self.labels.voxels, 0)
        if self.resected:
            removed = sampled(self.resected.voxels, 0) > 0
            rgb[removed] = 0.7 * rgb[removed] + 0.3 * np.array(RESECTED_COLOUR)
        for label in range(1, len(self.report.structures) + 1):
            inside = structure_mask(labels, label, self.report.structures)
            rgb[ndimage.binary_dilation(inside, iterations=2) & ~inside] = colour_of(label)
        if pointed is not None:
            row, column = np.rint((pointed[[upward, 0]] - corner) / steps).astype(int)
            rgb[row - 1 : row + 2, column - 7 : column + 8] = 255
            rgb[row - 7 : row + 8, column - 1 : column + 2] = 255

        # As the viewer counts: from the feet, and from the front.
        count = self.scan.shape[axis]
        place = f"Axial {number + 1}" if axis == AXIAL else f"Coronal {count - number}"
        caption = joined(subject, f"{place} / {count}")
        return Picture(Image.fromarray(rgb.astype(np.uint8)), caption)
