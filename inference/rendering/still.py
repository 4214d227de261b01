"""One picture of a whole scan."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from inference.refusal import Refusal
from inference.rendering.camera import View, orbit
from inference.rendering.caster import RayCaster
from inference.rendering.look import BEST, Look
from inference.rendering.presets import PRESETS, presets_for
from inference.volumes.geometry import Vector
from inference.volumes.hounsfield import in_hounsfield_units
from inference.volumes.volume import LabelMap, Volume


def render_still(
    scan: Volume,
    labels: LabelMap | None,
    preset: str | None,
    size: tuple[int, int],
    turn_degrees: float,
    rise_degrees: float,
    stereo: bool,
) -> NDArray[np.uint8]:
    """RGB rows."""
    presets = presets_for(in_hounsfield_units(scan))
    name = {"mip": "mr-mip"}.get(preset or "", preset) if "mr" in presets else preset
    if name and name not in presets:
        problem = "is not for this kind of scan" if name in PRESETS else "does not exist"
        raise Refusal(f"The preset {name} {problem}. Choose from: {', '.join(presets)}.")
    if labels and not labels.canonical().shares_grid_with(scan.canonical()):
        raise Refusal("The labels are not on this scan's grid. Are they another scan's?")
    look = Look(presets[name or next(iter(presets))])
    return photograph(RayCaster(scan, labels), look, size, turn_degrees, rise_degrees, stereo)


def photograph(
    caster: RayCaster,
    look: Look,
    size: tuple[int, int],
    turn_degrees: float = 0,
    rise_degrees: float = 0,
    stereo: bool = False,
) -> NDArray[np.uint8]:
    """From just so far that all of the caster's scan is in the picture."""
    around = partial(
        orbit,
        caster.centre,
        aspect=size[0] / size[1],
        turn_degrees=turn_degrees,
        rise_degrees=rise_degrees,
    )
    (probe,) = around(distance_mm=1)
    views = around(distance_mm=_distance_that_fits(probe, caster), stereo=stereo)
    return caster.render(look, views, size, BEST)[..., :3]


def _distance_that_fits(view: View, caster: RayCaster) -> float:
    """The body fills its scan's box like an ellipse, so the box's corners may stick out."""
    back, halves_mm = view.eye - caster.centre, caster.size_mm / 2

    def reach_mm(direction: Vector) -> float:
        extents = np.abs(direction) / np.linalg.norm(direction) * halves_mm
        return float(np.hypot(*extents[:2]) + extents[2])

    sides = (2 * reach_mm(side) / np.linalg.norm(side) for side in (view.across, view.down))
    return float(max(sides) + reach_mm(back))
