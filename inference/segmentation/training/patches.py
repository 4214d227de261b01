"""Cut randomly turned, scaled and altered patches for the two networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from inference.segmentation.intensity import locator_input, refiner_input
from inference.segmentation.plan import Plan
from inference.segmentation.settings import SegmentationSettings
from inference.segmentation.training import appearance
from inference.segmentation.training.decoys import decoy
from inference.segmentation.training.examples import Example
from inference.segmentation.training.lesion_painting import paint_lesions
from inference.volumes.geometry import Vector

MISORIENTED_SHARE, DECOY_SHARE = 0.25, 0.07
PART_CENTRED_SHARE = 0.55
COARSE_PATCH = (48, 64, 64)


@dataclass(frozen=True, eq=False)
class Patch:
    inputs: torch.Tensor
    truth: torch.Tensor
    known: torch.Tensor
    """Like `truth`: 1 where it counts, 0 where nobody labelled it or the scan has ended."""


@dataclass(frozen=True, eq=False)
class PatchSource:
    examples: Sequence[Example]
    plan: Plan
    settings: SegmentationSettings
    device: torch.device

    @cached_property
    def coarse_size(self) -> list[int]:
        """No larger than the scans, or a small target would be lost in padding."""
        longest_mm = np.max([example.whole.extent_mm for example in self.examples], axis=0)
        fitting = 16 * np.ceil(longest_mm / self.plan.coarse_mm / 16).astype(int)
        return [int(side) for side in fitting.clip(32, COARSE_PATCH)]

    def coarse(self, random: np.random.Generator) -> Patch:
        example = self.examples[int(random.integers(len(self.examples)))]
        misoriented = random.random() < MISORIENTED_SHARE
        if misoriented or random.random() < 0.65:
            spread_mm = min(10 * self.plan.coarse_mm, example.whole.extent_mm.max() / 8)
            centre_mm = example.target_centre_mm + random.normal(0, spread_mm, 3)
        else:
            centre_mm = random.uniform(0.15, 0.85, 3) * example.whole.extent_mm
        steps_mm = random_pose(random) * self.plan.coarse_mm
        if misoriented:
            steps_mm = _wrong_way_round(random) @ steps_mm
        image, target, inside = example.whole.cut(
            centre_mm, steps_mm, self.coarse_size, self.device
        )
        if self.plan.window_hu and random.random() < DECOY_SHARE:
            image = decoy(self.coarse_size, self.plan.coarse_mm, self.plan.window_hu, random)
            image, target = image.to(self.device), torch.zeros_like(target)
        if random.random() < 0.25:
            inside = inside * appearance.short_scan(inside, random)
        if self.plan.window_hu:
            image, _, _ = appearance.change_phase(
                image, target, example.target_median, self.plan.window_hu, random
            )
        image, _ = appearance.change_scanner(image, example.target_median, random, noise=0.03)
        target = target * inside
        return Patch(
            locator_input(image * inside),
            torch.stack([target, torch.full_like(target, float(misoriented))]),
            torch.stack([torch.ones_like(target), target]),
        )

    def fine(self, random: np.random.Generator) -> Patch:
        example, seed_mm = self._fine_seed(random)
        size, spacing_mm = self.settings.patch[::-1], np.array(self.plan.fine_mm[::-1])
        centre_mm = seed_mm + random.uniform(-0.35, 0.35, 3) * size * spacing_mm
        layers = example.around_target.cut(
            centre_mm, random_pose(random) * spacing_mm, size, self.device
        )
        image, truth, inside = layers[0], layers[1:-1], layers[-1]
        labelled = dict(zip(self.plan.structures, example.labelled, strict=True))
        median = example.target_median
        if window := self.plan.window_hu:
            if labelled.get("lesion") and random.random() < self.settings.painted_lesions:
                image, truth = paint_lesions(image, truth, median, self.plan, window, random)
            image, median, enhanced = appearance.change_phase(
                image, truth[0], median, window, random
            )
            if "vessel" in labelled:
                labelled["vessel"] &= enhanced
        image, median = appearance.change_scanner(image, median, random, noise=0.08)
        counts = torch.tensor(list(labelled.values()), device=self.device)
        return Patch(
            refiner_input(image * inside, median + random.normal(0, 0.015)),
            truth,
            counts[:, None, None, None] * inside,
        )

    def _fine_seed(self, random: np.random.Generator) -> tuple[Example, Vector]:
        """A point at the target's border or, more often than its size deserves, in a part."""
        parts = len(self.plan.structures) - 1
        on_part = parts and random.random() < PART_CENTRED_SHARE
        for structure in (1 + random.integers(parts) if on_part else 0), 0:
            if having := [each for each in self.examples if len(each.seeds_mm[structure])]:
                example = having[random.integers(len(having))]
                return example, random.choice(example.seeds_mm[structure])
        return self.examples[0], self.examples[0].around_target.extent_mm / 2


def random_pose(random: np.random.Generator) -> Vector:
    """A small turn, mostly about the body's long axis, and a stretch."""
    turn: Vector = Rotation.from_rotvec(random.normal(0, (0.2, 0.08, 0.08))).as_matrix()
    return turn * np.exp(random.uniform(-0.2, 0.2) + random.normal(0, 0.06, 3))


def _wrong_way_round(random: np.random.Generator) -> Vector:
    """What a wrong header does: it mirrors axes, or now and then exchanges them."""
    while True:
        axes = random.permutation(3) if random.random() < 0.2 else np.arange(3)
        matrix = np.eye(3)[axes] * random.choice([-1.0, 1.0], 3, p=[0.35, 0.65])
        if not np.array_equal(matrix, np.eye(3)):
            return matrix  # type: ignore[no-any-return]
