"""How long segmentation training waits for its batches."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import Figure, Figures
from benchmarks.training_data import DATA
from inference.segmentation.settings import SegmentationSettings
from inference.train import train
from inference.training.loop import Watcher


class Last(Watcher):
    def advanced(self, history, picture):
        self.history = history


def run() -> Figures:
    settings, watcher = SegmentationSettings(steps=40, validations=1, scored=0, hold_out=""), Last()
    with TemporaryDirectory() as folder:
        subprocess.run(
            [sys.executable, DATA / "ct/unpack.py", folder, "ircad_17", "ircad_19"], check=True
        )
        train(
            "segmentation",
            Path(folder) / "liver",
            settings,
            Path(folder) / "m",
            "",
            watcher=watcher,
        )
    history = watcher.history
    beside = f"{history.step * (settings.batch + 2) / history.seconds:.1f} patches a second"
    waited = 100 * history.waited_seconds / history.seconds
    yield Figure("Waiting for data", waited, "%", beside, at_most=5)
