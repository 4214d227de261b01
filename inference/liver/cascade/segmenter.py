"""The cascade wherever a segmentation model is used."""

import torch

from inference.liver.cascade.networks import Networks
from inference.liver.cascade.plan import CascadePlan
from inference.liver.cascade.stages import Cascade
from inference.models.file import Model, load_model
from inference.networks.tensors import channels_last
from inference.segmentation.segmenter import Location, Segmenter
from inference.volumes.structures import LESION, LIVER_STRUCTURES
from inference.volumes.volume import LabelMap, Volume

MOST_DISAGREEMENT = 0.25


class CascadeSegmenter(Segmenter):
    """The thesis would outline a liver in anything, so the bundled locator still decides which
    scans are refused and which series is chosen. It has no part in the outlines."""

    def __init__(self, model: Model) -> None:
        plan = CascadePlan.of(model.card)
        networks = model.build(lambda: Networks(plan.narrowing)).eval()
        super().__init__(load_model("liver"))
        channels_last(networks, self.device)
        self.model, self.cascade = model, Cascade(networks, plan, self.device)
        self.plan = self.plan.model_copy(update={"structures": LIVER_STRUCTURES[:LESION]})

    @torch.inference_mode()
    def refine(self, scan: Volume, location: Location) -> LabelMap:
        *_, (_, outline) = self.cascade.stages(scan.canonical())
        return outline.labels(scan)

    def doubts(self, labels: LabelMap, location: Location) -> list[str]:
        volume_ml = (labels.voxels > 0).sum() * labels.spacing_mm.prod() / 1000
        if abs(volume_ml - location.volume_ml) <= MOST_DISAGREEMENT * location.volume_ml:
            return []
        return [
            f"This model outlined {volume_ml:,.0f} mL of liver where Viscera's own locator finds "
            f"about {location.volume_ml:,.0f} mL. Check the outline before you use any figure."
        ]
