"""Optical flow between two frames."""

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.frames.images import Picture
from inference.frames.measures import grey

Flow = NDArray[np.float32]
"""For each pixel of the later frame, the x and y from it to where it was in the earlier one."""

MATCHED_WITHIN = 12
"""Grey levels. Beyond it, something has come into view or the flow is wrong."""

STILL_WITHIN = 0.2


def flow_back(after: Picture, before: Picture, quick: bool = False) -> Flow:
    """By dense inverse search (Kroeger et al., 2016)."""
    preset = cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST if quick else cv2.DISOPTICAL_FLOW_PRESET_MEDIUM
    return np.asarray(cv2.DISOpticalFlow.create(preset).calc(grey(after), grey(before), None))  # type: ignore[call-overload]


def camera_shift(flow: Flow) -> NDArray[np.float32]:
    """What most of the frame does, in pixels. Nothing, if that is within the flow's own noise."""
    shift: NDArray[np.float32] = np.median(flow[::8, ::8].reshape(-1, 2), axis=0)
    return shift if np.abs(shift).max() > STILL_WITHIN else np.zeros_like(shift)


def enlarged(flow: Flow, width: int, height: int) -> Flow:
    return np.asarray(cv2.resize(flow * (height / len(flow)), (width, height)), np.float32)


def places(flow: Flow) -> Flow:
    """The x and y at which each pixel was."""
    across, down = (np.arange(side, dtype=np.float32) for side in flow.shape[1::-1])
    return np.dstack([flow[..., 0] + across, flow[..., 1] + down[:, None]])


def carried(before: Picture, flow: Flow) -> Picture:
    how = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
    return np.asarray(cv2.remap(before, flow, None, how, borderMode=cv2.BORDER_REPLICATE))


def matched(after: Picture, before: Picture, flow: Flow) -> NDArray[np.bool_]:
    return np.asarray(grey(np.asarray(cv2.absdiff(after, carried(before, flow)))) < MATCHED_WITHIN)
