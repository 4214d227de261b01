"""Laying smoke over a clear frame."""

import cv2
import numpy as np

from inference.frames.borders import field_of_view
from inference.frames.images import Picture
from inference.smoke.layers import Layer

LUMINANCE = np.array([[0.3, 0.59, 0.11]])


def mask_of(smoke: Picture) -> Picture:
    """LSD3K, equation 2."""
    return np.asarray(cv2.transform(smoke, LUMINANCE), np.uint8)


def added(clear: Picture, layer: Layer) -> tuple[Picture, Picture]:
    """LSD3K, equation 3. The smoky frame, and the mask."""
    mask = mask_of(layer.light)
    return np.asarray(cv2.add(clear, cv2.merge([mask] * 3)), np.uint8), mask


def scattered(clear: Picture, layer: Layer) -> tuple[Picture, Picture]:
    """As real smoke does: it dims what lies behind it, and stays within the lens's circle."""
    field = cv2.resize(field_of_view([clear]).astype(np.float32), clear.shape[1::-1])[..., None]
    light = layer.light * field
    smoky = clear * (1 - layer.opacity[..., None] * field) + light
    return np.rint(smoky).clip(0, 255).astype(np.uint8), mask_of(np.rint(light).astype(np.uint8))
