"""How well the vessels and lesions that ultrasound shows are outlined, once its place is known."""

from tempfile import TemporaryDirectory

import cv2
import numpy as np
from scipy import ndimage

from benchmarks.figures import Figure, Figures
from benchmarks.placing import held_out_cases
from benchmarks.training_data import DATA
from inference.frames.images import resized
from inference.progress import silent
from inference.samples.echoes import Body, Examination, Probe
from inference.ultrasound.despeckling import Despeckler, despeckled, echoes_of
from inference.ultrasound.features import CELL_MM, lesions_shown, without_shadows
from inference.ultrasound.overlay import overlays
from inference.ultrasound.sample import simulated_clip
from inference.volumes.formats.nifti import read_labels, read_nifti
from inference.volumes.masks import pieces_of
from inference.volumes.structures import VESSEL
from inference.volumes.volume import LabelMap
from tests.support.speckle import real_frames

FRAMES_A_SCAN, LARGE_MM2 = 8, 20
REAL_SIZE, OFF_MM = (280, 210), 3
"""The real frames give no pixel size. This takes them to be 21 cm wide."""


def run() -> Figures:
    yield real_lesions()
    with TemporaryDirectory() as scratch:
        yield from simulated_vessels(held_out_cases(scratch))


def real_lesions():
    """They have no CT, so each frame's own masks, moved aside, stand in for the CT's regions."""
    masses, scores = 0, []
    for name, picture, *_ in real_frames(DATA):
        labels = cv2.imread(str(DATA / f"ultrasound/masks/{name}.png"), cv2.IMREAD_GRAYSCALE)
        labels = cv2.resize(labels, REAL_SIZE, interpolation=cv2.INTER_NEAREST)
        moved, mass = ndimage.shift(labels, (0, OFF_MM / CELL_MM), order=0), labels == 2
        echoes = resized(echoes_of(Despeckler().still(picture)), *REAL_SIZE).astype(np.float32)
        lit = without_shadows(echoes, moved > 0)
        masses += mass.any()
        if (shown := lesions_shown(lit, moved > 0, moved == 2)).any():
            scores.append(
                [2 * (e & mass).sum() / (e.sum() + mass.sum()) for e in (shown, moved == 2)]
            )
    ours, given = np.median(scores, axis=0)
    beside = f"median Dice {ours:.2f}; the moved mask itself has {given:.2f}"
    return Figure("Real masses outlined", len(scores), f"of {masses}", beside)


def simulated_vessels(cases):
    true_outlines, found_vessels = [], []
    for seed, case in enumerate(cases):
        scan, labels = (
            read_nifti(case / "ct.nii.gz", case.name),
            read_labels(case / "labels.nii.gz"),
        )
        body, random = Body(scan, labels, seed), np.random.default_rng(seed)
        poses = [body.window(random) for _ in range(FRAMES_A_SCAN)]
        clip = despeckled(simulated_clip("", Examination(body, Probe(), random), poses))
        vessels = LabelMap(body.vessels * np.uint8(VESSEL), body.labels.voxel_to_world)
        both = (overlays(clip, clip.tracked, scan, each, silent) for each in (labels, vessels))
        for drawn, truth in zip(*both, strict=True):
            shown, blood = drawn.masks["ultrasound", VESSEL] > 0.5, truth.masks["ct", VESSEL] > 0.3
            blood &= resized(echoes_of(drawn.picture), *blood.shape[::-1]) > 0
            true_outlines += _touching(shown, blood, 0)
            found_vessels += _touching(blood, shown, LARGE_MM2)
    for name, hits in (
        ("Outlines that touch a simulated vessel", true_outlines),
        (f"Simulated sections over {LARGE_MM2} mm² that are outlined", found_vessels),
    ):
        yield Figure(name, sum(hits), f"of {len(hits)}")


def _touching(mask, other, least_mm2):
    pieces, sizes = pieces_of(mask)
    return [other[pieces == at].any() for at in np.flatnonzero(sizes * CELL_MM**2 > least_mm2)]
