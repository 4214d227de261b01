"""LSD3K's section 3.4: what smoke does to instrument detection with ResNet-50."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from inference.experiments.findings import Findings
from inference.frames.boxes import CORNERS, TABLE, boxes_of, with_boxes
from inference.frames.collection import Item, files_in, open_collection, spread, unseen
from inference.frames.images import Picture, resized
from inference.frames.sheets import sheet
from inference.models.device import best_device
from inference.models.file import load_model
from inference.networks import resnet
from inference.networks.pretrained import pretrained
from inference.networks.tensors import as_batch
from inference.progress import Progress
from inference.refusal import Refusal
from inference.smoke.blending import added
from inference.smoke.desmoker import Desmoker
from inference.smoke.layers import TOP_GRADE, simulated
from inference.training.evaluation import figure

SIDE, CELLS = 320, 10


@dataclass(frozen=True, eq=False)
class Boxed:
    item: Item
    cells: NDArray[np.bool_]
    """Which cells of the feature map have their middle in an instrument's box."""

    def picture(self) -> Picture:
        return resized(self.item.read(), SIDE, SIDE)


def run(
    data: Path, out: Path, changes: dict[str, Any], most: int | None, progress: Progress
) -> Findings:
    """A linear layer on ImageNet's features says which cells hold an instrument. It learns from
    clean frames, and is tested on videos that neither it nor the desmoker has seen."""
    model, device = load_model(changes.get("model", "desmoking")), best_device()
    frames = _boxed(data)
    fresh = sorted(
        {item.group for item in unseen([frame.item for frame in frames], model.card.trained_on)}
    )
    groups = {frame.item.group for frame in frames}
    if not (held := set(fresh[: max(len(groups) // 3, 1)])) or held == groups:
        raise Refusal(
            "This needs boxes in two or more videos, one of which the desmoker has not seen."
        )
    network, desmoker = (
        pretrained(resnet.resnet50(), resnet.IMAGENET_WEIGHTS).to(device),
        Desmoker(model),
    )

    @torch.inference_mode()
    def features(picture: Picture) -> NDArray[np.float32]:
        return (
            resnet.feature_map(network, as_batch([picture], device))[0]
            .flatten(1)
            .T.sqrt()
            .cpu()
            .numpy()
        )

    training, tests = (
        spread([f for f in frames if f.item.group not in held], most),
        [f for f in frames if f.item.group in held],
    )
    seen = []
    for done, frame in enumerate(training):
        progress(0.5 * done / len(training), "Looking at clean frames")
        seen.append(features(frame.picture()))
    head = LogisticRegression(C=0.02, max_iter=300).fit(
        np.concatenate(seen), np.concatenate([f.cells for f in training])
    )

    maps, rows = defaultdict(list), list[list[Picture]]()
    tests = spread(tests, most)
    grades = np.resize(np.arange(TOP_GRADE, 0, -1), len(tests)).tolist()
    for done, (frame, layer) in enumerate(
        zip(tests, simulated(grades, 1, SIDE, np.random.default_rng(0)), strict=True)
    ):
        progress(0.5 + 0.5 * done / len(tests), "Detecting")
        smoky, _ = added(clean := frame.picture(), layer)
        shown = {"Clean": clean, "Smoky": smoky, "Desmoked": desmoker.still(smoky)}
        for name, picture in shown.items():
            maps[name].append(head.predict_proba(features(picture))[:, 1])
        if done % TOP_GRADE == 0 and len(rows) < 4:
            rows.append([_overlaid(picture, maps[name][-1]) for name, picture in shown.items()])
    truth = np.array([frame.cells for frame in tests])
    table = [
        [
            f"{len(tests)} frames of {len(held)} video{'s' * (len(held) > 1)}",
            "Average precision",
            "Peak on an instrument",
            "Mean chance on instruments",
        ]
    ]
    for name, own in maps.items():
        chances = np.array(own)
        hits = truth[np.arange(len(truth)), chances.argmax(1)].mean()
        table.append(
            [
                name,
                *map(
                    figure,
                    (
                        average_precision_score(truth.ravel(), chances.ravel()),
                        hits,
                        chances[truth].mean(),
                    ),
                ),
            ]
        )
    return Findings(
        [table],
        [f"Trained on {len(training)} clean frames. Smoke of grades 1 to 6."],
        sheet(rows, list(maps)),
    )


def _boxed(data: Path) -> list[Boxed]:
    items = [
        item for item in with_boxes(open_collection(data), files_in(data)) if item.row.get("boxes")
    ]
    if not items:
        raise Refusal(
            f"No frame has a box. Put a {TABLE} of file, {', '.join(CORNERS)} beside them."
        )
    frames, middles = [], (np.arange(CELLS) + 0.5) / CELLS
    for item in items:
        left, top, right, bottom = (np.array(boxes_of(item)) / (item.size() * 2)).T[..., None, None]
        across, down = (
            (left <= middles) & (middles <= right),
            (top <= middles[:, None]) & (middles[:, None] <= bottom),
        )
        frames.append(Boxed(item, (across & down).any(axis=0).ravel()))
    return frames


def _overlaid(picture: Picture, chances: NDArray[np.float64]) -> Picture:
    heat = resized(np.rint(255 * chances).astype(np.uint8).reshape(CELLS, CELLS), SIDE, SIDE)
    return np.asarray(
        cv2.addWeighted(
            picture, 0.6, cv2.applyColorMap(heat, cv2.COLORMAP_TURBO)[..., ::-1], 0.4, 0
        ),
        np.uint8,
    )
