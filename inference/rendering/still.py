"""One picture of a whole scan."""

import numpy as np
from numpy.typing import NDArray

from inference.refusal import Refusal
from inference.rendering.camera import orbit
from inference.rendering.caster import RayCaster
from inference.rendering.look import BEST, Look
from inference.rendering.presets import PRESETS, presets_for
from inference.volumes.hounsfield import in_hounsfield_units
from inference.volumes.volume import LabelMap, Volume

FIELD_DEGREES = 25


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
    caster = RayCaster(scan, labels)
    radius_mm = max(np.linalg.norm(caster.size_mm) / 2.5, caster.size_mm.max() / 1.75)
    views = orbit(
        caster.centre,
        radius_mm / np.sin(np.radians(FIELD_DEGREES / 2)),
        size[0] / size[1],
        turn_degrees=turn_degrees,
        rise_degrees=rise_degrees,
        field_degrees=FIELD_DEGREES,
        stereo=stereo,
    )
    look = Look(presets[name or next(iter(presets))])
    return caster.render(look, views, size, BEST)[..., :3]
