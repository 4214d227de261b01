"""The line along the middle of one pocket, from end to end."""

import numpy as np
from scipy import ndimage
from skimage.graph import MCP_Geometric

from inference.colonography.gas import Gas, Pocket
from inference.volumes.geometry import Vector, transform

STEP_MM, SMOOTHING_MM = 1.0, 4.0
CRAMPED_MM, END_ROOM_MM = 1.9, 3.8


def centre_line(pocket: Pocket, gas: Gas) -> Vector:
    """Points in the world, a millimetre apart: the cheapest way, where nearing the wall costs."""
    clearance, cell_mm = pocket.clearance_mm, tuple(gas.cell_mm)
    passable = clearance > 0
    roomy = clearance >= min(END_ROOM_MM, 0.7 * clearance.max())

    def farthest_from(cell: tuple[int, ...]) -> tuple[int, ...]:
        lengths, _ = MCP_Geometric(np.where(passable, 1.0, -1), sampling=cell_mm).find_costs([cell])
        reach = np.where(roomy & np.isfinite(lengths), lengths + clearance, -1)
        return tuple(map(int, np.unravel_index(reach.argmax(), reach.shape)))

    first = farthest_from(tuple(map(int, np.unravel_index(clearance.argmax(), clearance.shape))))
    last = farthest_from(first)
    walker = MCP_Geometric(
        np.where(passable, 1 / np.maximum(clearance, 1) ** 3, -1), sampling=cell_mm
    )
    walker.find_costs([first], [last])
    cells = np.array(walker.traceback(last)) + [side.start for side in pocket.box]
    rough = evenly_spaced(transform(gas.cell_to_world, cells))
    smooth = ndimage.gaussian_filter1d(rough, SMOOTHING_MM / STEP_MM, axis=0, mode="nearest")
    # In a tight bend, smoothing would cut the corner through the wall.
    cramped = (gas.clearance_at(smooth) < CRAMPED_MM).astype(float)
    back = ndimage.gaussian_filter1d(ndimage.maximum_filter1d(cramped, 9), 1.5)[:, None]
    return evenly_spaced(smooth + back * (rough - smooth))


def evenly_spaced(points: Vector) -> Vector:
    along = np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])
    wanted = np.arange(0, along[-1] + 1e-6, STEP_MM)
    return np.column_stack([np.interp(wanted, along, axis) for axis in points.T])
