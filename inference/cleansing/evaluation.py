"""Score tag suggestions on the frames of a folder that the model has never seen."""

from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from inference.cleansing.tagger import BATCH, Tagger
from inference.cleansing.tags import known_tags
from inference.cleansing.verdicts import chance_unfit
from inference.frames.collection import open_collection, spread, unseen
from inference.frames.images import square
from inference.frames.sheets import sheet
from inference.intervals import Estimate, as_text, over_patients
from inference.models.file import Model
from inference.progress import Progress
from inference.refusal import Refusal
from inference.training.evaluation import MOST_PICTURES, CaseResult, Evaluation

FEWEST_EXAMPLES = 5
VERDICT = "keep or remove"


def evaluate(model: Model, data: Path, progress: Progress, most: int | None) -> Evaluation | None:
    tagger = Tagger(model)
    tagged = [item for item in open_collection(data) if known_tags(item.row, tagger.tags)]
    if not tagged:
        raise Refusal("No frame has tags to score against. Give them in frames.csv.")
    if not (items := spread(unseen(tagged, model.card.trained_on), most)):
        return None
    chances = []
    for first in range(0, len(items), BATCH):
        progress(first / len(items), "Scoring")
        chances += list(tagger([item.read() for item in items[first : first + BATCH]])[0])

    answers: dict[str, dict[str, list[tuple[bool, float]]]] = {VERDICT: {}}
    cases, pictured = [], {item.name for item in spread(items, MOST_PICTURES)}
    for item, own in zip(items, chances, strict=True):
        truth, by_tag = known_tags(item.row, tagger.tags), dict(zip(tagger.tags, own, strict=True))
        unfit = any(truth.values()), float(chance_unfit([by_tag[tag] for tag in truth]))
        found = {tag: (present, float(by_tag[tag])) for tag, present in truth.items()}
        found[VERDICT] = unfit
        if kind := item.row.get("set"):
            found[f"{VERDICT}, {kind}"] = unfit
        for name, answer in found.items():
            answers.setdefault(name, {}).setdefault(item.group, []).append(answer)
        picture = square(item.read(), 192) if item.name in pictured else None
        cases.append(CaseResult(item.name, {"Unfit": unfit[0], "Chance unfit": unfit[1]}, picture))

    summary = {name: _scores(list(groups.values())) for name, groups in sorted(answers.items())}
    table = [["", "Frames", "With it", "AUROC"]]
    table += [
        [n, str(s["frames"]), str(s["present"]), as_text(s["auroc"], 3)] for n, s in summary.items()
    ]
    errors = [abs(case.scores["Unfit"] - case.scores["Chance unfit"]) for case in cases]
    headline = {"Accuracy": float(np.mean(np.less(errors, 0.5)))}
    if auroc := summary[VERDICT]["auroc"]:
        headline["AUROC"] = auroc["value"]
    worst = [items[at].read() for at in np.argsort(errors)[::-1][:6]]
    return Evaluation(summary, headline, [table], cases, {"worst": sheet([worst])})


def _scores(groups: list[list[tuple[bool, float]]]) -> dict[str, Any]:
    truths = [present for group in groups for present, _ in group]
    auroc: Estimate | None = None
    if FEWEST_EXAMPLES <= sum(truths) <= len(truths) - FEWEST_EXAMPLES:
        auroc = over_patients(groups, _auroc, resamples=300)
    return {"frames": len(truths), "present": sum(truths), "auroc": auroc}


def _auroc(answers: list[tuple[bool, float]]) -> float:
    truths, chances = zip(*answers, strict=True)
    return float(roc_auc_score(truths, chances)) if 0 < sum(truths) < len(truths) else np.nan
