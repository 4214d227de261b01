"""A report with one figure in each row, so that many reports can be stacked and pivoted."""

from collections.abc import Iterator

from inference.planning.figures import GEOMETRY_ONLY
from inference.reporting.case import Case, Planned

COLUMNS = "subject", "measure", "value", "unit"
Row = tuple[str, str, object, str]


def rows_of(case: Case) -> list[dict[str, object]]:
    """A lower bound has a measure of its own name, so that nobody sums it as a volume."""
    volume = "volume, at least" if case.report.at_least else "volume"
    remarks = case.report.remarks()
    facts = {"Patient": case.patient, **case.facts(), "Status": case.status}
    rows: list[Row] = [("report", name.lower(), text, "") for name, text in facts.items()]
    rows += _measurements(case, volume)
    if case.plan:
        rows += _plan(case.plan, volume)
        remarks = [*case.plan.resection.warnings, GEOMETRY_ONLY, *remarks]
    rows += [("report", "remark", remark, "") for remark in remarks]
    return [dict(zip(COLUMNS, row, strict=True)) for row in rows if row[2] not in (None, "")]


def _measurements(case: Case, volume: str) -> Iterator[Row]:
    report = case.report
    for name, volume_ml in report.volumes_ml.items():
        yield name, volume, volume_ml, "mL"
    yield "liver", "tumour burden", report.tumour_burden_percent, "%"
    yield "liver", "mean attenuation", report.mean_liver_hu, "HU"
    for lesion in report.lesions:
        name = f"lesion {lesion.number}"
        yield name, volume, lesion.volume_ml, "mL"
        yield name, volume.replace("volume", "diameter"), lesion.diameter_mm, "mm"
        yield name, "mean attenuation", lesion.mean_hu, "HU"
        yield name, "distance to vessel", lesion.vessel_distance_mm, "mm"
        yield name, "accepted", lesion.accepted, ""


def _plan(plan: Planned, volume: str) -> Iterator[Row]:
    resection = plan.resection
    yield "plan", "planned by", plan.by, ""
    for name, portion in ("remnant", resection.remnant), ("resected", resection.resected):
        yield name, volume, portion.volume_ml, "mL"
        yield name, f"lesion-free {volume}", portion.lesion_free_ml, "mL"
        yield name, "share of lesion-free liver", portion.percent, "%"
    yield "plan", "smallest margin", resection.smallest_margin_mm, "mm"
    for clearance in resection.lesions:
        yield f"lesion {clearance.lesion}", "fate", clearance.fate, ""
        yield f"lesion {clearance.lesion}", "margin", clearance.margin_mm, "mm"
    for number, cut in enumerate(resection.vessel_cuts or [], start=1):
        yield f"vessel cut {number}", "diameter", cut.diameter_mm, "mm"
