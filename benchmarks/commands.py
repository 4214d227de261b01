"""Every file command, from its start to its exit, at three sizes."""

from functools import partial

from benchmarks.figures import Figures
from benchmarks.measuring import command_seconds, once
from benchmarks.scans import LIVER_X_MM
from benchmarks.sizes import Inputs, Timings, at_each_size
from benchmarks.training_data import DATA
from inference.frames.filtering import Filter, filter_frames
from inference.progress import silent
from tests.support.colonography import unpacked_colonography
from tests.support.site import VISCERA


class Unchanged(Filter):
    def apply(self, picture, before):
        return picture


def run() -> Figures:
    return at_each_size(_time_commands)


def _time_commands(inputs: Inputs) -> Timings:
    out, scan, video, count = inputs.folder, inputs.series, inputs.video, inputs.frames
    sweep, labels = inputs.ultrasound / "sweep.igs.mha", out / "segment"
    colon = unpacked_colonography(DATA, "colon_supine", out)
    commands = [
        ("segment", "", scan, "--export", "dicom-seg,stl"),
        ("render", ".png", scan, "--labels", labels / "labels.nii.gz"),
        ("plan", ".json", scan, labels, f"--plane={LIVER_X_MM},0,0,1,0,0"),
        ("report", ".pdf", scan, labels),
        ("deidentify", "", scan),
        ("cleanse", ".csv", inputs.stills),
        ("smoke", "", inputs.stills, "--count", max(count // 5, 2), "--seed", 1),
        ("desmoke", ".mp4", video),
        ("translate", ".mp4", video, "--model", "surgery"),
        ("despeckle", ".mp4", sweep),
        ("compound", ".nii.gz", sweep),
        ("place", "", sweep, inputs.ultrasound / "ct"),
        ("flythrough", "", colon, "--views", count, "--size", "256x256", "--model", "colonoscopy"),
    ]
    yield "viscera convert", command_seconds(VISCERA, "convert", scan, out / "convert.nii.gz")
    for name, suffix, *arguments in commands:
        yield (
            f"viscera {name}",
            command_seconds(VISCERA, name, *arguments, "-o", out / f"{name}{suffix}"),
        )
    yield (
        "Peer of convert: dcm2niix",
        command_seconds("dcm2niix", "-b", "n", "-z", "y", "-o", out, scan),
    )
    recoding = partial(filter_frames, video, out / "same.mp4", Unchanged(), silent)
    yield "Peer of the filters: the codecs alone", once(recoding)
