"""Scores of many scans, summed up for the card, for people and for a folder."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median
from typing import Any

from pydantic import BaseModel

from inference.evaluation.scores import SURFACE_TOLERANCE_MM, Match, Overlap
from inference.intervals import as_text, over_patients, proportion

SIZES_MM = {"under 10 mm": (0, 10), "10 to 20 mm": (10, 20), "20 mm or more": (20, 1e9)}


class CaseScores(BaseModel):
    case: str
    patient: str
    refusal: str | None
    """A refused scan scores as if nothing had been found."""

    structures: dict[str, Overlap]
    real_lesions: list[Match]
    candidates: list[Match]


def _global_dice(scans: list[Overlap]) -> float:
    total_ml = sum(scan.true_ml + scan.found_ml for scan in scans)
    return 2 * sum(scan.shared_ml for scan in scans) / total_ml


@dataclass(frozen=True)
class Metric:
    title: str
    digits: int
    attribute: str
    """Scans that lack it, or lack the structure, do not count."""

    statistic: Callable[[list[float]], float]


METRICS = {
    "dice": Metric("Dice per case", 3, "dice", fmean),
    "surface_dice": Metric(f"Surface Dice, {SURFACE_TOLERANCE_MM:g} mm", 3, "surface_dice", fmean),
    "hausdorff95_mm": Metric("Hausdorff 95%, mm", 1, "hausdorff95_mm", fmean),
    "volume_error_percent": Metric("Median volume error, %", 1, "volume_error_percent", median),
}


@dataclass(frozen=True)
class Summary:
    cases: list[CaseScores]

    @cached_property
    def summary(self) -> dict[str, Any]:
        names = dict.fromkeys(name for case in self.cases for name in case.structures)
        summary = {
            "scans": len(self.cases),
            "patients": len({case.patient for case in self.cases}),
            "refused": sum(case.refusal is not None for case in self.cases),
            "structures": {name: self._structure(name) for name in names},
        }
        if "lesion" in names:
            summary["lesions_by_size"] = {size: self._lesions(*mm) for size, mm in SIZES_MM.items()}
        return summary

    @property
    def tables(self) -> list[list[list[str]]]:
        summary, structures = self.summary, self.summary["structures"]
        overall = [
            ["{scans} scans of {patients} patients".format(**summary), *structures],
            ["Scans that have it", *(str(each["scans"]) for each in structures.values())],
            ["Dice, global", *(as_text(each["global_dice"], 3) for each in structures.values())],
            *(
                [metric.title, *(as_text(each[key], metric.digits) for each in structures.values())]
                for key, metric in METRICS.items()
            ),
        ]
        by_case = [["Dice", *structures, "Refused"]]
        for case in self.cases:
            scores = (case.structures.get(name) for name in structures)
            dice = (f"{each.dice:.3f}" if each and each.true_ml else "–" for each in scores)
            by_case.append([case.case, *dice, case.refusal or ""])
        by_size = [["Lesions", "Real", "Recall", "Candidates", "Precision"]]
        for size, each in summary.get("lesions_by_size", {}).items():
            recall, precision = as_text(each["recall"], 2), as_text(each["precision"], 2)
            by_size.append([size, str(each["real"]), recall, str(each["candidates"]), precision])
        return [table for table in (by_case, overall, by_size) if len(table) > 1]

    @property
    def headline(self) -> dict[str, float]:
        scored = ((name, each["dice"]) for name, each in self.summary["structures"].items())
        return {f"Dice, {name}": dice["value"] for name, dice in scored if dice}

    def _structure(self, name: str) -> dict[str, Any]:
        by_patient = defaultdict(list)
        for case in self.cases:
            if name in case.structures:
                by_patient[case.patient].append(case.structures[name])
        present = [[scan for scan in scans if scan.true_ml] for scans in by_patient.values()]
        counted = [[s for s in scans if s.true_ml or s.found_ml] for scans in by_patient.values()]
        result = {
            "scans": sum(map(len, present)),
            "global_dice": over_patients(counted, _global_dice),
        }
        for key, metric in METRICS.items():
            values = [[getattr(scan, metric.attribute) for scan in scans] for scans in present]
            known = [[value for value in scans if value is not None] for scans in values]
            result[key] = over_patients(known, metric.statistic)
        return result

    def _lesions(self, low_mm: float, high_mm: float) -> dict[str, Any]:
        def sized(matches: list[Match]) -> list[bool]:
            return [each.matched for each in matches if low_mm <= each.diameter_mm < high_mm]

        real = [matched for case in self.cases for matched in sized(case.real_lesions)]
        candidates = [matched for case in self.cases for matched in sized(case.candidates)]
        return {
            "real": len(real),
            "found": sum(real),
            "recall": proportion(sum(real), len(real)),
            "candidates": len(candidates),
            "precision": proportion(sum(candidates), len(candidates)),
        }
