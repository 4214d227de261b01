"""Drawn frames in the look of an endoscope, and a drawn bench-top phantom."""

from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.frames.images import Picture, write_image
from inference.frames.recording import recording
from inference.progress import Progress
from inference.tables import write_table

SIDE, FRAMES_A_VIDEO = 288, 20
FAULTS = "tool", "faeces", "fluid", "narrow_band", "blur", "smoke"
Field = NDArray[np.float32]


def write_frames(folder: Path, count: int, progress: Progress) -> None:
    """Three in ten have a fault, which truth.csv names."""
    random, rows = np.random.default_rng(0), []
    for number in range(count):
        progress(number / count, "Drawing frames")
        fault = str(random.choice(FAULTS)) if random.random() < 0.3 else ""
        name = f"patient{number // FRAMES_A_VIDEO + 1:02}_{number % FRAMES_A_VIDEO:03}.jpg"
        write_image(_frame(fault, random), folder / name, synthetic=True)
        rows.append({"file": name, "tags": fault})
    write_table(rows, folder / "truth.csv")


def write_phantom(path: Path, frames: int = 120) -> None:
    """Two instruments draw a thread across a pad."""
    with recording(path, Fraction(30), synthetic=True) as video:
        for number in range(frames):
            picture, turn = np.full((360, 480, 3), (30, 34, 22), np.uint8), number / 20
            cv2.ellipse(
                picture, (240, 220), (215, 150), 0, 0, 360, (196, 204, 180), -1, cv2.LINE_AA
            )
            cv2.line(picture, (240, 130), (236, 310), (150, 60, 80), 2, cv2.LINE_AA)
            tips = np.array([(170, 215), (320, 235)]) + 35 * np.sin(
                [(turn, 1.3 * turn), (0.8 * turn + 2, turn)]
            )
            along = np.linspace(0, 1, 24)[:, None]
            thread = tips[0] + along * (tips[1] - tips[0]) + np.sin(np.pi * along) * (0, -55)
            cv2.polylines(
                picture,
                [np.rint(16 * thread).astype(np.int32)],
                False,
                (35, 35, 40),
                2,
                cv2.LINE_AA,
                4,
            )
            for tip, base in zip(tips, np.array([(-20, 150), (500, 300)]), strict=True):
                _instrument(picture, base, tip, (28, 30, 30))
            video.add(picture, Fraction(number, 30), Fraction(1, 30))


def _noise(random: np.random.Generator, cells: int) -> Field:
    coarse = random.standard_normal((cells, cells), np.float32)
    return np.asarray(cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC), np.float32)


def _instrument(
    picture: NDArray[np.generic],
    base: NDArray[np.generic],
    tip: NDArray[np.generic],
    colour: tuple[float, ...],
) -> None:
    neck = base + 0.8 * (tip - base)  # type: ignore[operator]
    for start, end, width, own in (base, neck, 26, colour), (neck, tip, 9, (150, 150, 155)):
        ends = (tuple(np.rint(16 * point).astype(int).tolist()) for point in (start, end))
        cv2.line(picture, *ends, own, width, cv2.LINE_AA, 4)  # type: ignore[call-overload]


def _frame(fault: str, random: np.random.Generator) -> Picture:
    """Down a folded tube, lit from the lens."""
    down, across = np.indices((SIDE, SIDE), np.float32) / SIDE - random.uniform(
        0.25, 0.75, (2, 1, 1)
    )
    radius = np.hypot(across, down) * (
        1 + 0.12 * np.cos(3 * np.arctan2(down, across) + random.uniform(0, 6))
    )
    depth = 1 / (radius + 0.09 + 0.012 * _noise(random, 5))
    folds = (random.uniform(0.5, 0.8) * depth) % 1
    light = (
        (1.25 - np.exp(-3.2 * radius) * 1.1)
        * (1 - 0.3 * folds**2)
        * (1 + 0.02 * _noise(random, 120))
    )
    veins = np.exp(-((_noise(random, 14) + 0.25 * _noise(random, 50)) ** 2) * 90) * (
        _noise(random, 5) > 0
    )
    tissue = random.normal((215, 130, 105), 6) * (
        1 - veins[..., None] * np.array([0.05, 0.22, 0.18])
    )
    if fault == "narrow_band":
        tissue = tissue * (0.55, 0.95, 1.0)
    patch = {
        "faeces": (_noise(random, 16) + _noise(random, 4) > 0.9, (200, 160, 35)),
        "fluid": (down + 0.3 * across > 0.08, (170, 150, 70)),
    }
    if fault in patch:
        tissue[patch[fault][0]] = patch[fault][1]
    picture = np.ascontiguousarray(light[..., None] * tissue, np.float32)
    picture[(_noise(random, 70) > 1.9) & (folds < 0.12) & (radius > 0.15)] = 255
    if fault == "tool":
        _instrument(
            picture,
            np.array([random.uniform(60, 260), 300]),
            random.uniform(110, 170, 2),
            (40, 90, 170),
        )
    if fault == "smoke":
        picture += (0.5 + 0.15 * _noise(random, 4)).clip(0, 0.9)[..., None] * (205 - picture)
    softened = cv2.GaussianBlur(picture, (0, 0), 6 if fault == "blur" else 0.6)
    return softened.clip(0, 255).astype(np.uint8)
