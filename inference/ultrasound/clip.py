"""A still, a cine loop or a tracked sweep."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from inference.frames.images import Picture, check_pixels
from inference.refusal import Refusal
from inference.sources import Source
from inference.volumes.geometry import Affine
from inference.volumes.scan import Details

MAX_FRAMES, MAX_CLIP_PIXELS = 36_000, 40_000_000_000
USUAL_FRAME_S = 1 / 30
PIXEL_MM = 0.001, 5
"""A calibration outside this range is a mistake, and counts as none."""


class Region(BaseModel):
    """A part of the frame in which a pixel's size is known. The bounds are inclusive."""

    left: int
    top: int
    right: int
    bottom: int
    pixel_mm: tuple[float, float]

    def holds(self, x: float, y: float) -> bool:
        return self.left - 0.5 <= x <= self.right + 0.5 and self.top - 0.5 <= y <= self.bottom + 0.5


def calibrated(bounds: Sequence[int], pixel_mm: Sequence[float]) -> list[Region]:
    """One region, or none if that cannot be a pixel's size."""
    (left, top, right, bottom), (across, down) = bounds, pixel_mm
    if not all(PIXEL_MM[0] <= side <= PIXEL_MM[1] for side in pixel_mm):
        return []
    return [Region(left=left, top=top, right=right, bottom=bottom, pixel_mm=(across, down))]


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    size: tuple[int, int]
    """Width and height. Pixels count from the middle of the top left one."""

    frames: Callable[[], Iterator[tuple[float, Picture]]]
    """Each with its time in seconds, decoded afresh and one at a time."""

    count: int
    """A video's is an estimate."""

    regions: Sequence[Region] = ()
    poses: Sequence[Affine | None] = ()
    """Of a sweep: from each frame's pixels to the tracker's millimetres, where that is valid."""

    details: Details | None = None
    """Only DICOM says whose it is."""

    sources: Sequence[Source] = ()
    notes: Sequence[str] = ()
    synthetic: bool = False

    def __post_init__(self) -> None:
        check_extent(self.name, self.size, self.count)

    @property
    def tracked(self) -> dict[int, Affine]:
        return {number: pose for number, pose in enumerate(self.poses) if pose is not None}

    def pictures(self, numbers: Sequence[int]) -> Iterator[Picture]:
        """Those frames, which must be in order."""
        wanted = set(numbers)
        for number, (_, picture) in enumerate(self.frames()):
            if number in wanted:
                yield picture
            if number == numbers[-1]:
                return
        raise Refusal(f"{self.name} has no frame {numbers[-1]}. The first is frame 0.")


def check_extent(name: str, size: tuple[int, int], count: int) -> None:
    check_pixels(name, *size)
    most = min(MAX_FRAMES, MAX_CLIP_PIXELS // (size[0] * size[1]))
    if not 0 < count <= most or min(size) < 1:
        raise Refusal(f"{name} has {count:,} frames. A clip of this size has 1 to {most:,}.")
