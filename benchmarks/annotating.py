"""A simulated annotator on held-out colonoscopy frames, whose tags are model-labelled.

It knows each frame's tags, and puts right any suggestion whose verdict is wrong.
"""

import numpy as np

from benchmarks.figures import Figure, Figures
from benchmarks.training_data import DATA
from inference.cleansing.adapting import adapted, review_order
from inference.cleansing.tagger import Tagger
from inference.cleansing.tags import known_tags
from inference.cleansing.verdicts import chance_unfit, suggested_tags
from inference.frames.collection import open_collection, unseen
from inference.models.file import load_model

PAGE = 24


def run() -> Figures:
    tagger = Tagger(model := load_model("cleansing"))
    items = unseen(open_collection(DATA / "colonoscopy"), model.card.trained_on)
    prior, looks = (
        np.concatenate(each)
        for each in zip(*(tagger([item.read()]) for item in items), strict=True)
    )
    truth = np.array([list(known_tags(item.row, tagger.tags).values()) for item in items])
    plain, unfit = len(items) + truth.sum(), truth.any(axis=1)
    yield Figure(f"Frame by frame, {len(items)} frames, {unfit.sum()} unfit", plain, "key presses")
    for certainty in 1, 0.9, 0.8:
        presses, pointings, kept = _review(prior, looks, truth, tagger.tags, certainty)
        name, default = f"The model's word above {certainty:.0%}", certainty == 0.9
        left, aimed = 100 * unfit[kept].mean(), f"with aiming {(presses + pointings) / plain:.2f}"
        yield Figure(f"{name}: unfit left", left, "%", at_most=2 if default else None)
        yield Figure(f"{name}: share of the key presses", presses / plain, "", aimed, at_most=0.2)


def _review(prior, looks, truth, tags, certainty):
    seen, presses, pointings = np.empty(0, int), 0, 0
    while True:
        chances = adapted(prior, looks, seen, truth[seen].astype(float))
        unfit = chance_unfit(chances)
        doubtful = np.maximum(unfit, 1 - unfit) <= certainty
        page = [at for at in review_order(chances, looks) if doubtful[at] and at not in seen][:PAGE]
        if not page:
            kept = unfit < 0.5
            kept[seen] = ~truth[seen].any(axis=1)
            return presses, pointings, kept
        for at in page:
            if bool(suggested_tags(dict(zip(tags, chances[at], strict=True)))) != truth[at].any():
                presses, pointings = presses + max(truth[at].sum(), 1), pointings + 1
        seen, presses = np.concatenate([seen, page]), presses + 1
