"""Ultrasound simulated from real CTs, placed in them from a start that is 15 mm and 10° off."""

import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.figures import Figure, Figures
from benchmarks.training_data import DATA
from inference.frames.images import read_image, resized
from inference.frames.measures import grey
from inference.samples.echoes import Body, Examination, Probe, disturbance, fanned
from inference.ultrasound.drawing import Fit
from inference.ultrasound.landmarks import Landmark
from inference.ultrasound.placing import place
from inference.ultrasound.sample import simulated_clip
from inference.volumes.formats.nifti import read_labels, read_nifti
from inference.volumes.geometry import transform

HELD_OUT = "btcv_00 ircad_17 litsjpg_012 litsjpg_030 litsjpg_036 litspng_000 litspng_001".split()
WITHIN_MM, SWEEP_FRAMES = 3, 40
CLICKED, CLICK_ERROR_MM = [(320, 130), (200, 320), (440, 320), (320, 400)], 2
TRIALS = {"frame": 15, "sweep": 6, "frame, from 50 mm": 2, "frame, in a stranger": 2}
TRIALS |= {"sweep, in a stranger": 1, "real frame, in a stranger": 4, "frame, no scale": 5}


@dataclass(frozen=True)
class Trial:
    kind: str
    error_mm: float
    fit: Fit
    seconds: float


def run() -> Figures:
    with TemporaryDirectory() as scratch:
        yield from report(list(trials(held_out_cases(scratch), TRIALS)))


def held_out_cases(folder):
    subprocess.run([sys.executable, DATA / "ct/unpack.py", folder, *HELD_OUT], check=True)
    return [Path(folder, "liver", case) for case in HELD_OUT]


def report(done):
    for kind in dict.fromkeys(trial.kind for trial in done):
        own = [trial for trial in done if trial.kind == kind]
        errors = np.array([trial.error_mm for trial in own])
        near, good = errors <= WITHIN_MM, np.array([not trial.fit.doubts for trial in own])
        beside = (
            f"{near.sum()} of {len(own)}, median {np.median(errors):.1f} mm, "
            f"{np.median([trial.seconds for trial in own]):.1f} CPU s each"
        )
        least = None if "stranger" in kind or "50 mm" in kind else 90
        yield Figure(f"{kind}: within {WITHIN_MM} mm", 100 * near.mean(), "%", beside, least)
        beside = (
            f"worst good fit {errors[good].max(initial=0):.1f} mm; "
            f"{(~good & near).sum()} successes flagged"
        )
        unflagged = (good & ~near).sum(), f"of {(~near).sum()}"
        yield Figure(f"{kind}: failures not flagged", *unflagged, beside, at_most=0)


def trials(cases, counts):
    """Each has a view of its own. A stranger's CT is moved so that the livers' middles meet."""
    scans = [read_nifti(case / "ct.nii.gz", case.name) for case in cases]
    labels = [read_labels(case / "labels.nii.gz") for case in cases]
    middles = [transform(each.voxel_to_world, np.argwhere(each.voxels).mean(0)) for each in labels]
    for seed, scan in enumerate(scans):
        body, random = Body(scan, labels[seed], seed), np.random.default_rng(seed)
        other = seed - 2  # Neighbours in the list may be one patient.
        moved = scans[other].voxel_to_world.copy()
        moved[:3, 3] += middles[seed] - middles[other]
        stranger = replace(scans[other], voxel_to_world=moved)
        for kind, count in counts.items():
            for _ in range(count):
                yield _trial(kind, body, stranger if "stranger" in kind else scan, random)


def _trial(kind, body, scan, random):
    """The error is the mean over everything that the ultrasound shows."""
    window, sweeping = body.window(random), kind.startswith("sweep")
    poses = fanned(window, SWEEP_FRAMES) if sweeping else [window]
    clip = simulated_clip(kind, Examination(body, Probe(), random), poses)
    rows, columns = np.nonzero(grey(next(clip.pictures([0]))))
    pixels = np.stack([columns, rows, 0 * rows], axis=1)[::101]
    truth = np.array([transform(pose, pixels) for pose in clip.poses])
    off = disturbance(truth.mean(axis=(0, 1)), 50 if "50 mm" in kind else 15, 10, random)
    jitter = [disturbance(pose[:3, 3], 0.3 * sweeping, 0.2 * sweeping, random) for pose in poses]
    tracked = [off @ shake @ pose for shake, pose in zip(jitter, clip.poses, strict=True)]
    if kind.startswith("real"):
        path = random.choice(sorted((DATA / "ultrasound/images").iterdir()))
        clip = replace(clip, frames=lambda: iter([(0, resized(read_image(path), 640, 480))]))
    clip, landmarks = replace(clip, poses=tracked), []
    if "no scale" in kind:
        points = transform(tracked[0], np.pad(CLICKED, [(0, 0), (0, 1)]))
        points += random.normal(0, CLICK_ERROR_MM, points.shape)
        pairs = zip(CLICKED, points, strict=True)
        landmarks = [Landmark(frame=0, pixel=pixel, point_ras_mm=point) for pixel, point in pairs]
        clip = replace(clip, poses=(), regions=())
    started = time.process_time()
    placed = place(clip, scan, landmarks)
    seconds = time.process_time() - started
    found = np.array([transform(pose, pixels) for pose in placed.best_guess.values()])
    return Trial(kind, float(np.linalg.norm(found - truth, axis=2).mean()), placed.fit, seconds)
