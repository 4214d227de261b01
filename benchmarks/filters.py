"""Desmoking, translation and virtual endoscopy, each beside its paper's network."""

import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from benchmarks.figures import Figure, Figures, against
from benchmarks.measuring import on_a_gpu
from benchmarks.training_data import DATA
from inference.colonography.gas import Gas
from inference.colonography.route import find_route
from inference.colonography.scope import Scope
from inference.experiments.findings import milliseconds
from inference.frames.filtering import pictures_at
from inference.frames.images import resized
from inference.models.device import best_device
from inference.models.file import load_model
from inference.networks.tensors import channels_last
from inference.progress import silent
from inference.smoke.desmoker import Desmoker
from inference.smoke.networks import network_class
from inference.translation.generators import make_generator
from inference.translation.settings import Architecture
from inference.translation.translator import Translator
from inference.volumes.formats.nifti import read_nifti
from tests.support.colonography import unpacked_colonography

GPU_TARGETS = {
    "Desmoking": ((1920, 1080), 240),
    "Colonoscopy": ((256, 256), 2000),
    "Surgery": ((1280, 720), 120),
}


def run() -> Figures:
    smoky, phantom = (
        [picture for _, picture in islice(pictures_at(DATA / name, silent), 12)]
        for name in ("video/smoky/desmokelap_clip09.mp4", "video/phantom/jigsaws_suturing_F001.mp4")
    )
    grid = Desmoker(_placed(network_class("griddehazenet")()))
    yield from _compare(
        "Desmoking",
        Desmoker(load_model("desmoking")),
        "GridDehazeNet",
        grid,
        smoky,
        (854, 480),
        (1920, 1080),
        times=10,
    )
    for model, generator, temporal in (
        ("colonoscopy", "residual-unet", "single"),
        ("surgery", "resnet", "pairs"),
    ):
        plan = Architecture(
            generator=generator, width=64, temporal=temporal, canvas=False, side=256
        )
        papers = Translator((_placed(make_generator(plan)), plan))
        yield from _compare(
            model.capitalize(),
            Translator(load_model(model)),
            generator,
            papers,
            phantom,
            (256, 256),
            (1280, 720),
            times=5,
        )

    with TemporaryDirectory() as folder:
        scan = read_nifti(unpacked_colonography(DATA, "colon_prone", Path(folder)))
    started = time.perf_counter()
    route = find_route(gas := Gas.in_scan(scan))
    yield Figure("Lumen and centre line", time.perf_counter() - started, "s", at_most=10)
    scope, translator, places = (
        Scope(scan, gas),
        Translator(load_model("colonoscopy")),
        cycle(range(700, 1500)),
    )
    for name, finish in ("Rendering", id), ("Rendering and translation", translator.following):
        taken = milliseconds(
            lambda finish=finish: finish(scope.picture(route.pose_at(next(places)), (256, 256))), 4
        )
        yield Figure(f"{name} at 256×256", 1000 / taken, "a second", at_least=20)


def _placed(network):
    """Untrained, which takes as long."""
    torch.manual_seed(0)
    channels_last(network, best_device())
    return network


def _compare(title, ours, name, theirs, pictures, size, large, times):
    def taken(chosen, size):
        frames = cycle([resized(picture, *size) for picture in [*pictures, *pictures[::-1]]])
        chosen.following(next(frames))
        return milliseconds(lambda: chosen.following(next(frames)), 2)

    own, other, enlarged = taken(ours, size), taken(theirs, size), taken(ours, large)
    yield against(title, own / 1000, name, other / 1000, at_least=times)
    rates = {size: 1000 / own, large: 1000 / enlarged}
    for (width, height), rate in rates.items():
        least = 30 if (width, height) == size else None
        yield Figure(f"{title} at {width}×{height}", rate, "a second", at_least=least)
    (width, height), least = GPU_TARGETS[title]
    rate = on_a_gpu(rates[width, height])
    yield Figure(f"{title} at {width}×{height} on a GPU", rate, "a second", at_least=least)
