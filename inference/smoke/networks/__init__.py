"""Viscera's desmoking network and LSD3K's five. Each takes and gives pictures from 0 to 1."""

from importlib import import_module

from torch import nn

from inference.smoke.settings import NetworkName

CLASSES = {
    "viscera": ("veil", "VeilNet"),
    "aod-net": ("aod_net", "AodNet"),
    "griddehazenet": ("grid_dehaze_net", "GridDehazeNet"),
    "restormer": ("restormer", "Restormer"),
    "dehamer": ("dehamer", "Dehamer"),
    "dehazeformer": ("dehazeformer", "DehazeFormer"),
}


def network_class(name: NetworkName) -> type[nn.Module]:
    """Imported on demand: two of them need MONAI, which is slow to load."""
    module, attribute = CLASSES[name]
    return getattr(import_module(f"{__name__}.{module}"), attribute)  # type: ignore[no-any-return]
