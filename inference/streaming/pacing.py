"""How much to render and to send, given how the last frames went. Plain state with no I/O."""

import math
from dataclasses import dataclass

SMALLEST_SIDE, LARGEST_PIXELS = 256, 1920 * 1080
FRAME_S = 1 / 30
"""A moving view gets smaller until it takes this long."""

RUNGS = 10
"""Each has half the pixels of the one above."""


@dataclass(frozen=True)
class Rung:
    size: tuple[int, int]
    coarseness: float
    """How many full-size pixels one of its own spans."""


def rung(wanted: tuple[int, int], number: int) -> Rung:
    """No smaller than a square of `SMALLEST_SIDE`; below that only the volume gets coarser."""
    pixels = wanted[0] * wanted[1]
    scale = min(math.sqrt(LARGEST_PIXELS / pixels), 1) * 2 ** (-number / 2)
    shown = max(scale, min(SMALLEST_SIDE / math.sqrt(pixels), 1))
    width, height = (max(2 * math.ceil(side * shown / 2), 64) for side in wanted)
    return Rung((width, height), 1 / scale)


@dataclass
class Ladder:
    number: int = 4
    quick_frames: int = 0

    def record(self, frame_s: float) -> None:
        """Down at once, but up only when sure, as each change costs a key frame."""
        self.quick_frames = self.quick_frames + 1 if frame_s < FRAME_S / 2.4 else 0
        if frame_s > 1.3 * FRAME_S:
            self.number = min(self.number + min(math.ceil(math.log2(frame_s / FRAME_S)), 2), RUNGS)
        elif self.quick_frames > 8:
            self.number, self.quick_frames = max(self.number - 1, 0), 0


@dataclass
class BitRate:
    """Follows loss, as WebRTC's congestion control does: down above 10%, up below 2%."""

    per_s: int = 12_000_000

    def record(self, lost_share: float) -> None:
        if lost_share > 0.1:
            self.per_s = max(int(self.per_s * (1 - lost_share / 2) * 0.85), 500_000)
        elif lost_share < 0.02:
            self.per_s = min(int(self.per_s * 1.08), 40_000_000)


@dataclass
class Allowance:
    """A token bucket, far above what a headset with two hands sends."""

    per_s: float = 600
    left: float = 1200
    at: float = 0

    def spend(self, now: float, cost: float = 1) -> bool:
        self.left, self.at = (
            min(self.left + (now - self.at) * self.per_s, 2 * self.per_s) - cost,
            now,
        )
        return self.left >= 0
