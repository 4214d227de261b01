"""Inputs of a small, a usual and ten times the usual size, and timing a feature on all three."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from pydicom import uid

from benchmarks.figures import Figure, Figures, short
from benchmarks.scans import long_scan, write_series
from benchmarks.training_data import DATA
from inference.export.clips import write_ultrasound_sample
from inference.frames.filtering import pictures_at
from inference.frames.images import resized
from inference.progress import silent
from inference.ultrasound.formats import clip_at
from inference.ultrasound.formats.plus import write_sweep
from tests.support.frames import write_video

Timings = Iterator[tuple[str, float]]


@dataclass
class Inputs:
    folder: Path
    slices: int
    frames: int
    """Of a video, and stills in a folder."""

    sweep_frames: int

    @cached_property
    def series(self) -> Path:
        (series := self.folder / "series").mkdir()
        scan = long_scan(self.slices, step_mm=max(200 / self.slices, 0.8))
        write_series(scan, uid.ExplicitVRLittleEndian, series)
        return series

    @cached_property
    def video(self) -> Path:
        """A real smoky clip at 854×480, played back and forth."""
        clip = islice(pictures_at(DATA / "video/smoky/desmokelap_clip10.mp4", silent), 50)
        pictures = [resized(picture, 854, 480) for _, picture in clip]
        looped = list(islice(cycle(pictures + pictures[::-1]), self.frames))
        quickly = {"crf": "20", "preset": "veryfast"}
        return write_video(self.folder / "video.mp4", looped, options=quickly)

    @cached_property
    def stills(self) -> Path:
        (stills := self.folder / "stills").mkdir()
        real = sorted((DATA / "colonoscopy/images").iterdir())
        for path in real[:: len(real) // self.frames]:
            shutil.copy(path, stills)
        return stills

    @cached_property
    def ultrasound(self) -> Path:
        """The sample with its CT. Its sweep is thinned out, or each frame is repeated."""
        (folder := self.folder / "ultrasound").mkdir()
        write_ultrasound_sample(folder)
        sweep = clip_at(path := folder / "sweep.igs.mha")
        pictures = [picture for _, picture in sweep.frames()]
        chosen = [at * len(pictures) // self.sweep_frames for at in range(self.sweep_frames)]
        frames = [(number / 15, pictures[at]) for number, at in enumerate(chosen)]
        poses = [sweep.poses[at] for at in chosen]
        write_sweep(replace(sweep, frames=frames.__iter__, count=len(frames), poses=poses), path)
        return folder


SIZES = {"small": (50, 10, 12), "usual": (200, 100, 48), "ten times": (2000, 1000, 480)}


def at_each_size(measure: Callable[[Inputs], Timings]) -> Figures:
    """The target is linear growth, with a fifth more for the noise of single runs."""
    times = defaultdict(list)
    for size in SIZES.values():
        with TemporaryDirectory() as folder:
            for name, taken_s in measure(Inputs(Path(folder), *size)):
                times[name].append(taken_s)
    for name, (small_s, usual_s, large_s) in times.items():
        beside = f"small {short(small_s)} s, usual {short(usual_s)} s"
        limit = None if name.startswith("Peer") else 12 * usual_s
        yield Figure(f"{name}, ten times the usual", large_s, "s", beside, at_most=limit)
