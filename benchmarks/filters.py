"""Desmoking, translation and virtual endoscopy, each beside its paper's network."""

import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from benchmarks.training_data import DATA
from inference.colonography.gas import Gas
from inference.colonography.route import find_route
from inference.colonography.scope import Scope
from inference.experiments.findings import milliseconds
from inference.frames.filtering import pictures_at
from inference.frames.images import resized
from inference.models.device import best_device, describe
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


def run() -> None:
    print(f"On {describe(best_device())}, from an array of pixels to another, as frames of a video")
    smoky, phantom = (
        [picture for _, picture in islice(pictures_at(DATA / name, silent), 12)]
        for name in ("video/smoky/desmokelap_clip09.mp4", "video/phantom/jigsaws_suturing_F001.mp4")
    )
    grid = Desmoker(_placed(network_class("griddehazenet")()))
    _compare(
        "Desmoking",
        Desmoker(load_model("desmoking")),
        "GridDehazeNet",
        grid,
        smoky,
        (854, 480),
        (1920, 1080),
    )
    for model, generator, temporal in (
        ("colonoscopy", "residual-unet", "single"),
        ("surgery", "resnet", "pairs"),
    ):
        plan = Architecture(
            generator=generator, width=64, temporal=temporal, canvas=False, side=256
        )
        papers = Translator((_placed(make_generator(plan)), plan))
        _compare(
            model.capitalize(),
            Translator(load_model(model)),
            generator,
            papers,
            phantom,
            (256, 256),
            (1280, 720),
        )

    with TemporaryDirectory() as folder:
        scan = read_nifti(unpacked_colonography(DATA, "colon_prone", Path(folder)))
    started = time.perf_counter()
    route = find_route(gas := Gas.in_scan(scan))
    print(f"Lumen and centre line: {time.perf_counter() - started:.1f} s (target: under 10)")
    scope, translator, places = (
        Scope(scan, gas),
        Translator(load_model("colonoscopy")),
        cycle(range(700, 1500)),
    )
    for name, finish in ("Rendering", id), ("Rendering and translation", translator.following):
        taken = milliseconds(
            lambda finish=finish: finish(scope.picture(route.pose_at(next(places)), (256, 256))), 4
        )
        print(f"{name} at 256×256: {1000 / taken:.0f} frames a second (target: 20)")


def _placed(network):
    """Untrained, which takes as long."""
    torch.manual_seed(0)
    channels_last(network, best_device())
    return network


def _compare(title, ours, name, theirs, pictures, size, large):
    def taken(chosen, size):
        frames = cycle([resized(picture, *size) for picture in [*pictures, *pictures[::-1]]])
        chosen.following(next(frames))
        return milliseconds(lambda: chosen.following(next(frames)), 2)

    own, other, enlarged = taken(ours, size), taken(theirs, size), taken(ours, large)
    print(
        f"{title} at {size[0]}×{size[1]}: {own:.1f} ms ({1000 / own:.0f} a second), "
        f"{other / own:.0f} times as fast as {name}. At {large[0]}×{large[1]}: {enlarged:.1f} ms"
    )
