"""The two ways to segment a liver."""

from inference.models.file import Model
from inference.segmentation.segmenter import Segmenter


def segmenter_for(model: Model) -> Segmenter:
    """Viscera's own, or the thesis's. A model of any other task is refused."""
    if model.card.task != "cascade":
        return Segmenter(model)
    from inference.liver.cascade.segmenter import CascadeSegmenter  # Others need not load it.

    return CascadeSegmenter(model)
