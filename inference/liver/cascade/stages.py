"""The thesis's figure 3.4, stage by stage."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import torch

from inference.liver.cascade import detector, field
from inference.liver.cascade.cropping import stray_slices
from inference.liver.cascade.networks import SLICES, Driu, Networks
from inference.liver.cascade.plan import CascadePlan
from inference.liver.cascade.preprocessing import own_window
from inference.models.device import mixed_precision
from inference.segmentation.resampling import Axes, axes_of, resample, respaced, sample_scan
from inference.segmentation.segmenter import SURE, paint, region_around
from inference.volumes.geometry import bounding_box
from inference.volumes.masks import Mask
from inference.volumes.volume import LabelMap, Volume

MARGIN_MM, SLICE_MARGIN = 12, 12
"""Around the whole liver, and in pixels around each slice's part of it."""

BATCH_PIXELS = 1 << 17


@dataclass(frozen=True, eq=False)
class Outline:
    """Logits on one grid. Above 0 is inside."""

    axes: Axes
    image: torch.Tensor
    liver: torch.Tensor
    lesion: torch.Tensor | None = None

    def labels(self, scan: Volume) -> LabelMap:
        """On the scan's own grid."""
        labels = LabelMap.empty_like(scan)
        box, region = region_around(self.mask, self.axes, scan.canonical(), MARGIN_MM)
        logits = torch.stack([each for each in (self.liver, self.lesion) if each is not None])
        paint(logits.clamp_(-SURE, SURE), self.axes, region, labels.canonical().voxels.T[box])
        return labels

    @property
    def mask(self) -> Mask:
        return (self.liver > 0).cpu().numpy()

    def less_stray_slices(self, kept_sigmas: float) -> "Outline":
        stray = torch.from_numpy(stray_slices(self.mask.sum(axis=(1, 2)), kept_sigmas))
        liver = self.liver.clone()
        liver[stray] = liver[stray].clamp(max=-SURE)
        return replace(self, liver=liver)


@dataclass(frozen=True, eq=False)
class Cascade:
    """Scans are canonical."""

    networks: Networks
    plan: CascadePlan
    device: torch.device

    def stages(self, scan: Volume) -> Iterator[tuple[str, Outline]]:
        """The result so far, as each stage joins those before it."""
        ours, outline = self.plan.ours, self.liver(scan)
        outline = replace(outline, liver=outline.liver - ours.liver_threshold)
        yield "Liver network", outline
        outline = self.cropped(scan, outline.less_stray_slices(ours.kept_sigmas))
        yield "+ crop by the Gaussian", outline
        lesion = self.lesions(outline) - ours.lesion_threshold
        yield "+ lesion network", replace(outline, lesion=lesion)
        lesion = detector.agreed(lesion, self.verdicts(outline, lesion) - ours.detector_threshold)
        yield "+ detector", replace(outline, lesion=lesion)
        liver = field.refined(outline.liver, outline.image, outline.axes, ours.liver_field)
        lesion = field.refined(lesion, outline.image, outline.axes, ours.lesion_field)
        yield "+ CRF", replace(outline, liver=liver, lesion=lesion)

    def liver(self, scan: Volume) -> Outline:
        """Every slice of the scan, whole."""
        own, window = axes_of(scan), own_window(scan, self.plan.window_hu)
        image = sample_scan(
            scan, own, axes := respaced(own, self.plan.liver_mm), window, self.device
        )
        batches = triples(image).split(max(BATCH_PIXELS // image[0].numel(), 1))
        return Outline(axes, image, torch.cat([_middle(self.networks.liver, b) for b in batches]))

    def cropped(self, scan: Volume, outline: Outline) -> Outline:
        """The liver's box, on the finer grid."""
        box, region = region_around(outline.mask, outline.axes, scan, MARGIN_MM)
        fine, window = respaced(region, self.plan.lesion_mm), own_window(scan, self.plan.window_hu)
        image = sample_scan(scan.cropped(box[::-1]), region, fine, window, self.device)
        return Outline(fine, image, resample(outline.liver, outline.axes, fine))

    def lesions(self, outline: Outline) -> torch.Tensor:
        """Each slice is cut to its own part of the liver, and only the liver's pixels count."""
        logits, slices = torch.full_like(outline.liver, -torch.inf), triples(outline.image)
        for z, liver in enumerate(outline.mask):
            if box := bounding_box(liver):
                y, x = (slice(max(s.start - SLICE_MARGIN, 0), s.stop + SLICE_MARGIN) for s in box)
                logits[z, y, x] = _middle(self.networks.lesion, slices[None, z, :, y, x])[0]
        return logits.masked_fill_(outline.liver <= 0, -torch.inf)

    def verdicts(self, outline: Outline, lesion: torch.Tensor) -> torch.Tensor:
        with mixed_precision(self.device):
            return detector.detect(
                self.networks.detector, triples(outline.image), outline.liver > 0, lesion > 0
            )


def triples(image: torch.Tensor) -> torch.Tensor:
    """Section 3.2.4: each slice between its neighbours. The first and last stand in for theirs."""
    return torch.cat([image[:1], image, image[-1:]]).unfold(0, SLICES, 1).movedim(-1, 1)


def _middle(network: Driu, slices: torch.Tensor) -> torch.Tensor:
    with mixed_precision(slices.device):
        fused: torch.Tensor = network(slices)[0]
    return fused[:, SLICES // 2].clone()
