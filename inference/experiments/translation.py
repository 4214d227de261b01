"""The virtual-to-real paper's two experiments, and tempCycleGAN's one, with measurements."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from inference.experiments.findings import CURVES, Findings, Variant, budget_of, milliseconds
from inference.frames.collection import unseen
from inference.frames.images import square
from inference.frames.sheets import sheet
from inference.progress import Progress, span
from inference.refusal import Refusal
from inference.training.evaluation import figure
from inference.translation.domain import open_side
from inference.translation.evaluation import DIGITS, evaluate, some_frames
from inference.translation.settings import U_NETS
from inference.translation.translator import Translator

COLUMNS = (
    "KID",
    "FID",
    "Edges kept",
    "Thin structures kept",
    "Depth kept",
    "Flicker",
    "Foreign colours",
)
FEW = {"validation_frames": 16}
SMALL = {"batch": 1, "crop": 64} | FEW
VISCERA = Variant("viscera", "Viscera", "default", FEW, {})


def compare(
    task: str,
    variants: Sequence[Variant],
    data: Path,
    out: Path,
    changes: dict[str, Any],
    most: int | None,
    progress: Progress,
) -> Findings:
    table = [["", *COLUMNS, "ms at 256²", "Training", "Curve"]]
    columns, notes = [], []
    for done, variant in enumerate(variants):
        own = span(progress, done / len(variants), (done + 1) / len(variants))
        model = variant.trained(task, data, out, changes, span(own, 0, 0.9))
        if (found := evaluate(model, data, span(own, 0.9, 1), most)) is None:
            raise Refusal("Too little is held out. Source and target each need a second video.")
        scores, run, translator = found.summary, model.card.runs[-1], Translator(model)
        if not done:
            table.append(
                [
                    "Untranslated",
                    *(figure(scores.get(f"{key}, untranslated"), DIGITS[key]) for key in COLUMNS),
                    "",
                    "",
                    "",
                ]
            )
            held = unseen(open_side(data, "source"), model.card.trained_on)
            columns.append([picture for _, picture in some_frames(held, 5)][:5])
            notes.append(
                "{source frames} held-out frames against {real frames} real ones.".format_map(
                    scores
                )
            )
        columns.append([translator.still(picture) for picture in columns[0]])
        speed = milliseconds(partial(translator.still, square(columns[0][0], 256)))
        figures = (figure(scores.get(key), DIGITS[key]) for key in COLUMNS)
        budget = f"{budget_of(run)}, width {run.settings['width']}"
        table.append(
            [variant.title, *figures, figure(speed, 1), budget, CURVES[run.still_improving]]
        )
        if run.still_improving is not False:
            notes.append(
                f"No comparison with {variant.title} is established: it may still be improving."
            )
    titles = ["Source", *(variant.title for variant in variants)]
    return Findings([table], notes, sheet(list(zip(*columns, strict=True)), titles))


generators = partial(
    compare,
    "translation",
    [*(Variant(name, title, name, SMALL, {}) for name, title in U_NETS.items()), VISCERA],
)
cleansing = partial(
    compare,
    "translation",
    [
        Variant("unet", "U-Net, cleansed", "unet", SMALL, {}),
        Variant("unet-uncleansed", "U-Net, not cleansed", "unet", SMALL, {"cleansed": False}),
        Variant("viscera", "Viscera, cleansed", "default", FEW, {}),
        Variant("viscera-uncleansed", "Viscera, not cleansed", "default", FEW, {"cleansed": False}),
    ],
)
_NARROW = SMALL | {"width": 16, "learning_rate": 4e-4}
_SAMPLING = {"source_interval_s": 0.2, "target_interval_s": 0.2}
"""The same samples for every variant. The paper's intervals would leave short clips few."""

temporal = partial(
    compare,
    "video-translation",
    [
        Variant("cyclegan", "CycleGAN, one frame", "cyclegan", _NARROW, _SAMPLING),
        Variant("cyclegan-3", "CycleGAN, three frames", "cyclegan-3", _NARROW, _SAMPLING),
        Variant("tempcyclegan", "tempCycleGAN", "tempcyclegan", _NARROW, _SAMPLING),
        Variant(
            "tempcyclegan-edges",
            "With the edge loss",
            "tempcyclegan",
            _NARROW,
            _SAMPLING | {"edge_weight": 3},
        ),
        VISCERA,
    ],
)
