"""Clean-up: blank what surrounds the fan, and smooth speckle away but not across edges."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.frames.filtering import Filter
from inference.frames.images import Picture
from inference.frames.measures import grey
from inference.progress import Progress, silent
from inference.ultrasound.fan import ABOVE_BACKGROUND, Grey, around, background_of, filled, find_fan

if TYPE_CHECKING:  # It loads the readers of scans, which a video does not need.
    from inference.ultrasound.clip import Clip

Levels = NDArray[np.float32]

STRIDES = (1, 2, 3, 5)
USUAL_HEIGHT = 400
"""The strides suit a fan this many pixels high. Speckle grows with the picture."""

TOLERANCE = 4.5
"""A difference this many times the usual one is an edge."""

DOPPLER_CHROMA, LIT = 24, 20
SAMPLE = np.s_[::8, ::8]


class Despeckler(Filter):
    """In a video the fan only grows, so that a passing shadow does not make its edge flicker."""

    fan: NDArray[np.int32] | None = None

    def apply(self, picture: Picture, before: Picture | None) -> Picture:
        brightness = grey(picture)
        known = [find_fan(brightness), None if before is None else self.fan]
        outlines = [each for each in known if each is not None]
        self.fan = around(*outlines) if outlines else None
        if self.fan is None:
            return picture
        x, y, width, height = cv2.boundingRect(self.fan)
        box = np.s_[y : y + height, x : x + width]
        result = np.zeros_like(picture)
        inside = filled(self.fan, picture.shape)[box]
        result[box] = _cleaned(picture[box], brightness[box], inside)
        return result


def despeckled(clip: "Clip", progress: Progress = silent) -> "Clip":
    def frames() -> Iterator[tuple[float, Picture]]:
        despeckler = Despeckler()
        for done, (time_s, picture) in enumerate(clip.frames()):
            progress(min(done / clip.count, 1), "Cleaning up")
            yield time_s, despeckler.following(picture)

    return replace(clip, frames=frames)


def echoes_of(picture: Picture) -> Grey:
    """The brightness of tissue, from 1. Flow is as dark as blood, and 0 is where no sound came."""
    brightness = grey(picture)
    if (fan := find_fan(brightness)) is None:
        return np.zeros_like(brightness)
    inside = filled(fan, brightness.shape)
    lit = inside & (cv2.medianBlur(brightness, 3) > background_of(brightness) + ABOVE_BACKGROUND)
    # What is black but enclosed is blood, and not the space around the fan.
    outlines, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    seen = cv2.erode(cv2.drawContours(lit, outlines, -1, 1, cv2.FILLED), np.ones((5, 5)))
    still = brightness * (1 - doppler(picture, brightness, inside))
    return np.asarray(np.maximum(still, 1) * seen, np.uint8)


def _cleaned(picture: Picture, brightness: Grey, inside: Grey) -> Picture:
    """Every channel changes as the brightness does, which keeps a scanner's tint."""
    tissue = inside & ~doppler(picture, brightness, inside)
    change = cv2.cvtColor(smoothed(brightness, tissue) - brightness, cv2.COLOR_GRAY2RGB)
    cleaned = cv2.add(picture, change, dst=np.zeros_like(picture), mask=inside, dtype=cv2.CV_8U)
    return np.asarray(cleaned, np.uint8)


def doppler(picture: Picture, brightness: Grey, inside: Grey) -> Grey:
    """1 where the colour is not the tint that the tissue is shown in."""
    red, green, blue = cv2.split(picture)
    coloured = np.zeros_like(brightness)
    lit = (inside[SAMPLE] > 0) & (brightness[SAMPLE] > LIT)
    if not lit.any():
        return coloured
    for channel in red, green, blue:
        tint = float(np.median(channel[SAMPLE][lit] / brightness[SAMPLE][lit]))
        # No scanner tints tissue as strongly as this, so it is flow that fills the view.
        expected = cv2.convertScaleAbs(brightness, alpha=tint if 0.4 < tint < 1.6 else 1)
        coloured |= cv2.absdiff(channel, expected) > DOPPLER_CHROMA
    return coloured


def smoothed(brightness: Grey, tissue: Grey) -> Levels:
    """Perona and Malik's diffusion, between pixels ever further apart. Only `tissue` changes.

    Edges are judged on a blurred copy (Catté et al., 1992), so that a bright grain is none.
    """
    levels, open_to_flow = brightness.astype(np.float32), tissue.astype(np.float32)
    scale = max(len(levels) / USUAL_HEIGHT, 0.5)
    for stride in STRIDES:
        apart = max(round(stride * scale), 1)
        guide = np.asarray(cv2.GaussianBlur(levels, (5, 5), 1.2 * scale), np.float32)
        for near, far in (np.s_[:, :-apart], np.s_[:, apart:]), (np.s_[:-apart], np.s_[apart:]):
            if not guide[near].size:
                continue
            steps = guide[far] - guide[near]
            edge = TOLERANCE * _usual_step(steps, guide[near], tissue[near])
            flow = np.asarray(cv2.exp(cv2.multiply(steps, steps, scale=-1 / edge**2)), np.float32)
            flow *= open_to_flow[near]
            flow *= open_to_flow[far]
            flow *= (levels[far] - levels[near]) * np.float32(1 / 3)
            levels[near] += flow
            levels[far] -= flow
    return levels


def _usual_step(steps: Levels, levels: Levels, tissue: Grey) -> float:
    """Among tissue that is lit. It is mostly speckle, so this follows any scanner's settings."""
    sample = np.abs(steps[SAMPLE][(tissue[SAMPLE] > 0) & (levels[SAMPLE] > LIT)])
    return max(float(np.median(sample)) if sample.size else 0, 0.3)
