"""Parallel frames from one pass over the patient: a scan."""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inference.limits import check_voxel_count
from inference.sources import Source
from inference.volumes.dicom import tags
from inference.volumes.dicom.frames import Frame
from inference.volumes.dicom.instance import Instance
from inference.volumes.dicom.pixels import decode, encoded_frames
from inference.volumes.rescaling import rescaled
from inference.volumes.scan import Details
from inference.volumes.stacking import stack_slices
from inference.volumes.volume import SYNTHETIC, Volume

AIR_HU, DENSEST_HU = -1024, 3071
THREADS = min(os.cpu_count() or 1, 16)


class _NeedsFloats(Exception):
    """A frame's real values do not fit int16."""


@dataclass(frozen=True, eq=False)
class Stack:
    name: str
    selector: str
    frames: Sequence[Frame]
    """In order along their normal."""

    @property
    def instances(self) -> list[Instance]:
        return list(dict.fromkeys(frame.instance for frame in self.frames))

    @property
    def sources(self) -> Sequence[Source]:
        return [instance.source for instance in self.instances]

    @property
    def details(self) -> Details:
        middle = self.frames[len(self.frames) // 2]
        return replace(self.frames[0].instance.details, acquired_s=middle.acquired_s)

    def read(self) -> Volume:
        first = self.frames[0]
        check_voxel_count(self.name, (*first.size, len(self.frames)))
        try:
            slices = self._decode(np.int16)
        except _NeedsFloats:
            slices = self._decode(np.float32)
        origins = np.array([frame.origin for frame in self.frames])
        volume = stack_slices(self.name, slices.T, first.steps[0], first.steps[1], origins)
        if tags.code(first.instance.header, "SyntheticData") == "YES":
            volume = volume.noted(SYNTHETIC)
        return replace(volume, modality=first.instance.modality or None)

    def _decode(self, dtype: type[np.number[Any]]) -> NDArray[Any]:
        slices = np.empty((len(self.frames), *self.frames[0].size[::-1]), dtype)
        places = defaultdict(list)
        for place, frame in enumerate(self.frames):
            places[frame.instance].append(place)

        def fill(place: int, encoded: list[bytes | memoryview]) -> None:
            frame = self.frames[place]
            values = _real_values(frame, decode(frame.instance, encoded[frame.index]))
            if not np.can_cast(values.dtype, dtype):
                raise _NeedsFloats
            slices[place] = values

        def fill_all(instance: Instance, run: Any = map) -> None:
            encoded = encoded_frames(instance)
            list(run(lambda place: fill(place, encoded), places[instance]))

        with ThreadPoolExecutor(THREADS) as pool:
            if len(places) == 1:
                fill_all(self.frames[0].instance, pool.map)
            else:
                list(pool.map(fill_all, places))
        return slices


def _real_values(frame: Frame, stored: NDArray[Any]) -> NDArray[Any]:
    instance = frame.instance
    if instance.modality == "CT" and stored.dtype == np.uint16:
        # Padding such as -2000, written unsigned, would read as something denser than metal.
        padding = tags.short(instance.header, "PixelPaddingValue") & 0xFFFF
        if padding * frame.slope + frame.intercept > DENSEST_HU:
            air = max((AIR_HU - frame.intercept) / frame.slope, 0)
            stored = np.where(stored == padding, np.uint16(air), stored)
    return rescaled(stored, frame.slope, frame.intercept)
