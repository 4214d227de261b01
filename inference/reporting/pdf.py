"""The report as a PDF. Its layout is report.typ, which is given data and never markup."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst

from inference.liver.report import Lesion, millilitres
from inference.planning.figures import GEOMETRY_ONLY, PLANNED_STRUCTURES
from inference.planning.liver import Liver
from inference.planning.specimen import Specimen
from inference.refusal import Refusal
from inference.reporting.case import Case
from inference.reporting.pictures import Illustrator, Picture
from inference.volumes.structures import colour_of
from inference.volumes.volume import LabelMap, Volume

NO_FONT = (
    "Some letters are shown as boxes, as the computer that wrote this has no font for them. "
    "Install one there, such as Noto, and write the report again."
)


def write_pdf(case: Case, scan: Volume, labels: LabelMap, path: Path) -> None:
    report, plan = case.report, case.plan
    resected = Specimen(Liver(labels, report), plan.cuts).as_labels(labels) if plan else None
    illustrator, remarks = Illustrator(scan, labels, report, resected), report.remarks()
    pictures: list[Picture] = []
    try:
        pictures.append(illustrator.view())
    except Refusal as no_driver:
        remarks.insert(-1, f"There is no 3D picture. {no_driver}")
    pictures += illustrator.slices()
    names = PLANNED_STRUCTURES if plan else report.structures
    content = {
        "title": f"{report.structures[0].capitalize()} report",
        "patient": case.patient,
        "status": case.status,
        "approved": bool(case.approval),
        "facts": case.facts(),
        "warnings": report.warnings,
        "volumes": _volumes(case),
        "lesions": _lesion_table(case),
        "plan": _plan(case),
        "captions": [picture.caption for picture in pictures],
        "oriented": scan.oriented,
        "legend": {name: colour_of(at + 1) for at, name in enumerate(names)},
        "remarks": remarks[len(report.warnings) :],
    }
    with TemporaryDirectory(dir=path.parent) as folder:
        for number, picture in enumerate(pictures):
            picture.image.save(Path(folder) / f"{number}.jpg", quality=92, subsampling=0)
        template = shutil.copy(Path(__file__).with_name("report.typ"), folder)
        try:
            # PDF/A, which archives ask for, also refuses any letter that no font has.
            typst.compile(template, str(path), sys_inputs=_given(content), pdf_standards="a-2b")
        except typst.TypstError:
            content["warnings"] = [*report.warnings, NO_FONT]
            typst.compile(template, str(path), sys_inputs=_given(content))


def _given(content: dict[str, Any]) -> dict[str, str]:
    return {"content": json.dumps(content)}


def _volumes(case: Case) -> dict[str, str]:
    report = case.report
    volumes = {name.capitalize(): report.volume_text(name) for name in report.volumes_ml}
    if report.tumour_burden_percent:
        volumes["Tumour burden"] = f"{report.tumour_burden_percent}%"
    if report.mean_liver_hu is not None:
        volumes["Mean attenuation"] = f"{report.mean_liver_hu:.0f} HU"
    return volumes


def _lesion_table(case: Case) -> list[list[str]]:
    rows = [_lesion_row(case, lesion) for lesion in case.report.lesions]
    return [list(rows[0]), *(list(row.values()) for row in rows)] if rows else []


def _lesion_row(case: Case, lesion: Lesion) -> dict[str, str]:
    at_least, gap_mm = case.report.at_least, lesion.vessel_distance_mm
    unconfirmed = "candidate" if case.report.model else "imported"
    row = {
        "No.": str(lesion.number),
        "Diameter": f"{'at least ' * at_least}{lesion.diameter_mm:.0f} mm",
        "Volume": millilitres(lesion.volume_ml, at_least, 2 if lesion.volume_ml < 1 else 1),
        "Mean": "–" if lesion.mean_hu is None else f"{lesion.mean_hu:.0f} HU",
        "To vessel": "not assessed" if gap_mm is None else f"{gap_mm} mm" if gap_mm else "touches",
        "Review": "accepted" if lesion.accepted else unconfirmed,
    }
    if case.plan:
        clearance = case.plan.resection.lesions[lesion.number - 1]
        measured = clearance.fate == "removed" and clearance.margin_mm is not None
        row["In the plan"] = clearance.fate + f", margin {clearance.margin_mm} mm" * measured
    return row


def _plan(case: Case) -> dict[str, Any] | None:
    if case.plan is None:
        return None
    cuts, resection = case.plan.cuts, case.plan.resection
    made_of = [f"{each.mm:g} mm around lesion {each.lesion}" for each in cuts.margins]
    if planes := len(cuts.planes):
        made_of.insert(0, "one plane" if planes == 1 else f"{planes} planes")
    facts = {**resection.facts(), "Cuts": "; ".join(made_of), "Planned by": case.plan.by}
    return {
        "facts": {name: text for name, text in facts.items() if text},
        "warnings": resection.warnings,
        "note": GEOMETRY_ONLY,
    }
