"""Score a desmoker on the pairs of a folder that it has never seen."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from inference.frames.collection import spread, unseen
from inference.frames.sheets import sheet
from inference.models.file import Model
from inference.progress import Progress
from inference.smoke.desmoker import Desmoker
from inference.smoke.pairs import Pair, open_pairs
from inference.smoke.quality import hue_error, psnr, ssim
from inference.training.evaluation import MOST_PICTURES, CaseResult, Evaluation, figure

THICK_BELOW_DB = 20
DIGITS = {
    "Input PSNR": 2,
    "PSNR": 2,
    "SSIM": 3,
    "Input hue error": 1,
    "Hue error": 1,
    "Clear PSNR": 1,
}


def held_out(pairs: Sequence[Pair], trained_on: Sequence[str], most: int | None) -> list[Pair]:
    """At most `most` of each kind."""
    names = {item.name for item in unseen([pair.smoky for pair in pairs], trained_on)}
    kinds = defaultdict(list)
    for pair in pairs:
        if pair.smoky.name in names:
            kinds[pair.kind].append(pair)
    by_grade = (
        sorted(own, key=lambda pair: pair.smoky.row.get("grade", "")) for own in kinds.values()
    )
    return [pair for own in by_grade for pair in spread(own, most)]


def evaluate(model: Model, data: Path, progress: Progress, most: int | None) -> Evaluation | None:
    desmoker = Desmoker(model)
    if not (pairs := held_out(open_pairs(data)[0], model.card.trained_on, most)):
        return None
    cases, parts = [], defaultdict(list)
    pictured = {pair.clear for pair in spread(pairs, MOST_PICTURES)}
    for done, pair in enumerate(pairs):
        progress(done / len(pairs), "Scoring")
        smoky, clear = pair.read()
        result = desmoker.still(smoky)
        scores = {
            "Input PSNR": psnr(smoky, clear),
            "PSNR": psnr(result, clear),
            "SSIM": ssim(result, clear),
            "Input hue error": hue_error(smoky, clear),
            "Hue error": hue_error(result, clear),
            "Clear PSNR": psnr(desmoker.still(clear), clear),
        }
        picture = sheet([[smoky, result, clear]]) if pair.clear in pictured else None
        cases.append(CaseResult(pair.smoky.name, scores, picture))
        parts[pair.kind].append(scores)
        if grade := pair.smoky.row.get("grade"):
            parts[f"{pair.kind}, grade {grade}"].append(scores)
        elif scores["Input PSNR"] < THICK_BELOW_DB:
            parts[f"{pair.kind}, thick"].append(scores)
    summary = {
        part: {"pairs": len(own), **{key: round(fmean(s[key] for s in own), 4) for key in DIGITS}}
        for part, own in sorted(parts.items())
    }
    table = [["", "Pairs", *DIGITS]]
    for part, means in summary.items():
        table.append([part, str(means["pairs"]), *(figure(means[k], d) for k, d in DIGITS.items())])
    headline = {
        key: fmean(case.scores[key] for case in cases) for key in ("PSNR", "SSIM", "Clear PSNR")
    }
    worst = sorted(cases, key=lambda case: case.scores["PSNR"] - case.scores["Input PSNR"])
    shown = [case.picture for case in worst if case.picture is not None][:3]
    pictures = {f"worst-{rank}": picture for rank, picture in enumerate(shown, start=1)}
    return Evaluation(summary, headline, [table], cases, pictures)
