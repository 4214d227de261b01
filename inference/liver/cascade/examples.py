"""Labelled scans, and the turned and scaled triples of slices that the networks learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from inference.liver.cascade import detector
from inference.liver.cascade.networks import SLICES
from inference.liver.cascade.plan import CascadePlan, Spacing
from inference.liver.cascade.preprocessing import own_window
from inference.segmentation.training.examples import Layers, layers_of, seeds_in
from inference.segmentation.training.patches import Patch, random_pose
from inference.training.shelf import Shelf
from inference.volumes.geometry import Vector, bounding_box, grown
from inference.volumes.volume import LabelMap, Volume

CONTEXT_MM = 40
THROUGH_LIVER_SHARE, ON_LESION_SHARE = 0.6, 0.5
WINDOW_TRIES = 20


@dataclass(frozen=True, eq=False)
class Region:
    layers: Layers
    seeds_mm: list[Vector]
    """Points in the liver, and then in lesions if it has that layer."""

    @classmethod
    def of(cls, layers: Layers, shelf: Shelf) -> "Region":
        masks = (layers.values[1:] >= 0.5).numpy()
        return cls(layers.on(shelf), [seeds_in(mask) * layers.spacing_mm for mask in masks])

    def mask(self, label: int) -> torch.Tensor:
        return self.layers.values[label] >= 0.5


class Examples:
    def __init__(self, plan: CascadePlan, shelf: Shelf, device: torch.device) -> None:
        self.plan, self.shelf, self.device = plan, shelf, device
        self.scans: list[Region] = []
        self.livers: list[Region] = []
        """Only those whose lesions are labelled."""

    def add(self, scan: Volume, labels: LabelMap, lesions_labelled: bool) -> None:
        window = own_window(scan, self.plan.window_hu)
        whole = layers_of(scan, labels, window, np.array(self.plan.liver_mm), structures=1)
        self.scans.append(Region.of(whole, self.shelf))
        if lesions_labelled and (box := bounding_box(labels.voxels)):
            box = grown(box, CONTEXT_MM / scan.spacing_mm, scan.shape)
            spacing_mm = np.array(self.plan.lesion_mm)
            near = layers_of(scan.cropped(box), labels.cropped(box), window, spacing_mm, 2)
            self.livers.append(Region.of(near, self.shelf))

    @property
    def has_lesions(self) -> bool:
        return any(len(each.seeds_mm[1]) for each in self.livers)

    def for_liver(self, side: int, random: np.random.Generator) -> Patch:
        """Anywhere in the body, but more often than by chance at the liver's height."""
        layers, seed_mm = _seed(self.scans, 0, random)
        centre_mm = layers.extent_mm * random.uniform((0, 0.3, 0.3), (1, 0.7, 0.7))
        if random.random() < THROUGH_LIVER_SHARE:
            centre_mm[0] = seed_mm[0]
        spread = (5, 0, 0)
        image, liver, inside = self._cut(
            layers, centre_mm, self.plan.liver_mm, side, spread, random
        )
        return Patch(image, liver, inside)

    def for_lesions(self, side: int, random: np.random.Generator) -> Patch:
        """Only the liver's pixels count: the thesis's section 3.2.6."""
        image, liver, lesion, inside = self._in_liver(
            side, random.random() < ON_LESION_SHARE, random
        )
        return Patch(image, lesion, (liver >= 0.5) * inside)

    def for_detector(self, positive: bool, random: np.random.Generator) -> Patch:
        """A window with its margin. It is `positive` or not as asked, if one is soon found."""
        within = slice(detector.MARGIN, -detector.MARGIN)
        for _ in range(WINDOW_TRIES):
            image, *masks, inside = self._in_liver(detector.SIDE, positive, random)
            liver, lesion = ((mask * inside)[SLICES // 2, within, within] >= 0.5 for mask in masks)
            placed, truth = detector.is_placed(liver), detector.is_positive(lesion)
            if placed and truth == positive:
                break
        return Patch(image, truth.float(), placed.float())

    def _in_liver(self, side: int, on_lesion: bool, random: np.random.Generator) -> torch.Tensor:
        layers, centre_mm = _seed(self.livers, int(on_lesion and self.has_lesions), random)
        spread = (0.5, side / 5, side / 5)
        return self._cut(layers, centre_mm, self.plan.lesion_mm, side, spread, random)

    def _cut(
        self,
        layers: Layers,
        centre_mm: Vector,
        spacing_mm: Spacing,
        side: int,
        spread_voxels: Sequence[float],
        random: np.random.Generator,
    ) -> torch.Tensor:
        steps_mm = np.array(spacing_mm[::-1])
        centre_mm = centre_mm + random.normal(0, spread_voxels) * steps_mm
        cut = layers.cut(
            centre_mm, random_pose(random) * steps_mm, (SLICES, side, side), self.device
        )
        noise = torch.from_numpy(random.normal(0, random.uniform(0, 0.04), cut.shape[1:]))
        altered = cut[0].clamp(0, 1) ** np.exp(random.normal(0, 0.25)) * random.uniform(0.85, 1.15)
        cut[0] = (altered + noise.to(cut) * (cut[0] > 0.02)).clamp(0, 1) * cut[-1]
        return cut


def _seed(
    regions: Sequence[Region], structure: int, random: np.random.Generator
) -> tuple[Layers, Vector]:
    if not (having := [each for each in regions if len(each.seeds_mm[structure])]):
        return regions[0].layers, regions[0].layers.extent_mm / 2
    region = having[random.integers(len(having))]
    return region.layers, random.choice(region.seeds_mm[structure])
