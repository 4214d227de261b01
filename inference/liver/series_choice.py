"""Which of a study's series suits liver analysis, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

from inference.liver.analysis import find_target
from inference.liver.phases import Phase, compared_phases, stated_phase
from inference.refusal import Refusal
from inference.segmentation.segmenter import Segmenter
from inference.volumes.inventory import Inventory, choices
from inference.volumes.scan import Details, Scan
from inference.volumes.volume import Volume

WHOLE_SHARE = 0.85
THIN_ENOUGH_MM = 1.5


@dataclass(frozen=True)
class Survey:
    """A quick look at a scan with the locator alone."""

    step_mm: float
    organ_ml: float = 0
    organ_hu: float = 0
    problem: str = ""


@dataclass(frozen=True)
class Choice:
    index: int
    reason: str
    phases: list[Phase]
    """Of every series, not only the chosen one."""


def survey(scan: Volume, segmenter: Segmenter) -> Survey:
    step_mm = float(scan.spacing_mm.max())
    try:
        _, location = find_target(scan, segmenter)
    except Refusal as refusal:
        return Survey(step_mm, problem=str(refusal))
    low, high = location.window
    median = low + location.median * (high - low) if location.volume_ml else 0
    return Survey(step_mm, location.volume_ml, median)


def choose_series(details: Sequence[Details], surveys: Sequence[Survey]) -> Choice:
    """The whole liver matters most, then the phase, then thin slices."""
    phases = [
        stated_phase(each) if each.modality not in {"MR", "US"} else Phase.UNKNOWN
        for each in details
    ]
    usable = [index for index, each in enumerate(surveys) if not each.problem]
    if not usable:
        return Choice(0, "No series shows a liver that the model can analyse.", phases)
    compared = compared_phases([details[i] for i in usable], [surveys[i].organ_hu for i in usable])
    for index, phase in zip(usable, compared, strict=True):
        phases[index] = phase

    most_ml = max(each.organ_ml for each in surveys)
    whole = [index for index in usable if surveys[index].organ_ml >= WHOLE_SHARE * most_ml]
    best_phase = min((phases[index] for index in whole), key=list(Phase).index)
    in_phase = [index for index in whole if phases[index] == best_phase]
    chosen = min(
        in_phase, key=lambda i: (max(surveys[i].step_mm, THIN_ENOUGH_MM), -surveys[i].organ_hu)
    )
    if len(usable) == 1:
        return Choice(chosen, "It is the only series that the model can analyse.", phases)
    reasons = ["shows the most of the liver"] if len(whole) < len(usable) else []
    if best_phase == Phase.PORTAL:
        reasons.append("is in the portal venous phase")
    elif len(in_phase) < len(whole):
        reasons.append("is the nearest to the portal venous phase")
    if len(in_phase) > 1:
        reasons.append("has thin slices and the best enhancement among its equals")
    return Choice(chosen, f"It {' and '.join(reasons)}.", phases)


def choose_scan(
    inventory: Inventory, series: str | None, segmenter: Segmenter
) -> tuple[Scan, list[str]]:
    """The scan to analyse among one study's, and notes on the choice."""
    scans = inventory.matching(series) if series else inventory.scans
    notes = [] if series else [broken.problem for broken in inventory.incomplete]
    if len(scans) == 1:
        return scans[0], notes
    studies = {(scan.details.person, scan.details.study_uid or scan.selector) for scan in scans}
    if len(studies) > 1:
        raise Refusal(f"These scans may be of different patients or studies. {choices(scans)}")
    surveys = [survey(scan.read(), segmenter) for scan in scans]
    choice = choose_series([scan.details for scan in scans], surveys)
    chosen = scans[choice.index]
    return chosen, [f"Of {len(scans)} scans, {chosen.name} was analysed. {choice.reason}", *notes]
